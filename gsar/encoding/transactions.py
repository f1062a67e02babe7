"""`Transactions`: rows of items, whatever they came from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged, Rows
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick
from gsar.encoding.assembly import holds_any
from gsar.encoding.events import Events, LayerView
from gsar.encoding.items import Catalog, Item, listed
from gsar.encoding.summary import Summary
from gsar.mining import item_counts


@dataclass(frozen=True)
class Account:
    """What was read, left out and decided on the way to the rows."""

    records: list[tuple[str, int]] = field(default_factory=list)  # what, how many
    transformations: list[tuple[str, str, str]] = field(default_factory=list)  # field, treatment, values
    excluded: list[tuple[str, str]] = field(default_factory=list)  # column, reason
    notes: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)  # enough to repeat the call; no folder names
    paths: list[Path] = field(default_factory=list)  # the files read, which no output may replace
    lacking: dict[str, str] = field(default_factory=dict)  # in new data: field -> the column that it needs


@dataclass(frozen=True, eq=False, repr=False)
class Transactions:
    """One row of items for each event, basket or table row. Made by `relate`, `baskets` and `table`."""

    catalog: Catalog
    rows: Rows
    account: Account
    noun: str  # "event", "cell", "basket" or "row"
    encode: Callable[..., "Transactions"]  # new data as the same items, with the same layers and bins
    events: Events | None  # None from Dask, where a row stands for all the events that are alike
    layers: tuple[LayerView, ...] = ()
    sample: "Transactions | None" = None  # from Dask: some of the events, for maps
    amounts: Array | None = None  # beside `rows.items.values`: each item's price or quantity
    selections: tuple[Callable[["Transactions"], Array], ...] = ()  # the `where` clauses so far

    def __len__(self) -> int:
        return self.total

    @cached_property
    def total(self) -> int:
        """N: the number of events, with each row counted by its weight."""
        return self.rows.total

    @cached_property
    def counts(self) -> Array:
        """For each item, the events that have it."""
        return item_counts(self.rows)

    def every_event(self, purpose: str) -> Events:
        """The events, for work that needs them all."""
        if self.events is None:
            raise GsarError(
                f"{purpose} needs every event, and a Dask frame leaves only distinct rows with their counts. "
                "Relate a part that fits in memory, such as frame.sample(frac=0.01).compute()."
            )
        return self.events

    def holding(self, items: Array) -> Array:
        """A mask of the rows that hold all of these items. A -1 is passed over."""
        held = np.ones(self.rows.items.length, bool)
        for item in items[items >= 0]:
            held &= holds_any(self.rows.items, np.arange(len(self.catalog)) == item)
        return held

    def items(self) -> pd.DataFrame:
        """Each item that occurs, with its field, value, count and support, the most frequent first."""
        order = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        frame = pd.DataFrame([self.catalog.item(item) for item in order], columns=list(Item._fields))
        frame = frame.rename(columns={"label": "item"})[["item", "field", "value"]]
        return frame.assign(count=self.counts[order], support=self.counts[order] / self.total)

    def where(self, /, *clauses: Any, **values: Any) -> "Transactions":
        """The rows that meet every clause, as the set within which rules are counted and compared.

        A clause is a layer, field or item (rows that have it), a list of those (rows that have any),
        a mapping from a field or column to its wanted values, or a boolean mask over the events.
        Keywords are a mapping too: `data.where("tract", OffGen=["Drugs", "Robbery"])`. Bins stay as they are.
        """
        data = self
        for clause in [*clauses, *([values] if values else [])]:
            if isinstance(clause, Mapping):
                for name, wanted in clause.items():
                    data = data._narrow(
                        data._value_clause(name, listed(wanted)), f"{name} in {listed(wanted)}"
                    )
            elif np.asarray(clause).dtype == bool or getattr(clause, "dtype", None) == "boolean":
                data = data._subset(data._mask(clause), "a mask")
            else:
                data = data._narrow(_having(data._named_items(clause)), str(clause))
        return data

    def like(
        self, new: Any, *, needs: Array | None = None, scoring: bool = False, **reading: Any
    ) -> "Transactions":
        """New data, encoded and narrowed as these rows were. A `where` by mask cannot be repeated.

        It must have the columns behind the items `needs` (None: all). For `scoring`, every located row
        counts once, and none is narrowed away.
        """
        if isinstance(new, Transactions):
            if new.catalog is not self.catalog:
                raise GsarError("These Transactions have other items and bins. Pass the new data itself.")
            return new
        data = self.encode(new, scoring=scoring, **reading)
        catalog = self.catalog
        for place in np.unique(catalog.field_of if needs is None else catalog.field_of[needs[needs >= 0]]):
            own = catalog.fields[place]
            for name in {own.name, own.alias, *own.covered_by} & data.account.lacking.keys():
                raise GsarError(
                    f"The new data has no column {data.account.lacking[str(name)]!r}, which the rules use."
                )
        for selection in () if scoring else self.selections:
            data = data._narrow(selection, "as before")
        return data

    def _named_items(self, names: object) -> Array:
        """The items that the names stand for. To have a layer is to match it, so its absence is no part."""
        catalog, mask = self.catalog, np.zeros(len(self.catalog), bool)
        for name in listed(names):
            mask |= catalog.select(name, "where()") & (catalog.is_item(name) | ~catalog.of_kind("absence"))
        return mask

    def _value_clause(self, name: str, wanted: list[object]) -> Callable[["Transactions"], Array]:
        catalog = self.catalog
        if catalog.is_item(name):
            columns = self.events.load().columns if self.events else []
            column = pick(name, [*columns, *(each.name for each in catalog.fields)], "field", "where()")
            return _column_in(column, wanted)
        items = np.flatnonzero(catalog.select(name))
        known = [catalog.values[item] for item in items]
        spelt = [("yes" if each else "no") if isinstance(each, bool) else each for each in wanted]
        chosen = {pick(each, dict.fromkeys(known), "value", f"field {name!r}") for each in spelt}
        mask = np.zeros(len(catalog), bool)
        mask[items] = [value in chosen for value in known]
        return _having(mask)

    def _mask(self, mask: Any) -> Array:
        events = self.every_event("A mask")
        if isinstance(mask, pd.Series):
            mask = mask.fillna(False)
            if mask.index.is_unique and events.index.isin(mask.index).all():
                return np.asarray(mask.loc[events.index], bool)
        for length, positions in (len(events.source_index), events.positions), (len(events.positions), ...):
            if len(mask) == length:
                return np.asarray(mask, bool)[positions]
        raise GsarError(f"The mask has {len(mask):,} values, but there are {len(events.positions):,} rows.")

    def _narrow(self, selection: Callable[["Transactions"], Array], text: str) -> "Transactions":
        data = self._subset(selection(self), text)
        sample = self.sample and self.sample._take(np.flatnonzero(selection(self.sample)))
        return replace(data, sample=sample, selections=(*self.selections, selection))

    def _subset(self, mask: Array, text: str) -> "Transactions":
        data = self._take(np.flatnonzero(mask))
        if not data.total:
            raise GsarError(f"No {self.noun} is left by where({text}), so there is nothing to mine.")
        earlier = self.account.settings.get("where")
        account = replace(
            self.account,
            records=[*self.account.records, (f"left out by where({text})", self.total - data.total)],
            settings={**self.account.settings, "where": f"{earlier}; {text}" if earlier else text},
        )
        return replace(data, account=account)

    def _take(self, positions: Array) -> "Transactions":
        amounts = self.amounts
        if amounts is not None:
            amounts = Ragged(self.rows.items.starts, amounts).take(positions).values
        events = self.events and self.events.take(positions)
        return replace(self, rows=self.rows.take(positions), events=events, amounts=amounts)

    def summary(self) -> Summary:
        """What was read, unlocated, unmatched, left out and binned, and the most frequent items."""
        account, distinct = self.account, int(np.count_nonzero(self.counts))
        sizes = np.bincount(self.rows.items.sizes(), self.rows.weights).astype(np.int64)
        density = self.counts.sum() / max(self.total * distinct, 1)
        shape = f"{self.total:,} {self.noun}s by {distinct:,} items, with a density of {density:.4g}."
        return Summary(
            {
                "records": pd.DataFrame(
                    [*account.records, (f"{self.noun}s used", self.total)], columns=["records", "count"]
                ),
                "transformations": pd.DataFrame(
                    account.transformations, columns=["field", "treatment", "values"]
                ),
                "excluded": pd.DataFrame(account.excluded, columns=["field", "reason"]),
                "items": self.items()
                .head(10)[["item", "count", "support"]]
                .rename(columns={"support": "share"}),
                "sizes": pd.DataFrame({"items": np.flatnonzero(sizes), "count": sizes[sizes > 0]}),
                "notes": pd.DataFrame({"note": [shape, *account.notes]}),
            }
        )

    def __repr__(self) -> str:
        names = list(dict.fromkeys(each.name for each in self.catalog.fields))
        shown = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
        return f"<Transactions: {self.total:,} {self.noun}s, {len(self.catalog):,} items; fields: {shown}>"


def _having(items: Array) -> Callable[[Transactions], Array]:
    return lambda data: holds_any(data.rows.items, items)


def _column_in(name: str, wanted: list[object]) -> Callable[[Transactions], Array]:
    def selection(data: Transactions) -> Array:
        frame = data.every_event(f"where({name}=...)").attributes()
        codes, distinct = pd.factorize(frame[pick(name, frame.columns, "column")])
        chosen = distinct.isin(wanted) | distinct.map(fold).isin([fold(each) for each in wanted])
        mask: Array = np.append(chosen, False)[codes]
        return mask

    return selection
