"""What is asked of a source, and the table that comes back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pyproj import CRS

from gsar.base.names import fold, tidy
from gsar.base.shapes import Shapes


@dataclass(frozen=True)
class Table:
    """The rows of one source: their attributes and, where they have any, their shapes."""

    name: str  # the file's name without its folder, or "frame"
    frame: pd.DataFrame  # the attributes that were read, on the caller's index
    shapes: Shapes | None
    columns: list[str]  # every attribute column of the source, read or not
    coordinates: tuple[str, ...] = ()  # the columns that the shapes came from
    path: Path | None = None


class Contents(NamedTuple):
    """What the reader of one format hands back."""

    frame: pd.DataFrame
    columns: list[str]
    shapes: Shapes | None = None  # only where the format itself holds shapes


@dataclass(frozen=True)
class Request:
    """The options of `read`, and the source's name for messages."""

    name: str
    columns: frozenset[str] | None  # folded
    text: frozenset[str]  # folded
    geometry: str
    crs: CRS | None
    encoding: str | None
    x: str | None
    y: str | None

    def asks_for(self, column: str) -> bool:
        return self.columns is None or fold(column) in self.columns

    @property
    def wants_own_shapes(self) -> bool:
        """Whether shapes that the format holds are to be read. Columns named by `x` and `y` replace them."""
        return self.geometry != "none" and self.x is None


def column_names(headers: Iterable[object]) -> list[str]:
    """Tidy and distinct names: a blank third one is `column 3`, and a second `name` is `name (2)`."""
    written = [tidy(header) or f"column {number}" for number, header in enumerate(headers, 1)]
    taken, copies, names = set(written), dict.fromkeys(written, 0), []
    for name in written:
        copies[name] += 1
        while copies[name] > 1 and f"{name} ({copies[name]})" in taken:
            copies[name] += 1
        names.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
    return names


def stack_frames(tables: Sequence[Table]) -> pd.DataFrame:
    """The rows of each table in turn. Columns that differ only in letter case are one, spelt as first met."""
    if len(tables) == 1:
        return tables[0].frame
    spelling: dict[str, str] = {}
    columns: dict[str, dict[int, pd.Series]] = {}
    for number, table in enumerate(tables):
        for name, column in table.frame.items():
            known = name if name in columns else spelling.setdefault(fold(name), name)
            # `Name` and `name` side by side in one table stay two columns.
            columns.setdefault(known if known not in table.frame else name, {})[number] = column
    lengths = [len(table.frame) for table in tables]
    stacked = {name: _stack(parts, lengths) for name, parts in columns.items()}
    return pd.DataFrame(stacked, index=pd.RangeIndex(sum(lengths)), copy=False)


def _stack(present: dict[int, pd.Series], lengths: list[int]) -> pd.Series:
    """One column from its parts, missing in the tables that lack it."""
    filled = {number: part for number, part in present.items() if part.notna().any()}
    blank = next(iter((filled or present).values())).iloc[:0].reset_index(drop=True)
    parts = [filled[at] if at in filled else blank.reindex(range(size)) for at, size in enumerate(lengths)]
    if len({part.dtype for part in parts}) > 1 and all(part.dtype == "category" for part in parts):
        values = pd.Index([value for part in parts for value in part.cat.categories]).unique()
        parts = [part.cat.set_categories(values, ordered=False) for part in parts]
    return pd.concat(parts, ignore_index=True)
