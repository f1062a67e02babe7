"""Sequences as rules: all steps but the last are the condition, and the last is the prediction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import kernel
from gsar.mining.sequences import Steps


class Splits(NamedTuple):
    """For each sequence of several steps, positions among the nodes."""

    whole: Array
    condition: Array  # the sequence without its last step
    prediction: Array  # the first sequence that has the same last step: that step alone, if it is frequent


def split_last(nodes: Array) -> Splits:
    parent, item, size = nodes["parent"], nodes["item"].astype(np.int64), nodes["size"]
    condition, alike = parent.copy(), np.empty(len(nodes), np.int64)
    for wanted in range(1, int(size.max(initial=0)) + 1):
        at = np.flatnonzero(size == wanted)
        at = at[np.argsort(nodes["length"][at] > 1, kind="stable")]
        keys = item[at]
        if wanted > 1:
            condition[at] = condition[parent[at]]
            keys += alike[parent[at]] << 32
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        alike[at] = at[first][inverse]
    whole = np.flatnonzero(nodes["length"] > 1)
    return Splits(whole, condition[whole], alike[whole])


def paths_to(nodes: Array, chosen: Array, *, last_step: bool) -> Ragged:
    """For each chosen sequence, the nodes that add its items in turn, or only those of its last step."""
    starts = starts_of(nodes["size" if last_step else "depth"][chosen])
    return Ragged(starts, _walk_up(nodes, chosen.astype(np.int64), starts))


@kernel
def _walk_up(nodes: Array, chosen: Array, starts: Array) -> Array:
    paths = np.empty(starts[-1], np.int32)
    for at in range(len(chosen)):
        node = chosen[at]
        for place in range(starts[at + 1] - 1, starts[at] - 1, -1):
            paths[place], node = node, nodes[node].parent
    return paths


def items_of(nodes: Array, chosen: Array, *, last_step: bool) -> Ragged:
    paths = paths_to(nodes, chosen, last_step=last_step)
    return Ragged(paths.starts, nodes["item"][paths.values])


def holders(steps: Steps, itemsets: Ragged) -> Iterator[Array]:
    """For each itemset, the steps that hold all of it, in ascending order."""
    by_item = Ragged.grouped(steps.items.values, steps.items.owners(), steps.width)
    for number in range(itemsets.length):
        first, *others = itemsets.at(number)
        held = by_item.at(first)
        for item in others:
            held = np.intersect1d(held, by_item.at(item), assume_unique=True)
        yield held


def followed(steps: Steps, itemsets: Ragged, span: int | None) -> Iterator[Array]:
    """For each itemset, the steps that a step holding it follows within `span`."""
    begin, end = steps.following(0), steps.following(span)
    for held in holders(steps, itemsets):
        # Both `begin` and `end` ascend, so the steps that any one step follows are a run.
        firsts, stops = np.searchsorted(end, held, "right"), np.searchsorted(begin, held, "right")
        firsts[1:] = np.maximum(firsts[1:], stops[:-1])
        sizes = np.maximum(stops - firsts, 0)
        yield np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
