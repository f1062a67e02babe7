"""False alarms and power of `rules.test()` on synthetic cities, beside Fisher's test.

Run as `python -m benchmarks.calibration [runs] [scenario]`. Both tests get the same
correction. A null run is a false alarm if any rule is significant. A planted run is a success if the
planted rule is.
"""

import sys
from dataclasses import dataclass, replace

import geopandas
import numpy as np
import pandas as pd
import shapely
from scipy.ndimage import gaussian_filter
from scipy.spatial import cKDTree

import gsar
from gsar.evidence.fisher import fisher
from gsar.evidence.measures import Counts
from gsar.mining import count_hypotheses

CRS, ORIGIN, WIDTH = 32611, np.array([480_000, 5_260_000]), 12_000
SHARES = np.array([0.4, 0.3, 0.2, 0.1])
TYPES = ["A", "B", "C", "D"]
ATTRIBUTES = ["density", "income", "age"]
ODDS = 3.3
CELLS = 160
OUTLINES = {
    "square": shapely.box(0, 0, 1, 1),
    "strip": shapely.box(0, 0, 1, 0.15),
    "L": shapely.box(0, 0, 1, 1) - shapely.box(0.3, 0.3, 1, 1),
    "ring": shapely.Point(0.5, 0.5).buffer(0.5) - shapely.Point(0.55, 0.5).buffer(0.3),
    "islands": shapely.union_all(
        shapely.buffer(shapely.points([0.3, 0.8, 0.85], [0.3, 0.8, 0.2]), [0.3, 0.17, 0.1])
    ),
}


@dataclass(frozen=True)
class Scenario:
    name: str
    events: tuple[int, int] = (15_000, 20_000)
    tracts: tuple[int, int] = (150, 200)
    outlines: tuple[str, ...] = ("square",)
    ranges: tuple[float, float] = (0.015, 0.08)  # the smoothing kernel's deviation, over the map's width
    strength: float = 0.5  # the deviation of each type's log odds across the map
    cells: bool = False  # grid cells are the rows
    addresses: str | None = None  # for rules about streets: how an address gets its own mix
    street: int = 5  # the planted street's place among the 60, by number of addresses


KINDS = Scenario("kinds of place")
STREETS = Scenario("named streets", addresses="dirichlet")
SCENARIOS = [
    KINDS,
    replace(KINDS, name="kinds, odd shapes", outlines=("strip", "L", "ring", "islands")),
    replace(KINDS, name="kinds, 800 events", events=(800, 800)),
    replace(KINDS, name="kinds, 800 events in 10 tracts", events=(800, 800), tracts=(10, 10)),
    replace(KINDS, name="kinds, twice the variation", strength=1.0),
    replace(KINDS, name="kinds, ranges of 15-30%", ranges=(0.15, 0.3)),
    replace(KINDS, name="kinds, grid cells", cells=True),
    STREETS,
    replace(STREETS, name="streets, a tenth are shops", addresses="shops"),
    replace(STREETS, name="streets, the median one planted", street=30),
    replace(STREETS, name="streets, odd shapes", outlines=("strip", "L", "ring", "islands")),
    replace(STREETS, name="streets, 800 events", events=(800, 800)),
]


