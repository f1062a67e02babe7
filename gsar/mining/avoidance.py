"""Rules of avoidance: pairs of frequent sets that meet less often than chance would have it, down to never.

The expected count is at most the count of either side, so both sides are frequent. For each
prediction, one pass over its rows counts every condition at once.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows, RuleArrays
from gsar.base.runtime import spans
from gsar.mining.apriori import tally
from gsar.mining.compiled import lean, signed, sort
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.exact import compare
from gsar.mining.hypotheses import kin, sides
from gsar.mining.restraint import FEWER_RULES, within_memory
from gsar.mining.rows import collapse, holders, item_counts
from gsar.mining.selection import gather, merit_by
from gsar.mining.space import LARGEST, make_space, ranks_of
from gsar.mining.trie import trimmed
from gsar.mining.workspace import LEVEL

_TOO_MANY = "Raise min_count or min_support, lower max_lift or max_conditions, or keep the best with top=."


@lean
def _recount(
    nodes: Array,
    rows: Rows,
    chosen: Array,
    ranks: Array,
    floor: int,
    row: Array,
    levels: Array,
    totals: Array,
) -> None:
    """Add the chosen rows to the total of each set that they hold and whose count reaches `floor`."""
    starts, values = rows.items
    for number in chosen:
        size = 0
        for item in values[starts[number] : starts[number + 1]]:
            if ranks[item] >= 0 and nodes[1 + ranks[item]].count >= floor:
                row[size] = ranks[item]
                size += 1
        sort(row[:size])
        tally(nodes, signed(0), row[:size], rows.weights[number], floor, levels, totals)


def _holding_all(holding: Ragged, items: Array) -> Array:
    shortest, *others = sorted(map(holding.at, items), key=len)
    for other in others:
        shortest = shortest[other[np.searchsorted(other[:-1], shortest)] == shortest]
    return shortest


def find_avoided(
    rows: Rows,
    constraints: Constraints,
    thresholds: Thresholds,
    max_lift: Fraction,
    *,
    algorithm: str = "auto",
    top: int | None = None,
    by: str = "lift",
) -> RuleArrays:
    """The rules with an expected count, n(A) n(C) / N, of `min_count` or more, and lift up to `max_lift`.

    `min_confidence` and `min_lift` play no part. With `top`, the best come first: the lowest, by lift
    or confidence.
    """
    total, min_count = rows.total, max(thresholds.min_count, 1)
    merit = None if top is None else merit_by(by, total, lambda batch: batch[:3], avoiding=True)
    with within_memory(FEWER_RULES):
        rows = collapse(rows)
        space = partial(make_space, item_counts(rows), constraints)
        least = max(min_count, thresholds.min_condition_count)
        trie, nodes, conditions, given = sides(rows, space(least, thresholds.max_conditions, 0), algorithm)
        # No prediction rarer than this reaches the expected count, even with the commonest condition.
        least = -(-min_count * total // int(given.max(initial=1)))
        *_, predictions, predicted = sides(rows, space(least, 0, thresholds.max_predictions), algorithm)
        order = np.argsort(-given, kind="stable")
        nodes, conditions, given = nodes[order], conditions[order], given[order]
        holding, relatives = holders(rows.items, rows.width), kin(constraints.related)
        ranks, descending = ranks_of(trie.space.items, rows.width), -given

        def batches(span: tuple[int, int]) -> Iterator[Array]:
            totals = np.zeros(len(trie.nodes), np.int64)
            row, levels = np.empty(rows.width, np.uint32), np.empty(LARGEST + 2, LEVEL)
            for number in range(*span):
                items, count = predictions[number][predictions[number] >= 0], int(predicted[number])
                floor = -(-min_count * total // count)
                enough = np.searchsorted(descending, -floor, side="right")
                barred = np.append(
                    constraints.clash[constraints.group[items]].any(axis=0)[constraints.group], False
                )
                barred[relatives.take(items).values] = True
                usable = np.flatnonzero(~barred[conditions[:enough]].any(axis=1))
                held = _holding_all(holding, items)
                for start in range(0, len(held) if len(usable) else 0, 1024):
                    _recount(trie.nodes, rows, held[start : start + 1024], ranks, floor, row, levels, totals)
                    yield np.empty((5, 0), np.int64)  # a chance to stop
                both = totals[nodes[usable]]
                totals[nodes[:enough]] = 0
                batch = np.stack(np.broadcast_arrays(both, given[usable], count, usable, number))
                yield batch[:, compare([both, total], [given[usable], count], max_lift) <= 0]

        tasks = spans(len(predictions), smallest=1, largest=max(1, len(predictions) // 32))
        both, n_given, n_predicted, condition, prediction = gather(
            batches, tasks, np.empty((5, 0), np.int64), _TOO_MANY, top, merit
        )
        return RuleArrays(
            trimmed(conditions[condition]), trimmed(predictions[prediction]), both, n_given, n_predicted
        )
