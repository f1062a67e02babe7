"""How source rows become a batch of events: their places, incidents, weights, columns and layers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gsar import spatial
from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick
from gsar.base.shapes import Shapes
from gsar.encoding.columns import OwnColumns, time_columns
from gsar.encoding.events import Events
from gsar.encoding.features import merged_shapes
from gsar.encoding.groups import group_codes, groups_or_alone
from gsar.encoding.keys import keys_of, match_keys
from gsar.encoding.layers import Keyed, Layer
from gsar.encoding.options import Options, mapping_of, names_in
from gsar.encoding.surroundings import Surroundings, observe_layers
from gsar.encoding.survey import Batch
from gsar.encoding.values import values_of
from gsar.reading import Table, read, read_all, stack_frames

READ = "rows read"
UNLOCATED = "left out: no location"
UNKEYED = "left out: key not in the map"
WEIGHTLESS = "left out: weight 0"
MERGED = "merged into another row of their incident"
_MOST_EVENTS = 2**53


class Source:
    """Rows of which only some columns were read. The rest are read when someone asks for them."""

    def __init__(self, source: Any, columns: list[str] | None, reading: Mapping[str, Any]) -> None:
        self.tables = read_all(source, columns=columns, **reading)
        self.frame = stack_frames(self.tables)
        self._reading = reading
        self._whole: Any = self.tables
        if columns is not None:
            sources = source if isinstance(source, list | tuple) else [source]
            self._whole = [
                each.copy(deep=False) if isinstance(each, pd.DataFrame) else each for each in sources
            ]

    @property
    def columns(self) -> list[str]:
        unread = {fold(name): name for table in self.tables for name in table.columns}
        return [*self.frame.columns, *(unread[key] for key in unread if key not in map(fold, self.frame))]

    @cached_property
    def _loaded(self) -> pd.DataFrame:
        frame = stack_frames(read_all(self._whole, **self._reading))
        if len(frame) != len(self.frame):
            raise GsarError(f"{self.tables[0].name} has changed since it was related. Relate it again.")
        return frame

    def load(self) -> pd.DataFrame:
        return self._loaded


class KeyedMap:
    def __init__(self, keyed: Keyed) -> None:
        self.key, map_key = names_in(keyed.key), names_in(keyed.map_key)
        table = read(keyed.source, columns=map_key, text=map_key, geometry="required", **keyed.reading)
        keys = keys_of(table.frame, map_key, table.name, table.columns)
        assert table.shapes is not None
        keyed_rows = np.flatnonzero(keys.codes >= 0)
        groups = groups_or_alone(keys.codes[keyed_rows])
        self.shapes = merged_shapes(table.shapes.take(keyed_rows), groups)
        self.name, self.path, self.keys = table.name, table.path, keys.distinct


class Plan:
    """Settled on the first rows, and then the same for every batch: scoring, hold-out or a partition."""

    def __init__(self, layers: Sequence[Layer] | None, placed_by: Keyed | None, options: Options) -> None:
        """`layers` is None for a table, whose rows have no location."""
        self.options, self.spatial = options, layers is not None
        self.layers = [Surroundings(layer) for layer in layers or ()]
        self.map = None if placed_by is None else KeyedMap(placed_by)
        self._keys = [*names_in(options.incident), *(self.map.key if self.map else [])]
        self._assumed_crs: Any = None  # for rows that state none, where the first rows stated none either

    def settle(self, first: Any, reading: Mapping[str, Any]) -> Source:
        """Read the first rows, and settle on them which columns are used and what each CRS is."""
        options, used = self.options, [*self._keys, *names_in(self.options.weights)]
        timed = [column for columns in time_columns(options.times).values() for column in columns]
        named = None if options.fields is None else [*names_in(options.fields), *timed, *used]
        source = self._read(first, named, reading)
        gridded = source.frame.index.name == spatial.CELL
        self.noun = "row" if not self.spatial else "cell" if gridded else "event"
        self.coordinates = [name for table in source.tables for name in table.coordinates]
        files = [table.name for table in source.tables if table.path]
        self.where = ", ".join(files[:3]) or ("the events" if self.spatial else "the table")
        coordinates = self.coordinates if self.spatial else None
        self.own = OwnColumns(source.frame, options, self.where, source.columns, used, coordinates)
        self.columns = [*self.own.names, *used]
        if self.spatial:
            self._settle_crs(source.tables, declared=reading.get("crs") is not None)
        return source

    def every_layer(self) -> list[Surroundings]:
        return [each for layer in self.layers for each in layer.walk()]

    def _settle_crs(self, tables: list[Table], *, declared: bool) -> None:
        own = [(self.map.name, self.map.shapes)] if self.map else _named_shapes(tables)
        settled = spatial.settle_crs([*own, *((each.name, each.table.shapes) for each in self.every_layer())])
        if self.map:
            self.map.shapes = settled[0]
        elif declared or own[0][1].crs is None:
            self._assumed_crs = settled[0].crs
        shapes = iter(settled[len(own) :])
        for layer in self.layers:
            layer.settle(shapes)

    def _read(self, source: Any, columns: list[str] | None, reading: Mapping[str, Any]) -> Source:
        text = [*self._keys, *mapping_of(self.options.separators, "separators")]
        geometry = "required" if self.spatial and self.map is None else "none"
        return Source(source, columns, {**reading, "text": text, "geometry": geometry})

    def read(self, source: Any, reading: Mapping[str, Any]) -> Source:
        return self._read(source, self.columns, reading)

    def observe(self, source: Source, *, scoring: bool = False) -> tuple[Batch, Events]:
        """One row for each event. For `scoring`, weights are ignored and an incident keeps its rows."""
        frame, batch = source.frame, Batch(len(source.frame))
        batch.counters[READ] = len(frame)
        shapes, place, faults = self._places(source)
        if self.options.weights is not None and not scoring:
            batch.weights = _weights(frame, self.options.weights, self.where, source.columns)
            faults[WEIGHTLESS] = batch.weights == 0
        left_out = np.any([np.zeros(len(frame), bool), *faults.values()], axis=0)
        members = firsts = np.flatnonzero(~left_out)
        groups = None
        if self.options.incident is not None:
            names = [
                pick(name, source.columns, "column", self.where) for name in names_in(self.options.incident)
            ]
            groups, firsts = _incidents(group_codes(frame, names, match_case=False)[0], ~left_out)
            members = groups.values
            left_out[members] = False
            batch.counters[MERGED] = len(members) - groups.length
        for reason, rows in faults.items():
            batch.counters[reason] = int(np.count_nonzero(left_out & rows))
            left_out &= ~rows
        whole = groups is None and len(members) == len(frame)
        order = None
        if shapes is not None and place is not None:
            used, order = np.unique(place[firsts], return_inverse=True)
            shapes = shapes.take(used)
        elif shapes is not None and not whole:
            shapes = shapes.take(firsts)
        own = shapes if shapes is None or order is None else shapes.take(order)
        batch.length = len(members)
        batch.weights = None if batch.weights is None else batch.weights[firsts]
        of_members = own if own is None or groups is None or not self.own.times else own.take(groups.owners())
        moments = self.own.observe(frame, None if whole else members, of_members, batch)
        if groups is not None:
            batch.merge(Ragged(groups.starts, np.arange(len(members))))
            moments = None if moments is None else moments[groups.starts[:-1]]
        if shapes is not None and len(shapes):
            observe_layers(self.layers, shapes, order, batch)
        events = Events(source.load, frame.index, firsts, own, moments)
        if scoring and groups is not None:
            return _row_by_row(batch, events, groups)
        return batch, events

    def _places(self, source: Source) -> tuple[Shapes | None, Array | None, dict[str, Array]]:
        """The shapes, each row's place among them (None: its own), and by reason the rows that have none."""
        if not self.spatial:
            return None, None, {}
        around = [layer.table.shapes for layer in self.layers]
        if self.map is None:
            shapes = self._shapes(source.tables)
            return shapes, None, {UNLOCATED: ~spatial.located(shapes, around)}
        keys = keys_of(source.frame, self.map.key, self.where, source.columns)
        place = match_keys(keys, self.map.keys, "placed_by")
        located = np.append(spatial.located(self.map.shapes, around), False)[place]
        return self.map.shapes, place, {UNKEYED: place < 0, UNLOCATED: ~located}

    def _shapes(self, tables: list[Table]) -> Shapes:
        own = [
            (name, replace(each, crs=each.crs or self._assumed_crs)) for name, each in _named_shapes(tables)
        ]
        shapes = [each for _, each in own]
        if any(each.crs is None for each in shapes):
            around = [(layer.name, layer.table.shapes) for layer in self.layers]
            shapes = spatial.settle_crs([*own, *around])[: len(own)]
        return shapes[0] if len(shapes) == 1 else spatial.stack(shapes)


