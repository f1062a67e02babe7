"""Which of a table's columns become fields, and their values in a batch."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick, tidy
from gsar.base.shapes import Shapes
from gsar.encoding.items import Field
from gsar.encoding.layers import Names
from gsar.encoding.options import ByField, Options, mapping_of, names_in
from gsar.encoding.survey import Batch, Variable
from gsar.encoding.times import HourBands, add_time, southern
from gsar.encoding.values import values_of
from gsar.reading import looks_like_times, parse_times

_COORDINATES = {"x", "y", "lon", "lng", "long", "longitude", "lat", "latitude", "easting", "northing"}
_COORDINATES |= {"point_x", "point_y", "x_coord", "y_coord", "xcoord", "ycoord"}


class Choice(NamedTuple):
    columns: list[str]
    excluded: list[tuple[str, str]]  # column, reason


def choose_columns(
    frame: pd.DataFrame,
    fields: Names | None,
    where: str,
    *,
    known: Collection[str] = (),
    used: Collection[str] = (),
    coordinates: Collection[str] | None = None,
) -> Choice:
    """The columns that `fields` names or, for None, those that are not `used` and could be of use.

    `known` are columns that were not read, and `coordinates` is None for rows that have no location.
    """
    if fields is not None:
        names = dict.fromkeys([*frame.columns, *known])
        return Choice(
            list(dict.fromkeys(pick(name, names, "column", where) for name in names_in(fields))), []
        )
    choice, taken = Choice([], []), set(map(fold, used))
    for name in frame.columns:
        if fold(name) in taken:
            continue
        column = frame[name]
        measured = pd.api.types.is_float_dtype(column) and fold(name) in _COORDINATES
        if coordinates is not None and (name in coordinates or measured):
            choice.excluded.append((name, "a coordinate"))
        elif any(
            isinstance(cell, dict | bytes | shapely.Geometry) for cell in column.head(1000).dropna().head(5)
        ):
            choice.excluded.append((name, "neither text nor numbers"))
        elif looks_like_times(column):
            choice.excluded.append((name, "a time: name it in times= to use it"))
        else:
            choice.columns.append(name)
    return choice


def time_columns(times: Names | Mapping[str, Names]) -> dict[str, list[str]]:
    """By name, a time's column, or a window's two."""
    given = times if isinstance(times, Mapping) else {name: name for name in names_in(times)}
    columns = {tidy(name): names_in(each) for name, each in given.items()}
    for name, each in columns.items():
        if len(each) not in (1, 2):
            raise GsarError(f"The time {name!r} needs a column, or a start and an end; found {each}.")
    return columns


class OwnColumns:
    """The rows' own fields and times, as settled on the first rows that were read."""

    def __init__(
        self,
        frame: pd.DataFrame,
        options: Options,
        where: str,
        known: Collection[str],
        used: Collection[str],
        coordinates: Collection[str] | None = None,
    ) -> None:
        self.options, self.bands = options, HourBands(options.hours)
        known = dict.fromkeys([*frame.columns, *known])
        self.times: dict[str, list[str]] = {}
        for name, columns in time_columns(options.times).items():
            spelt = [pick(column, known, "column", where) for column in columns]
            self.times[spelt[0] if [name] == columns else name] = spelt
        timed = [column for columns in self.times.values() for column in columns]
        fields = options.fields
        if fields is not None:
            fields = [name for name in names_in(fields) if fold(name) not in map(fold, [*self.times, *timed])]
        self.fields, self.excluded = choose_columns(
            frame, fields, where, known=known, used=[*used, *timed], coordinates=coordinates
        )
        separators = mapping_of(options.separators, "separators")
        self.separators: ByField[str | None] = ByField("separators", separators, None, self.fields)
        if not all(isinstance(each, str) and each for each in separators.values()):
            raise GsarError(f"Each of separators= must be a text such as ';', not as in {separators!r}.")
        if fields is not None:
            bins = options.bins if isinstance(options.bins, Mapping) else {}
            kept = {fold(name) for name in bins if bins[name] is None}
            dates = [name for name in self.fields if fold(name) not in kept and looks_like_times(frame[name])]
            self.times |= {name: [name] for name in dates}
            self.fields = [name for name in self.fields if name not in dates]

    @property
    def names(self) -> list[str]:
        return [*self.fields, *(column for columns in self.times.values() for column in columns)]

    def observe(
        self, frame: pd.DataFrame, rows: Array | None, shapes: Shapes | None, batch: Batch
    ) -> Array | None:
        """Add the values of these rows (None: all) to the batch, and give the first dated time's moments.

        Columns that the frame lacks are listed in `batch.lacking`.
        """
        spelling = {fold(name): name for name in frame.columns} | {name: name for name in frame.columns}

        def column(name: str) -> pd.Series:
            return frame[spelling.get(name) or spelling[fold(name)]]

        options, moments = self.options, None
        for name in self.fields:
            if fold(name) not in spelling:
                batch.lacking[name] = name
                continue
            values = values_of(column(name), self.separators.get([name])[0])
            variable = Variable(Field(name, "event"), name, asked=options.fields is not None)
            batch.values[variable] = values if rows is None else values.take(rows)
        south = southern(shapes) if self.times else False
        for name, columns in self.times.items():
            if lacking := [each for each in columns if fold(each) not in spelling]:
                batch.lacking[name] = lacking[0]
                continue
            picked = [column(each) if rows is None else column(each).iloc[rows] for each in columns]
            start, *end = (
                parse_times(each, timezone=options.timezone, order=options.date_order) for each in picked
            )
            add_time(batch, name, start, end[0] if end else None, self.bands, south)
            if moments is None and start.dated:
                moments = np.asarray(start.values)
        return moments
