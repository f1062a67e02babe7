"""Spreadsheets, and the data files of SPSS."""

import zipfile
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from gsar.base.errors import optional
from gsar.base.names import fold
from gsar.reading.archives import check_unpacked, reporting
from gsar.reading.locations import columns_to_read
from gsar.reading.rows import from_rows
from gsar.reading.table import Contents, Request


def sheet_names(path: Path) -> dict[str, bool]:
    """The visible sheets that hold anything, and whether each is mere notes: one column, beside tables."""
    calamine = optional("python_calamine", "excel", f"Reading {path.name}")
    with reporting(path.name, calamine.CalamineError, zipfile.BadZipFile):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked(path.name, sum(member.file_size for member in archive.infolist()))
        with _workbook(path) as book:
            visible = calamine.SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
            if len(names) == 1:
                return {names[0]: False}
            widths = {name: book.get_sheet_by_name(name, load_merged_cells=False).width for name in names}
    widest = max(widths.values(), default=0)
    return {name: width == 1 < widest for name, width in widths.items() if width}


def read_sheet(path: Path, sheet: str, request: Request) -> Contents:
    return from_rows(sheet_rows(path, sheet), request, ".")


def sheet_rows(path: Path, sheet: str) -> list[list[str]]:
    """The cells as text. One that is merged over several rows gives its value to each."""
    calamine = optional("python_calamine", "excel", f"Reading {path.name}")
    with reporting(path.name, calamine.CalamineError), _workbook(path) as book:
        merges = path.suffix.lower() != ".ods"  # the one format whose merged cells calamine cannot list
        found = book.get_sheet_by_name(sheet, load_merged_cells=merges)
        rows = [[_as_text(cell) for cell in row] for row in _with_midnights(found.to_python())]
    top, left = found.start or (0, 0)
    for (first, column), (last, _) in found.merged_cell_ranges if merges else ():
        if rows and first >= top and 0 <= column - left < found.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _with_midnights(rows: list[list[Any]]) -> list[list[Any]]:
    """Calamine gives a moment at 00:00 as a bare date. Among other moments, it has its time too."""
    for at in range(len(rows[0]) if rows else 0):
        if {date, datetime} <= {type(row[at]) for row in rows}:
            for row in rows:
                if type(row[at]) is date:
                    row[at] = datetime.combine(row[at], datetime.min.time())
    return rows


def _workbook(path: Path) -> Any:
    with path.open("rb") as file:  # by content, since many an .xls is an .xlsx
        return optional("python_calamine", "excel", "Reading Excel").CalamineWorkbook.from_filelike(file)


def _as_text(cell: object) -> str:
    """One column may mix numbers, dates and text that spells them, so all go the way of a CSV file's."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def read_sav(path: Path, request: Request) -> Contents:
    """Values that the file declares missing are NaN, and codes give way to their labels."""
    pyreadstat = optional("pyreadstat", "spss", f"Reading {path.name}")
    with reporting(request.name, pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        _, about = pyreadstat.read_sav(str(path), metadataonly=True, encoding=request.encoding)
        names = columns_to_read(about.column_names, request)
        frame, _ = pyreadstat.read_sav(
            str(path), usecols=names or about.column_names[:1], encoding=request.encoding
        )
    for name in names:
        labels, measure = about.variable_value_labels.get(name), about.variable_measure.get(name)
        if pd.api.types.infer_dtype(frame[name]) == "string":
            frame[name] = frame[name].mask(frame[name] == "")
        codes = sorted(frame[name].dropna().unique()) if labels and fold(name) not in request.text else []
        # Labels on a few values of a scale, such as 99 for "99 or older", leave it a number.
        if codes and (measure in ("nominal", "ordinal") or all(code in labels for code in codes)):
            words = {code: labels.get(code) or _as_text(code) for code in codes}
            order = list(dict.fromkeys(words.values()))
            frame[name] = pd.Categorical(frame[name].map(words), order, ordered=measure == "ordinal")
    return Contents(frame[names], about.column_names)
