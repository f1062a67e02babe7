"""Spaces in which a straight line measures distance on the ground."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyproj import CRS, Geod

from gsar.base.arrays import Array
from gsar.base.runtime import kernel
from gsar.spatial.crs import EARTH_RADIUS, Box, lonlat_of, move_xy, unit

GEOD = Geod(ellps="WGS84")
_AXIS, _ECCENTRICITY_SQUARED = GEOD.a, GEOD.es
_SCALE_ERROR = 0.0014  # in four directions, which keeps it under 0.2% in all


class Space(NamedTuple):
    """The plane of a projected CRS, or else the globe: metres in three dimensions from the Earth's centre.

    The globe serves any CRS and any extent, and has no edge at the antimeridian or the poles.
    """

    crs: CRS  # for the globe, the longitudes and latitudes that it is reached through
    flat: bool

    @staticmethod
    def globe(crs: CRS) -> "Space":
        return Space(lonlat_of(crs), False)

    @property
    def key(self) -> tuple[str, bool]:
        return self.crs.srs, self.flat

    def place(self, x: Array, y: Array, crs: CRS) -> tuple[Array, Array, Array]:
        x, y = move_xy(x, y, crs, self.crs)
        if self.flat:
            return x, y, np.zeros(len(x))
        out = np.empty((3, len(x)))
        _to_globe(np.require(x, np.float64, ["C", "W"]), np.require(y, np.float64, ["C", "W"]), out)
        return out[0], out[1], out[2]

    def reach(self, metres: float) -> float:
        """The straight length to stay under for a ground distance. What is equal but for rounding is not."""
        metres -= 1e-8
        if self.flat or metres == math.inf:
            return metres / unit(self.crs)
        return 2 * EARTH_RADIUS * math.sin(min(metres / EARTH_RADIUS, math.pi) / 2)

    def metres(self, lengths: Array) -> Array:
        """The ground distances of straight lengths."""
        if self.flat:
            return lengths * unit(self.crs)
        arcs: Array = 2 * EARTH_RADIUS * np.arcsin(np.minimum(lengths / (2 * EARTH_RADIUS), 1))
        return arcs


@kernel
def _to_globe(longitudes: Array, latitudes: Array, out: Array) -> None:
    """A point that is not on the Earth goes far above it, where it is near nothing."""
    for point in range(len(longitudes)):
        east, north = math.radians(longitudes[point]), math.radians(latitudes[point])
        if abs(north) < 1.571 and abs(east) < 100:
            sine = math.sin(north)
            normal = _AXIS / math.sqrt(1 - _ECCENTRICITY_SQUARED * sine * sine)
            across = normal * math.cos(north)
            out[0, point], out[1, point] = across * math.cos(east), across * math.sin(east)
            out[2, point] = normal * (1 - _ECCENTRICITY_SQUARED) * sine
        else:
            out[0, point], out[1, point], out[2, point] = 0.0, 0.0, 10 * _AXIS


def true_to_scale(crs: CRS, box: Box) -> bool:
    """Whether lengths in the CRS are lengths on the ground, to 0.2%, throughout the box."""
    return crs.is_projected and all(map(math.isfinite, box)) and _true_to_scale(crs.srs, box)


@lru_cache(64)
def _true_to_scale(definition: str, box: Box) -> bool:
    crs, step = CRS(definition), 100
    x, y, angle = np.meshgrid(np.linspace(*box[::2], 7), np.linspace(*box[1::2], 7), np.arange(4) * np.pi / 4)
    dx, dy = np.cos(angle) * step / unit(crs), np.sin(angle) * step / unit(crs)
    here = move_xy(x.ravel(), y.ravel(), crs, lonlat_of(crs))
    there = move_xy((x + dx).ravel(), (y + dy).ravel(), crs, lonlat_of(crs))
    return bool((np.abs(GEOD.inv(*here, *there)[2] / step - 1) < _SCALE_ERROR).all())
