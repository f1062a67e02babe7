"""What the display of a search says: its thresholds, what they put out of reach, and why nothing passed."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gsar.base.arrays import RuleArrays
from gsar.base.errors import LimitError
from gsar.encoding.sentences import and_list, percent
from gsar.encoding.transactions import Transactions
from gsar.mining import Constraints, Thresholds, find_rules

_NAMES_SHOWN = 8


def threshold_note(data: Transactions, thresholds: Thresholds, max_lift: Fraction | None) -> str:
    count = f"{thresholds.min_count:,} ({percent(thresholds.min_count / data.total)})"
    parts = [f"count >= {count}" if max_lift is None else f"expected count >= {count}"]
    if thresholds.min_condition_count > thresholds.min_count:
        parts.append(f"condition count >= {thresholds.min_condition_count:,}")
    if thresholds.min_confidence:
        parts.append(f"confidence >= {float(thresholds.min_confidence):g}")
    if max_lift is not None:
        parts.append(f"lift <= {float(max_lift):g}")
    elif thresholds.min_lift:
        parts.append(f"lift >= {float(thresholds.min_lift):g}")
    parts.append(f"up to {thresholds.max_conditions} condition{'s' * (thresholds.max_conditions > 1)}")
    if thresholds.max_predictions > 1:
        parts.append(f"up to {thresholds.max_predictions} predictions")
    return f"Thresholds: {', '.join(parts)}."


def reach_notes(data: Transactions, constraints: Constraints, thresholds: Thresholds) -> list[str]:
    counts, notes = data.counts, []
    rare = np.flatnonzero(constraints.prediction & (counts > 0) & (counts < thresholds.min_count))
    if len(rare):
        shown = rare[np.argsort(-counts[rare], kind="stable")[:_NAMES_SHOWN]]
        names = [f"{data.catalog.labels[item]} ({counts[item]:,})" for item in shown]
        names += [f"{len(rare) - len(shown):,} more"] * (len(rare) > len(shown))
        notes.append(f"Too rare to be predicted at this count: {and_list(names)}.")
    kinds = {field.name: field.kind for field in data.catalog.fields}
    nested = [f"{narrow} in {wide}" for narrow, wide in data.catalog.nested if kinds.get(narrow) != "time"]
    if nested:
        notes.append(f"No rule holds two fields that nest: {and_list(nested[:_NAMES_SHOWN])}.")
    return notes


def why_none(data: Transactions, constraints: Constraints, thresholds: Thresholds) -> str:
    """Which threshold stopped the best candidate, found by lifting them one after another."""

    def best(by: str, **lifted: object) -> RuleArrays:
        relaxed: Callable[..., Thresholds] = replace
        return find_rules(data.rows, constraints, relaxed(thresholds, **lifted), top=1, by=by)

    def stopped(rule: RuleArrays, setting: str, reached: str) -> str:
        labels = data.catalog.labels
        sides = (" & ".join(labels[item] for item in side[0] if item >= 0) for side in rule[:2])
        return f"No rule passes: {setting} stopped the best candidate, {' => '.join(sides)}, with {reached}."

    none = Fraction(0)
    try:
        if (rule := best("lift", min_lift=none)).length:
            lift = (
                int(rule.both_count[0]) * data.total / int(rule.condition_count[0]) / rule.prediction_count[0]
            )
            return stopped(rule, "min_lift", f"a lift of {lift:.4g}")
        if (rule := best("confidence", min_lift=none, min_confidence=none)).length:
            confidence = rule.both_count[0] / rule.condition_count[0]
            return stopped(rule, "min_confidence", f"a confidence of {confidence:.4g}")
        # Longer rules are never more frequent than their shortest forms.
        shortest = {"min_lift": none, "min_confidence": none, "min_condition_count": 0}
        shortest |= {"max_conditions": 1, "max_predictions": 1}
        if (rule := best("condition_count", **shortest)).length:
            share = rule.condition_count[0] / data.total
            return stopped(rule, "min_condition_support", f"a condition support of {share:.4g}")
        count = thresholds.min_count
        while count > 1:
            count = max(count // 8, 1)
            if (rule := best("count", **shortest, min_count=count)).length:
                both = int(rule.both_count[0])
                reached = f"a count of {both:,} (support {both / data.total:.4g})"
                return stopped(rule, "min_count (or min_support)", reached)
    except LimitError:
        return "No rule passes the thresholds."
    return f"No rule passes: no {data.noun} has both a condition and a prediction that may share a rule."
