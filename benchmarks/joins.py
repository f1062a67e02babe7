"""The joins alone, on synthetic data of awkward shapes, beside geopandas.

Run as `python -m benchmarks.joins [shapes] [relations] [scale]`, or with words from the titles of races.
"""

import sys
from functools import cache

import geopandas
import numpy as np
import shapely
from pyproj import CRS

from benchmarks import city
from benchmarks.harness import best_time, peak_memory, race
from gsar import spatial
from gsar.base.shapes import Shapes

UTM, CORNER, MILLION = CRS(city.CRS), np.array([city.WEST, city.SOUTH]), 1_000_000


def as_points(xy):
    return Shapes(UTM, *np.array(xy, float).T.copy())


def as_shapes(geometry):
    return Shapes(UTM, geometry=np.array(geometry))


def anywhere(count, seed):
    return np.random.default_rng(seed).uniform(0, city.SIDE, (count, 2)) + CORNER


@cache
def events(count=MILLION):
    return as_points(city.make_events(count)[["x", "y"]])


@cache
def tracts():
    return as_shapes(city.make_tracts(np.random.default_rng(0)).geometry)


@cache
def streets():
    return as_shapes(city.make_streets(np.random.default_rng(0)).geometry)


def skewed():
    """Nine in ten events are within a few hundred metres of one spot."""
    xy = anywhere(MILLION, 1)
    xy[100_000:] = np.random.default_rng(2).normal(0, 100, (900_000, 2)) + streets().geometry[25].coords[0]
    return as_points(np.random.default_rng(3).permutation(xy))


def addresses():
    return as_points(anywhere(2_000, 1)[np.random.default_rng(2).zipf(1.3, MILLION) % 2_000])


def diagonals():
    return as_shapes(shapely.linestrings(anywhere(600, 1).reshape(300, 2, 2)))


def coasts():
    """Four ragged polygons of 100,000 vertices."""
    angle = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    radius = 6_000 + sum(2_000 / wave**0.8 * np.sin(wave * angle + wave) for wave in 3 ** np.arange(1, 9))
    ring = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) + CORNER
    return as_shapes([shapely.Polygon(ring + np.array([x, y])) for x in (7500, 22500) for y in (7500, 22500)])


@cache
def parcels():
    square = shapely.box(*CORNER, *CORNER + city.SIDE)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(anywhere(100_000, 4))))
    return as_shapes(shapely.clip_by_rect(cells, *square.bounds))


@cache
def cells():
    area = geopandas.GeoSeries([shapely.box(*CORNER, *CORNER + city.SIDE)], crs=UTM)
    return as_shapes(spatial.grid(area, "100 m").geometry)


def join(events, layer, function, *arguments, **options):
    """Everything from shapes to pairs, with nothing kept from an earlier run."""
    events, layer = spatial.settle_crs([("events", events), ("layer", layer)])
    spatial.located(events, [layer])
    return function(spatial.Places(events), spatial.Features(layer, "layer"), *arguments, **options)


def versus(title, events, layer, metres=None):
    left, right = (geopandas.GeoDataFrame(geometry=each.objects(), crs=UTM) for each in (events, layer))
    ours = (spatial.close_to, metres) if metres else (spatial.within,)
    theirs = {"predicate": "dwithin", "distance": metres} if metres else {"predicate": "within"}
    race(
        title,
        {
            "gsar": lambda: join(events, layer, *ours),
            # Copies, since a frame keeps its index for the next join.
            "geopandas": lambda: geopandas.sjoin(left.copy(), right.copy(), **theirs),
        },
        answer={"gsar": lambda pairs: len(pairs.features.values)},
        repeats=2,
    )


SHAPES = {
    "City, within": lambda: (events(), tracts()),
    "City, 500 ft": lambda: (events(), streets(), city.RADIUS),
    "1,000 events, within": lambda: (events(1_000), tracts()),
    "1,000 events, 500 ft": lambda: (events(1_000), streets(), city.RADIUS),
    "Skewed events, within": lambda: (skewed(), tracts()),
    "Skewed events, 500 ft": lambda: (skewed(), streets(), city.RADIUS),
    "Repeat addresses, within": lambda: (addresses(), tracts()),
    "Repeat addresses, 500 ft": lambda: (addresses(), streets(), city.RADIUS),
    "Long diagonal segments, 50 m": lambda: (events(), diagonals(), 50),
    "Polygons of 100,000 vertices": lambda: (events(), coasts()),
    "100,000 polygons": lambda: (events(), parcels()),
    "A layer of 50,000 points, 100 m": lambda: (events(), as_points(anywhere(50_000, 5)), 100),
    "Radius 10 m": lambda: (events(), streets(), 10),
    "Radius 1 km, 100,000 events": lambda: (events(100_000), streets(), 1_000),
    "Radius 5 km, 10,000 events": lambda: (events(10_000), streets(), 5_000),
}


