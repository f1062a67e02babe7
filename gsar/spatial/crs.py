"""Coordinate reference systems: their units, and moving shapes between them."""

import math
from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.runtime import in_parallel, spans
from gsar.base.shapes import Shapes

WGS84 = CRS.from_epsg(4326)
EARTH_RADIUS = 6_371_008.8
Box = tuple[float, float, float, float]  # west, south, east, north


def crs_of(shapes: Shapes) -> CRS:
    """The horizontal part of the shapes' CRS."""
    if shapes.crs is None:
        raise GsarError("The shapes have no CRS, so they cannot be placed on the ground. Pass crs=...")
    return _horizontal(shapes.crs.srs)


@lru_cache(64)
def _horizontal(definition: str) -> CRS:
    crs = CRS(definition)
    return crs.to_2d() if len(crs.axis_info) > 2 else crs


def same(one: CRS, other: CRS) -> bool:
    return one.srs == other.srs or one.equals(other, ignore_axis_order=True)


def on_earth(crs: CRS) -> bool:
    """False for a site grid, which has units but no place on the globe."""
    return crs.is_geographic or crs.is_projected


def in_degrees(crs: CRS) -> bool:
    return crs.is_geographic and math.isclose(crs.axis_info[0].unit_conversion_factor, math.radians(1))


def unit(crs: CRS) -> float:
    """The nominal metres in one unit of the coordinates; for an angle, along the equator."""
    return crs.axis_info[0].unit_conversion_factor * (EARTH_RADIUS if crs.is_geographic else 1)


def lonlat_of(crs: CRS) -> CRS:
    """A CRS in degrees that `crs` converts to, if possible with no change of datum."""
    return _lonlat_of(crs.srs)


@lru_cache(64)
def _lonlat_of(definition: str) -> CRS:
    own = CRS(definition).geodetic_crs
    return own if own is not None and in_degrees(own) else WGS84


@lru_cache(64)
def _transformer(source: str, target: str) -> Transformer:
    try:
        return Transformer.from_crs(source, target, always_xy=True)
    except ProjError as error:
        raise GsarError(
            f"Coordinates in {CRS(source).name!r} cannot be converted to {CRS(target).name!r}, so the shapes "
            "cannot be placed together. Give every source a CRS that is tied to the Earth."
        ) from error


def move_xy(x: Array, y: Array, source: CRS, target: CRS) -> tuple[Array, Array]:
    """The coordinates in `target`; NaN where it has no place for them."""
    if same(source, target):
        return x, y
    transformer = _transformer(source.srs, target.srs)
    x, y = np.array(x, np.float64), np.array(y, np.float64)

    def work(span: tuple[int, int]) -> None:
        part = slice(*span)
        # pyproj takes an array of one value for a scalar, with a warning from NumPy
        given = (x[part].tolist(), y[part].tolist()) if len(x) == 1 else (x[part], y[part])
        x[part], y[part] = transformer.transform(*given)

    in_parallel(work, spans(len(x), smallest=150_000))  # each thread must set the transformer up anew
    lost = ~(np.isfinite(x) & np.isfinite(y))
    x[lost] = y[lost] = np.nan
    return x, y


def move(shapes: Shapes, target: CRS) -> Shapes:
    """The shapes with each vertex in `target`. A shape that has no place there goes missing."""
    source = crs_of(shapes)
    if same(source, target):
        return Shapes(target, shapes.x, shapes.y, shapes.geometry)
    if shapes.x is not None and shapes.y is not None:
        return Shapes(target, *move_xy(shapes.x, shapes.y, source, target))
    corners, owners = shapely.get_coordinates(shapes.geometry, return_index=True)
    corners = np.column_stack(move_xy(corners[:, 0], corners[:, 1], source, target))
    geometry = shapely.set_coordinates(shapes.objects().copy(), np.nan_to_num(corners))
    geometry[owners[np.isnan(corners[:, 0])]] = None
    return Shapes(target, geometry=geometry)


def to_lonlat(shapes: Shapes) -> Shapes:
    return move(shapes, WGS84)


def turns_toward(longitudes: Array, box: Box) -> Array:
    """The multiple of 360 that brings each longitude nearest to the box; 0 for those that are in it."""
    outside = (longitudes < box[0]) | (longitudes > box[2])
    return np.where(outside, 360 * np.round(((box[0] + box[2]) / 2 - longitudes) / 360), 0)


def shifted(geometry: Array, east: Array) -> Array:
    """Copies of the shapes, each moved along x by its own amount."""
    corners, owners = shapely.get_coordinates(geometry, return_index=True)
    corners[:, 0] += east[owners]
    moved: Array = shapely.set_coordinates(geometry.copy(), corners)
    return moved
