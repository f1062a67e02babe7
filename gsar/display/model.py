"""The model tables and settings, as reports and workbooks show them."""

from collections.abc import Iterable
from importlib.metadata import version

import numpy as np
import pandas as pd

from gsar.base.names import pick
from gsar.display.membership import used_items
from gsar.encoding.items import listed
from gsar.encoding.summary import TITLES, Summary
from gsar.evidence.ruleset import RuleSet
from gsar.evidence.tables import model_tables


def settings(rules: RuleSet) -> list[tuple[str, str, str]]:
    """(step, setting, value): enough to repeat the run."""
    steps = {"Data": rules.data.account.settings, "Mining": rules.search.settings}
    rows = [(step, name, value) for step, held in steps.items() for name, value in held.items()]
    return [*rows, ("Software", "gsar", version("gsar"))]


class Discretion:
    """Keeps out of a page the values of event columns that no rule uses, such as names."""

    def __init__(self, rules: RuleSet) -> None:
        catalog = rules.data.catalog
        used = {catalog.field(item).name for item in used_items(rules.arrays, len(catalog))}
        unused = [field.kind == "event" and field.name not in used for field in catalog.fields]
        self.fields = {field.name for field, hidden in zip(catalog.fields, unused, strict=True) if hidden}
        items = np.flatnonzero(catalog.of_fields(unused)).tolist()
        self.labels = {catalog.labels[item]: catalog.field(item).name for item in items}

    def text(self, note: str) -> str:
        for label in sorted((label for label in self.labels if label in note), key=len, reverse=True):
            note = note.replace(label, f"a value of {self.labels[label]}")
        return note


def page_tables(
    rules: RuleSet, wanted: bool | Iterable[str], smallest: int | None
) -> dict[str, pd.DataFrame]:
    """The model tables that have rows, as text, by title."""
    if not wanted:
        return {}
    names = list(TITLES) if wanted is True else [pick(name, TITLES, "model table") for name in listed(wanted)]
    tables, discretion = dict(model_tables(rules)), Discretion(rules)
    items, changes = tables["items"], tables["transformations"]
    tables["items"] = items[~items["item"].isin(discretion.labels)]
    tables["transformations"] = changes.assign(
        values=changes["values"].where(~changes["field"].isin(discretion.fields), "in no rule")
    )
    tables["notes"] = tables["notes"].assign(note=[discretion.text(note) for note in tables["notes"]["note"]])
    if smallest:
        tables = _public(tables, rules)
    return Summary({name: table for name, table in tables.items() if name in names}).shown()


def _public(tables: dict[str, pd.DataFrame], rules: RuleSet) -> dict[str, pd.DataFrame]:
    """Only the tables, and the parts of them, from which no small count can be worked out.

    Shares of records, counts of those left out and free text all could give one away.
    """
    return {
        "records": pd.DataFrame({"records": [f"{rules.data.noun}s used"], "count": [rules.data.total]}),
        "statistics": tables["statistics"],
    }


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """For each column of a table of text, whether it holds only numbers."""
    return [bool(column.str.fullmatch(r"[\d.,%e+-]*").all()) for _, column in table.items()]