def _named_shapes(tables: list[Table]) -> list[tuple[str, Shapes]]:
    named = [("events" if table.name == "frame" else table.name, table.shapes) for table in tables]
    return [(name, shapes) for name, shapes in named if shapes is not None]


def _weights(frame: pd.DataFrame, name: str, where: str, known: list[str]) -> Array:
    column = frame[pick(name, known, "column", where)]
    values = values_of(column)
    numbers = np.asarray(pd.to_numeric(values.per_entry(values.table, np.nan), errors="coerce"), float)
    good = np.isfinite(numbers) & (numbers >= 0) & (numbers == np.floor(numbers))
    if len(values.starts) or not good.all() or numbers.sum() > _MOST_EVENTS:
        example = column.iloc[0 if len(values.starts) else np.argmin(good)]
        raise GsarError(
            f"Column {name!r} must say how many events each row stands for, in whole numbers from 0 up, but "
            f"it holds {example}."
        )
    return numbers.astype(np.int64)


def _incidents(codes: Array, kept: Array) -> tuple[Ragged, Array]:
    """The rows of each incident that has a usable row, and the first such row, which places it."""
    groups = groups_or_alone(codes)
    usable = groups.keep(kept[groups.values])
    found = np.flatnonzero(usable.sizes())
    return groups.take(found), usable.values[usable.starts[found]].astype(np.int64)


def _row_by_row(batch: Batch, events: Events, groups: Ragged) -> tuple[Batch, Events]:
    owners = groups.owners()
    values = {variable: each.take(owners) for variable, each in batch.values.items()}
    matches = {name: each.take(owners) for name, each in batch.matches.items()}
    batch = replace(batch, length=len(owners), values=values, matches=matches, rows_before_merging=None)
    return batch, replace(events.take(owners), positions=groups.values.astype(np.int64))
