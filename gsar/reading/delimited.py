"""CSV files, whatever their separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from gsar.base.errors import GsarError
from gsar.base.names import fold
from gsar.base.runtime import threads
from gsar.reading.cells import MISSING, repeats
from gsar.reading.locations import columns_to_read
from gsar.reading.rows import (
    LEADING_ROWS,
    Layout,
    Row,
    blank_rows,
    filled,
    find_layout,
    from_cells,
    from_rows,
)
from gsar.reading.table import Contents, Request
from gsar.reading.text import decode, read_bytes

SEPARATORS = "\t;|,"  # where two fit equally well, the rarer in ordinary text is the separator
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
_LONGEST_CELL = 2**31 - 1  # the shape of a county, as WKT, is far past the csv module's default


def read_delimited(path: Path, request: Request) -> Contents:
    text, declared = unwrap(decode(read_bytes(path), request.name, request.encoding))
    separator = declared or _separator(text[:1_000_000], path)
    leading, ends = _leading_rows(text, separator)
    layout = find_layout(leading, request.name)
    if separator == "," and (layout.mark is None or any(map(_DECIMAL.fullmatch, chain(*leading)))):
        layout = layout._replace(mark=".")  # whatever a list such as "1,2" may suggest
    # Arrow is many times quicker than the csv module, but takes only rows of one length, strictly quoted.
    quoted = '"' in text
    if separator != " " and not (quoted and (text.count('"') % 2 or f'{separator} "' in text)):
        body = pa.py_buffer(text.encode())[len(text[: ends[layout.first - 1]].encode()) :]
        options = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted)
        for types in (_likely_types(leading[layout.first :], layout, request), {}):
            try:
                cells = _read_even_rows(body, options, layout, types, request)
            except pa.ArrowInvalid:
                continue
            return from_cells(cells, layout, request)
    return from_rows(list(_checked_rows(text, separator, layout, request.name)), request, layout.mark)


def unwrap(text: str) -> tuple[str, str | None]:
    """The text without a code fence or Excel's `sep=` line, and the separator that such a line declares."""
    if text.startswith("```"):
        text = re.sub(r"\A```\w*", "", text).rstrip().removesuffix("```")
    line = re.match(r'"?sep=([\t -~])"?[,;]*(?=[\r\n])', text)
    return (text[line.end() :], line[1]) if line else (text, None)


def split_rows(lines: Any, separator: str, *, strict: bool = False) -> Any:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _leading_rows(text: str, separator: str) -> tuple[list[Row], list[int]]:
    """The first rows, and where in the text each ends."""
    rows, ends, position = [], [], 0

    def lines() -> Iterator[str]:
        nonlocal position
        for line in _LINE.finditer(text):
            position = line.end()
            yield line[0]

    for row in islice(split_rows(lines(), separator), LEADING_ROWS):
        rows.append(row)
        ends.append(position)
    return rows, ends


def _separator(sample: str, path: Path) -> str:
    fits = {each: _fitness(sample, each) for each in SEPARATORS}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    sizes = {filled(row) for row in _leading_rows(sample, " ")[0]} - {0}
    return " " if len(sizes) == 1 and path.suffix.lower() != ".csv" else ","


def _fitness(text: str, separator: str) -> int:
    """How many of the leading rows the separator splits into one number of cells."""
    sizes = Counter(len(row) for row in _leading_rows(text, separator)[0] if filled(row))
    split = max((count for size, count in sizes.items() if size > 1), default=0)
    return split if 2 * split >= sizes[1] else 0


def _likely_types(sample: list[Row], layout: Layout, request: Request) -> dict[str, Any]:
    """Columns of plain decimals go straight to floats, and text that repeats to categories."""
    types = {}
    for at, name in enumerate(layout.names):
        cells = [row[at] for row in sample if at < len(row) and row[at] not in MISSING]
        plain = layout.mark == "." and fold(name) not in request.text
        if plain and cells and all(map(_DECIMAL.fullmatch, cells)):
            types[name] = pa.float64()
        elif repeats(pa.array(cells, pa.string())):
            types[name] = pa.dictionary(pa.int32(), pa.string())
    return types


def _read_even_rows(body: Any, options: Any, layout: Layout, types: dict[str, Any], request: Request) -> Any:
    def read(names: list[str]) -> Any:
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=layout.names, use_threads=threads() > 1, block_size=1 << 22),
            options,
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                column_types={name: types.get(name, pa.large_string()) for name in layout.names},
                null_values=MISSING,
                check_utf8=False,
            ),
        )

    cells = read(list(layout.unnamed.union(columns_to_read(layout.names, request))))
    # Whether a row is empty must not depend on which columns were asked for.
    return read(layout.names) if cells.num_columns < len(layout.names) and blank_rows(cells).any() else cells


def _checked_rows(text: str, separator: str, layout: Layout, name: str) -> Iterator[Row]:
    reader, line = split_rows(io.StringIO(text, newline=""), separator, strict=True), 1
    try:
        for position, row in enumerate(reader):
            if position >= layout.first and filled(row[len(layout.names) :]):
                raise GsarError(
                    f"Line {line} of {name} has {len(row)} values, but there are {len(layout.names)} column "
                    f"names, so values would land in the wrong columns. Put quotes around any value that "
                    f"holds {separator!r}."
                )
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise unclosed_quote(name, line) from error


def unclosed_quote(name: str, line: int) -> GsarError:
    return GsarError(
        f"A quote that opens on line {line} of {name} does not close at the end of its value, so rows would "
        'run together. Close it, and write any quote inside a quoted value twice ("").'
    )
