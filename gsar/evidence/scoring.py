"""Applying rules to new rows."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.encoding.labels import SEPARATOR
from gsar.encoding.transactions import Transactions
from gsar.evidence.ruleset import RuleSet
from gsar.mining.choosing import best_rules
from gsar.mining.covers import distinct_sets, sort_sides

_MOST_PREDICTIONS = 1000


def predict(
    ruleset: RuleSet,
    new: Transactions,
    *,
    n: int | None = None,
    by: str = "confidence",
    repeats: bool = False,
    present: bool | str | None = None,
) -> pd.DataFrame:
    """For each new row, the best rules by the measure `by` whose conditions it meets.

    By default, the best prediction for each target field: `<field>`, `<field>_confidence`, `<field>_rule`.
    With `n`, the best n rules: `prediction_1`, `confidence_1`, `rule_1` and so on, with different predictions
    unless `repeats`. `present` is True for predictions that the row holds, False for those that it lacks
    (the default for baskets), or "either" (the default otherwise). Where no rule applies, values are missing.
    """
    if ruleset.search.max_lift is not None:
        raise GsarError(
            "Rules of avoidance say what does not happen, so they predict nothing. Use evaluate()."
        )
    if n is not None and (not isinstance(n, Integral) or not 1 <= int(n) <= _MOST_PREDICTIONS):
        raise GsarError(
            f"n is the number of predictions for a row, from 1 to {_MOST_PREDICTIONS:,}; not {n!r}."
        )
    if present not in (None, True, False, "either"):
        raise GsarError(f"present must be True, False or 'either', not {present!r}.")
    either = present == "either" or (present is None and new.noun != "basket")
    events, catalog = new.every_event("predict()"), ruleset.data.catalog
    limits.check(
        "pairs", len(events.source_index) * (n or 1), "Too many predictions", "Lower n, or score in parts."
    )
    ranked = ruleset.take(ruleset.ranking(by))

    def scored(
        rules: RuleSet, sides: Array, texts: list[str], names: list[tuple[str, ...]]
    ) -> dict[str, Any]:
        wanted = None if either else bool(present)
        best = np.full((len(names), len(events.source_index)), len(rules), np.int32)
        found = best_rules(
            new.rows, rules.arrays.conditions, sides, len(names), repeats=repeats, present=wanted
        )
        best[:, events.positions] = found.T
        return _columns(rules, sides, texts, names, best)

    predictions = ranked.arrays.predictions
    columns: dict[str, Any] = {}
    if n is not None:
        names = [tuple(f"{what}_{k + 1}" for what in ("prediction", "confidence", "rule")) for k in range(n)]
        columns = scored(ranked, predictions, catalog.labels, names)
    else:
        predicted = np.unique(predictions[predictions >= 0])
        values = [""] * len(catalog)
        for item in predicted:
            values[item] = catalog.values[item] + catalog.field(item).band
        for name in dict.fromkeys(catalog.field(item).name for item in predicted):
            own = np.append(catalog.of_fields(field.name == name for field in catalog.fields), False)
            sides = sort_sides(np.where(own[predictions], predictions, -1))
            among = np.flatnonzero(sides[:, 0] >= 0)
            columns |= scored(
                ranked.take(among), sides[among], values, [(name, f"{name}_confidence", f"{name}_rule")]
            )
    return pd.DataFrame(columns, index=events.source_index, copy=False)


def _columns(
    rules: RuleSet, sides: Array, texts: list[str], names: list[tuple[str, ...]], best: Array
) -> dict[str, Any]:
    """Three columns for each row of `best`, which holds positions in `rules`, or their number for none."""
    distinct, side_of = distinct_sets(sides)
    words = [SEPARATOR.join(texts[item] for item in side if item >= 0) for side in distinct.tolist()]
    codes, categories = pd.factorize(pd.Index(words, dtype=str))
    codes, ids = np.append(codes[side_of], -1), np.append(rules.ids, 0)
    confidences, columns = np.append(rules.measure("confidence"), np.nan), {}
    for (value, confidence, rule), chosen in zip(names, best, strict=True):
        columns[value] = pd.Categorical.from_codes(codes[chosen], categories)
        columns[confidence] = confidences[chosen]
        columns[rule] = pd.arrays.IntegerArray(ids[chosen], chosen == len(rules))
    return columns