def smooth_field(rng, scenario, points):
    """A Gaussian random field with deviation 1, at points of the unit square."""
    sigma = rng.uniform(*scenario.ranges) * CELLS
    margin = min(int(2 * sigma), CELLS // 2)  # keeps opposite edges apart, though the filter wraps
    field = gaussian_filter(rng.normal(size=(CELLS + margin,) * 2), sigma, mode="wrap")[:CELLS, :CELLS]
    column, row = (points * CELLS).astype(int).clip(0, CELLS - 1).T
    return ((field - field.mean()) / field.std())[column, row]


def uniform_in(rng, outline, count):
    points = rng.random((count * 10 + 200, 2))
    return points[shapely.contains_xy(outline, *points.T)][:count]


def scattered(rng, outline, count):
    """Points in the outline, half of them in 40 hot spots."""
    hot = uniform_in(rng, outline, 40)[rng.integers(0, 40, 2 * count)] + rng.normal(0, 0.01, (2 * count, 2))
    hot = hot[shapely.contains_xy(outline, *hot.T)][: count // 2]
    return np.vstack([hot, uniform_in(rng, outline, count - len(hot))])


def on_map(shapes, **columns):
    placed = shapely.transform(shapes, lambda points: points * WIDTH + ORIGIN)
    return geopandas.GeoDataFrame(columns, geometry=placed, crs=CRS)


def typed_events(rng, points, odds, raised):
    """Events with types drawn from `odds`, in which those of B are multiplied where `raised`."""
    odds = odds * np.where(raised[:, None] & (np.arange(len(TYPES)) == 1), ODDS, 1)
    kind = (rng.random((len(odds), 1)) * odds.sum(1, keepdims=True) > odds.cumsum(1)[:, :-1]).sum(1)
    x, y = (points * WIDTH + ORIGIN).T
    return pd.DataFrame({"x": x, "y": y, "type": pd.Categorical.from_codes(kind, TYPES)})


def with_tracts(rng, scenario, outline, count):
    """Points, a mask of those in the densest fifth of tracts, and the tracts, whose attributes are smooth."""
    points, seeds = (
        scattered(rng, outline, count),
        uniform_in(rng, outline, rng.integers(*scenario.tracts, endpoint=True)),
    )
    cells = shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=OUTLINES["square"], ordered=True)
    values = {
        name: smooth_field(rng, scenario, seeds) + rng.normal(0, 1e-6, len(seeds)) for name in ATTRIBUTES
    }
    tract = cKDTree(seeds).query(points)[1]
    dense = values["density"] > np.quantile(values["density"][np.unique(tract)], 0.8)
    return points, dense[tract], on_map(shapely.get_parts(cells), **values)


def related(events, layer):
    return gsar.relate(events, layer, fields=["type"], x="x", y="y", crs=CRS)


def tract_city(rng, scenario, outline, count, planted):
    """The mix of types is a smooth field too, independent of the tracts'."""
    points, dense, tracts = with_tracts(rng, scenario, outline, count)
    fields = np.column_stack([smooth_field(rng, scenario, points) for _ in TYPES])
    events = typed_events(rng, points, SHARES * np.exp(scenario.strength * fields), dense & planted)
    data = related(events, gsar.within(tracts, name="tract", fields=ATTRIBUTES))
    return data, "tract.density=very high", "type=B"


def cell_city(rng, scenario, outline, count, planted):
    """Grid cells are the rows. The rate of events is a smooth field, with hot spots on top."""
    points, dense, tracts = with_tracts(rng, scenario, outline, 5 * count)
    rate = np.exp(scenario.strength * smooth_field(rng, scenario, points)) * np.where(
        dense & planted, ODDS, 1
    )
    crimes = gsar.count(on_map(shapely.points(rng.choice(points, count, p=rate / rate.sum()))), name="crimes")
    data = gsar.relate(
        gsar.grid(on_map([outline]), "250 m"), gsar.within(tracts, name="tract", fields=ATTRIBUTES), crimes
    )
    return data, "tract.density=very high", "crimes=very high"


def street_city(rng, scenario, outline, count, planted):
    """Addresses, a few of them very busy, each have a mix of their own. The 60 streets have none."""
    addresses = scattered(rng, outline, count // 2)
    middles, heading = addresses[rng.integers(0, len(addresses), 60)], rng.uniform(0, np.pi, 60)
    reach = np.column_stack([np.cos(heading), np.sin(heading)]) * rng.uniform(0.05, 0.6, (60, 1))
    streets = shapely.linestrings(np.stack([middles - reach, middles + reach], axis=1))
    if scenario.addresses == "shops":  # at a shop, one type has 80% of the events or more
        shop = rng.random((len(addresses), 1)) < 0.1
        mix = np.where(shop, 0.2 * SHARES + 0.8 * rng.multinomial(1, SHARES, len(addresses)), SHARES)
    else:  # two events at one address have a correlation of 0.25
        mix = rng.dirichlet(3 * SHARES, len(addresses))
    business = rng.lognormal(0, 1.5, len(addresses))
    at = rng.choice(len(addresses), count, p=business / business.sum())
    street, address = shapely.STRtree(shapely.points(addresses)).query(streets, "dwithin", 150 / WIDTH)
    chosen = np.argsort(-np.bincount(street, minlength=60), kind="stable")[scenario.street]
    events = typed_events(rng, addresses[at], mix[at], np.isin(at, address[street == chosen]) & planted)
    events["date"] = np.datetime64("2020-01-01") + rng.integers(0, 365, count).astype("timedelta64[D]")
    layer = on_map(streets, name=[f"Street {number:02}" for number in range(60)])
    data = related(events, gsar.close_to(layer, "150 m", name="street", label="name"))
    return data, f"street=Street {chosen:02}", "type=B"


def trial(scenario, seed, planted):
    """Whether gsar's test, and Fisher's, find any rule; or with `planted`, the planted one."""
    rng = np.random.default_rng([seed, planted])
    outline = OUTLINES[scenario.outlines[seed % len(scenario.outlines)]]
    city = street_city if scenario.addresses else cell_city if scenario.cells else tract_city
    count = rng.integers(*scenario.events, endpoint=True)
    data, condition, prediction = city(rng, scenario, outline, count, planted)
    rules = gsar.mine(data, predictions=[prediction.partition("=")[0]], min_count=20)
    frame, ruleset = rules.test().to_frame(), rules.ruleset
    hypotheses = count_hypotheses(data.rows, ruleset.search.constraints, ruleset.search.thresholds)
    by_fisher = fisher(Counts(*ruleset.arrays[2:], len(data)), less=False) * hypotheses <= 0.05
    if planted:
        single = frame.conditions.str.startswith(condition) & ~frame.conditions.str.contains(" & ")
        wanted = (single & frame.predictions.str.startswith(prediction)).to_numpy()
        return frame.significant[wanted].any(), by_fisher[wanted].any()
    return frame.significant.any(), by_fisher.any()


def rates(scenario, runs, planted):
    """The share of runs in which each of the two tests finds something."""
    return np.mean([trial(scenario, seed, planted) for seed in range(runs)], axis=0)


def main(runs=200, only=""):
    print(f"{runs} runs each: false alarms (gsar, Fisher), then power (gsar, Fisher)")
    for scenario in SCENARIOS:
        if only in ("", scenario.name):
            found = [*rates(scenario, runs, False), *rates(scenario, runs, True)]
            print(f"{scenario.name:<34}" + "".join(f"{rate:8.1%}" for rate in found), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:3])
