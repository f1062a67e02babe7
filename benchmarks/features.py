"""Each feature of `relate` on City's events, as a multiple of the plain City join.

Run as `python -m benchmarks.features [events ...]`.
"""

import sys
from functools import partial

import geopandas
import numpy as np
import pandas as pd

import gsar
from benchmarks.city import ATTRIBUTES, FIELDS, make_city, make_events, mined, related
from benchmarks.harness import best_time


def jobs(n):
    city, rng = make_city(n), np.random.default_rng(2)
    tracts = city.tracts.assign(code=[f"{at:06}" for at in range(len(city.tracts))])
    streets = city.streets.assign(traffic=rng.lognormal(8, 1, len(city.streets)))
    spots = make_events(2000, seed=3)
    bars = geopandas.GeoDataFrame(geometry=geopandas.points_from_xy(spots.x, spots.y), crs=tracts.crs)
    blocks = pd.DataFrame({"code": rng.choice(tracts.code, 50_000), "people": rng.integers(0, 500, 50_000)})
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 730 * 1440, n), "min")
    events = city.events.assign(
        start=start,
        end=start + pd.to_timedelta(rng.exponential(300, n).round(), "min"),
        written=start.strftime("%m/%d/%Y %H:%M"),
        loss=rng.lognormal(5, 1, n),
        people=rng.integers(1, 5, n),
        case=np.arange(n) * 2 // 3,
        tools=rng.choice(["knife", "knife;rope", "rope;bar;torch", ""], n),
        second=city.events["type"].to_numpy()[::-1],
        code=rng.choice(tracts.code, n),
    )
    tract = gsar.within(tracts, name="tract", fields=ATTRIBUTES)
    street = partial(gsar.close_to, streets, name="street", label="name")

    def job(*layers, fields=FIELDS, **options):
        return lambda: gsar.relate(events, *(layers or [tract]), fields=fields, **options)

    data = related(city)
    rules = mined(data)
    return {
        "within and close_to": lambda: related(city),
        "default fields": job(fields=None),
        "a binned column": job(fields=["loss"]),
        "a mapclassify scheme": job(fields=["loss"], scheme={"loss": "FisherJenks"}),
        "distance bands": job(street(["100 m", "500 m"])),
        "a cap": job(street("500 ft", cap=2)),
        "absence": job(street("500 ft", absent=True)),
        "aggregate, mean": job(street("500 ft", fields="traffic", aggregate="mean")),
        "aggregate, median": job(street("500 ft", fields="traffic", aggregate="median")),
        "aggregate, nearest": job(street("500 ft", fields="traffic", aggregate="nearest")),
        "nearest": job(gsar.nearest(bars, name="bar")),
        "nearest, k=3": job(gsar.nearest(streets, name="street", label="name", k=3)),
        "count": job(gsar.count(bars, "500 m", name="bars")),
        "context, intersects": job(gsar.context(tracts, "intersects", name="tract", label="code")),
        "context, north": job(gsar.context(bars, "north", name="bar", distance="500 m")),
        "chained layers": job(gsar.within(tracts, name="tract", layers=[street("100 m")])),
        "a data table": job(gsar.within(tracts, name="tract", fields="people", key="code", data=blocks)),
        "placed by key": job(placed_by=gsar.keyed(tracts, key="code")),
        "taxonomy": job(taxonomy={"type": {"first": ["Type A", "Type B"], "any": ["first", "Type C"]}}),
        "times": job(times="start"),
        "times, as text": job(times="written"),
        "a time window": job(times={"when": ("start", "end")}),
        "incidents": job(incident="case"),
        "weights": job(weights="people"),
        "a list-valued field": job(fields=["tools"], separators={"tools": ";"}),
        "two fields as one": job(fields=["type", "second"], same=[("type", "second")]),
        "table": lambda: gsar.table(events, fields=[*FIELDS, "loss"]),
        "where": lambda: data.where("street", type=["Type A", "Type B"]),
        "summary": rules.summary,
        "top": lambda: rules.top(10),
        "filter": lambda: rules.filter(conditions="street", min_lift=2),
        "events": lambda: rules.events(1),
        "predict": lambda: rules.predict(city.events),
        "evaluate": lambda: rules.evaluate(city.events),
    }


def main(n):
    print(f"Features, {n:,} events")
    base = None
    for name, run in jobs(n).items():
        run()
        seconds = best_time(run, budget=1)
        base = base or seconds
        print(f"  {name:<24}{seconds:9.4f} s {seconds / base:6.1f}x the first", flush=True)


if __name__ == "__main__":
    for size in sys.argv[1:] or [1_000, 1_000_000]:
        main(int(size))
