"""Shapes made sound, and taken apart into vertices and straight edges."""

from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS
from shapely import GeometryType

from gsar.base.arrays import Array, starts_of
from gsar.base.runtime import in_parallel, spans
from gsar.base.shapes import Shapes
from gsar.spatial.crs import Box, crs_of, in_degrees, move, move_xy, same, unit

POLYGONS = (GeometryType.POLYGON, GeometryType.MULTIPOLYGON)
FARTHEST = 1e9  # a coordinate beyond this is a code for "no data"
_STEP = 500  # metres; an edge this long bends by about 5 mm between one CRS and another


class Outline(NamedTuple):
    """The vertices of shapes, in the order of the shapes."""

    crs: CRS
    x: Array
    y: Array
    owners: Array  # int32: the position of each vertex's shape
    joined: Array  # whether an edge runs on to the next vertex
    ring: Array  # whether the vertex is on the boundary of a polygon

    def edges(self) -> tuple[Array, Array]:
        """The vertices at the two ends of each edge. A lone point is an edge of no length."""
        begins = self.joined.copy()
        begins[1:] |= ~self.joined[:-1]
        begins[:1] = True
        heads = np.flatnonzero(begins)
        return heads, heads + self.joined[heads]

    def moved(self, target: CRS) -> "Outline":
        x, y = move_xy(self.x, self.y, self.crs, target)
        return self._replace(crs=target, x=x, y=y)

    def divided(self) -> "Outline":
        """With long edges cut up, so that they keep their course in another CRS."""
        if not self.joined.any():
            return self
        dx, dy = (np.diff(values, append=0) * self.joined for values in (self.x, self.y))
        steps = np.sqrt(dx * dx + dy * dy) * (unit(self.crs) / _STEP)
        if steps.max() <= 1:
            return self
        pieces = np.ceil(np.minimum(steps, 16 * np.sqrt(steps))).clip(1, 4096).astype(np.int64)
        source = np.repeat(np.arange(len(pieces)), pieces)
        along = (np.arange(len(source)) - starts_of(pieces)[source]) / pieces[source]
        x, y = self.x[source] + along * dx[source], self.y[source] + along * dy[source]
        return Outline(self.crs, x, y, self.owners[source], self.joined[source], self.ring[source])


def outline_of(shapes: Shapes) -> Outline:
    """The outline of shapes that have been `repaired`."""
    if shapes.x is not None and shapes.y is not None:
        owners = np.flatnonzero(usable(shapes.x, shapes.y)).astype(np.int32)
        x, y = (shapes.x, shapes.y) if len(owners) == len(shapes) else (shapes.x[owners], shapes.y[owners])
        return Outline(crs_of(shapes), x, y, owners, *np.zeros((2, len(owners)), bool))
    geometry = shapes.objects()
    x, y = np.ascontiguousarray(shapely.get_coordinates(geometry).T)
    sizes, rings = _paths(geometry)
    joined = np.ones(len(x), bool)
    joined[np.cumsum(sizes[sizes > 0]) - 1] = False
    owners = np.repeat(np.arange(len(geometry), dtype=np.int32), shapely.get_num_coordinates(geometry))
    return Outline(crs_of(shapes), x, y, owners, joined, np.repeat(rings, sizes))


def _paths(geometry: Array) -> tuple[Array, Array]:
    """For each point, line and ring in turn, its number of vertices and whether it is a ring."""
    kinds = shapely.get_type_id(geometry)
    several = kinds >= GeometryType.MULTIPOINT
    if several.any():
        return _paths(_replaced(geometry, several, *shapely.get_parts(geometry[several], return_index=True)))
    rings, holes = kinds == GeometryType.POLYGON, shapely.get_num_interior_rings(geometry)
    if holes.any():
        holed = holes > 0
        geometry = _replaced(geometry, holed, *shapely.get_rings(geometry[holed], return_index=True))
    return shapely.get_num_coordinates(geometry), np.repeat(rings, holes + 1)


def _replaced(geometry: Array, split: Array, parts: Array, part_owners: Array) -> Array:
    """The shapes in order, with their parts in the place of those in the mask `split`."""
    places = np.concatenate([np.flatnonzero(~split), np.flatnonzero(split)[part_owners]])
    return np.concatenate([geometry[~split], parts])[np.argsort(places, kind="stable")]


