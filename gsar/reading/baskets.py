"""Basket files: a line for each basket, listing its items."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gsar.base.arrays import Ragged, starts_of
from gsar.base.errors import GsarError
from gsar.reading.archives import Scratch, local_path, starts_with
from gsar.reading.delimited import SEPARATORS, split_rows, unclosed_quote, unwrap
from gsar.reading.formats import SHEETS, files_under
from gsar.reading.sheets import sheet_names, sheet_rows
from gsar.reading.text import read_text

_SAMPLE = 200_000  # characters


def read_baskets(
    path: Any, *, separator: str | None = None, encoding: str | None = None
) -> tuple[Ragged, list[str]]:
    """Each basket as positions in a list of distinct names. A line with no item is no basket."""
    lists = _split(local_path(path), separator, encoding)
    written = lists.flatten().dictionary_encode()
    trimmed = pc.utf8_trim_whitespace(written.dictionary)
    names = pc.if_else(pc.equal(trimmed, ""), None, trimmed).dictionary_encode()
    codes = np.asarray(names.indices.fill_null(-1))[np.asarray(written.indices)]
    baskets = Ragged(np.asarray(lists.offsets, np.int64), codes).keep(codes >= 0)
    sizes = baskets.sizes()
    if not sizes.any():
        raise GsarError(f"{Path(path).name} is empty. It needs a line for each basket, listing its items.")
    return Ragged(starts_of(sizes[sizes > 0]), baskets.values), names.dictionary.to_pylist()


def _split(path: Path, separator: str | None, encoding: str | None) -> Any:
    """An Arrow array with the cells of each line."""
    kind = pa.large_list(pa.large_string())
    if path.suffix.lower() in SHEETS:
        return pa.array(sheet_rows(path, _only(sheet_names(path), path)), kind)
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
