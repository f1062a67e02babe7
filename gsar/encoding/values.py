"""A column of any type as numbers or text, with any number of values in each row."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError
from gsar.base.names import fold, tidy
from gsar.encoding.assembly import ONE_EACH, without_repeats

# The US Census Bureau's codes for an estimate or a margin that it could not give.
CENSUS_CODES = (-999999999, -888888888, -666666666, -555555555, -333333333, -222222222)
LISTS = (list, tuple, set, frozenset, np.ndarray)
_EXACT = 2**53  # whole numbers past this lose digits as floats


@dataclass(frozen=True, eq=False)
class Values:
    """Entry i is `table[codes[i]]`, or `table[i]` where there are no codes.

    A code of -1, a NaN and an empty text are missing.
    """

    table: Array  # float64, or tidy text as objects
    codes: Array | None = None
    starts: Array = field(default_factory=ONE_EACH.copy)  # where each row's entries begin
    ordered: bool = False  # the table's text is in rank order
    census_codes: int = 0  # how many entries were one of CENSUS_CODES, and are now missing

    @property
    def numeric(self) -> bool:
        return bool(self.table.dtype.kind == "f")

    def per_entry(self, by_table: Array, missing: float = -1) -> Array:
        """Something known for each place in the table, for each entry."""
        if self.codes is None:
            return by_table
        padded = np.empty(len(by_table) + 1, by_table.dtype)
        padded[:-1], padded[-1] = by_table, missing
        return padded[self.codes]

    def take(self, rows: Array) -> "Values":
        """These rows. Where each row has one entry, -1 gives a missing one."""
        codes = np.arange(len(self.table), dtype=np.int32) if self.codes is None else self.codes
        if len(self.starts):
            starts, codes = Ragged(self.starts, codes).take(rows)
            return replace(self, codes=codes, starts=starts)
        return replace(self, codes=np.append(codes, np.array(-1, codes.dtype))[rows])

    @cached_property
    def ranked(self) -> "Values":
        """The same entries with a table in order, which holds each value once, in one of its spellings."""
        if self.numeric:
            ranks, table = pd.factorize(self.table, sort=True)
        else:
            keys = np.array([fold(text) or None for text in self.table], object)
            ranks, _ = pd.factorize(keys, sort=not self.ordered)
            seen, first = np.unique(ranks, return_index=True)
            table = self.table[first[seen >= 0]]
        return replace(self, table=table, codes=self.per_entry(ranks.astype(np.int32)))

    def merged(self, groups: Ragged) -> "Values":
        """One row for each group of rows, with each of their values once."""
        taken = self.ranked.take(groups.values)
        assert taken.codes is not None
        starts = taken.starts[groups.starts] if len(taken.starts) else groups.starts
        starts, codes = without_repeats(Ragged(starts, taken.codes), len(taken.table))
        return replace(taken, codes=codes, starts=starts)

    def texts(self) -> list[str]:
        if self.numeric and ((np.abs(self.table) < _EXACT) & (self.table == np.floor(self.table))).all():
            return list(map(str, self.table.astype(np.int64).tolist()))
        return [as_text(value) for value in self.table.tolist()] if self.numeric else self.table.tolist()


def as_text(value: Any) -> str:
    """How a value is written in a label. 3 and 3.0 are both "3"."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        whole = abs(float(value)) < _EXACT and value == int(value)
        return str(int(value)) if whole else "" if value != value else f"{value:.15g}"
    return "" if value is None or value is pd.NA or value is pd.NaT else tidy(value)


def text_values(texts: Sequence[str], codes: Array | None, *, ordered: bool = False) -> Values:
    return Values(np.array(texts, object), codes, ordered=ordered)


