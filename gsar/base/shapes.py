"""Geometry as it passes from reading to joining to drawing."""

from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import CRS

from gsar.base.arrays import Array


@dataclass(frozen=True)
class Shapes:
    """One shape per row, in the source's own CRS: plain points as `x` and `y`, or else `geometry`.

    A missing point has NaN coordinates, and a missing geometry is None.
    """

    crs: CRS | None
    x: Array | None = None  # float64, contiguous; easting or longitude
    y: Array | None = None
    geometry: Array | None = None  # shapely objects

    def __len__(self) -> int:
        held = self.geometry if self.x is None else self.x
        assert held is not None
        return len(held)

    def take(self, positions: Array) -> "Shapes":
        parts = (None if part is None else part[positions] for part in (self.x, self.y, self.geometry))
        return Shapes(self.crs, *parts)

    def objects(self) -> Array:
        """Shapely objects, which for a million points take a while to build."""
        if self.x is None or self.y is None:
            assert self.geometry is not None
            return self.geometry
        return np.where(np.isfinite(self.x + self.y), shapely.points(self.x, self.y), np.array(None))
