"""Small synthetic worlds, and readable views of results, for the tests of the public API."""

import geopandas
import numpy as np
import pandas as pd
import shapely

CRS, ORIGIN = 32611, np.array([500_000.0, 5_280_000.0])


def placed(shapes, **columns):
    """A GeoDataFrame of shapes or (x, y) pairs, given in metres from a point near Spokane."""
    shapes = [shapely.Point(each) if isinstance(each, tuple) else each for each in shapes]
    return geopandas.GeoDataFrame(
        columns, geometry=shapely.transform(shapes, lambda xy: xy + ORIGIN), crs=CRS
    )


def squares(count, side=100, **columns):
    return placed([shapely.box(at * side, 0, (at + 1) * side, side) for at in range(count)], **columns)


def streets_at(eastings, **columns):
    return placed([shapely.LineString([(x, -1000), (x, 1000)]) for x in eastings], **columns)


def town(seed=0, events=600):
    """Events, a 4 by 4 grid of tracts, and six streets of two segments each."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(["Theft", "Drugs", "Robbery"], events, p=[0.6, 0.3, 0.1])
    when = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 500 * 1440, events), "min")
    points = shapely.points(rng.uniform(0, 2000, (events, 2)))
    cells = [shapely.box(x, y, x + 500, y + 500) for x in range(0, 2000, 500) for y in range(0, 2000, 500)]
    lines = [
        shapely.LineString(part) for path in rng.uniform(0, 2000, (6, 3, 2)) for part in (path[:2], path[1:])
    ]
    return (
        placed(points, kind=kinds, loss=rng.lognormal(5, 1, events).round(2), when=when),
        placed(cells, code=[f"{at:04}" for at in range(16)], density=rng.lognormal(7, 1, 16).round()),
        placed(lines, name=np.repeat([f"{letter} St" for letter in "ABCDEF"], 2), traffic=rng.random(12)),
    )


def rows(data):
    """Each row's item labels."""
    labels, items = data.catalog.labels, data.rows.items
    found = [[labels[item] for item in items.at(row)] for row in range(items.length)]
    assert all(len(set(row)) == len(row) for row in found)
    return [set(row) for row in found]


def counts(data):
    return dict(data.items()[["item", "count"]].to_numpy().tolist())


def records(data):
    return dict(data.summary().records.to_numpy().tolist())


def excluded(data):
    return dict(data.summary().excluded.to_numpy().tolist())


def pairs(rules):
    return {(rule.conditions, rule.predictions) for rule in rules.to_frame().itertuples()}
