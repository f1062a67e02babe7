"""Finding the table in the rows of a CSV file or a sheet: past titles, notes and empty rows."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import fold
from gsar.reading.cells import MISSING, blank, decimal_mark, is_number, to_frame, typed
from gsar.reading.locations import columns_to_read, placing_columns
from gsar.reading.table import Contents, Request, column_names

Row = Sequence[str]
LEADING_ROWS = 100  # how many are looked at to find the table


class Layout(NamedTuple):
    names: list[str]  # one for each cell of the header row
    unnamed: frozenset[str]  # those among them that were made up for a blank cell
    first: int  # the position of the first row of data
    mark: str | None  # the decimal mark, where the leading rows show it


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_layout(leading: Sequence[Row], name: str) -> Layout:
    if not any(map(filled, leading)):
        raise GsarError(f"{name} is empty. It needs a row of column names, and rows of data below it.")
    at = _header_position(leading)
    decimals = [cell for cell in leading[at] if re.fullmatch(r"-?[0-9]+[.,][0-9]{3,}", cell.strip())]
    if decimals:
        raise GsarError(
            f"{name} has no row of column names: its first row holds {decimals[0]!r}. Add one at the top."
        )
    names = column_names(leading[at])
    unnamed = frozenset(name for name, cell in zip(names, leading[at], strict=True) if not cell.strip())
    first = at + 1 + _starts_with_units(leading[at + 1 :])
    return Layout(names, unnamed, first, decimal_mark(chain.from_iterable(leading[first : first + 30])))


def _header_position(leading: Sequence[Row]) -> int:
    """The header is the first of the fullest rows, unless some columns have no name."""
    sizes = [filled(row) for row in leading]
    fullest = sizes.index(max(sizes))
    worded = [
        at for at in range(fullest + 1) if 2 * sizes[at] > max(sizes) and not any(map(is_number, leading[at]))
    ]
    if not worded:
        return fullest
    # In a table of words alone, a full row is as likely data as names: only a gap shows where it starts.
    if not any(is_number(cell) for row in leading[fullest:] for cell in row):
        return next((at for at in worded if all(sizes[at:fullest])), worded[0])
    return max(worded, key=sizes.__getitem__)


def _starts_with_units(rows: Sequence[Row]) -> bool:
    """Whether the first row gives units: words above columns of numbers, and no digit anywhere."""
    if len(rows) < 3 or any(re.search(r"(?<![a-zA-Z])[0-9]", cell) for cell in rows[0]):
        return False
    units, others = 0, 0
    for at, cell in enumerate(rows[0]):
        below = [row[at].strip() for row in rows[1:] if at < len(row) and row[at].strip() not in MISSING]
        if cell.strip() not in MISSING:
            numeric = bool(below) and all(map(is_number, below))
            units, others = units + numeric, others + (cell.strip() in below)
    return units > 1 and not others


def from_rows(rows: Sequence[Row], request: Request, mark: str | None) -> Contents:
    """The table in rows of any lengths. `mark` is the decimal mark, where that is known already."""
    layout = find_layout(rows[:LEADING_ROWS], request.name)
    body = rows[layout.first :]
    names = column_names([*layout.names, *[""] * (max(map(len, body), default=0) - len(layout.names))])
    columns = {
        name: pa.array([row[at] if at < len(row) else "" for row in body], pa.large_string())
        for at, name in enumerate(names)
    }
    unnamed = layout.unnamed.union(names[len(layout.names) :])
    return from_cells(pa.table(columns), Layout(names, unnamed, 0, mark or layout.mark), request)


def blank_rows(cells: Any) -> Array:
    """Which rows of an Arrow table hold no value."""
    empty = np.ones(cells.num_rows, bool)
    for column in sorted(cells.columns, key=lambda column: not pa.types.is_floating(column.type)):
        if empty.any():
            empty &= blank(column)
    return empty


def from_cells(cells: Any, layout: Layout, request: Request) -> Contents:
    """The table without its empty rows and its empty unnamed columns, and with each column typed."""
    if (empty := blank_rows(cells)).any():
        cells = cells.filter(~empty)
    names = [name for name in layout.names if name not in layout.unnamed or not blank(cells[name]).all()]
    placing = placing_columns(names, request)  # a fault in one of these is an error, raised later
    columns = {
        name: typed(
            cells[name],
            None if name in placing else f"Column {name!r} of {request.name}",
            layout.mark,
            as_written=fold(name) in request.text,
        )
        for name in columns_to_read(names, request)
    }
    return Contents(to_frame(columns, cells.num_rows), names)
