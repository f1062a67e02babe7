"""Events, logs and lists as histories: for each customer or place, its steps in order of time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError, warn
from gsar.base.names import pick
from gsar.encoding.assembly import Part, assemble, each_alone
from gsar.encoding.durations import Clock, clock_of, counting
from gsar.encoding.events import Events
from gsar.encoding.groups import group_codes
from gsar.encoding.items import Catalog, CatalogBuilder, Field
from gsar.encoding.layers import Layer, source_name, within
from gsar.encoding.options import names_in
from gsar.encoding.plan import Source
from gsar.encoding.relate import relate
from gsar.encoding.transactions import Account, Transactions
from gsar.encoding.values import LISTS, Values, as_text, from_flat, text_values, values_of
from gsar.reading import read_baskets


@dataclass(frozen=True)
class Histories:
    """Entries in order of history and then of time. An event near two streets is an entry of each."""

    catalog: Catalog
    history: Array  # int32, by entry
    ticks: Array  # int64, by entry
    items: Ragged  # by entry, ascending
    count: int  # how many histories there are
    clock: Clock
    account: Account
    by: str = "sequence"  # what a history belongs to, in words
    events: Events | None = None  # by entry
    places: Transactions | None = None  # the events related to the layer that `by` names
    place: Array | None = None  # by entry: its item in `places`

    def merged(self) -> "Histories":
        """The histories with all that happens at one time as one entry."""
        opens = np.ones(len(self.ticks), bool)
        opens[1:] = (self.history[1:] != self.history[:-1]) | (self.ticks[1:] != self.ticks[:-1])
        if opens.all():
            return self
        items = _ascending(Ragged(self.items.starts[np.append(opens, True)], self.items.values))
        merged = replace(self, history=self.history[opens], ticks=self.ticks[opens], items=items)
        return replace(merged, events=None, places=None, place=None)


@dataclass(frozen=True)
class Log:
    """The options of `sequences` that say how to read a table."""

    by: Any
    time: str | None
    item: Any
    lengths: list[Any]  # the gap and the window, whose units say what kind of time is meant
    timezone: str | None
    date_order: str | None

    @property
    def owners(self) -> list[Any]:
        return list(self.by) if isinstance(self.by, list | tuple) else [] if self.by is None else [self.by]

    @property
    def columns(self) -> list[str]:
        return [each for each in self.owners if isinstance(each, str)]

    @property
    def layer(self) -> Layer | None:
        """The layer or grid in `by`, reduced to what tells its features apart."""
        others = [each for each in self.owners if not isinstance(each, str)]
        if not others:
            return None
        layer = within(others[0], name="cell") if isinstance(others[0], pd.DataFrame) else others[0]
        if len(others) > 1 or not isinstance(layer, Layer) or layer.relation == "count":
            raise GsarError(
                "by= takes column names, and at most one grid or layer, such as gsar.within('tracts.shp', "
                "name='tract'). A count layer tells no places apart."
            )
        label = layer.label or next(iter(names_in(layer.key) if len(names_in(layer.key)) == 1 else ()), "row")
        bare: dict[str, Any] = {"fields": (), "layers": (), "aggregate": None, "absent": False}
        return replace(layer, label=label, distances=layer.distances[-1:], **bare)


def from_log(source: Any, log: Log, reading: Mapping[str, Any]) -> Histories:
    """From a table with a row for each event."""
    if not log.owners or not names_in(log.item):
        raise GsarError(
            "A table needs by=, whose history each row belongs to, and item=, the column of what happened; "
            "and time=, unless the rows are in order."
        )
    layer, wanted = log.layer, [*log.columns, *names_in(log.item), *names_in(log.time)]
    options = {"text": log.columns, "geometry": "none" if layer is None else "required"}
    read = Source(source, wanted, {**reading, **options})
    frame, where = read.frame, read.tables[0].name
    columns = {name: frame[pick(name, read.columns, "column", where)] for name in wanted}
    clock = counting(len(frame))
    if log.time is not None:
        clock = clock_of(columns[str(log.time)], log.lengths, timezone=log.timezone, order=log.date_order)
    elif any(length is not None for length in log.lengths):
        raise GsarError("A table's max_gap and window are lengths of time, so name its time= column.")
    catalog, items = _items(
        {str(columns[name].name): values_of(columns[name]) for name in names_in(log.item)}
    )

    keys = {name: columns[name] for name in log.columns}
    events, places, place = Events(read.load, frame.index, np.arange(len(frame))), None, None
    if layer is not None:
        places = relate(read.tables, layer, fields=())
        owners, place = places.rows.items.owners(), places.rows.items.values
        events = replace(places.every_event("by=").take(owners), load=read.load)
        keys = {name: key.iloc[events.positions].reset_index(drop=True) for name, key in keys.items()}
        keys[""] = pd.Series(place)
    history, _ = group_codes(pd.DataFrame(keys, copy=False), list(keys))
    order = _in_order(history, clock, events.positions)
    events, history = events.take(order), history[order]
    if clock.moments is not None:
        events = replace(events, moments=clock.moments[events.positions])

    by = " and ".join([*log.columns, *([layer.name] if layer else [])])
    account = _account(read, by, clock, events.positions, places)
    return Histories(
        catalog,
        history.astype(np.int32),
        clock.ticks[events.positions],
        items.take(events.positions),
        int(np.count_nonzero(np.diff(history))) + 1,
        clock,
        account,
        by,
        events,
        places,
        None if place is None else place[order],
    )


def _in_order(history: Array, clock: Clock, rows: Array) -> Array:
    """The entries that have a history and a time, sorted by both."""
    kept = np.flatnonzero((history >= 0) & clock.known[rows])
    history, ticks = history[kept], clock.ticks[rows[kept]]
    if ((history[1:] > history[:-1]) | ((history[1:] == history[:-1]) & (ticks[1:] >= ticks[:-1]))).all():
        return kept
    return kept[np.lexsort((ticks, history))]


def _account(read: Source, by: str, clock: Clock, used: Array, places: Transactions | None) -> Account:
    rows = len(read.frame)
    if not len(used):
        raise GsarError(f"None of the {rows:,} rows has both a time and a {by}, so there are no histories.")
    located = clock.known if places is None else clock.known[places.every_event("by=").positions]
    untimed, unlocated = int((~located).sum()), rows - len(located)
    homeless = int(located.sum()) - int(np.count_nonzero(np.bincount(used)))
    left_out = [("no location", unlocated), ("no time", untimed), (f"no {by}", homeless)]
    # `relate` has warned of rows with no location, and it is no fault that a layer misses some.
    if told := [f"{count:,} with {why}" for why, count in left_out[1 : 2 if places else 3] if count]:
        warn(f"Of {rows:,} rows, {' and '.join(told)} are left out of the histories.")
    records = [("rows read", rows), *((f"left out: {why}", count) for why, count in left_out if count)]
    paths = [table.path for table in read.tables if table.path] + (places.account.paths if places else [])
    return Account(records, settings={"source": ", ".join(map(source_name, read.tables))}, paths=paths)


def from_lists(source: Any, reading: Mapping[str, Any]) -> Histories:
    """From lists of steps, each an item or a list of items; or from a file with a history on each line."""
    if isinstance(source, str | PathLike):
        starts, values = _lines(source, reading.get("encoding"))
        account = Account(settings={"source": source_name(source)}, paths=[Path(source).expanduser()])
    else:
        (starts, values), account = _nested(source), Account()
    if starts[-1] == 0:
        raise GsarError("The histories are all empty, so there is nothing to mine.")
    catalog, items = _items({"item": values})
    history, clock = Ragged(starts, starts).owners().astype(np.int32), counting(items.length)
    return Histories(catalog, history, clock.ticks, items, len(starts) - 1, clock, account)


def _lines(path: Any, encoding: str | None) -> tuple[Array, Values]:
    """Where each line's steps begin, and the steps. In SPMF's format, -1 ends a step and -2 a line."""
    lines, names = read_baskets(path, encoding=encoding)
    if not ("-1" in names and "-2" in names):
        return lines.starts, text_values([as_text(name) for name in names], lines.values)
    ends = np.flatnonzero(np.isin(lines.values, [names.index("-1"), names.index("-2")])) + 1
    steps = np.union1d(ends, lines.starts)
    values = text_values(["" if name in ("-1", "-2") else as_text(name) for name in names], lines.values)
    return np.searchsorted(steps, lines.starts), replace(values, starts=steps)


def _nested(source: Any) -> tuple[Array, Values]:
    histories = list(source) if isinstance(source, Iterable) else [source]
    if not all(issubclass(kind, list | tuple | np.ndarray) for kind in set(map(type, histories))):
        raise GsarError(
            "Each history must be a list of steps, as in [['home', 'search'], [['milk', 'tea'], 'rye']]. "
            "For a table, pass by=, time= and item=."
        )
    starts = starts_of(np.fromiter(map(len, histories), np.int64, len(histories)))
    steps = np.fromiter(chain.from_iterable(histories), object, starts[-1])
    if any(issubclass(kind, LISTS) for kind in set(map(type, steps))):
        return starts, values_of(
            pd.Series([list(each) if isinstance(each, LISTS) else [each] for each in steps])
        )
    return starts, from_flat(steps)


def _items(columns: dict[str, Values]) -> tuple[Catalog, Ragged]:
    """The items of each row. With one column, an item is labelled by its value alone."""
    builder, parts, length = CatalogBuilder(), [], 0
    for name, column in columns.items():
        values, alone = column.ranked, len(columns) == 1
        texts, codes = values.texts(), np.asarray(values.codes)
        words = texts if alone else [f"{name} {text}" for text in texts]
        numbers = builder.add(Field(name, "basket" if alone else "event"), texts, words)
        parts.append(Part(values.starts, codes, each_alone(numbers)))
        length = len(values.starts) - 1 if len(values.starts) else len(codes)
    return builder.build(), _ascending(assemble(parts, length, len(builder)))


def _ascending(lists: Ragged) -> Ragged:
    """The lists, each sorted and without repeats."""
    if lists.sizes().max(initial=0) <= 1:
        return lists
    keys = np.sort(lists.owners() << 32 | lists.values)
    return Ragged(lists.starts, keys.astype(np.int32)).keep(np.diff(keys, prepend=-1) != 0)
