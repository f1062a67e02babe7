"""Frequent itemsets as a trie, which every strategy fills and rule induction reads.

A node is a set: its own item and those above it. Its children lie side by side in ascending rank.
Links are offsets from the node, so that parts built by different threads join without renumbering.
In a finished trie node 0 is the empty set, and node 1 + r is the item of rank r.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, spans, threads, unsigned
from gsar.mining.compiled import insert, lean, record, signed, step
from gsar.mining.space import Space

NODE = record(count=np.int64, item=np.int32, up=np.int32, down=np.int32, children=np.int32)
_VISIT = record(
    next=np.int64, stop=np.int64, parent=np.int64
)  # siblings, and where their parent's set begins


class Trie(NamedTuple):
    nodes: Array
    space: Space
    family_sizes: Array  # for each rank, the number of sets whose highest rank it is

    @property
    def largest(self) -> int:
        """No set has more items, since one of k has 2 ** (k - 1) subsets in its own family."""
        return min(int(self.family_sizes.max(initial=1)).bit_length(), max(self.space.room & 127, 1))

    def stretches(self) -> list[tuple[int, int]]:
        """Ranges of ranks whose families hold about as many sets."""
        ends = starts_of(self.family_sizes)
        pieces = 1 + min(ends[-1] // 10_000, max(4 * threads(), ends[-1] // 200_000))
        cuts = np.searchsorted(ends, np.arange(pieces + 1) * ends[-1] // pieces)
        return list(pairwise(np.unique(cuts).tolist()))


@step
def add_child(nodes: Array, used: int, parent: int, item: int, count: int) -> None:
    """Make node `used` the next child of `parent`. A node that is its own parent is a single item."""
    new = nodes[used]
    new.count, new.item, new.up, new.down, new.children = count, item, used - parent, 0, 0
    above = nodes[parent]
    above.down = used - parent - above.children
    above.children += used != parent


@step
def seek(nodes: Array, first: int, stop: int, item: int) -> int:
    """The first of the siblings `first` to `stop` whose item is not below `item`, or else `stop`."""
    while stop - first > 8:
        middle = (first + stop) >> 1
        if nodes[unsigned(middle)].item < item:
            first = middle + 1
        else:
            stop = middle
    while first < stop and nodes[unsigned(first)].item < item:
        first += 1
    return first


@lean
def _spell(nodes: Array, items: Array, chosen: Array, sets: Array, counts: Array) -> None:
    for number in range(len(chosen)):
        node, out, size = signed(chosen[number]), sets[number], signed(0)
        counts[number] = nodes[node].count
        while True:
            insert(out, size, items[unsigned(nodes[unsigned(node)].item)])
            size += 1
            if not nodes[unsigned(node)].up:
                break
            node -= nodes[unsigned(node)].up
        for place in range(size, len(out)):
            out[place] = -1


def spell(trie: Trie, chosen: Array, width: int) -> tuple[Array, Array]:
    """The sets of these nodes, as ascending rows of the caller's items padded with -1, and their counts."""
    chosen = np.ascontiguousarray(chosen, np.int32)
    sets, counts = np.empty((len(chosen), width), np.int32), np.empty(len(chosen), np.int64)

    def work(span: tuple[int, int]) -> None:
        part = slice(*span)
        _spell(trie.nodes, trie.space.items, chosen[part], sets[part], counts[part])

    in_parallel(work, spans(len(chosen)))
    return sets, counts


@lean
def _list(nodes: Array, items: Array, levels: Array, sets: Ragged, order: Array, counts: Array) -> None:
    """Visit the nodes from `levels[0]` down. Each set is a copy of its parent's, with one more item."""
    depth = written = end = 0
    while depth >= 0:
        level = levels[depth]
        node = level.next
        if node == level.stop:
            depth -= 1
            continue
        level.next += 1
        item, parent, out = items[nodes[node].item], sets.values[level.parent :], sets.values[end:]
        for place in range(depth):
            out[place], item = min(parent[place], item), max(parent[place], item)
        out[depth] = item
        order[written], counts[written] = node, nodes[node].count
        written += 1
        sets.starts[written] = end + depth + 1
        if nodes[node].children:
            depth += 1
            level = levels[depth]
            level.next, level.parent = node + nodes[node].down, end
            level.stop = level.next + nodes[node].children
        end = sets.starts[written]


def list_sets(trie: Trie) -> tuple[Ragged, Array, Array]:
    """Every set in depth-first order: its items as the caller numbers them, its node and its count."""
    firsts, largest = starts_of(trie.family_sizes), trie.largest
    order, counts = np.empty(firsts[-1], np.int32), np.empty(firsts[-1], np.int64)

    def work(stretch: tuple[int, int]) -> Ragged:
        part, levels = slice(*firsts[list(stretch)]), np.zeros(largest, _VISIT)
        levels[0] = 1 + stretch[0], 1 + stretch[1], 0
        length = part.stop - part.start
        sets = Ragged(np.zeros(length + 1, np.int64), np.empty(length * largest, np.int32))
        _list(trie.nodes, trie.space.items, levels, sets, order[part], counts[part])
        sets.values.resize(sets.starts[-1], refcheck=False)
        return sets

    return Ragged.joined([Ragged.of([]), *in_parallel(work, trie.stretches())]), order, counts


def trimmed(sets: Array) -> Array:
    """Padded sets without the columns that hold only padding, but one column at least."""
    width = sets.shape[1]
    while width > 1 and not (sets[-4096:, width - 1] >= 0).any() and not (sets[:, width - 1] >= 0).any():
        width -= 1
    return np.ascontiguousarray(sets[:, :width])
