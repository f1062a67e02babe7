"""An Excel workbook of the rules, the model tables and the settings."""

from math import isinf
from pathlib import Path
from typing import Any

import pandas as pd

from gsar.base.errors import GsarError, optional
from gsar.display import wording
from gsar.display.model import settings
from gsar.encoding import summary
from gsar.evidence.ruleset import RuleSet
from gsar.evidence.tables import model_tables

MOST_ROWS, LONGEST_TEXT = 1_048_575, 32_767  # Excel's own limits, less the row of headings
_FORMATS = {"lift": "0.000", **dict.fromkeys([*wording.SHARES, *summary.SHARES], "0.00%")}


def write_workbook(rules: RuleSet, table: pd.DataFrame, path: Path) -> None:
    xlsxwriter = optional("xlsxwriter", "excel", "Writing an Excel file")
    if len(table) > MOST_ROWS:
        raise GsarError(
            f"There are {len(table):,} rules, and an Excel sheet holds {MOST_ROWS:,}. "
            "Keep fewer with top() or prune(), or write .csv or .parquet."
        )
    sheets = {
        "Rules": table,
        **{summary.TITLES[name]: each for name, each in model_tables(rules).items() if len(each)},
        "Settings": pd.DataFrame(settings(rules), columns=["step", "setting", "value"]),
    }
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent)}) as book:
        for name, each in sheets.items():
            _write_sheet(book, name, each)


def _write_sheet(book: Any, title: str, table: pd.DataFrame) -> None:
    sheet, names = book.add_worksheet(title), [str(name) for name in table.columns]
    for place, (name, column) in enumerate(table.items()):
        numeric = pd.api.types.is_numeric_dtype(column)
        widest = 9 if numeric else max((len(str(value)) for value in column.head(500)), default=0)
        style = book.add_format({"num_format": _FORMATS[name]}) if name in _FORMATS else None
        sheet.set_column(place, place, min(max(widest, len(names[place]) + 2) + 2, 70), style)
    sheet.write_row(0, 0, names, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(names) - 1)
    cells = table.astype(object).where(table.notna(), None)
    for row, values in enumerate(cells.itertuples(index=False, name=None), 1):
        for place, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, place, value)
            elif isinstance(value, int | float) and not isinf(value):
                sheet.write_number(row, place, value)
            elif value is not None:  # never a formula or a link; Excel has no infinity, so that is "inf"
                sheet.write_string(row, place, _fitting(str(value), names[place]))


def _fitting(text: str, column: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise GsarError(
            f"A value of {column!r} has {len(text):,} characters, and an Excel cell holds {LONGEST_TEXT:,}. "
            "Write .csv or .parquet, which keep it whole."
        )
    return text
