"""`baskets`: shopping data of any shape, to `Transactions`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged, Rows
from gsar.base.errors import GsarError, warn
from gsar.base.names import fold
from gsar.encoding.basket_sources import Contents, Layout, contents_of
from gsar.encoding.columns import OwnColumns, time_columns
from gsar.encoding.encoder import rows_of
from gsar.encoding.events import Events
from gsar.encoding.fitting import Fitted, fit
from gsar.encoding.items import Field
from gsar.encoding.layers import Names, source_name
from gsar.encoding.options import names_in
from gsar.encoding.relate import FurtherOptions, split_options
from gsar.encoding.survey import Batch, Variable, survey_of
from gsar.encoding.transactions import Account, Transactions

ITEM = "item"


def baskets(
    source: Any,
    *,
    basket: Names | None = None,
    item: str | None = None,
    taxonomy: Any = None,
    fields: Names = (),
    times: Names | Mapping[str, Names] = (),
    bins: Any = 5,
    timezone: str | None = None,
    value: str | None = None,
    separator: str | None = None,
    match_case: bool = False,
    **options: Unpack[FurtherOptions],
) -> Transactions:
    """Market baskets as `Transactions`. No dense matrix is ever built.

    source: lists of items; a file with a basket on each line; a long table, with `basket` and `item` naming
        its columns; a one-hot frame (positive means present); or a scipy sparse matrix.
    taxonomy: a mapping or a table of the items' groups.
    fields, times: further columns of a long table, as items of the basket. See `relate` for their options.
    value: a column of prices or quantities, which gives each rule the `value` that it covers.
    separator: what stands between the items of a line or a cell.
    match_case: keep "Milk" and "milk" apart.
    """
    if refused := [name for name in ("incident", "weights", "same") if options.get(name) is not None]:
        raise GsarError(f"baskets takes no {refused[0]}=. For attribute-value rows, use gsar.table.")
    own = {"fields": names_in(fields), "times": times, "bins": bins, "timezone": timezone}
    settled, reading = split_options({**own, **options})
    layout = Layout(names_in(basket), item, value, separator)
    columns = [*names_in(fields), *(name for each in time_columns(times).values() for name in each)]
    contents = contents_of(source, layout, columns, reading)
    name = ITEM if item is None else item
    if fold(name) in map(fold, names_in(fields)):
        raise GsarError(f"Column {name!r} holds the items themselves. Leave it out of fields=.")
    settled = replace(settled, taxonomy=False if taxonomy is None else {name: taxonomy})
    variable = Variable(Field(name, "basket", alias=ITEM), categorical=True, match_case=match_case)
    virtual = None
    if contents.frame is not None and columns:
        virtual = OwnColumns(contents.frame, settled, "the table", (), ())
    batch = _observe(contents, variable, virtual)
    survey = survey_of(batch, {})
    if not survey.tallies[variable].rows:
        raise GsarError(f"There are no items in {source_name(source)}, so there is nothing to mine.")
    account = _account(contents)
    given = {"basket": basket, "item": item, "value": value, "separator": separator, "match_case": match_case}
    account.settings["baskets"] = source_name(source)
    account.settings.update({option: repr(each) for option, each in given.items() if each})
    account.settings.update(
        replace(settled, taxonomy=taxonomy).settings() if virtual or taxonomy is not None else {}
    )
    encoder = BasketEncoder(layout, variable, virtual, fit(survey, [], settled, account))
    return encoder.transactions(contents, batch, account)


def _observe(contents: Contents, variable: Variable, virtual: OwnColumns | None) -> Batch:
    batch = Batch(len(contents.index))
    if virtual is not None and contents.frame is not None:
        virtual.observe(contents.frame, None, None, batch)
        if contents.rows is not None:
            batch.merge(contents.rows)
    elif virtual is not None:
        batch.lacking = {name: name for name in [*virtual.fields, *virtual.times]}
    batch.values = {variable: contents.items, **batch.values}
    return batch


def _account(contents: Contents) -> Account:
    account = Account(paths=[contents.path] if contents.path else [])
    if contents.rows is not None and contents.frame is not None:
        account.records.append(("rows read", len(contents.frame)))
        if contents.unassigned:
            account.records.append(("left out: no basket", contents.unassigned))
            warn(f"{contents.unassigned:,} of {len(contents.frame):,} rows name no basket, and are left out.")
    return account


@dataclass(frozen=True)
class BasketEncoder:
    layout: Layout
    variable: Variable
    virtual: OwnColumns | None
    fitted: Fitted

    def __call__(self, new: Any, *, scoring: bool = False, **reading: Any) -> Transactions:
        """New baskets may be plain lists, whatever the first ones were."""
        layout, columns = self.layout, self.virtual.names if self.virtual else []
        if isinstance(new, list | tuple | Mapping | pd.Series):
            layout, columns = Layout([], None, None, layout.separator), []
        contents = contents_of(new, replace(layout, value=None) if scoring else layout, columns, reading)
        batch = _observe(contents, self.variable, self.virtual)
        return self.transactions(contents, batch, replace(_account(contents), lacking=batch.lacking))

    def transactions(self, contents: Contents, batch: Batch, account: Account) -> Transactions:
        rows, index = rows_of(self.fitted, batch), contents.index
        events = Events(partial(_described, contents), index, np.arange(len(index)))
        amounts = None if contents.amounts is None else self._amounts(contents, contents.amounts, rows)
        return Transactions(self.fitted.catalog, rows, account, "basket", self, events, amounts=amounts)

    def _amounts(self, contents: Contents, amounts: Array, rows: Rows) -> Array:
        """Beside each item of each row, its value: for a group, that of its members; for a field, 0."""
        from scipy.sparse import csr_array

        starts, keys, items = self.fitted.codebook.part(self.variable, contents.items)
        shape = rows.items.length, items.length
        bought = csr_array((np.where(keys < 0, 0, amounts), np.maximum(keys, 0), starts), shape)
        brings = csr_array((np.ones(len(items.values)), items.values, items.starts), (shape[1], rows.width))
        found: Array = np.asarray((bought @ brings)[rows.items.owners(), rows.items.values], np.float64)
        return found


def _described(contents: Contents) -> pd.DataFrame:
    """A row for each basket, with its items as a list and the first row of its further columns."""
    items = contents.items
    lists = Ragged(items.starts, items.per_entry(np.array(items.texts(), object), 0))
    cells = [list(dict.fromkeys(filter(None, lists.at(row)))) for row in range(lists.length)]
    frame = pd.DataFrame(index=contents.index)
    if contents.frame is not None:
        rows = slice(None) if contents.rows is None else contents.rows.values[contents.rows.starts[:-1]]
        frame = contents.frame.iloc[rows].set_axis(contents.index)
    return frame.assign(items=cells)
