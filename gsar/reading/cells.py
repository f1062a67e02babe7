"""Columns of text, as CSV files and spreadsheets hold them, to numbers, truth values and categories."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gsar.base.arrays import Array
from gsar.base.errors import warn

MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N"]
MISSING += ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
_NO_NUMBER = ["-", "--", "\u2013", "\u2014", ".", "..", "?", "na", "n.a.", "None", "none", "(X)"]
_FORMS = {
    mark: f"^[+-]?(([0-9]+|[1-9][0-9]{{0,2}}([{group} '\u2019][0-9]{{3}})+)([{mark}][0-9]*)?|[{mark}][0-9]+)"
    "([eE][+-]?[0-9]+)?$|^[+-]?(?i:inf|infinity)$"
    for mark, group in [(".", ","), (",", ".")]
}
_RESPELLINGS = [
    ("\u2212", "-"),
    (r"^\((.+)\)$|^(.+)-$", r"-\1\2"),  # negatives, as accountants write them
    (r"^(-?)[$€£¥] ?| ?[$€£¥%°]$", r"\1"),
]
# Neither an exponent nor a hemisphere is a unit: to drop it would change the number.
_UNIT = re.compile(r"-?[0-9.,]+((?! ?[NSEWO]$)(?! ?[eE][0-9]) ?[^\W\d_]{1,6}(/[a-z]+)?[23]?)")
_CODE = r"^0[0-9]|^[0-9]{16,}$"  # a leading zero, or more digits than a float holds
_SAMPLE = 200


def is_number(cell: str) -> bool:
    return any(re.match(form, cell.strip()) for form in _FORMS.values())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of these cells show beyond doubt, if any does."""
    fits = [[bool(re.match(form, cell.strip())) for form in _FORMS.values()] for cell in set(cells)]
    points, commas = fits.count([True, False]), fits.count([False, True])
    return None if points == commas else "." if points > commas else ","


