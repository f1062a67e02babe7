"""City, a synthetic workload: events joined to tracts and streets, then mined.

Run as `python -m benchmarks.city [events ...]`.
"""

import sys
from typing import NamedTuple

import geopandas
import numpy as np
import pandas as pd
import shapely

import gsar
from benchmarks.harness import race

CRS, WEST, SOUTH, SIDE = 32611, 480_000, 5_260_000, 30_000
ATTRIBUTES = ["density", "income", "age", "renters", "vacancy", "ratio"]
FIELDS = ["type", "weekday", "hour"]
RADIUS = 152.4  # 500 ft


class City(NamedTuple):
    events: geopandas.GeoDataFrame
    tracts: geopandas.GeoDataFrame
    streets: geopandas.GeoDataFrame


def make_tracts(rng, count=800):
    square = shapely.box(WEST, SOUTH, WEST + SIDE, SOUTH + SIDE)
    seeds = shapely.multipoints(rng.uniform(0, SIDE, (count, 2)) + np.array([WEST, SOUTH]))
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=square)), square)
    columns = {name: rng.lognormal(3, 1, count) for name in ATTRIBUTES}
    return geopandas.GeoDataFrame(columns, geometry=shapely.segmentize(cells, 40), crs=CRS)


def make_streets(rng, count=400, segments=49):
    heading = rng.uniform(0, 2 * np.pi, (count, 1)) + rng.normal(0, 0.08, (count, segments + 1)).cumsum(1)
    path = (np.stack([np.cos(heading), np.sin(heading)], -1) * 150).cumsum(1)
    path += rng.uniform(0.05, 0.95, (count, 1, 2)) * SIDE + [WEST, SOUTH] - path.mean(1, keepdims=True)
    lines = shapely.linestrings(np.stack([path[:, :-1], path[:, 1:]], 2).reshape(-1, 2, 2))
    names = np.repeat([f"Street {number}" for number in range(count)], segments)
    return geopandas.GeoDataFrame({"name": names}, geometry=lines, crs=CRS)