def usable(x: Array, y: Array) -> Array:
    found: Array = (x > -FARTHEST) & (x < FARTHEST) & (y > -FARTHEST) & (y < FARTHEST)
    return found


def box_of(x: Array, y: Array) -> Box:
    """The bounds of the coordinates that are not NaN; NaN if there are none."""
    west, south, east, north = (
        float(extreme.reduce(values, initial=np.nan)) for extreme in (np.fmin, np.fmax) for values in (x, y)
    )
    return west, south, east, north


def repaired(shapes: Shapes) -> Shapes:
    """A copy with valid polygons, no shape that has unusable coordinates, and plain points as x and y."""
    if shapes.geometry is None or shapes.x is not None:
        return shapes
    geometry = shapes.geometry.copy()
    kinds = shapely.get_type_id(geometry)
    if (kinds <= GeometryType.POINT).all():
        return anchor(shapes)
    corners, owners = shapely.get_coordinates(geometry, return_index=True)
    if not np.abs(corners).max(initial=0) < FARTHEST:
        geometry[owners[~usable(*corners.T)]] = None
    if in_degrees(crs_of(shapes)):
        _unwrap(geometry, corners[:, 0], owners)

    def mend(span: tuple[int, int]) -> None:
        areas = span[0] + np.flatnonzero(np.isin(kinds[slice(*span)], POLYGONS))
        broken = areas[~shapely.is_valid(geometry[areas])]
        geometry[broken] = shapely.make_valid(geometry[broken], method="structure")

    in_parallel(mend, spans(len(geometry), smallest=max(1, len(geometry) * 30_000 // max(len(corners), 1))))
    for position in np.flatnonzero(kinds == GeometryType.GEOMETRYCOLLECTION):  # whose parts may overlap
        if geometry[position] is not None:
            geometry[position] = shapely.union_all(shapely.make_valid(geometry[position], method="structure"))
    return Shapes(shapes.crs, geometry=geometry)


def _unwrap(geometry: Array, longitudes: Array, owners: Array) -> None:
    """Give longitudes past 180 to the shapes that step across the antimeridian, from 179 to -179."""
    leaps = owners[1:][(np.abs(np.diff(longitudes)) > 340) & (owners[1:] == owners[:-1])]
    if len(leaps):
        # A shape that also comes near the prime meridian goes round the world; a box from -180 to 180 too.
        near_zero = owners[np.abs(longitudes) < 90]
        crossing = np.intersect1d(np.setdiff1d(leaps, near_zero), owners[np.abs(longitudes) < 179.9999])
        geometry[crossing] = shapely.transform(
            geometry[crossing], lambda corners: np.where(corners < [0, -np.inf], corners + 360, corners)
        )


def carried(shapes: Shapes, target: CRS) -> Shapes:
    """The shapes in `target`, with long edges first cut up so that they keep their course."""
    if shapes.geometry is not None and not same(crs_of(shapes), target):
        geometry, step = shapes.geometry.copy(), _STEP / unit(crs_of(shapes))
        lengths = shapely.length(geometry)
        long = np.isfinite(lengths) & (lengths > 4 * step)
        geometry[long] = shapely.segmentize(geometry[long], np.maximum(step, lengths[long] / 4096))
        shapes = Shapes(shapes.crs, geometry=geometry)
    return move(shapes, target)


def anchor(shapes: Shapes) -> Shapes:
    """A point on each shape, as x and y."""
    if shapes.x is not None:
        return shapes
    points = shapes.objects()
    if (shapely.get_type_id(points) > GeometryType.POINT).any():
        whole = points
        pieces = in_parallel(lambda span: shapely.point_on_surface(whole[slice(*span)]), spans(len(whole)))
        points = np.concatenate(pieces)
    x, y = np.ascontiguousarray(shapely.bounds(points)[:, :2].T)
    return Shapes(shapes.crs, x, y)


def anchor_xy(shapes: Shapes) -> tuple[Array, Array]:
    points = anchor(shapes)
    assert points.x is not None and points.y is not None
    return points.x, points.y
