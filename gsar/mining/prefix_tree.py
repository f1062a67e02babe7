"""Rows merged on their common beginnings: the FP-tree, from which every strategy starts.

A node of the tree is kept as a branch: the run of `paths` that leads to it, and the weight of the
rows that pass through it. The branches of one item are its conditional database.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Rows, starts_of
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.base.runtime import in_parallel, threads
from gsar.mining.compiled import lean, lowest_bit, popcount, record, sort, step
from gsar.mining.rows import MIXER

BRANCH = record(start=np.uint32, stop=np.uint32, weight=np.int64)
TWIG = record(key=np.int64, start=np.uint32, stop=np.uint32, weight=np.int64)  # key: parent << 32 | item
_BATCH = 6_000_000  # items planted as one tree; the trees of several batches stand side by side


class PrefixTree(NamedTuple):
    paths: Array  # uint32 ranks, ascending within a path
    branches: Array  # those of item i are branches[heads[i]:heads[i + 1]]
    heads: Array

    @property
    def nbytes(self) -> int:
        return self.branches.nbytes + self.heads.nbytes


@step
def _recode(row: Array, ranks: Array, out: Array) -> int:
    """Write the row's ranks in ascending order, and return how many. The bits of a word sort the first 64."""
    low, high = 0, 0
    for place in range(len(row)):
        rank = np.int64(ranks[row[place]])
        low |= np.int64(np.uint64(rank) < np.uint64(64)) << (rank & 63)
        out[np.uint64(high)] = rank
        high += rank >= 64
    if high > 1:
        sort(out[:high])
    size = popcount(low)
    for place in range(high - 1, -1, -1):
        out[np.uint64(size + place)] = out[np.uint64(place)]
    for place in range(size):
        out[place] = lowest_bit(low)
        low &= low - 1
    return size + high


@step
def _find(twigs: Array, table: Array, mask: int, key: int) -> int:
    """The slot of the hash table that holds the key's twig, or else the empty one where it belongs."""
    slot = (key * MIXER >> 32) & mask
    while table[np.uint64(slot)] and twigs[table[np.uint64(slot)]].key != key:
        slot = (slot + 1) & mask
    return slot


@lean
def plant(
    source: Array, rows: Array, ranks: Array, paths: Array, end: int, twigs: Array, table: Array, sizes: Array
) -> tuple[int, int]:
    """Insert `rows`, which are runs of `source`, into a new tree whose paths begin at `end`.

    Adds each item's number of twigs to `sizes`. Returns the number of twigs and where the paths end.
    For n items in all, `paths` and `twigs` need room for n + 1, and `table` for 8 (n + 2).
    """
    made, mask = np.int64(1), np.int64(0)  # twig 0 is the root
    for row in range(len(rows)):
        weight = rows[row].weight
        size = _recode(source[rows[row].start : rows[row].stop], ranks, paths[end:])
        if 2 * (made + size) > mask:
            while mask < 4 * (made + size) or mask < min(2 * len(rows), len(table) // 2 - 1):
                mask = 2 * mask + 1
            for slot in range(mask + 1):
                table[slot] = 0
            for twig in range(1, made):
                table[_find(twigs, table, mask, twigs[twig].key)] = twig
        parent, before = np.int64(0), made
        for place in range(end, end + size):
            item = paths[np.uint64(place)]
            key = parent << 32 | item
            slot = np.uint64(_find(twigs, table, mask, key))
            parent = np.int64(table[slot])
            if parent:
                twigs[parent].weight += weight
            else:
                new = twigs[np.uint64(made)]
                new.key, new.start, new.stop, new.weight = key, end, place, weight
                table[slot] = parent = made
                sizes[item] += 1
                made += 1
        if made > before:
            end += size
    return made, end


@lean
def file_by_item(twigs: Array, places: Array, branches: Array) -> None:
    """Write each twig as a branch at its item's place, and move that place on."""
    for number in range(1, len(twigs)):
        twig = twigs[number]
        item = twig.key & 0xFFFFFFFF
        branch = branches[places[item]]
        branch.start, branch.stop, branch.weight = twig.start, twig.stop, twig.weight
        places[item] += 1


def prefix_tree(rows: Rows, ranks: Array, width: int) -> PrefixTree:
    """The tree of the rows' items that have one of the `width` ranks."""
    starts, source = rows.items.starts, np.require(rows.items.values, np.int32, "CW").view(np.uint32)
    pieces = max(-(-len(source) // _BATCH), min(len(source) // 50_000, threads()), 1)
    if len(source) + pieces >= 1 << 32:
        raise LimitError(f"The rows hold {len(source):,} items, and a search takes 4 billion. Mine a sample.")
    cuts = np.append(np.searchsorted(starts, np.arange(pieces) * len(source) // pieces), rows.items.length)
    paths, held = np.empty(len(source) + pieces, np.uint32), []

    def grow(piece: int) -> tuple[Array, Array]:
        first, last = cuts[piece : piece + 2]
        runs, size = np.empty(last - first, BRANCH), starts[last] - starts[first]
        runs["start"], runs["stop"] = starts[first:last], starts[first + 1 : last + 1]
        runs["weight"] = rows.weights[first:last]
        twigs, table = np.empty(size + 1, TWIG), np.empty(8 * (size + 2), np.uint32)
        sizes, begin = np.zeros(width, np.int64), starts[first] + piece
        made, end = plant(source, runs, ranks, paths, begin, twigs, table, sizes)
        twigs.resize(made, refcheck=False)
        held.append(made * (TWIG.itemsize + BRANCH.itemsize) + (end - begin) * paths.itemsize)
        advice = "Raise min_count or min_support, or mine fewer fields or rows."
        limits.check("search_bytes", sum(held), "The bytes that the merged rows need", advice)
        return twigs, sizes

    grown = in_parallel(grow, range(pieces), "Merging rows")
    sizes = np.array([each for _, each in grown])
    heads = starts_of(sizes.sum(axis=0))
    places, branches = heads[:-1] + sizes.cumsum(axis=0) - sizes, np.empty(heads[-1], BRANCH)
    in_parallel(lambda piece: file_by_item(grown[piece][0], places[piece], branches), range(pieces))
    return PrefixTree(paths, branches, heads)