def distinct(column: Any) -> tuple[Any, Any]:
    """A column's texts, trimmed, and each row's position among them (None where they are the rows)."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        return pc.utf8_trim_whitespace(column.dictionary), column.indices
    return pc.utf8_trim_whitespace(column), None


def without(texts: Any, words: list[str]) -> Any:
    """The texts, with null in place of `words`."""
    found = pc.is_in(texts, pa.array(words, texts.type))
    return pc.if_else(found, None, texts) if found.true_count else texts


def blank(column: Any) -> Array:
    """Which cells hold no value."""
    if pa.types.is_floating(column.type):
        return np.asarray(column.is_null())
    texts, positions = distinct(column)
    empty = without(texts, MISSING).is_null()
    return np.asarray(empty if positions is None else empty.take(positions).fill_null(True))


def typed(column: Any, where: str | None, mark: str | None, *, as_written: bool) -> Any:
    """The column as what its cells all are. `mark` is the decimal mark of the rest of the file.

    `where` names the column in a warning about measures that stay text; None keeps quiet.
    """
    if pa.types.is_floating(column.type):
        return column
    texts, positions = distinct(column)
    values = without(texts, [""]) if as_written else _values(texts, where, mark)
    if positions is None:
        return values
    return (values.dictionary_encode() if values.type == texts.type else values).take(positions)


def _values(texts: Any, where: str | None, mark: str | None) -> Any:
    cells = without(texts, MISSING)
    if _plain_integers(cells):
        return cells.cast(pa.int64())
    sample = without(cells, _NO_NUMBER).drop_null()[:_SAMPLE]
    if cells.null_count == len(cells):
        return cells.cast(pa.float64())
    if _all(sample, "^(?i:true|false)$") and _all(cells, "^(?i:true|false)$"):
        return pc.equal(pc.utf8_lower(cells), "true")
    if _all(sample, "^[A-Z][A-Z]$") and len(sample) > 1:  # among such codes, NA is Namibia or North America
        return without(texts, [word for word in MISSING if word != "NA"])
    if 2 * _fit(_respelt(sample), ".", ",").true_count <= len(sample) or _any(cells, _CODE):
        return cells
    values, stray = numbers(cells, mark)
    if where and stray and _any(sample, "^[^a-zA-Z]*[0-9][.,][0-9]"):
        warn(f"{where} is read as text, not as numbers, since {stray}. Correct the file to have it binned.")
    return cells if values is None else values


def _plain_integers(cells: Any) -> bool:
    """The usual case, told without patterns, which take long to compile for thousands of columns."""
    if pc.ascii_is_decimal(cells).false_count or cells.null_count == len(cells):
        return False
    padded = pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))
    return not padded.true_count and pc.max(pc.binary_length(cells)).as_py() < 16


def numbers(texts: Any, mark: str | None) -> tuple[Any, str | None]:
    """The trimmed texts as numbers; or None, and what stands in the way."""
    cells = without(texts, MISSING + _NO_NUMBER)
    spelt = _respelt(cells)
    fits = {each: _fit(spelt, each) for each in _FORMS}
    possible = [each for each, fit in fits.items() if not fit.false_count]
    if not possible:
        usual = max(fits.values(), key=lambda fit: int(fit.true_count))
        return None, f"it holds {cells[pc.index(usual, False).as_py()].as_py()[:60]!r}"
    if len(possible) == 2 and mark is None and _any(spelt, ","):
        doubtful = cells.filter(pc.match_substring(spelt, ","))[0].as_py()
        return None, f"the comma in {doubtful!r} could mark either decimals or thousands"
    mark = mark if mark in possible else possible[0]
    plain = pc.replace_substring_regex(spelt, f"^[+]|[ '\u2019{',' if mark == '.' else '.'}]", "")
    whole = _all(plain, "^-?[0-9]{1,18}$")
    return pc.replace_substring(plain, ",", ".").cast(pa.int64() if whole else pa.float64()), None


def _respelt(cells: Any) -> Any:
    if not _any(cells, "[^0-9.,-]|-$"):
        return cells
    cells = pc.utf8_normalize(cells, "NFKC")  # full-width digits, no-break spaces
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    # Measures that all name one unit. Whole numbers before a word may be names: "21 Club".
    unit = _UNIT.fullmatch(cells.drop_null()[0].as_py())
    if unit and not pc.ends_with(cells, unit[1]).false_count and _any(cells, "^-?[0-9]+[.,][0-9]"):
        return pc.utf8_slice_codeunits(cells, 0, -len(unit[1]))
    return cells


def _fit(cells: Any, *marks: str) -> Any:
    return pc.match_substring_regex(cells, "|".join(_FORMS[mark] for mark in marks))


def _all(cells: Any, pattern: str) -> bool:
    return not pc.match_substring_regex(cells, pattern).false_count


def _any(cells: Any, pattern: str) -> bool:
    return bool(pc.match_substring_regex(cells, pattern).true_count)


def texts_of(column: pd.Series) -> tuple[Any, Any]:
    """`distinct` for a pandas column of any type."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        held = np.bincount(codes.astype(np.intp) + 1, minlength=len(column.cat.categories) + 1)[1:] > 0
        texts, _ = texts_of(pd.Series(column.cat.categories))
        return pc.if_else(held, texts, None), pa.array(codes, mask=codes < 0)
    if not isinstance(column.dtype, pd.StringDtype) and pd.api.types.infer_dtype(column) != "string":
        column = column.astype(object).map(str, na_action="ignore").astype(object)
    return distinct(pa.array(column, pa.large_string(), from_pandas=True))


def to_frame(columns: dict[str, Any], length: int) -> pd.DataFrame:
    """Arrow columns as a frame, in which text that repeats is categorical."""
    converted = {name: _to_series(column) for name, column in columns.items()}
    return pd.DataFrame(converted, index=pd.RangeIndex(length), copy=False)


def repeats(sample: Any) -> bool:
    """Whether text like this sample is quicker to hold as categories."""
    return 2 * len(sample.unique()) <= len(sample)


def _to_series(column: Any) -> pd.Series:
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        if not repeats(column[:5000]):
            return column.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow", np.nan))
        column = column.dictionary_encode()
    nullable = {pa.bool_(): pd.BooleanDtype()} if column.null_count else {}
    if column.null_count and column.type == pa.int64() and (pc.max(column).as_py() or 0) > 2**53:
        nullable[pa.int64()] = pd.Int64Dtype()  # floats would merge such ids
    return column.to_pandas(date_as_object=False, types_mapper=nullable.get)
