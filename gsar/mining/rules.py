"""Association rules: count the frequent sets, split them, and keep what passes."""

from collections.abc import Iterator

import numpy as np

from gsar.base.arrays import Array, Rows, RuleArrays
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.induction import induce
from gsar.mining.restraint import FEWER_RULES, within_memory
from gsar.mining.rows import item_counts
from gsar.mining.search import frequent_sets
from gsar.mining.selection import gather, merit_by
from gsar.mining.space import make_space
from gsar.mining.trie import Trie, spell, trimmed

_TOO_MANY = (
    "Raise min_count, min_support or min_confidence, lower max_conditions, or keep the best with top=."
)


def find_rules(
    rows: Rows,
    constraints: Constraints,
    thresholds: Thresholds,
    *,
    algorithm: str = "auto",
    top: int | None = None,
    by: str = "lift",
) -> RuleArrays:
    """Every rule that passes, in an order that depends only on the counts; or the `top` best, best first."""
    merit = None if top is None else merit_by(by, rows.total, lambda batch: trie.nodes["count"][batch])
    sizes = [(1, 1)]

    def batches(stretch: tuple[int, int]) -> Iterator[Array]:
        for found in induce(trie, thresholds, stretch):
            sizes.append((found.conditions, found.predictions))
            yield found.nodes

    with within_memory(FEWER_RULES):
        space = make_space(
            item_counts(rows),
            constraints,
            thresholds.min_count,
            thresholds.max_conditions,
            thresholds.max_predictions,
        )
        trie: Trie = frequent_sets(rows, space, algorithm, FEWER_RULES)
        nodes = gather(batches, trie.stretches(), np.empty((3, 0), np.int32), _TOO_MANY, top, merit)
        most_conditions, most_predictions = map(max, zip(*sizes, strict=True))
        conditions, condition_count = spell(trie, nodes[1], most_conditions)
        predictions, prediction_count = spell(trie, nodes[2], most_predictions)
        both_count = trie.nodes["count"][nodes[0]]
        return RuleArrays(
            trimmed(conditions), trimmed(predictions), both_count, condition_count, prediction_count
        )
