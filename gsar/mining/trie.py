"""Frequent itemsets as a trie, which every strategy fills and rule induction reads.

A node is a set: its own item and those above it. Its children lie side by side in ascending rank.
Links are offsets from the node, so that parts built by different threads join without renumbering.
In a finished trie node 0 is the empty set, and node 1 + r is the item of rank r.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel, spans
from gsar.mining.compiled import insert, lean, record, signed, step, unsigned
from gsar.mining.space import Space

NODE = record(count=np.int64, item=np.int32, up=np.int32, down=np.int32, children=np.int32)


class Trie(NamedTuple):
    nodes: Array
    space: Space
    family_sizes: Array  # for each rank, the number of sets whose highest rank it is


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


def trimmed(sets: Array) -> Array:
    """Padded sets without the columns that hold only padding, but one column at least."""
    width = sets.shape[1]
    while width > 1 and not (sets[-4096:, width - 1] >= 0).any() and not (sets[:, width - 1] >= 0).any():
        width -= 1
    return np.ascontiguousarray(sets[:, :width])
