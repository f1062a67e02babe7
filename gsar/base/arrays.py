"""The integer arrays that pass between the parts of gsar."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Ragged(NamedTuple):
    """Lists of integers laid end to end: list i is `values[starts[i]:starts[i + 1]]`."""

    starts: Array  # int64, one more than there are lists, from 0
    values: Array  # int32

    @property
    def length(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> Array:
        return np.diff(self.starts)

    def at(self, position: int) -> Array:
        return self.values[self.starts[position] : self.starts[position + 1]]

    def owners(self) -> Array:
        """For each value, the position of its list."""
        return np.repeat(np.arange(self.length), self.sizes())

    def take(self, positions: Array) -> "Ragged":
        """The lists at `positions`."""
        sizes = self.starts[positions + 1] - self.starts[positions]
        starts = starts_of(sizes)
        shift = np.repeat(self.starts[positions] - starts[:-1], sizes)
        return Ragged(starts, self.values[shift + np.arange(starts[-1])])

    def keep(self, wanted: Array) -> "Ragged":
        """The same lists, with only the values where the mask `wanted` is true."""
        return Ragged(starts_of(wanted)[self.starts], self.values[wanted])

    @staticmethod
    def of(lists: Iterable[Sequence[int]]) -> "Ragged":
        held = list(lists)
        sizes = np.fromiter(map(len, held), np.int64, len(held))
        return Ragged(starts_of(sizes), np.fromiter(chain.from_iterable(held), np.int32))

    @staticmethod
    def grouped(owners: Array, values: Array, length: int) -> "Ragged":
        """`length` lists, with each value in the list that `owners` names, in the order given."""
        order = np.argsort(owners, kind="stable")
        return Ragged(starts_of(np.bincount(owners, minlength=length)), values[order].astype(np.int32))

    @staticmethod
    def joined(parts: Sequence["Ragged"]) -> "Ragged":
        """The lists of each part in turn."""
        sizes = np.concatenate([part.sizes() for part in parts])
        return Ragged(starts_of(sizes), np.concatenate([part.values for part in parts]))


def starts_of(sizes: Array) -> Array:
    """Where lists of these sizes begin when laid end to end, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


class Rows(NamedTuple):
    """Transactions as integers. A row lists each of its items once, in any order."""

    items: Ragged
    weights: Array  # int64, one per row, from 1 up: how many events the row stands for
    width: int  # items are numbered from 0 to width - 1

    @property
    def total(self) -> int:
        """N, the number of events."""
        return int(self.weights.sum())

    def take(self, positions: Array) -> "Rows":
        return Rows(self.items.take(positions), self.weights[positions], self.width)


class RuleArrays(NamedTuple):
    """Rules as integers. Each side lists its items in ascending order, padded on the right with -1."""

    conditions: Array  # int32, a row per rule
    predictions: Array  # int32, a row per rule
    both_count: Array  # int64: n(A, C)
    condition_count: Array  # int64: n(A)
    prediction_count: Array  # int64: n(C)

    @property
    def length(self) -> int:
        return len(self.both_count)

    def take(self, positions: Array) -> "RuleArrays":
        return RuleArrays(*(column[positions] for column in self))
