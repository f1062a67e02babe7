"""Passes over whole rows: counting their items, listing them by item, and merging equal ones."""

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows, starts_of
from gsar.base.runtime import in_parallel, spans, unsigned
from gsar.mining.compiled import lean

MIXER = -0x61C8864680B583EB  # 2**64 over the golden ratio, as int64


@lean
def _count(starts: Array, values: Array, weights: Array, counts: Array) -> None:
    for row in range(len(weights)):
        weight = weights[row]
        for place in range(starts[row], starts[row + 1]):
            counts[unsigned(values[unsigned(place)])] += weight


def item_counts(rows: Rows) -> Array:
    """For each item, the weight of the rows that hold it."""

    def work(span: tuple[int, int]) -> Array:
        counts = np.zeros(rows.width, np.int64)
        _count(rows.items.starts[span[0] :], rows.items.values, rows.weights[span[0] : span[1]], counts)
        return counts

    parts = in_parallel(work, spans(rows.items.length, smallest=max(rows.width, 32_768), largest=8_000_000))
    return sum(parts[1:], parts[0])


@lean
def _deliver(lists: Ragged, places: Array, owners: Array) -> None:
    for owner in range(len(lists.starts) - 1):
        for value in lists.values[lists.starts[owner] : lists.starts[owner + 1]]:
            owners[places[value]] = owner
            places[value] += 1


def holders(lists: Ragged, width: int) -> Ragged:
    """For each of `width` values, the positions of the lists that hold it, ascending."""
    starts, owners = starts_of(np.bincount(lists.values, minlength=width)), np.empty_like(lists.values)
    _deliver(lists, starts[:-1].copy(), owners)
    return Ragged(starts, owners)


@lean
def _merge(rows: Rows, table: Array, seen_in: Array, merged: Array) -> None:
    """Add each row's weight to `merged` at the first row with the same items. `table` starts as -1."""
    starts, values = rows.items
    for row in range(len(rows.weights)):
        size, code = starts[row + 1] - starts[row], 0
        for item in values[starts[row] : starts[row + 1]]:
            seen_in[item] = row
            mixed = (item + 1) * MIXER
            code += (mixed ^ (mixed >> 29)) * MIXER  # a sum, so that the order of the items does not matter
        while True:
            slot = (code >> 24) & (len(table) - 1)
            if table[slot] < 0:
                table[slot] = row
            other = table[slot]
            same = starts[other + 1] - starts[other] == size
            for item in values[starts[other] : starts[other + 1]]:
                same &= seen_in[item] == row
            if same:
                merged[other] += rows.weights[row]
                break
            code += 1 << 24


def collapse(rows: Rows) -> Rows:
    """Each distinct row once, in order of first appearance, with the weights of its copies summed."""
    length = rows.items.length
    merged = np.zeros(length, np.int64)
    _merge(rows, np.full(2 << length.bit_length(), -1), np.full(rows.width, -1), merged)
    kept = np.flatnonzero(merged)
    return Rows(rows.items.take(kept), merged[kept], rows.width)