def both(events, tracts, streets):
    """City's two joins, as relate makes them."""
    places = spatial.Places(events)
    spatial.located(events, [tracts, streets])
    inside = spatial.within(places, spatial.Features(tracts, "tract"))
    return inside, spatial.close_to(
        places, spatial.Features(streets, "street"), city.RADIUS, identity=names()
    )


def names():
    return np.arange(len(streets()), dtype=np.int32) // 49


def shops():
    return as_points(anywhere(5_000, 5))


RELATIONS = {
    "close_to 500 ft, with distances": lambda: (
        events(),
        streets(),
        spatial.close_to,
        city.RADIUS,
        {"distances": True},
    ),
    "close_to 5 km, by street": lambda: (events(), streets(), spatial.close_to, 5_000, {"identity": names()}),
    "close_to 100 m of tracts": lambda: (events(), tracts(), spatial.close_to, 100, {}),
    "nearest segment": lambda: (events(), streets(), spatial.nearest, 1, {}),
    "nearest 3 streets": lambda: (events(), streets(), spatial.nearest, 3, {"identity": names()}),
    "nearest 5 of 5,000 points": lambda: (events(), shops(), spatial.nearest, 5, {}),
    "count 5,000 points, 1 km": lambda: (events(), shops(), spatial.count, 1_000, {}),
    "count a million points, 100 m": lambda: (events(), events(), spatial.count, 100, {}),
    **{
        f"{relation}, tracts": lambda relation=relation: (events(), tracts(), spatial.related, relation, {})
        for relation in spatial.RELATIONS[:6]
    },
    "intersects, streets": lambda: (events(), streets(), spatial.related, "intersects", {}),
    "north, 500 m of points": lambda: (events(), shops(), spatial.related, "north", {"metres": 500}),
    "east, nearest 5 segments": lambda: (events(), streets(), spatial.related, "east", {"cap": 5}),
    "90,000 cells, count a million points": lambda: (cells(), events(), spatial.count, None, {}),
    "90,000 cells, count them to 200 m": lambda: (cells(), events(), spatial.count, 200, {}),
    "90,000 cells, close_to 500 ft": lambda: (cells(), streets(), spatial.close_to, city.RADIUS, {}),
    "90,000 cells, nearest segment": lambda: (cells(), streets(), spatial.nearest, 1, {}),
    "90,000 cells, overlaps tracts": lambda: (cells(), tracts(), spatial.related, "overlaps", {}),
}


def alone(title, run, unit=None):
    """Print the time of one job, and its ratio to `unit` seconds."""
    run()
    with peak_memory() as peak:
        run()
    seconds = best_time(run, budget=1.5)
    print(f"  {title:<42}{seconds:9.4f} s {peak[0]:7.0f} MB {seconds / (unit or seconds):7.1f}x", flush=True)
    return seconds


def main(words):
    def chosen(group, title):
        return not words or group in words or any(word in title for word in words)

    for title, make in SHAPES.items():
        if chosen("shapes", title):
            versus(title, *make())
    print("Against the time of City's two joins")
    unit = alone("a million events", lambda: both(events(), tracts(), streets()))
    for title, make in RELATIONS.items():
        if chosen("relations", title):
            *given, options = make()
            alone(title, lambda given=given, options=options: join(*given, **options), unit)
    if chosen("scale", ""):
        lonlat = [spatial.to_lonlat(each) for each in (events(), tracts(), streets())]
        alone("all in longitude and latitude", lambda: both(*lonlat), unit)
        alone("only the events in those", lambda: both(lonlat[0], tracts(), streets()), unit)
        alone("only the layers in those", lambda: both(events(), *lonlat[1:]), unit)
        alone("ten million events", lambda: both(events(10 * MILLION), tracts(), streets()), unit)


if __name__ == "__main__":
    main(sys.argv[1:])
