"""Rows merged on their common beginnings: the FP-tree, from which every strategy starts.

A node of the tree is kept as a branch: the run of `paths` that leads to it, and the weight of the
rows that pass through it. The branches of one item are its conditional database.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Rows, starts_of
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.base.runtime import in_parallel, threads, unsigned
from gsar.mining.compiled import lean, lowest_bit, popcount, prefetch, record, signed, sort, step
from gsar.mining.rows import MIXER

BRANCH = record(start=np.uint32, stop=np.uint32, weight=np.int64)
TWIG = record(key=np.int64, start=np.uint32, stop=np.uint32, weight=np.int64)  # key: parent << 32 | item
SLOTS, SPARE = 6, 200  # of the table: for each row, and besides
_BLOCK = 32
_BATCH = 6_000_000  # items planted as one tree; the trees of several batches stand side by side


class PrefixTree(NamedTuple):
    paths: Array  # uint32 ranks, ascending within a path
    branches: Array  # those of item i are branches[heads[i]:heads[i + 1]]
    heads: Array

    @property
    def nbytes(self) -> int:
        return self.branches.nbytes + self.heads.nbytes


@step
def _recode(row: Array, ranks: Array, out: Array) -> tuple[int, int]:
    """Write the row's ranks in ascending order. Returns how many, and those below 64 as bits."""
    low, high = 0, 0
    for place in range(len(row)):
        rank = signed(ranks[row[place]])
        low |= signed(unsigned(rank) < unsigned(64)) << (rank & 63)
        out[unsigned(high)] = rank
        high += rank >= 64
    if high > 1:
        sort(out[:high])
    size, rest = popcount(low), low
    for place in range(high - 1, -1, -1):
        out[unsigned(size + place)] = out[unsigned(place)]
    for place in range(size):
        out[place] = lowest_bit(rest)
        rest &= rest - 1
    return size + high, low


@step
def _mix(code: int) -> int:
    return (code ^ code >> 32) * MIXER


@lean
def plant(
    source: Array, rows: Array, ranks: Array, paths: Array, end: int, twigs: Array, table: Array, sizes: Array
) -> tuple[int, int]:
    """Insert `rows`, which are runs of `source`, into a new tree whose paths begin at `end`.

    Adds each item's number of twigs to `sizes`. Returns the number of twigs and where the paths end.
    For n items in all, `paths` and `twigs` need room for n + 2.

    A twig's first child is the next twig. Its others are in a hash table, placed by the items of their
    paths, so that the memory which a block of rows will need can be fetched ahead. Shortcuts remember
    where sets of the first 64 items lead, which spares most rows most of their walk.
    """
    mask = 3
    while mask < 2 * len(rows):
        mask = 2 * mask + 1
    shortcut_mask = min(mask >> 2, (1 << 17) - 1) * 2  # a shortcut is two numbers: the set, and its twig
    staged, table = table[: 5 * _BLOCK], table[5 * _BLOCK :]
    for slot in range(mask + 3 + shortcut_mask):
        table[slot] = 0
    made, shortcuts = signed(1), table[mask + 1 :]  # twig 0 is the root
    for first in range(0, len(rows), _BLOCK):
        block, start = rows[first : first + _BLOCK], end
        stop = end
        for row in range(len(block)):
            prefetch(source, rows[min(first + row + 12, len(rows) - 1)].start)
            size, low = _recode(source[block[row].start : block[row].stop], ranks, paths[stop:])
            code, high, note = _mix(low), stop + popcount(low), staged[5 * row :]
            stop += size
            note[0], note[1], note[2] = low, stop, code >> 32 & shortcut_mask
            prefetch(shortcuts, note[2])
            for ahead in range(2):  # past the end of a short row, this fetches something harmless
                code = _mix(code + paths[unsigned(high + ahead)])
                note[3 + ahead] = code >> 32 & mask
                prefetch(table, note[3 + ahead])
        for row in range(len(block)):
            prefetch(twigs, shortcuts[staged[5 * row + 2] + 1] + 1)
            prefetch(twigs, table[staged[5 * row + 3]])
            prefetch(twigs, table[staged[5 * row + 4]])
        for row in range(len(block)):
            low, stop, shortcut = staged[5 * row], staged[5 * row + 1], staged[5 * row + 2]
            walked, twig, skipped, before = low, shortcuts[shortcut + 1], popcount(low), made
            if shortcuts[shortcut] != low:
                walked = twig = skipped = 0
            code = _mix(walked)
            for place in range(start + skipped, stop):
                item = signed(paths[unsigned(place)])
                walked |= signed(item < 64) << (item & 63)
                code, key = _mix(walked if item < 64 else code + item), twig << 32 | item
                twig += 1
                if twig < made and twigs[unsigned(twig)].key != key:
                    slot = unsigned(code >> 32 & mask)
                    while table[slot] and twigs[unsigned(table[slot])].key != key:
                        slot = (slot + unsigned(1)) & unsigned(mask)
                    twig = table[slot] = table[slot] or made
                if twig == made:
                    new = twigs[unsigned(made)]
                    new.key, new.start, new.stop, new.weight = key, end, end + place - start, 0
                    sizes[unsigned(item)] += 1
                    made += 1
                if item < 64 and walked == low:
                    shortcuts[shortcut], shortcuts[shortcut + 1] = low, twig
            twigs[unsigned(twig)].weight += block[row].weight
            if made > before:  # the row is the path of its new twigs
                for place in range(start, stop):
                    paths[unsigned(end)] = paths[unsigned(place)]
                    end += 1
            start = stop
    for twig in range(made - 1, 0, -1):  # a row weighs on every twig of its path
        twigs[unsigned(twigs[twig].key >> 32)].weight += twigs[twig].weight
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
    starts, source = rows.items.starts, np.require(rows.items.values, np.int32, ["C", "W"]).view(np.uint32)
    pieces = max(-(-len(source) // _BATCH), min(len(source) // 50_000, threads()), 1)
    if len(source) + 2 * pieces >= 1 << 32:
        raise LimitError(f"The rows hold {len(source):,} items, and a search takes 4 billion. Mine a sample.")
    cuts = np.append(np.searchsorted(starts, np.arange(pieces) * len(source) // pieces), rows.items.length)
    paths, held = np.empty(len(source) + 2 * pieces, np.uint32), []

    def grow(piece: int) -> tuple[Array, Array]:
        first, last = cuts[piece : piece + 2].tolist()
        runs, size = np.empty(last - first, BRANCH), starts[last] - starts[first]
        runs["start"], runs["stop"] = starts[first:last], starts[first + 1 : last + 1]
        runs["weight"] = rows.weights[first:last]
        twigs, table = np.empty(size + 1, TWIG), np.empty(SLOTS * len(runs) + SPARE, np.int64)
        sizes, begin = np.zeros(width, np.int64), starts[first] + 2 * piece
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
