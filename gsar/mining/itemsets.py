"""Frequent itemsets: all of them, or only the closed or the maximal."""

from dataclasses import replace

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows
from gsar.base.names import pick
from gsar.mining.closed import closed_sets
from gsar.mining.constraints import Constraints
from gsar.mining.restraint import within_memory
from gsar.mining.rows import item_counts
from gsar.mining.search import ALGORITHMS, FEWER_SETS, frequent_sets
from gsar.mining.space import make_space
from gsar.mining.trie import list_sets

KINDS = ("all", "closed", "maximal")


def _most_specific(sets: Ragged, related: Ragged) -> Ragged:
    """The sets without the items that are ancestors of others in the same set."""
    owners, ancestors = sets.owners() * related.length, related.take(sets.values)
    implied = np.repeat(owners, ancestors.sizes()) + ancestors.values
    return sets.keep(~np.isin(owners + sets.values, implied))


def _without_clash(sets: Ragged, constraints: Constraints) -> Array:
    """A mask of the sets in which no two items clash."""
    owners, groups, kept = sets.owners(), constraints.group[sets.values], np.ones(sets.length, bool)
    for gap in range(1, sets.sizes().max(initial=0) if constraints.clash.any() else 0):
        clashing = (owners[gap:] == owners[:-gap]) & constraints.clash[groups[gap:], groups[:-gap]]
        kept[owners[gap:][clashing]] = False
    return kept


def find_itemsets(
    rows: Rows,
    constraints: Constraints,
    min_count: int,
    *,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
) -> tuple[Ragged, Array]:
    """The frequent sets, each in ascending order, and their counts. Roles play no part.

    Closed and maximal sets are those of the rows, given by their most specific items. `max_size` and
    clashes select among them and make no other set closed or maximal. They have one search of their
    own, whatever the `algorithm`.
    """
    kind, algorithm = pick(kind, KINDS, "kind of itemset"), pick(algorithm, ALGORITHMS, "algorithm")
    max_size = rows.width if max_size is None else min(max_size, rows.width)
    min_count = min(max(min_count, 1), rows.total + 1)
    with within_memory(FEWER_SETS):
        if kind == "all":
            anything = replace(constraints, condition=np.ones(rows.width, bool))
            space = make_space(item_counts(rows), anything, min_count, max_size, 0)
            sets, _, counts = list_sets(frequent_sets(rows, space, algorithm, FEWER_SETS, listed=True))
            return sets, counts
        nested = len(constraints.related.values) > 0
        sets, counts = closed_sets(
            rows, min_count, rows.width if nested else max_size, maximal=kind == "maximal"
        )
        if not nested and not constraints.clash.any():
            return sets, counts
        sets = _most_specific(sets, constraints.related)
        kept = np.flatnonzero((sets.sizes() <= max_size) & _without_clash(sets, constraints))
        return sets.take(kept), counts[kept]
