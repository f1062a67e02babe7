"""The user's layers, as maps draw them beneath the events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from gsar.base.arrays import Array
from gsar.display.membership import Holders
from gsar.display.plane import Box, Plane, outlines, padded
from gsar.encoding.events import LayerView
from gsar.encoding.items import Catalog
from gsar.encoding.transactions import Transactions

MOST_FEATURES = 100_000  # of one layer in a page


@dataclass(frozen=True)
class Backdrop:
    """The features of a layer that lie around the events."""

    view: LayerView
    positions: Array  # in the layer
    geometry: Array  # in the plane
    holders: Holders

    def packed(self, catalog: Catalog, items: Array) -> dict[str, Any]:
        labels = pd.Series(self.view.labels or [None] * len(self.view.shapes), dtype=object)
        codes, names = pd.factorize(labels.iloc[self.positions])
        own = np.flatnonzero(self.holders.lists.sizes())
        return {
            "name": self.view.name,
            "shapes": outlines(self.geometry),
            "labels": list(names),
            "label": codes,
            "holders": self.holders.packed(),
            "reach": {int(number): self.view.reach.get(int(items[number]), 0) for number in own},
            "single": [int(number) for number in own if catalog.field(items[number]).single],
        }


def features_meeting(holders: Holders, catalog: Catalog, side: Array) -> Array:
    """The features of one layer that meet a side of a rule.

    Where an event has one feature, that feature must have all of the layer's items. Where it can have
    several, each item may come from another, so any of them will do.
    """
    own = np.array([item for item in side[side >= 0] if len(holders.of(item))], np.int32)
    if not len(own):
        return own
    if all(catalog.field(item).single for item in own):
        return holders.of_all(own)
    return np.unique(np.concatenate([holders.of(item) for item in own]))


def backdrops(
    data: Transactions, plane: Plane, box: Box, items: Array, *, public: bool
) -> tuple[list[Backdrop], list[str]]:
    """The layers to draw, areas first, and notes on those that are not drawn.

    Counted points are events of another kind. A public map has no points at all, and nothing counted.
    """
    found, notes = [], []
    for view in data.layers:
        if view.relation == "count" and (public or view.shapes.x is not None):
            continue
        geometry = plane.geometry(view.shapes)
        around = padded(box, 0.6, 2000 + plane.stretch * max(view.reach.values(), default=0))
        wanted = shapely.intersects(shapely.envelope(geometry), shapely.box(*around))
        if public:
            wanted &= shapely.get_dimensions(geometry) > 0
        positions = np.flatnonzero(wanted)
        if len(positions) > MOST_FEATURES:
            notes.append(f"The layer {view.name} is not drawn: it has over {MOST_FEATURES:,} features here.")
        elif len(positions):
            holders = Holders(view.items, items, len(data.catalog), among=positions)
            found.append(Backdrop(view, positions, geometry[positions], holders))
    return sorted(found, key=lambda each: -shapely.get_dimensions(each.geometry).max()), notes
