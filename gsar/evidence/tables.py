"""The model tables: what went into a set of rules, and what they are made of."""

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.encoding.assembly import Part, assemble, each_alone
from gsar.encoding.summary import Summary
from gsar.evidence.ruleset import RuleSet
from gsar.mining import item_counts

_MEASURES = ("condition_support", "confidence", "support", "lift", "deployability")
_ROWS = 10


def model_tables(ruleset: RuleSet) -> Summary:
    data = ruleset.data
    catalog, of_data = data.catalog, data.summary()
    field_codes, names = pd.factorize(np.array([field.name for field in catalog.fields], object))
    field_of = field_codes[catalog.field_of]
    by_field = assemble([Part(*data.rows.items, each_alone(field_of))], data.rows.items.length, len(names))
    field_counts = item_counts(data.rows._replace(items=by_field, width=len(names)))
    notes = [*ruleset.search.notes, *ruleset.notes, *data.account.notes]
    return Summary(
        {
            **{name: of_data[name] for name in ("records", "transformations", "excluded")},
            "statistics": _statistics(ruleset),
            "items": _frequencies(ruleset, "item", np.arange(len(catalog)), data.counts, catalog.labels),
            "fields": _frequencies(ruleset, "field", field_of, field_counts, list(names)),
            "notes": pd.DataFrame({"note": notes}),
        }
    )


def _statistics(ruleset: RuleSet) -> pd.DataFrame:
    measures = pd.DataFrame({name: ruleset.measure(name) for name in _MEASURES})
    table = measures.agg(["min", "max", "mean", "std"]).T
    table.columns = ["minimum", "maximum", "mean", "standard deviation"]
    table.insert(0, "rules", len(ruleset))
    return table.rename_axis("measure").reset_index()


def _frequencies(ruleset: RuleSet, what: str, group: Array, counts: Array, names: list[str]) -> pd.DataFrame:
    """Of the items or fields that rules use, those in the most records. `group` gives each item's own."""

    def share_of_rules(side: Array) -> Array:
        held = np.sort(np.append(group, -1)[side], axis=1)
        once = (np.diff(held, prepend=-1) > 0) & (held >= 0)
        return np.bincount(held[once], minlength=len(names)) / max(len(ruleset), 1)

    conditions, predictions = map(share_of_rules, ruleset.arrays[:2])
    used = np.flatnonzero(conditions + predictions)
    best = used[np.argsort(-counts[used], kind="stable")[:_ROWS]]
    shares = {
        "of records": counts / ruleset.data.total,
        "of conditions": conditions,
        "of predictions": predictions,
    }
    return pd.DataFrame(
        {what: [names[each] for each in best], **{name: shares[name][best] for name in shares}}
    )
