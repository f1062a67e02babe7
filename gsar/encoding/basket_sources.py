"""The many shapes of basket data, each as lists of values."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.names import NO, YES, pick
from gsar.encoding.groups import group_codes, grouped
from gsar.encoding.values import LISTS, Values, as_text, from_flat, from_lists, text_values, values_of
from gsar.reading import TableError, read, read_baskets

_FLAGS = {*YES, "1"}, {*NO, "0", "?", ""}
_ID_ROWS = 10


@dataclass(frozen=True)
class Layout:
    """The options of `baskets` that say where the items are."""

    basket: list[str]
    item: str | None
    value: str | None
    separator: str | None


@dataclass(frozen=True)
class Contents:
    items: Values  # a list for each basket
    index: pd.Index
    amounts: Array | None = None  # beside the items' entries
    frame: pd.DataFrame | None = None  # a table's rows
    rows: Ragged | None = None  # those of each basket; None where a row is a basket
    unassigned: int = 0  # rows that name no basket
    path: Path | None = None


def contents_of(source: Any, layout: Layout, columns: list[str], reading: Mapping[str, Any]) -> Contents:
    """`columns` are the further ones that a table must give."""
    if layout.item is not None:
        return _long(source, layout, columns, reading)
    if layout.basket or layout.value or columns:
        raise GsarError(
            "basket=, value=, fields= and times= describe a long table: name its item= column too."
        )
    if isinstance(source, str | PathLike):
        return _from_file(Path(source), layout.separator, reading)
    if hasattr(source, "tocsr"):
        return _sparse(source, np.arange(source.shape[1]), pd.RangeIndex(source.shape[0]))
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source)
    if isinstance(source, pd.DataFrame):
        return _wide(source)
    return _listed(source, layout.separator)


def _from_file(path: Path, separator: str | None, reading: Mapping[str, Any]) -> Contents:
    if path.suffix.lower() not in (".parquet", ".sav") and reading.get("layer") is None:
        with suppress(TableError):
            lists, names = read_baskets(path, separator=separator, encoding=reading.get("encoding"))
            items = replace(text_values([as_text(name) for name in names], lists.values), starts=lists.starts)
            return Contents(items, pd.RangeIndex(lists.length), path=path.expanduser().resolve())
    table = read(path, geometry="none", **reading)
    return replace(_wide(table.frame), path=table.path)


def _listed(source: Any, separator: str | None) -> Contents:
    if not isinstance(source, Iterable):
        raise GsarError(f"Baskets must be lists, a file, a frame or a sparse matrix, not {source!r}.")
    index = source.index if isinstance(source, pd.Series) else None
    if isinstance(source, Mapping):
        index, source = pd.Index(list(source)), source.values()
    lists = source if isinstance(source, list) else list(source)
    if not all(issubclass(kind, LISTS) for kind in set(map(type, lists))):
        lists = [_as_list(each, separator) for each in lists]
    return Contents(from_lists(lists), pd.RangeIndex(len(lists)) if index is None else index)


def _as_list(basket: Any, separator: str | None) -> list[Any]:
    if isinstance(basket, str) and separator is not None:
        return basket.split(separator)
    if isinstance(basket, Mapping):
        return [item for item, quantity in basket.items() if quantity]
    if isinstance(basket, Iterable) and not isinstance(basket, str | bytes):
        return list(basket)
    if pd.isna(basket):
        return []
    raise GsarError(
        f"Each basket must be a list of items, but one is {basket!r}. Write [['milk', 'bread'], ...], or "
        "pass separator= to split each text."
    )


def _sparse(matrix: Any, names: Any, index: pd.Index) -> Contents:
    held = (matrix.tocsr() > 0).tocsr()
    return _named(Ragged(held.indptr.astype(np.int64), held.indices.astype(np.int32)), names, index)


def _named(lists: Ragged, names: Any, index: pd.Index) -> Contents:
    table = from_flat(np.fromiter(names, object, len(names)))
    return Contents(replace(table.take(lists.values), starts=lists.starts), index)


def _wide(frame: pd.DataFrame) -> Contents:
    """One-hot or quantity columns, or else ragged rows of names, padded with blanks."""
    columns = [column for _, column in frame.items()]
    if len(columns) == 1 and len((values := values_of(columns[0])).starts):
        return Contents(values, frame.index)
    found = [_present(column) for column in columns]
    if len(columns) > 2 and _are_ids(columns[0], found[0]) and all(rows is not None for rows in found[1:]):
        frame, found = frame.iloc[:, 1:].set_axis(pd.Index(columns[0])), found[1:]
    numbered = isinstance(frame.columns, pd.RangeIndex) and _are_item_numbers(frame)
    if not numbered and all(rows is not None for rows in found):
        held = [rows for rows in found if rows is not None]
        items = np.repeat(np.arange(len(held), dtype=np.int32), [len(rows) for rows in held])
        lists = grouped(np.concatenate([np.empty(0, np.int64), *held]), len(frame))
        return _named(Ragged(lists.starts, items[lists.values]), frame.columns, frame.index)
    if isinstance(frame.columns[0], str) and not _look_like_places(frame.columns):
        raise GsarError(
            f"The columns {list(frame.columns[:5])} are neither one-hot nor ragged baskets. For a long "
            "table, pass basket= and item=. For attribute-value rows, use gsar.table. For a file with "
            "a basket on every line, the first included, pass separator=."
        )
    starts = np.arange(len(frame) + 1, dtype=np.int64) * len(columns)
    return Contents(replace(from_flat(frame.to_numpy(object).ravel()), starts=starts), frame.index)


def _are_ids(column: pd.Series, present: Array | None) -> bool:
    """Whether a first column names the baskets: its values all differ, and are no plausible quantities."""
    many = column.dtype.kind in "iu" and len(column) >= _ID_ROWS and isinstance(column.name, str)
    return (present is None or many) and bool(column.is_unique)


def _are_item_numbers(frame: pd.DataFrame) -> bool:
    """Whether unnamed columns hold item numbers, where quantities would show an absent item as 0."""
    if any(isinstance(dtype, pd.SparseDtype) or dtype.kind not in "iuf" for dtype in frame.dtypes):
        return False
    return bool((frame > 1).any(axis=None) and ((frame == 0).sum(axis=1) <= 1).all())


def _look_like_places(names: Iterable[object]) -> bool:
    """Whether the names differ only in a number, as "item 1", "item 2" do."""
    return len({str(name).rstrip("0123456789 _.()").casefold() for name in names}) == 1


def _present(column: pd.Series) -> Array | None:
    """The rows that have the column's item, or None where it holds no flags or quantities."""
    if isinstance(column.dtype, pd.SparseDtype) and not column.dtype.fill_value > 0:
        rows: Array = column.array.sp_index.indices[column.array.sp_values > 0]
        return rows
    if pd.api.types.is_numeric_dtype(column):
        return np.flatnonzero((column > 0).to_numpy(bool, na_value=False))
    values = from_flat(column)
    keys = [text.casefold() for text in values.texts()]
    if not values.numeric and not set(keys) <= _FLAGS[0] | _FLAGS[1]:
        return None
    wanted = values.table > 0 if values.numeric else np.array([key in _FLAGS[0] for key in keys], bool)
    return np.flatnonzero(values.per_entry(wanted, False))