def values_of(column: pd.Series, separator: str | None = None) -> Values:
    """The column's values. Cells that are lists, or text split at `separator`, give several."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        table = _from_objects(column.cat.categories.to_numpy(object))
        values = Values(table, column.cat.codes.to_numpy(), ordered=bool(column.cat.ordered))
    elif pd.api.types.is_float_dtype(column) or _exact_integers(column):
        values = Values(_floats(column))
    elif _holds_lists(column):
        values = from_lists([cell if isinstance(cell, LISTS) else [cell] for cell in column.tolist()])
    else:
        values = from_flat(column)
    if separator is not None and not values.numeric and not len(values.starts):
        values = _split(values, separator)
    return _without_census_codes(values)


def from_flat(column: pd.Series | Array) -> Values:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise GsarError(f"A value must be text, a number or a list of those; found {error}.") from error
    return Values(_from_objects(np.asarray(distinct, object)), codes.astype(np.int32))


def from_lists(lists: Sequence[Any]) -> Values:
    starts = starts_of(np.fromiter(map(len, lists), np.int64, len(lists)))
    if type(next(chain.from_iterable(lists), None)) is int:  # item numbers hash quicker unboxed
        with suppress(TypeError, OverflowError):
            numbers = array("q", list(chain.from_iterable(lists)))
            return replace(from_flat(np.frombuffer(numbers, np.int64)), starts=starts)
    return replace(from_flat(np.fromiter(chain.from_iterable(lists), object, starts[-1])), starts=starts)


def _exact_integers(column: pd.Series) -> bool:
    if not pd.api.types.is_integer_dtype(column):
        return False
    return not column.count() or max(int(column.max()), -int(column.min())) <= _EXACT


def _floats(column: pd.Series) -> Array:
    if pd.api.types.is_float_dtype(column) and column.dtype.itemsize == 4:
        # By way of its decimal spelling, so that a stored 0.1 is not above a cut point of 0.1.
        column = pa.array(column, from_pandas=True).cast(pa.string()).cast(pa.float64()).to_pandas()
    floats: Array = column.to_numpy(np.float64, na_value=np.nan)
    return floats


def _holds_lists(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.ArrowDtype):
        return bool(pa.types.is_nested(column.dtype.pyarrow_dtype))
    if column.dtype != object or pd.api.types.infer_dtype(column) not in ("mixed", "mixed-integer"):
        return False
    return any(issubclass(kind, LISTS) for kind in set(map(type, column.tolist())))


def _from_objects(distinct: Array) -> Array:
    kinds = set(map(type, distinct))
    if kinds and bool not in kinds and all(issubclass(kind, Real | Decimal) for kind in kinds):
        numbers = distinct.astype(np.float64)
        if not (np.abs(numbers[np.isfinite(numbers)]) >= _EXACT).any():
            return numbers
    return np.array([as_text(value) for value in distinct], object)


def _split(values: Values, separator: str) -> Values:
    assert values.codes is not None
    pieces = from_lists([*(text.split(separator) for text in values.table), []])
    return pieces.take(np.where(values.codes < 0, len(values.table), values.codes))


def _without_census_codes(values: Values) -> Values:
    if not values.numeric or not (values.table <= CENSUS_CODES[-1]).any():
        return values
    coded = np.isin(values.table, CENSUS_CODES)
    found = int(values.per_entry(coded, False).sum())
    return replace(values, table=np.where(coded, np.nan, values.table), census_codes=found)


def in_order(values: Values, order: Sequence[object] | None, name: str) -> Values:
    """The values as ranks: in the order given, or else their own."""
    if order is None:
        if values.numeric or values.ordered:
            return replace(values, ordered=True)
        return replace(values.ranked, ordered=True)
    texts = [as_text(each) for each in order]
    ranks = {fold(text): rank for rank, text in enumerate(texts)}
    ranked = values.ranked
    if strays := [text for text in ranked.texts() if fold(text) not in ranks]:
        raise GsarError(f"The order given for {name!r} lacks {strays[:5]}. List each of its values.")
    codes = ranked.per_entry(np.array([ranks[fold(text)] for text in ranked.texts()], np.int32))
    return replace(values, table=np.array(texts, object), codes=codes, ordered=True)