def make_events(n, seed=1):
    """A plain frame with x and y. 60% of the events lie in 300 hot spots, each with a favourite type."""
    spots = np.random.default_rng(0).uniform(0.03, 0.97, (300, 2)) * SIDE
    rng = np.random.default_rng(seed)
    spot, hot = rng.integers(0, 300, n), rng.random(n) < 0.6
    xy = np.where(hot[:, None], spots[spot] + rng.normal(0, 200, (n, 2)), rng.uniform(0, SIDE, (n, 2)))
    xy = xy.clip(1, SIDE - 1)
    shares = 1 / np.arange(2, 12)
    kind = np.where(hot & (rng.random(n) < 0.15), spot % 10, rng.choice(10, n, p=shares / shares.sum()))

    def named(codes, names):
        return pd.Categorical.from_codes(codes, names)

    return pd.DataFrame(
        {
            "x": xy[:, 0] + WEST,
            "y": xy[:, 1] + SOUTH,
            "type": named(kind, [f"Type {letter}" for letter in "ABCDEFGHIJ"]),
            "weekday": named(rng.integers(0, 7, n), ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
            "hour": named(rng.integers(0, 4, n), ["night", "morning", "afternoon", "evening"]),
        }
    )


def make_city(n=1_000_000):
    rng, frame = np.random.default_rng(0), make_events(n)
    events = geopandas.GeoDataFrame(frame[FIELDS], geometry=shapely.points(frame.x, frame.y), crs=CRS)
    return City(events, make_tracts(rng), make_streets(rng))


def min_count(n):
    return max(n // 5000, 5)


def related(city, **options):
    return gsar.relate(
        city.events,
        gsar.within(city.tracts, name="tract", fields=ATTRIBUTES),
        gsar.close_to(city.streets, "500 ft", name="street", label="name"),
        fields=FIELDS,
        **options,
    )


def mined(data, **options):
    thresholds = {"min_count": min_count(len(data)), "min_confidence": 0.1, "min_lift": 0}
    return gsar.mine(data, predictions=["type"], max_conditions=5, **thresholds, **options)


def ours(city, **options):
    return mined(related(city, **options)).to_frame()


def peer_joins(city):
    inside = geopandas.sjoin(city.events[["geometry"]], city.tracts[["geometry"]], predicate="within")
    near = geopandas.sjoin(city.events[["geometry"]], city.streets, predicate="dwithin", distance=RADIUS)
    return inside, near


def peer_lists(city):
    """The joins in geopandas, and a list of integer items for each event. Types are the items 0 to 9."""
    inside, near = peer_joins(city)
    tract = inside["index_right"][~inside.index.duplicated()].reindex(city.events.index).to_numpy()
    matched = city.tracts.loc[np.unique(tract)]
    columns = [pd.factorize(city.events[name])[0] for name in FIELDS]
    columns += [pd.qcut(matched[name], 5, labels=False).loc[tract].to_numpy() for name in ATTRIBUTES]
    lists = (np.column_stack(columns) + 10 * np.arange(len(columns))).tolist()
    streets = pd.DataFrame({"event": near.index, "item": pd.factorize(near["name"])[0] + 100})
    for event, item in streets.drop_duplicates().to_numpy().tolist():
        lists[event].append(item)
    return lists


def peer_rules(lists):
    """pyfim's rules, less those with no condition."""
    import fim

    roles = {None: "a", **dict.fromkeys(range(10), "c")}
    options = {"supp": -min_count(len(lists)), "conf": 10, "zmin": 2, "zmax": 6, "mode": "o"}
    return fim.fpgrowth(lists, target="r", report="ab", appear=roles, **options)


def peer(city):
    return pd.DataFrame(peer_rules(peer_lists(city)), columns=["then", "if", "count", "condition_count"])


def totals(frame):
    return len(frame), int(frame["count"].sum()), int(frame["condition_count"].sum())


def sedona_joins(city):
    """A function that runs both joins in SedonaDB, on tables that are already in its memory."""
    import sedonadb

    database = sedonadb.connect()
    for name, frame in city._asdict().items():
        numbered = frame[["geometry"]].assign(id=np.arange(len(frame)))
        database.create_data_frame(numbered).to_memtable().to_view(name)
    join = "SELECT e.id AS event, f.id AS feature FROM events e JOIN {} f ON {}"
    queries = [
        join.format("tracts", "ST_Within(e.geometry, f.geometry)"),
        join.format("streets", f"ST_DWithin(e.geometry, f.geometry, {RADIUS})"),
    ]
    return lambda: [database.sql(query).to_arrow_table() for query in queries]


def main(n):
    city = make_city(n)
    usual, names = n == 1_000_000, pd.factorize(city.streets["name"])[0]

    def pairs(tract_events, street_events, streets):
        return len(tract_events), len(np.unique(np.asarray(street_events) * 400 + names[np.asarray(streets)]))

    def our_pairs(data):
        counts = data.items().groupby("field")["count"].sum()
        return counts["tract.density"], counts["street"]

    race(
        f"City, {n:,} events: GeoDataFrames to Transactions (the peers only join)",
        {
            "gsar": lambda: related(city),
            "SedonaDB": sedona_joins(city),
            "geopandas": lambda: peer_joins(city),
        },
        answer={
            "gsar": our_pairs,
            "SedonaDB": lambda found: pairs(found[0], found[1]["event"], found[1]["feature"]),
            "geopandas": lambda found: pairs(found[0], found[1].index, found[1]["index_right"]),
        },
        targets={"SedonaDB": 4, "geopandas": 12} if usual else {},
    )
    data, lists = related(city), peer_lists(city)
    race(
        f"City, {n:,} events: Transactions to rule table",
        {"gsar": lambda: mined(data).to_frame(), "pyfim": lambda: peer_rules(lists)},
        targets={"pyfim": 4} if usual else {},
    )
    data = lists = None  # a million lists would slow the collector in the next race
    race(
        f"City, {n:,} events: end to end",
        {"gsar": lambda: ours(city), "geopandas + pyfim": lambda: peer(city)},
        answer={"gsar": totals, "geopandas + pyfim": totals},
        targets={"geopandas + pyfim": 10} if usual else {},
    )


if __name__ == "__main__":
    for size in sys.argv[1:] or [1_000, 1_000_000]:
        main(int(size))
