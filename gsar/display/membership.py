"""Which events meet a rule."""

import numpy as np
from scipy.sparse import csr_array

from gsar.base.arrays import Array, Ragged, RuleArrays

CLASSES = {
    "both": "Conditions and prediction",
    "conditions": "Conditions only",
    "prediction": "Prediction only",
    "neither": "Neither",
}


def used_items(rules: RuleArrays, width: int) -> Array:
    """The items that any of the rules holds, in order."""
    used = np.zeros(width + 1, bool)
    used[rules.conditions] = used[rules.predictions] = True
    return np.flatnonzero(used[:-1])


def renumbering(items: Array, width: int) -> Array:
    """For each item, its position in `items` or else -1. Indexing it with the padding -1 gives -1."""
    numbers = np.full(width + 1, -1, np.int32)
    numbers[items] = np.arange(len(items))
    return numbers


class Holders:
    """For each of some items, the rows (events or features) that hold it, in order.

    With `among`, only those rows count, and each is known by its position there.
    """

    def __init__(self, rows: Ragged, items: Array, width: int, among: Array | None = None) -> None:
        starts = rows.starts.astype(np.int32) if len(rows.values) < 2**31 else rows.starts
        matrix = csr_array((np.ones(len(rows.values), bool), rows.values, starts), (rows.length, width))
        columns = (matrix if among is None else matrix[among]).tocsc()[:, items]
        self.length: int = columns.shape[0]
        self.lists = Ragged(columns.indptr.astype(np.int64), columns.indices.astype(np.int32, copy=False))
        self._numbers = renumbering(items, width)

    def of(self, item: int) -> Array:
        return self.lists.at(int(self._numbers[item]))

    def of_all(self, items: Array) -> Array:
        """The rows that hold every one of the items. A -1 is passed over."""
        rows, *others = sorted((self.of(item) for item in items[items >= 0]), key=len)
        for other in others:
            rows = rows[other.take(np.searchsorted(other, rows), mode="clip") == rows]
        return rows

    def classes(self, conditions: Array, predictions: Array) -> Array:
        """For each row, a position in `CLASSES`."""
        classes = np.full(self.length, 3, np.int8)
        classes[self.of_all(conditions)] -= 2
        classes[self.of_all(predictions)] -= 1
        return classes

    def packed(self) -> dict[str, Array]:
        """The lists for a page, as the gaps between rows."""
        gaps = np.diff(self.lists.values, prepend=np.int32(0))
        firsts = self.lists.starts[:-1][self.lists.sizes() > 0]
        gaps[firsts] = self.lists.values[firsts]
        return {"sizes": self.lists.sizes(), "gaps": gaps}
