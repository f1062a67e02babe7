"""The itemsets that a search may visit: its items in order of rank, and the constraints on them.

A set grows only by items of lower rank than all that it has, so each set is reached once. Every
subset of an allowed set is allowed, which lets each strategy prune with `allowed` alone.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged
from gsar.mining.compiled import step
from gsar.mining.constraints import Constraints

LARGEST = 62  # a frequent set of more items has more subsets than any memory holds

# The room left in a set is three bytes of one integer: for any item, for items that can only be
# conditions, and for items that can only be predictions. A byte loses its top bit when overdrawn.
ANY, CONDITION, PREDICTION = 1, 1 << 8, 1 << 16
_SOLVENT = 128 * (ANY + CONDITION + PREDICTION)


class Space(NamedTuple):
    """Arrays are indexed by rank."""

    items: Array  # the caller's number for each item
    counts: Array
    cost: Array  # the room that the item takes
    least: Array  # the room that any item of lower rank takes at least
    group: Array
    clash: Array
    ancestor_starts: Array
    ancestors: Array
    loose: Array  # the item clashes with nothing and has no ancestor
    room: int  # of the empty set
    min_count: int


def ranks_of(items: Array, width: int) -> Array:
    """For each of `width` items, its position in `items` or -1."""
    ranks = np.full(width, -1, np.int32)
    ranks[items] = np.arange(len(items))
    return ranks


def ranked(lists: Ragged, items: Array, width: int) -> Ragged:
    """The lists with only `items`, each replaced by its position there."""
    ranks = ranks_of(items, width)[lists.values]
    return Ragged(lists.starts, ranks).keep(ranks >= 0)


def make_space(
    counts: Array, constraints: Constraints, min_count: int, conditions: int, predictions: int
) -> Space:
    """The sets that split into at most so many conditions and predictions, either of which may be 0.

    The most frequent item has rank 0. Items that can only be predictions come last, so that rows
    which differ in nothing else share a path of the prefix tree.
    """
    min_count = min(max(int(min_count), 1), 1 << 62)
    conditions, predictions = min(conditions, LARGEST), min(predictions, LARGEST)
    condition, prediction = (
        constraints.condition & (conditions > 0),
        constraints.prediction & (predictions > 0),
    )
    items = np.flatnonzero((counts >= min_count) & (condition | prediction))
    items = items[np.lexsort((-counts[items], ~condition[items]))].astype(np.int32)
    cost = ANY + CONDITION * ~prediction[items] + PREDICTION * ~condition[items]
    least = np.append(127 * ANY, np.bitwise_and.accumulate(cost))[:-1]
    starts, ancestors = ranked(constraints.related.take(items), items, len(counts))
    group, clash = constraints.group[items].astype(np.int32), np.array(constraints.clash, bool, order="C")
    loose = (clash.sum(axis=1) == 0)[group] & (np.diff(starts) == 0)
    room = (
        _SOLVENT + min(conditions + predictions, LARGEST) + conditions * CONDITION + predictions * PREDICTION
    )
    return Space(
        items, counts[items], cost, least, group, clash, starts, ancestors, loose, int(room), min_count
    )


@step
def fits(room: int, cost: int) -> bool:
    return (room - cost) & _SOLVENT == _SOLVENT


@step
def allowed(space: Space, room: int, last: int, item: int) -> bool:
    """Whether `item` may join a set that ends in `last`, given that it may join the set without `last`."""
    if not fits(room, space.cost[item]):
        return False
    if space.loose[last] & space.loose[item]:
        return True
    apart = space.clash[space.group[last], space.group[item]]
    for place in range(space.ancestor_starts[last], space.ancestor_starts[last + 1]):
        apart |= space.ancestors[place] == item
    for place in range(space.ancestor_starts[item], space.ancestor_starts[item + 1]):
        apart |= space.ancestors[place] == last
    return not apart
