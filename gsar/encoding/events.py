"""What a `Transactions` remembers of its events and layers, for maps and tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.shapes import Shapes
from gsar.reading import looks_like_times, parse_times


@dataclass(frozen=True)
class Events:
    """The source row behind each row of a `Transactions`."""

    load: Callable[[], pd.DataFrame]  # every column of every source row; files are read on the first call
    source_index: pd.Index  # the caller's index
    positions: Array  # for each event, its source row
    shapes: Shapes | None = None  # None for baskets and tables
    moments: Array | None = None  # datetime64, from the first dated field of `times=`

    @property
    def index(self) -> pd.Index:
        return self.source_index[self.positions]

    def take(self, positions: Array) -> "Events":
        return replace(
            self,
            positions=self.positions[positions],
            shapes=None if self.shapes is None else self.shapes.take(positions),
            moments=None if self.moments is None else self.moments[positions],
        )

    def attributes(self) -> pd.DataFrame:
        """Every column of the source, on the caller's index."""
        return self.load().iloc[self.positions]

    def frame(self) -> Any:
        """`attributes`, as a GeoDataFrame where the events have shapes."""
        if self.shapes is None:
            return self.attributes()
        import geopandas

        return geopandas.GeoDataFrame(self.attributes(), geometry=self.shapes.objects(), crs=self.shapes.crs)

    def days(self) -> Array | None:
        """Each event's date (NaT where unknown), from `times=` or else from the first column of dates."""
        if self.moments is not None:
            return self.moments.astype("datetime64[D]")
        for _, column in self.load().items():
            if looks_like_times(column):
                try:
                    times = parse_times(column)
                except GsarError:  # nobody asked for this column, so its faults stop nothing
                    continue
                if times.dated:
                    return np.asarray(times.values[self.positions], "datetime64[D]")
        return None


@dataclass(frozen=True)
class LayerView:
    """A layer as a map needs it."""

    name: str
    relation: str  # "within", "close_to", "nearest", "count", or a relation of `context`
    shapes: Shapes
    labels: list[str | None] | None  # each feature's identity, where the layer has a label
    items: Ragged  # for each feature, the items that it can give an event
    reach: dict[int, float]  # for the items that depend on a distance, that distance in metres
