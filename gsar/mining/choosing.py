"""The best rules whose conditions each row meets."""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Rows
from gsar.base.runtime import in_parallel, spans
from gsar.mining.compiled import lean, step
from gsar.mining.covers import (
    ONE,
    Columns,
    Trail,
    columns_of,
    descend,
    first_set,
    keys_of,
    new_trail,
    sort_sides,
)

_FIRST_TIER = 4_000


class _Offers(NamedTuple):
    """By rule, best first."""

    predictions: Array
    kinds: Array  # int64: a row gets at most one rule of a kind
    held: int  # of each predicted item: 1 if the row must hold it, 0 if it must not, -1 for either


@step
def _suits(rows: Rows, row: int, offers: _Offers, rule: int) -> bool:
    starts, values = rows.items
    for place in range(offers.predictions.shape[1]):
        item, held = offers.predictions[rule, place], 0
        for entry in range(starts[row], starts[row + 1]):
            held |= values[entry] == item
        if item >= 0 and held != offers.held:
            return False
    return True


@step
def _insert(best: Array, bit: int, rule: int, kinds: Array) -> None:
    """Put the rule in a row's ascending list, in place of a worse one of its kind, or else of the last."""
    slot = 0
    while slot < best.shape[1] - 1 and best[bit, slot] < len(kinds) and kinds[best[bit, slot]] != kinds[rule]:
        slot += 1
    if rule < best[bit, slot]:
        while slot > 0 and best[bit, slot - 1] > rule:
            best[bit, slot] = best[bit, slot - 1]
            slot -= 1
        best[bit, slot] = rule


@lean
def _offer(
    columns: Columns,
    sets: Array,
    rules: Array,
    offers: _Offers,
    rows: Rows,
    order: Array,
    trail: Trail,
    best: Array,
) -> None:
    """Offer each rule to the rows that hold its set. Bit i is the row `order[i]`, with the list `best[i]`."""
    last = best.shape[1] - 1
    for position in range(len(sets)):
        level, rule = descend(columns, sets, position, trail), rules[position]
        for at in range(trail.sizes[level]):
            word = trail.words[level, at]
            while word:
                bit = first_set(word, 64 * trail.places[level, at])
                word &= word - ONE
                if rule < best[bit, last] and (offers.held < 0 or _suits(rows, order[bit], offers, rule)):
                    _insert(best, bit, rule, offers.kinds)


def best_rules(
    rows: Rows, conditions: Array, predictions: Array, n: int, *, repeats: bool, present: bool | None
) -> Array:
    """For each row, the positions of the first `n` rules that apply to it, padded with the number of rules.

    Without `repeats`, no two have the same prediction. `present` asks that the row hold all the predicted
    items, or none. Rules are offered in ever larger tiers, each only to the rows that still have room.
    """
    count = len(conditions)
    kinds = np.arange(count) if repeats else keys_of(predictions)
    offers = _Offers(
        np.array(predictions, np.int32, order="C"), kinds, -1 if present is None else int(present)
    )
    best = np.full((rows.items.length, n), count, np.int32)

    def work(span: tuple[int, int]) -> None:
        waiting, start, stop = np.arange(*span), 0, _FIRST_TIER
        while start < count and len(waiting):
            columns, lists = columns_of(rows, conditions[start:stop], waiting), best[waiting]
            sets = sort_sides(columns.rank[conditions[start:stop]])
            by_prefix = np.argsort(keys_of(sets))
            _offer(
                columns,
                sets[by_prefix],
                start + by_prefix,
                offers,
                rows,
                waiting,
                new_trail(columns, sets),
                lists,
            )
            best[waiting] = lists
            waiting, start, stop = waiting[lists[:, -1] == count], stop, 3 * stop

    in_parallel(work, spans(len(best), largest=250_000), "Scoring")
    return best
