"""Counting given sets of items in rows. A set is a row of an int32 matrix: at least one item, and -1s."""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Rows, RuleArrays
from gsar.mining.compiled import lean
from gsar.mining.covers import (
    ONE,
    Columns,
    Trail,
    below,
    columns_of,
    descend,
    distinct_sets,
    first_set,
    in_batches,
    new_trail,
    sort_sides,
    weight_of,
    widened,
)


class Spread(NamedTuple):
    """How the rows that hold each set fall into groups."""

    count_in_all: Array
    groups: Array  # the groups that have any
    count_in_largest: Array


@lean
def _tally(columns: Columns, sets: Array, ends: Array, trail: Trail, out: Array) -> None:
    """Each set's `Spread`. The group of bit i ends at bit `ends[i]`; with no `ends`, only count."""
    weights = columns.weights
    for position in range(len(sets)):
        level = descend(columns, sets, position, trail)
        total = groups = largest = in_group = end = 0
        for at in range(trail.sizes[level]):
            first_bit, word = 64 * trail.places[level, at], trail.words[level, at]
            if len(ends) == 0:
                total += weight_of(word, first_bit, weights)
                continue
            while word:
                next_end = ends[first_set(word, first_bit)]
                run = below(word, next_end - first_bit)
                weight = weight_of(run, first_bit, weights)
                in_group = weight + (in_group if next_end == end else 0)
                groups += next_end != end
                total, largest, end = total + weight, max(largest, in_group), next_end
                word ^= run
        out[position, 0], out[position, 1], out[position, 2] = total, groups, largest


def spread_of(columns: Columns, sets: Array, ends: Array) -> Spread:
    """The `Spread` of each set, where `ends` (int64) gives for each bit the end of its group."""
    ranked, inverse = distinct_sets(sort_sides(columns.rank[sets]))
    out = np.zeros((len(ranked), 3), np.int64)

    def work(part: slice) -> None:
        _tally(columns, ranked[part], ends, new_trail(columns, ranked), out[part])

    in_batches(work, len(ranked), "Counting")
    return Spread(*(column[inverse] for column in out.T))


def count_sets(rows: Rows, sets: Array, order: Array | None = None) -> Array:
    """For each set, the summed weight of the rows that hold all of its items.

    An `order` of the rows that puts like ones together makes this faster.
    """
    if not len(sets):
        return np.zeros(0, np.int64)
    return spread_of(columns_of(rows, sets, order), sets, np.empty(0, np.int64)).count_in_all


def count_rules(rows: Rows, conditions: Array, predictions: Array, order: Array | None = None) -> RuleArrays:
    """The rules with these sides, counted in the rows."""
    both = np.hstack([conditions, predictions])
    sets = np.vstack([both, widened(conditions, both.shape[1]), widened(predictions, both.shape[1])])
    return RuleArrays(conditions, predictions, *np.split(count_sets(rows, sets, order), 3))


def whole_rules(rules: RuleArrays) -> Array:
    """The items of both sides, as one set for each rule."""
    return np.hstack([rules.conditions, rules.predictions])


@lean
def _add_amounts(
    columns: Columns, sets: Array, rows: Rows, amounts: Array, trail: Trail, wanted: Array, out: Array
) -> None:
    """`wanted` is a mask over the ranks, all false, with a last entry for the -1s."""
    starts, values = rows.items
    for position in range(len(sets)):
        level = descend(columns, sets, position, trail)
        for place in range(level + 1):
            wanted[sets[position, place]] = True
        for at in range(trail.sizes[level]):
            word = trail.words[level, at]
            while word:
                row = first_set(word, 64 * trail.places[level, at])
                for entry in range(starts[row], starts[row + 1]):
                    if wanted[columns.rank[values[entry]]]:
                        out[position] += rows.weights[row] * amounts[entry]
                word &= word - ONE
        for place in range(level + 1):
            wanted[sets[position, place]] = False


def rule_values(rows: Rows, amounts: Array, rules: RuleArrays) -> Array:
    """For each rule, the sum over the rows that hold it of weight times the amounts of its own items."""
    sets = whole_rules(rules)
    columns, amounts = columns_of(rows, sets), np.require(amounts, float, ["C", "W"])
    ranked, inverse = distinct_sets(sort_sides(columns.rank[sets]))
    out = np.zeros(len(ranked))

    def work(part: slice) -> None:
        wanted = np.zeros(len(columns.starts), bool)
        _add_amounts(columns, ranked[part], rows, amounts, new_trail(columns, ranked), wanted, out[part])

    in_batches(work, len(ranked), "Adding values")
    return out[inverse]
