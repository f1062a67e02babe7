"""`mine` and `itemsets`."""

from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.encoding.labels import join_labels
from gsar.encoding.layers import whole_number
from gsar.encoding.transactions import Transactions
from gsar.evidence.ruleset import RuleSet, Search
from gsar.mining import ALGORITHMS, Thresholds, find_avoided, find_itemsets, find_rules
from gsar.rules.notes import reach_notes, threshold_note, why_none
from gsar.rules.roles import constraints_for
from gsar.rules.rules import Rules
from gsar.rules.thresholds import exact, minimum_count

_TOP_BY = ("lift", "confidence", "support", "count", "condition_support", "condition_count", "deployability")


def mine(
    data: Transactions,
    *,
    conditions: Any = None,
    predictions: Any = None,
    exclude: Any = (),
    min_support: float | None = None,
    min_count: int | None = None,
    min_condition_support: float = 0,
    min_confidence: float = 0,
    min_lift: float = 1,
    max_conditions: int = 3,
    max_predictions: int = 1,
    algorithm: str = "auto",
    top: int | None = None,
    by: str = "lift",
    avoid: bool = False,
    max_lift: float | None = None,
) -> Rules:
    """Every rule that passes the thresholds, which are inclusive and exact.

    conditions, predictions: names of fields, layers, times or items. A side that is not named takes the
        remaining fields. With neither, anything may be a condition, and the events' own fields are predicted.
    exclude: groups of names, of each of which a rule draws on at most one.
    min_support, min_count: with neither, the count is a thousandth of the rows and at least 20.
    algorithm: "apriori", "eclat", "fpgrowth" or "auto". All give the same rules in the same order.
    top, by: keep only the best `top` rules by this measure, without holding the rest.
    avoid: find what happens less than expected, down to never. The count threshold then applies to the
        expected count, and `max_lift` (1 unless given) takes the place of `min_lift`.
    """
    given = {name: value for name, value in locals().items() if name not in ("data", "algorithm")}
    _check(data)
    avoid = avoid or max_lift is not None
    if avoid and min_lift not in (0, 1):
        raise GsarError("A search for avoidance takes max_lift, not min_lift.")
    most_items = max(len(data.catalog), 1)
    thresholds = Thresholds(
        minimum_count(data.total, min_support, min_count),
        ceil(exact(min_condition_support, "min_condition_support", 1) * data.total),
        exact(min_confidence, "min_confidence", 1),
        Fraction(0) if avoid else exact(min_lift, "min_lift"),
        min(whole_number(max_conditions, "max_conditions"), most_items),
        min(whole_number(max_predictions, "max_predictions"), most_items),
    )
    ceiling = exact(1 if max_lift is None else max_lift, "max_lift", 1) if avoid else None
    constraints = constraints_for(data, conditions, predictions, exclude, avoid=avoid)
    by = pick(by, _TOP_BY, "measure", "mine(by=)")
    options: dict[str, Any] = {"algorithm": _algorithm(algorithm), "by": by}
    options["top"] = None if top is None else whole_number(top, "top")
    if ceiling is None:
        arrays = find_rules(data.rows, constraints, thresholds, **options)
    else:
        arrays = find_avoided(data.rows, constraints, thresholds, ceiling, **options)
    notes = [threshold_note(data, thresholds, ceiling), *reach_notes(data, constraints, thresholds)]
    if not arrays.length and avoid:
        notes.append("No rule passes: nothing that is expected this often falls as low as max_lift.")
    elif not arrays.length:
        notes.append(why_none(data, constraints, thresholds))
    given |= {"min_count": thresholds.min_count if min_support is None else None, "by": top and by}
    given |= {"min_lift": None} if avoid else {"avoid": None}
    settings = {name: repr(value) for name, value in given.items() if repr(value) not in ("None", "()", "[]")}
    search = Search(constraints, thresholds, ceiling, settings, tuple(notes))
    ids = np.arange(1, arrays.length + 1)
    return Rules(RuleSet(data, search, arrays, ids, ranked_by=None if top is None else by))


def itemsets(
    data: Transactions,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
) -> pd.DataFrame:
    """The frequent sets of items, with the columns `itemset` (labels joined by " & "), `count` and `support`.

    kind: "all"; "closed", those that no larger set equals in count; or "maximal", those in no larger
        frequent set.
    """
    _check(data)
    sets, counts = find_itemsets(
        data.rows,
        constraints_for(data, None, None, (), avoid=False),
        minimum_count(data.total, min_support, min_count),
        max_size=None if max_size is None else whole_number(max_size, "max_size"),
        kind=pick(kind, ("all", "closed", "maximal"), "kind of itemset"),
        algorithm=_algorithm(algorithm),
    )
    columns = {"itemset": join_labels(sets, data.catalog.labels), "count": counts}
    return pd.DataFrame({**columns, "support": counts / data.total}, copy=False)


def _algorithm(name: str) -> str:
    return pick(name, dict.fromkeys(["auto", *ALGORITHMS]), "algorithm")


def _check(data: object) -> None:
    if not isinstance(data, Transactions):
        raise GsarError(
            f"Rules are mined from Transactions, not from a {type(data).__name__}. Make them first, with "
            "gsar.relate, gsar.baskets or gsar.table."
        )