def _long(source: Any, layout: Layout, columns: list[str], reading: Mapping[str, Any]) -> Contents:
    assert layout.item is not None
    wanted = [*layout.basket, layout.item, *filter(None, [layout.value]), *columns]
    table = read(source, columns=wanted, text=[*layout.basket, layout.item], geometry="none", **reading)
    frame, spelt = table.frame, partial(pick, known=table.columns, what="column", where=table.name)
    column = frame[spelt(layout.item)]
    items = from_flat(column) if column.dtype.kind in "iuf" else values_of(column, layout.separator)
    amounts = None if layout.value is None else _amounts(frame[spelt(layout.value)])
    if len(items.starts) and amounts is not None:
        raise GsarError("value= needs one item in each row, so that it is clear whose value it is.")
    if not layout.basket:
        if not len(items.starts):
            raise GsarError("A long table needs basket=, the column that says which rows belong together.")
        return Contents(items, frame.index, frame=frame, path=table.path)
    names = [spelt(name) for name in layout.basket]
    codes, count = group_codes(frame, names)
    rows = grouped(codes, count)
    in_turn = len(rows.values) == len(frame) and bool((codes[1:] >= codes[:-1]).all())
    if not in_turn:
        items, amounts = items.take(rows.values), None if amounts is None else amounts[rows.values]
    items = replace(items, starts=items.starts[rows.starts] if len(items.starts) else rows.starts)
    firsts = frame[names].iloc[rows.values[rows.starts[:-1]]]
    index = pd.MultiIndex.from_frame(firsts) if len(names) > 1 else pd.Index(firsts[names[0]])
    return Contents(items, index, amounts, frame, rows, len(frame) - len(rows.values), table.path)


def _amounts(column: pd.Series) -> Array:
    values = values_of(column)
    if not values.numeric or len(values.starts):
        raise GsarError(
            f"value= needs numbers, but column {column.name!r} holds {values.table[:3].tolist()}."
        )
    amounts: Array = np.nan_to_num(values.per_entry(values.table, 0))
    return amounts
