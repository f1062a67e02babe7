"""The rows that hold given sets of items (their covers), as bitsets that keep only their nonzero words.

Sets are taken in sorted order, so that each reuses the intersections of the prefix that it shares with the
one before.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Rows, starts_of
from gsar.base.runtime import in_parallel, spans
from gsar.mining.compiled import lean, lowest_bit, popcount, prefetch, step

_DENSE_BYTES = 128_000_000
_SETS_PER_TASK = 2_000
_AHEAD = 12  # rows are visited out of order, so they are fetched this far ahead
ONE = np.uint64(1)


class Columns(NamedTuple):
    """A bitset over the rows for each item, numbered by rank: the shortest bitset first."""

    rank: Array  # int32, by item; one more entry takes the padding, -1, to itself
    starts: Array  # int64: where each column's nonzero words begin
    places: Array  # uint32: each word's position in the whole bitset
    words: Array  # uint64
    dense: Array  # uint64: the whole bitsets of the last ranks, as many as fit in _DENSE_BYTES
    weights: Array  # int64 by bit, or empty where every row counts once


class Trail(NamedTuple):
    """The cover of each prefix of the set last visited. Level d holds that of its first d + 1 items."""

    ranks: Array
    sizes: Array
    places: Array
    words: Array


@lean
def _scatter(
    rows: Rows, order: Array, first: int, rank: Array, state: Array, places: Array, words: Array
) -> None:
    """Set the bits from `first` on, one for each row in `order`. With empty `words`, only move the cursors.

    `state` holds, for each column, its cursor and the place of its last word.
    """
    starts, values = rows.items
    for at in range(len(order)):
        if at + 2 * _AHEAD < len(order):
            prefetch(starts, order[at + 2 * _AHEAD])
            prefetch(values, starts[order[at + _AHEAD]])
        place, bit = (first + at) >> 6, ONE << np.uint64((first + at) & 63)
        for item in values[starts[order[at]] : starts[order[at] + 1]]:
            column = rank[item]
            if column >= 0:
                cursor = state[column, 0] + (state[column, 1] != place)
                state[column, 0], state[column, 1] = cursor, place
                if len(words):
                    places[cursor - 1] = place
                    words[cursor - 1] |= bit


def columns_of(rows: Rows, sets: Array, order: Array | None = None) -> Columns:
    """Columns for the items in `sets`. Bit i stands for the row `order[i]`; by default, for row i."""
    order = np.arange(rows.items.length) if order is None else np.require(order, np.int64, ["C", "W"])
    used = np.zeros(rows.width + 1, bool)
    used[sets] = True
    items = np.flatnonzero(used[:-1])
    rank = np.full(rows.width + 1, -1, np.int32)
    rank[items] = np.arange(len(items))
    pieces = spans(-(-len(order) // 64), smallest=1024)

    def sweep(cursors: Array, places: Array, words: Array) -> Array:
        def work(piece: int) -> Array:
            start, stop = (64 * place for place in pieces[piece])
            state = np.column_stack([cursors[:, piece], np.full(len(items), -1)])
            _scatter(rows, order[start:stop], start, rank, state, places, words)
            return state[:, 0]

        return np.column_stack(in_parallel(work, range(len(pieces))))

    sizes = sweep(
        np.zeros((len(items), len(pieces)), np.int64), np.empty(0, np.uint32), np.empty(0, np.uint64)
    )
    shortest = np.argsort(sizes.sum(axis=1), kind="stable")
    rank[items[shortest]] = np.arange(len(items))
    cursors = starts_of(sizes[shortest].ravel())
    starts = cursors[:: len(pieces)].copy()
    places, words = np.empty(starts[-1], np.uint32), np.zeros(starts[-1], np.uint64)
    sweep(cursors[:-1].reshape(sizes.shape), places, words)

    length = len(order) // 64 + 1
    dense = np.zeros((min(len(items), _DENSE_BYTES // (8 * length)), length), np.uint64)
    tail = starts[len(items) - len(dense) :]
    dense[np.repeat(np.arange(len(dense)), np.diff(tail)), places[tail[0] :]] = words[tail[0] :]
    weights = rows.weights[order] if rows.weights.max(initial=1) > 1 else np.empty(0, np.int64)
    return Columns(rank, starts, places, words, dense, weights)


def sort_sides(sets: Array) -> Array:
    """Each set in ascending order, with its padding last."""
    return np.sort(np.ascontiguousarray(sets, np.int32).view(np.uint32), axis=1).view(np.int32)


def widened(sets: Array, width: int) -> Array:
    """The same sets, padded to `width` columns."""
    return np.pad(sets, ((0, 0), (0, width - sets.shape[1])), constant_values=-1)


def keys_of(sets: Array) -> Array:
    """An integer for each row of a padded matrix: equal for equal rows, and in their lexical order."""
    keys, bound, base = np.zeros(len(sets), np.int64), 1, int(sets.max(initial=0)) + 2
    for column in sets.T:
        if bound * base >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            bound = len(distinct)
        keys, bound = keys * base + (column + 1), bound * base
    return keys


def distinct_sets(sets: Array) -> tuple[Array, Array]:
    """The distinct rows of a padded matrix in lexical order, and the position of each row among them."""
    distinct, inverse = np.unique(keys_of(sets), return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[inverse] = np.arange(len(sets))
    return sets[example], inverse


def in_batches(work: Callable[[slice], object], length: int, title: str | None = None) -> None:
    """Call `work` on slices of `range(length)`, on several threads."""
    size = min(_SETS_PER_TASK, length // 8 + 100)
    in_parallel(work, [slice(start, start + size) for start in range(0, length, size)], title)


def new_trail(columns: Columns, sets: Array) -> Trail:
    depth, length = sets.shape[1] + 1, columns.dense.shape[1] + 1
    places, words = np.empty((depth, length), np.uint32), np.empty((depth, length), np.uint64)
    return Trail(np.full(depth, -1, np.int32), np.zeros(depth, np.int64), places, words)


@step
def descend(columns: Columns, sets: Array, position: int, trail: Trail) -> int:
    """Bring the trail to a set of one or more ranks. Returns the level that holds its cover."""
    _, starts, places, words, dense, _ = columns
    first_dense, level = len(starts) - 1 - len(dense), 0
    while level < sets.shape[1] and sets[position, level] >= 0:
        rank = sets[position, level]
        if trail.ranks[level] != rank:
            size = np.uint64(0)
            if level == 0:
                for entry in range(starts[rank], starts[rank + 1]):
                    trail.places[0, size], trail.words[0, size] = places[entry], words[entry]
                    size += ONE
            else:
                entry, end = starts[rank], starts[rank + 1]
                for at in range(trail.sizes[level - 1]):
                    place, word = trail.places[level - 1, at], trail.words[level - 1, at]
                    if rank >= first_dense:
                        word &= dense[np.uint64(rank - first_dense), place]
                    else:
                        while entry < end and places[entry] < place:
                            entry += 1
                        word &= words[entry] if entry < end and places[entry] == place else np.uint64(0)
                    trail.places[level, size], trail.words[level, size] = place, word
                    size += np.uint64(word != 0)
            trail.sizes[level], trail.ranks[level], trail.ranks[level + 1] = size, rank, -1
        level += 1
    return level - 1


@step
def first_set(word: np.uint64, first_bit: int) -> int:
    """The position of a word's lowest set bit, where the word begins at `first_bit`."""
    return first_bit + np.int64(lowest_bit(word))  # type: ignore[return-value]


@step
def below(word: np.uint64, bit: int) -> np.uint64:
    """The bits of the word that lie below a position, which may be past its end."""
    return word if bit >= 64 else word & ((ONE << np.uint64(bit)) - ONE)


@step
def weight_of(word: np.uint64, first_bit: int, weights: Array) -> int:
    """The summed weight of the rows in one word."""
    if len(weights) == 0:
        return np.int64(popcount(word))  # type: ignore[return-value]
    total = 0
    while word:
        total += weights[first_set(word, first_bit)]
        word &= word - ONE
    return total
