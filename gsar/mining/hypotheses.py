"""The rules that a search could have found: the allowed pairs of frequent conditions and predictions."""

from functools import partial

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows
from gsar.base.runtime import in_parallel, spans
from gsar.mining.compiled import lean
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.covers import distinct_sets, sort_sides
from gsar.mining.restraint import FEWER_RULES, within_memory
from gsar.mining.rows import holders, item_counts
from gsar.mining.search import frequent_sets
from gsar.mining.space import Space, make_space
from gsar.mining.trie import Trie, list_sets, spell


def sides(rows: Rows, space: Space, algorithm: str) -> tuple[Trie, Array, Array, Array]:
    """The frequent sets of the space: their trie, then their nodes, padded items and counts."""
    trie = frequent_sets(rows, space, algorithm, FEWER_RULES)
    nodes = list_sets(trie)[1]
    return trie, nodes, *spell(trie, nodes, trie.largest)


def kin(related: Ragged) -> Ragged:
    """For each item: itself, its ancestors and its descendants."""
    items, owners = np.arange(related.length), related.owners()
    pairs = np.concatenate([items, owners, related.values]), np.concatenate([items, related.values, owners])
    return Ragged.grouped(*pairs, related.length)


@lean
def _count_touched(predictions: Array, kin: Ragged, holding: Ragged, usable: Array, marks: Array) -> int:
    """Count the pairs of a prediction and a usable condition that holds its kin. `marks` starts as -1."""
    touched = 0
    for number in range(len(predictions)):
        for item in predictions[number]:
            if item >= 0:
                for relative in kin.values[kin.starts[item] : kin.starts[item + 1]]:
                    for condition in holding.values[holding.starts[relative] : holding.starts[relative + 1]]:
                        touched += usable[condition] & (marks[condition] != number)
                        marks[condition] = number
    return touched


def count_hypotheses(rows: Rows, constraints: Constraints, thresholds: Thresholds) -> int:
    """How many rules the constraints allow whose two sides each reach `min_count`."""
    with within_memory(FEWER_RULES):
        space = partial(make_space, item_counts(rows), constraints, thresholds.min_count)
        conditions = list_sets(frequent_sets(rows, space(thresholds.max_conditions, 0), "auto", FEWER_RULES))[
            0
        ]
        predictions = sides(rows, space(0, thresholds.max_predictions), "auto")[2]
        holding, relatives = holders(conditions, rows.width), kin(constraints.related)
        # Predictions whose items clash with the same classes can use the same conditions.
        kinds, kind = np.unique(constraints.clash, axis=0, return_inverse=True)
        kinds, kind = np.vstack([kinds, np.zeros_like(kinds[:1])]), np.append(kind[constraints.group], -1)
        mixes, mix = distinct_sets(sort_sides(kind[predictions]))
        alike = Ragged.grouped(mix, np.arange(len(mix)), len(mixes))

        def touched(chosen: Array, usable: Array, span: tuple[int, int]) -> int:
            marks = np.full(conditions.length, -1, np.int32)
            return _count_touched(chosen[span[0] : span[1]], relatives, holding, usable, marks)

        total = 0
        for number, each in enumerate(mixes):
            usable, chosen = np.ones(conditions.length, bool), predictions[alike.at(number)]
            clashing = np.flatnonzero(kinds[each].any(axis=0)[constraints.group])
            usable[holding.take(clashing).values] = False
            tasks = spans(len(chosen), smallest=256, largest=max(256, 10**9 // (conditions.length + 1)))
            lost = in_parallel(partial(touched, chosen, usable), tasks, "Counting possible rules")
            total += len(chosen) * int(np.count_nonzero(usable)) - sum(lost)
        return total
