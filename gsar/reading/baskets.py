"""Basket files: a line for each basket, listing its items."""

import csv
import io
import re
from itertools import compress, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError, warn
from gsar.base.names import NO, YES
from gsar.reading.archives import Scratch, local_path, starts_with
from gsar.reading.cells import is_number
from gsar.reading.delimited import SEPARATORS, split_rows, unclosed_quote, unwrap
from gsar.reading.formats import SHEETS, files_under
from gsar.reading.sheets import sheet_names, sheet_rows
from gsar.reading.text import read_text

_SAMPLE = 200_000  # characters
_FEWEST = 8  # with fewer lines, a word that occurs once says nothing
_FLAGS = (*YES, *NO, "1", "0")
_COMMENT = re.compile("#( |$)|@(ITEM=|CONVERTED)")
_NUMBERED = re.compile("(item|product|article|col|column|v|x)[ _.]?[0-9]+", re.IGNORECASE)


class TableError(GsarError):
    """The file has named columns, so `read` is the way to open it."""


def read_baskets(
    path: Any, *, separator: str | None = None, encoding: str | None = None
) -> tuple[Ragged, list[str]]:
    """Each basket as positions in a list of distinct names. A line with no item is no basket.

    Without `separator`, a heading is passed over and a table with named columns is a `TableError`.
    """
    lists = _split(local_path(path), separator, encoding)
    written = lists.flatten().dictionary_encode()
    trimmed = pc.utf8_trim_whitespace(written.dictionary)
    names = pc.if_else(pc.equal(trimmed, ""), None, trimmed).dictionary_encode()
    codes = np.asarray(names.indices.fill_null(-1))[np.asarray(written.indices)]
    baskets = Ragged(np.asarray(lists.offsets, np.int64), codes).keep(codes >= 0)
    if not len(baskets.values):
        raise GsarError(f"{Path(path).name} is empty. It needs a line for each basket, listing its items.")
    known = names.dictionary.to_pylist()
    if separator is None:
        baskets, known = _without_heading(baskets, known, Path(path).name)
    sizes = baskets.sizes()
    return Ragged(starts_of(sizes[sizes > 0]), baskets.values), known


def _without_heading(lines: Ragged, names: list[str], file: str) -> tuple[Ragged, list[str]]:
    """The lines below any comments, title or `Item 1, Item 2` header, and the names that are left."""
    sizes, uses = lines.sizes(), np.bincount(lines.values)
    filled = np.flatnonzero(sizes)
    if len(filled) < _FEWEST and not _flags_under_names(lines, names, filled):
        return lines, names
    # A heading's words occur nowhere else.
    leading = list(takewhile(lambda at: (uses[lines.at(at)] == 1).all(), filled[: _FEWEST - 1]))
    gaps = np.flatnonzero(np.diff(filled) > 1)
    skipped = int(gaps[0]) + 1 if len(gaps) == 1 and gaps[0] < len(leading) else 0
    while skipped < len(filled) - 1 and _COMMENT.match(names[lines.at(filled[skipped])[0]]):
        skipped += 1
    if skipped < len(leading):
        header, below = [names[code] for code in lines.at(filled[skipped])], sizes[filled[skipped + 1 :]]
        numbered = sum(bool(_NUMBERED.fullmatch(cell)) for cell in header)
        if numbered == len(header) >= below.max() and numbered > 1:
            skipped += 1
        elif len(header) > 1 and _is_header(header, below, numbered, uses):
            raise TableError(
                f"{file} looks like a table with the columns {header[:6]}, not a list of baskets. For a long "
                "table, pass basket= and item=. If each line is a basket, pass separator=."
            )
    if not skipped:
        return lines, names
    first = " ".join(names[code] for code in lines.at(filled[0]))[:60]
    warn(
        f"The first {skipped} of the lines of {file} ({first!r}) are a heading, and are not taken as baskets."
    )
    body = lines.take(filled[skipped:])
    kept = np.bincount(body.values, minlength=len(names)) > 0
    codes = np.cumsum(kept, dtype=np.int32) - np.int32(1)
    return Ragged(body.starts, codes[body.values]), list(compress(names, kept))


def _flags_under_names(lines: Ragged, names: list[str], filled: Array) -> bool:
    flags = np.array([name.casefold() in _FLAGS for name in names])
    first, below = lines.at(filled[0]), lines.take(filled[1:]).values
    return bool(len(below) and flags[below].all() and not flags[first].any())


def _is_header(line: list[str], below: Array, numbered: int, uses: Array) -> bool:
    """Whether a first line, whose words occur nowhere else, names columns: even rows, or only flags.

    The rows may be one longer, since pandas and R give a column of row names no name.
    """
    even = any(np.mean(below == len(line) + extra) >= 0.8 for extra in (0, 1))
    even = even and below.max() <= len(line) + 1 and not any(map(is_number, line))
    return bool((even and uses.max() > 2) or len(uses) - len(line) <= 2 or numbered > 1)


def _split(path: Path, separator: str | None, encoding: str | None) -> Any:
    """An Arrow array with the cells of each line."""
    kind = pa.large_list(pa.large_string())
    if path.suffix.lower() in SHEETS:
        sheets = [name for name, notes in sheet_names(path).items() if not notes]
        return pa.array(sheet_rows(path, _only(sheets, path)), kind)
    if starts_with(path, b"PK\3\4"):
        with Scratch() as scratch:
            folder = scratch.unpack(path, 0)
            files = [str(file.relative_to(folder)) for file in files_under(folder)]
            return _split_text(folder / _only(files, path), separator, encoding)
    return _split_text(path, separator, encoding)


def _only(parts: list[str], path: Path) -> str:
    if len(parts) != 1:
        raise GsarError(f"{path.name} holds {parts[:20]}. Save the baskets as a file of their own.")
    return parts[0]


def _split_text(path: Path, separator: str | None, encoding: str | None) -> Any:
    text, declared = unwrap(read_text(path, encoding=encoding))
    separator = separator if separator is not None else declared or _separator(text[:_SAMPLE], path)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n':
        raise GsarError(f"separator= takes one character, such as ',' or ' ', not {separator!r}.")
    if '"' not in text:
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
        return pc.ascii_split_whitespace(lines) if separator == " " else pc.split_pattern(lines, separator)
    rows, line = [], 1
    try:
        for row in (reader := split_rows(io.StringIO(text), separator, strict=True)):
            rows.append(row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise unclosed_quote(path.name, line) from error
    return pa.array(rows, pa.large_list(pa.large_string()))


def _separator(sample: str, path: Path) -> str:
    """The separator that splits the most lines. Spaces separate only where hardly anything else does."""
    lines = re.sub('"[^"]*"', "_", sample).split("\n")
    splits = {each: sum(each in line.strip() for line in lines) for each in SEPARATORS + " "}
    best = max(SEPARATORS, key=splits.__getitem__)
    return best if 20 * splits[best] >= splits[" "] or ".csv" in path.name.lower() else " "
