"""Planes in metres around given shapes, for drawing and for dividing the map."""

import numpy as np
import shapely
from pyproj import CRS

from gsar.base.arrays import Array
from gsar.base.shapes import Shapes
from gsar.spatial.crs import WGS84, crs_of, move, move_xy, on_earth, to_lonlat, unit
from gsar.spatial.ground import Space, true_to_scale
from gsar.spatial.outlines import anchor_xy, box_of, carried, repaired

_TILE = 5  # degrees


def centre(x: Array, y: Array, crs: CRS) -> tuple[float, float]:
    """The longitude and latitude of the middle of the points, which may lie across the antimeridian."""
    step = max(len(x) // 10_000, 1)
    longitudes, latitudes = np.radians(move_xy(x[::step], y[::step], crs, WGS84))
    across = np.cos(latitudes)
    east, north = np.nansum(across * np.sin(longitudes)), np.nansum(np.sin(latitudes))
    ahead = np.nansum(across * np.cos(longitudes))
    return float(np.degrees(np.arctan2(east, ahead))), float(
        np.degrees(np.arctan2(north, np.hypot(east, ahead)))
    )


def plane_around(longitude: float, latitude: float, projection: str) -> CRS:
    return CRS(f"+proj={projection} +lon_0={longitude:.4f} +lat_0={latitude:.4f} +datum=WGS84 +units=m")


def own_plane(x: Array, y: Array, crs: CRS) -> bool:
    """Whether the points' own CRS measures the ground between them."""
    return not on_earth(crs) or true_to_scale(crs, box_of(x, y))


def to_metres(shapes: Shapes) -> tuple[Array, Array]:
    """The shapes' representative points in metres: in their own plane, or else an equal-area one."""
    (x, y), crs = anchor_xy(shapes), crs_of(shapes)
    if own_plane(x, y, crs):
        return x * unit(crs), y * unit(crs)
    longitude, latitude = np.radians(centre(x, y, crs))
    px, py, pz = Space(WGS84, False).place(x, y, crs)
    outward = px * np.cos(longitude) + py * np.sin(longitude)
    middle = Space(WGS84, False).place(np.zeros(1), np.degrees([latitude]), WGS84)
    east = py * np.cos(longitude) - px * np.sin(longitude)
    north = (pz - middle[2]) * np.cos(latitude) - (outward - middle[0]) * np.sin(latitude)
    chord = np.sqrt(east**2 + (outward - middle[0]) ** 2 + (pz - middle[2]) ** 2)
    stretch = np.where(np.isnan(x), np.nan, chord) / np.maximum(np.sqrt(east**2 + north**2), 1e-9)
    return east * stretch, north * stretch


def band(shapes: Shapes, metres: float) -> Shapes:
    """The area within `metres` of each shape, in the shapes' CRS. For drawing: joins measure instead."""
    shapes, crs = repaired(shapes), crs_of(shapes)
    x, y = anchor_xy(shapes)
    if own_plane(x, y, crs):
        return Shapes(shapes.crs, geometry=shapely.buffer(shapes.objects(), metres / unit(crs)))
    tiles = np.column_stack(anchor_xy(to_lonlat(Shapes(crs, x, y)))) // _TILE
    geometry = np.full(len(shapes), None)
    for tile in np.unique(tiles[np.isfinite(tiles).all(axis=1)], axis=0):
        own = np.flatnonzero((tiles == tile).all(axis=1))
        plane = plane_around(*centre(x[own], y[own], crs), "aeqd")
        areas = shapely.buffer(carried(shapes.take(own), plane).objects(), metres)
        geometry[own] = move(Shapes(plane, geometry=areas), crs).objects()
    return repaired(Shapes(shapes.crs, geometry=geometry))
