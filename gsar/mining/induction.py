"""Rules from the trie of frequent sets.

A walk of the trie carries every way to split the set in hand into conditions and predictions. Each
side is a node too, so a child's splits follow from its parent's with one look-up each. The order
of the walk is the order of the rules, whichever strategy filled the trie.
"""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.limits import limits
from gsar.base.runtime import unsigned
from gsar.mining.compiled import lean, record, signed, step
from gsar.mining.constraints import Thresholds
from gsar.mining.exact import as_floats, compare
from gsar.mining.restraint import too_big
from gsar.mining.space import CONDITION, LARGEST, PREDICTION
from gsar.mining.trie import Trie, seek

# Each side is a node, its number of items, and the child from which to look for the next item.
_SPLIT = record(
    condition=np.int32, conditions=np.int32, cursor=np.int32, prediction=np.int32, predictions=np.int32
)
# The nodes from `next` to `stop` are still to be visited. Their parent's splits end at `splits`.
_LEVEL = record(next=np.int64, stop=np.int64, splits=np.int64)
_STEPS = 5_000_000  # splits tried between two returns to Python


class _Test(NamedTuple):
    conditions: int
    predictions: int
    condition_count: int
    confidence_above: float
    confidence_below: float
    lift_above: float
    lift_below: float


class Found(NamedTuple):
    """Rules as nodes of the trie."""

    nodes: Array  # int32, three rows: the whole set, the conditions, the predictions
    conditions: int  # no rule has more
    predictions: int


@step
def _put(
    split: Array, nodes: Array, condition: int, conditions: int, prediction: int, predictions: int
) -> None:
    split["condition"], split["conditions"] = condition, conditions
    split["prediction"], split["predictions"] = prediction, predictions
    split["cursor"] = condition + nodes[unsigned(condition)].down


@lean
def _walk(
    nodes: Array, cost: Array, test: _Test, levels: Array, depth: int, splits: Array, out: Array
) -> tuple[int, int, int, int]:
    """Go on from `depth` until the walk ends at depth 0, `out` is full, or it is time to pause.

    Returns the depth, the number of rules written, and their most conditions and predictions.
    """
    written = steps = most_conditions = most_predictions = 0
    total = float(nodes[0].count)
    while depth and steps < _STEPS:
        level = levels[depth]
        node, first, stop = level.next, levels[depth - 1].splits, level.splits
        if node == level.stop:
            depth -= 1
            continue
        if written + 2 * (stop - first) > out.shape[1]:
            break
        level.next += 1
        steps += stop - first
        item, top = signed(nodes[node].item), stop
        may_condition, may_predict = cost[item] < PREDICTION, not cost[item] & CONDITION
        for number in range(first, stop):
            split = splits[unsigned(number)]
            condition, conditions = signed(split.condition), signed(split.conditions)
            prediction, predictions = signed(split.prediction), signed(split.predictions)
            if may_condition and conditions < test.conditions:
                child = signed(split.cursor) if condition else 1 + item
                if nodes[unsigned(child)].item != item:
                    child = seek(
                        nodes, child + 1, condition + nodes[condition].down + nodes[condition].children, item
                    )
                split.cursor = child + 1
                if nodes[unsigned(child)].count >= test.condition_count:
                    _put(splits[unsigned(top)], nodes, child, conditions + 1, prediction, predictions)
                    top += 1
            if may_predict and predictions < test.predictions:
                child = 1 + item
                if prediction:
                    child = prediction + nodes[prediction].down
                    child = seek(nodes, child, child + nodes[prediction].children, item)
                _put(splits[unsigned(top)], nodes, condition, conditions, child, predictions + 1)
                top += 1
        both = float(nodes[node].count)
        for number in range(stop, top):
            split, place = splits[unsigned(number)], unsigned(written)
            given = float(nodes[unsigned(split.condition)].count)
            passes = (
                (split.conditions > 0)
                & (split.predictions > 0)
                & (both * test.confidence_below >= given * test.confidence_above)
                & (
                    both * total * test.lift_below
                    >= given * nodes[unsigned(split.prediction)].count * test.lift_above
                )
            )
            out[0, place], out[1, place], out[2, place] = node, split.condition, split.prediction
            written += passes
            most_conditions = max(most_conditions, split.conditions * passes)
            most_predictions = max(most_predictions, split.predictions * passes)
        if top > stop and nodes[node].children:
            depth += 1
            level = levels[depth]
            level.next = node + nodes[node].down
            level.stop, level.splits = level.next + nodes[node].children, top
    return depth, written, most_conditions, most_predictions


def induce(trie: Trie, thresholds: Thresholds, stretch: tuple[int, int]) -> Iterator[Found]:
    """The rules that pass among the families of a range of ranks, in order, a batch at a time."""
    nodes, total = trie.nodes, int(trie.nodes["count"][0])
    confidence, lift = thresholds.min_confidence, thresholds.min_lift
    *confidence_floats, exact_confidence = as_floats(confidence, total)
    *lift_floats, exact_lift = as_floats(lift, total * total)
    conditions, predictions = (
        min(thresholds.max_conditions, LARGEST),
        min(thresholds.max_predictions, LARGEST),
    )
    condition_count = min(thresholds.min_condition_count, total + 1)
    test = _Test(int(conditions), int(predictions), int(condition_count), *confidence_floats, *lift_floats)

    largest = min(conditions + predictions, trie.largest)
    ways = [sum(comb(size, chosen) for chosen in range(predictions + 1)) for size in range(largest + 1)]
    if sum(ways) * _SPLIT.itemsize > limits.search_bytes:
        raise too_big("Lower max_predictions or max_conditions.")
    splits, levels, depth = np.zeros(sum(ways), _SPLIT), np.zeros(largest + 2, _LEVEL), 1
    levels[1] = 1 + stretch[0], 1 + stretch[1], 1
    out = np.empty((3, min(1 << 17, 4 * len(nodes)) + 2 * ways[-1]), np.int32)
    while depth:
        depth, written, *sizes = _walk(nodes, trie.space.cost, test, levels, depth, splits, out)
        found = out[:, :written].copy()
        if not (exact_confidence and exact_lift):
            both, given, predicted = nodes["count"][found]
            passes = compare([both], [given], confidence) >= 0
            found = found[:, passes & (compare([both, total], [given, predicted], lift) >= 0)]
        yield Found(found, *sizes)
