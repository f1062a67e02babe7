"""Association rules: count the frequent sets, split them, and keep what passes."""

from collections.abc import Iterator

import numpy as np

from gsar.base.arrays import Array, Rows, RuleArrays
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.induction import induce, stretches
from gsar.mining.rows import item_counts
from gsar.mining.search import FEWER_RULES, frequent_sets, within_memory
from gsar.mining.selection import Merit, gather, merit_by
from gsar.mining.space import make_space
from gsar.mining.trie import Trie, spell, trimmed

TOO_MANY = "Raise min_count, min_support or min_confidence, lower max_conditions, or keep the best with top=."


def split_sets(
    trie: Trie,
    thresholds: Thresholds,
    top: int | None = None,
    merit: Merit | None = None,
    *,
    limited: bool = True,
) -> tuple[Array, int, int]:
    """The nodes of the rules that pass, and bounds on their numbers of conditions and predictions."""
    sizes = [(1, 1)]

    def batches(stretch: tuple[int, int]) -> Iterator[Array]:
        for found in induce(trie, thresholds, stretch):
            sizes.append((found.conditions, found.predictions))
            yield found.nodes

    nodes = gather(
        batches, stretches(trie), np.empty((3, 0), np.int32), TOO_MANY if limited else None, top, merit
    )
    conditions, predictions = map(max, zip(*sizes, strict=True))
    return nodes, conditions, predictions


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
    sizes = thresholds.max_conditions, thresholds.max_predictions
    with within_memory(FEWER_RULES):
        space = make_space(item_counts(rows), constraints, thresholds.min_count, *sizes)
        trie: Trie = frequent_sets(rows, space, algorithm, FEWER_RULES)
        nodes, most_conditions, most_predictions = split_sets(trie, thresholds, top, merit)
        conditions, condition_count = spell(trie, nodes[1], most_conditions)
        predictions, prediction_count = spell(trie, nodes[2], most_predictions)
        both_count = trie.nodes["count"][nodes[0]]
        return RuleArrays(
            trimmed(conditions), trimmed(predictions), both_count, condition_count, prediction_count
        )
