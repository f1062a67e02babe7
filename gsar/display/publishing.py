"""Holding back whatever would give away a small count or an event's position."""

from dataclasses import replace

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.display.wording import on_one_address, whole
from gsar.evidence import significance
from gsar.evidence.ruleset import RuleSet

SMALLEST = 10
_PUBLIC_COLUMNS = ("p_value", "p_adjusted", "significant", "lift_low", "lift_high", "improves")


def smallest_shown(publish: bool | int, columns: object) -> int | None:
    """The smallest count that a page may show, or None where it is not for publishing."""
    if publish is False or publish is None:
        return None
    if columns:
        raise GsarError("columns= shows single events, which publish= hides. Leave out one of the two.")
    return SMALLEST if publish is True else whole(publish, "publish", 2)


def _is_small(count: Array, smallest: int) -> Array:
    return np.asarray((count > 0) & (count < smallest))


def publishable(rules: RuleSet, by: str, smallest: int) -> RuleSet:
    """The rules whose counts give away no small count, alone or set against a better rule that is kept."""
    both, condition, prediction = rules.arrays[2:]
    quarters = np.stack(
        [both, condition - both, prediction - both, rules.data.total - condition - prediction + both]
    )
    safe = _is_small(quarters, smallest).sum(axis=0) == 0
    if len(rules) and rules.data.events is not None and rules.data.events.shapes is not None:
        tested = rules if "top_location_share" in rules.columns else significance.assess(rules)
        safe &= ~on_one_address(tested)
    known = _KnownCounts(rules, smallest)
    kept = [position for position in rules.ranking(by) if safe[position] and known.admit(position)]
    columns = {name: column for name, column in rules.columns.items() if name in (*_PUBLIC_COLUMNS, by)}
    return replace(rules, columns=columns).take(np.sort(np.array(kept, np.int64)))


class _KnownCounts:
    """The counts that a reader has been told so far, by set of items with their ancestors."""

    def __init__(self, rules: RuleSet, smallest: int) -> None:
        self._rules, self._smallest = rules, smallest
        self._counts: dict[frozenset[int], int] = {frozenset(): rules.data.total}
        self._values: dict[tuple[frozenset[int], str], dict[int, int]] = {}

    def admit(self, position: int) -> bool:
        """Tell the reader this rule's counts, unless a subtraction would then leave a small one."""
        conditions, predictions, *counts = (column[position] for column in self._rules.arrays)
        sides = [np.concatenate([conditions, predictions]), conditions, predictions]
        told = [(side[side >= 0], int(count)) for side, count in zip(sides, counts, strict=True)]
        known = self._counts | {self._implied(items): count for items, count in told}
        values = dict(self._values)
        for items, count in told:
            own = self._implied(items)
            nested = [other for each, other in known.items() if each <= own or own <= each]
            if _is_small(np.abs(np.array(nested) - count), self._smallest).any():
                return False
            for item in items.tolist():
                key = (self._implied(items[items != item]), self._rules.data.catalog.field(item).name)
                values[key] = {**values.get(key, {}), item: count}
        # What the values of one field that have been told leave of a known whole.
        rests = [known[whole] - sum(parts.values()) for (whole, _), parts in values.items() if whole in known]
        if _is_small(np.array(rests), self._smallest).any():
            return False
        self._counts, self._values = known, values
        return True

    def _implied(self, items: Array) -> frozenset[int]:
        return frozenset([*items.tolist(), *self._rules.data.catalog.ancestors.take(items).values.tolist()])
