"""Rules as files for other programs."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from gsar.base.errors import GsarError
from gsar.display.files import replacing
from gsar.display.geopackage import write_geopackage
from gsar.display.workbook import write_workbook
from gsar.encoding.items import listed
from gsar.evidence.ruleset import RuleSet


def export(
    ruleset: RuleSet,
    path: str | PathLike[str],
    *,
    measures: str | Sequence[str] = (),
    sentences: bool = False,
) -> Path:
    """Write the rules in the format that the extension names, and return the path."""
    path = Path(path)
    if path.suffix.lower() not in _WRITERS:
        raise GsarError(
            f"The name {path.name!r} does not say which format to write. End it with one of "
            f"{', '.join(_WRITERS)}. For a web page, use report()."
        )
    with replacing(path, ruleset.data.account.paths) as draft:
        table = ruleset.to_frame([str(name) for name in listed(measures)])
        if sentences:
            table["sentence"] = pd.array([ruleset.sentence(at) for at in range(len(ruleset))], "string")
        _WRITERS[path.suffix.lower()](ruleset, table, draft)
    return path


def _write_csv(_: RuleSet, table: pd.DataFrame, path: Path) -> None:
    """All text is quoted, and text that a spreadsheet would run as a formula gets an apostrophe first."""
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    columns = [
        pc.replace_substring_regex(column.cast(pa.large_string()), r"^([=+\-@\t\r])", r"'\1")
        if not pd.api.types.is_numeric_dtype(table[name])
        else column
        for name, column in zip(table.columns, arrow.columns, strict=True)
    ]
    with path.open("wb") as file:
        file.write(b"\xef\xbb\xbf")  # without this mark, Excel does not take the file for UTF-8
        csv.write_csv(pa.table(columns, arrow.column_names), file)


def _write_json(_: RuleSet, table: pd.DataFrame, path: Path) -> None:
    """A list of records. JSON has no infinite number, so that is the string "Infinity"."""

    def plain(column: pd.Series) -> list[object]:
        values = column.astype(object).where(column.notna(), None)
        if column.dtype.kind == "f":
            values = values.mask(column == np.inf, "Infinity").mask(column == -np.inf, "-Infinity")
        return list(values)

    names, encode = list(table.columns), json.JSONEncoder(allow_nan=False).encode
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        for at, row in enumerate(zip(*(plain(table[name]) for name in names), strict=True)):
            file.write(f"{',' if at else ''}\n{encode(dict(zip(names, row, strict=True)))}")
        file.write("\n]\n")


def _write_parquet(_: RuleSet, table: pd.DataFrame, path: Path) -> None:
    table.to_parquet(path, index=False)


_WRITERS = {
    ".csv": _write_csv,
    ".xlsx": write_workbook,
    ".parquet": _write_parquet,
    ".json": _write_json,
    ".gpkg": write_geopackage,
}
