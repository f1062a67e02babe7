"""The rules that a search could have found: the allowed pairs of frequent conditions and predictions."""

from functools import partial

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows
from gsar.base.runtime import in_parallel, spans
from gsar.mining.compiled import lean
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.covers import distinct_sets, sort_sides
from gsar.mining.itemsets import listed_sets
from gsar.mining.rows import holders, unpadded
from gsar.mining.search import FEWER_RULES, within_memory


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
        conditions, predictions = (
            listed_sets(rows, constraints, role, thresholds.min_count, size, "auto", FEWER_RULES)[2]
            for role, size in [
                (constraints.condition, thresholds.max_conditions),
                (constraints.prediction, thresholds.max_predictions),
            ]
        )
        holding, relatives = holders(unpadded(conditions), rows.width), kin(constraints.related)
        # Predictions whose items clash with the same classes can use the same conditions.
        kinds, kind = np.unique(constraints.clash, axis=0, return_inverse=True)
        kinds, kind = np.vstack([kinds, np.zeros_like(kinds[:1])]), np.append(kind[constraints.group], -1)
        mixes, mix = distinct_sets(sort_sides(kind[predictions]))
        alike = Ragged.grouped(mix, np.arange(len(mix)), len(mixes))

        def touched(chosen: Array, usable: Array, span: tuple[int, int]) -> int:
            marks = np.full(len(conditions), -1, np.int32)
            return _count_touched(chosen[span[0] : span[1]], relatives, holding, usable, marks)

        total = 0
        for number, each in enumerate(mixes):
            usable, chosen = np.ones(len(conditions), bool), predictions[alike.at(number)]
            clashing = np.flatnonzero(kinds[each].any(axis=0)[constraints.group])
            usable[holding.take(clashing).values] = False
            tasks = spans(len(chosen), smallest=256, largest=max(256, 10**9 // (len(conditions) + 1)))
            lost = in_parallel(partial(touched, chosen, usable), tasks, "Counting possible rules")
            total += len(chosen) * int(np.count_nonzero(usable)) - sum(lost)
        return total
