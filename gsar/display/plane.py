"""The plane that maps are drawn in: Web Mercator metres."""

from dataclasses import dataclass
from math import cos, radians
from typing import Any

import numpy as np
import shapely

from gsar.base.arrays import Array
from gsar.base.shapes import Shapes
from gsar.spatial import anchor, to_lonlat

RADIUS = 6_378_137
STEP = 0.25  # pages hold coordinates as multiples of this
MOST_VERTICES = 250_000  # in one layer, past which its shapes are simplified
_MAX_LATITUDE = 85.05

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Plane:
    wraps: bool  # the events straddle 180 degrees, so western longitudes continue past it
    stretch: float  # metres of the plane per metre of ground, at the events' latitude to the whole degree

    @staticmethod
    def around(shapes: Shapes) -> tuple["Plane", Array]:
        """The plane for these events, and the x and y of each."""
        points = to_lonlat(anchor(shapes))
        assert points.x is not None and points.y is not None
        latitude = min(abs(round(float(np.median(points.y)))), _MAX_LATITUDE)
        plane = Plane(bool(np.ptp(points.x) > 180 > np.ptp(points.x % 360)), 1 / cos(radians(latitude)))
        return plane, plane.project(np.column_stack([points.x, points.y]))

    def project(self, lonlat: Array) -> Array:
        longitude = lonlat[:, 0] % 360 if self.wraps else lonlat[:, 0]
        latitude = np.radians(lonlat[:, 1].clip(-_MAX_LATITUDE, _MAX_LATITUDE))
        return np.column_stack([RADIUS * np.radians(longitude), RADIUS * np.arcsinh(np.tan(latitude))])

    def geometry(self, shapes: Shapes) -> Array:
        """Shapely objects in the plane, with None for those that cannot be drawn."""
        objects = to_lonlat(shapes).objects()
        drawable = np.isfinite(shapely.bounds(objects)).all(axis=1)
        return np.asarray(shapely.transform(np.where(drawable, objects, np.array(None)), self.project))


def extent(xy: Array) -> Box:
    """The box of the points, less stray ones that would shrink the rest to a speck."""
    low, high = np.quantile(xy[:: len(xy) // 50_000 + 1], [0.02, 0.98], axis=0)
    margin = max(float((high - low).max()), 1000)
    near = xy[((xy >= low - margin) & (xy <= high + margin)).all(axis=1)]
    return float(near[:, 0].min()), float(near[:, 1].min()), float(near[:, 0].max()), float(near[:, 1].max())


def padded(box: Box, share: float, least: float) -> Box:
    margin = max(share * (box[2] - box[0]), share * (box[3] - box[1]), least)
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def paths(geometry: Array) -> tuple[Array, Array]:
    """The points, lines and rings that make up the shapes, and the shape that each belongs to.

    Of a collection, only the parts of the highest dimension are kept.
    """
    parts, owners = shapely.get_parts(geometry, return_index=True)
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
    dimensions = shapely.get_dimensions(parts)
    plain = (dimensions < 2) & (dimensions == shapely.get_dimensions(geometry)[owners])
    rings, inner = shapely.get_rings(parts, return_index=True)
    found, owners = np.concatenate([parts[plain], rings]), np.concatenate([owners[plain], owners[inner]])
    order = np.argsort(owners, kind="stable")
    return found[order], owners[order]


def steps(xy: Array) -> Array:
    """Coordinates for a page: each x as a change from the last, in steps, and then each y."""
    return np.diff(np.rint(xy.T / STEP).astype(np.int64), prepend=0, axis=1)


def outlines(geometry: Array) -> dict[str, Any]:
    """Shapes for shapes.js."""
    simple = shapely.simplify(geometry, STEP)
    for tolerance in (2, 8, 32, 128, 512):
        if shapely.get_num_coordinates(simple).sum() <= MOST_VERTICES + 5 * len(geometry):
            break
        simple = shapely.simplify(simple, tolerance)
    lines, owners = paths(simple)
    return {
        "dimensions": shapely.get_dimensions(geometry),
        "paths": np.bincount(owners, minlength=len(geometry)),
        "vertices": shapely.get_num_coordinates(lines),
        "steps": steps(shapely.get_coordinates(lines)),
    }
