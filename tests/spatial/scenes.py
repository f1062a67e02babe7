"""Seeded synthetic shapes for the tests of the joins."""

import numpy as np
import shapely
from pyproj import CRS

from gsar.base.shapes import Shapes
from gsar.spatial import Features, Places

UTM = CRS.from_epsg(32611)
ORIGIN = np.array([500_000.0, 5_280_000.0])


def shapes_of(geometry, crs=UTM):
    held = np.empty(len(geometry), object)
    held[:] = [shapely.from_wkt(each) if isinstance(each, str) else each for each in geometry]
    return Shapes(None if crs is None else CRS(crs), geometry=held)


def points(xy, crs=UTM):
    x, y = np.array(xy, float).reshape(-1, 2).T.copy()
    return Shapes(None if crs is None else CRS(crs), x, y)


def sides(events, layer, crs=UTM):
    return Places(shapes_of(events, crs)), Features(shapes_of(layer, crs), "layer")


def lists(pairs):
    return [pairs.features.at(event).tolist() for event in range(pairs.features.length)]


def matrix(pairs, width):
    """Events by features, true where they pair. No pair may come twice."""
    found = np.zeros((pairs.features.length, width), bool)
    found[pairs.features.owners(), pairs.features.values] = True
    assert found.sum() == len(pairs.features.values)
    return found


def scatter(rng, kind, count, *, whole=False, side=1000, origin=ORIGIN):
    """Valid shapes of a kind. On `whole` multiples of 50 m, many share vertices and edges."""

    def corners(size):
        xy = rng.uniform(0, side, 2) + rng.normal(0, side / 10, (size, 2))
        return (np.round(xy / 50) * 50 if whole else xy) + origin

    def polygon():
        made = shapely.make_valid(shapely.Polygon(corners(7)), method="structure", keep_collapsed=False)
        return polygon() if made.is_empty else made

    makers = {
        "point": lambda: shapely.Point(corners(1)[0]),
        "line": lambda: shapely.make_valid(shapely.LineString(corners(rng.integers(2, 5)))),
        "polygon": lambda: polygon() if rng.random() < 0.7 else holed(),
        "multipoint": lambda: shapely.MultiPoint(corners(3)),
    }

    def holed():
        x, y = corners(1)[0]
        return shapely.box(x, y, x + 200, y + 200) - shapely.box(x + 50, y + 50, x + 150, y + 100)

    kinds = rng.choice(list(makers), count) if kind == "mixed" else [kind] * count
    return shapes_of([makers[each]() for each in kinds]).geometry
