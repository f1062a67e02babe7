"""A CSV file or a sheet, however it was saved, reads like the clean file."""

import datetime
import gzip
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gsar.base.errors import GsarError, GsarWarning
from gsar.reading import parse_times, read, read_all, read_text

HEADER = ["X", "Y", "Offence", "Value", "Tract"]
ROWS = [
    ["-117.41", "47.66", "Théft", "1234.5", "003100"],
    ["-117.42", "47.67", "Drugs, sale", "-12.25", "003200"],
    ["-117.43", "47.68", "Théft", "7", "013100"],
]
CLEAN = {
    "X": [-117.41, -117.42, -117.43],
    "Y": [47.66, 47.67, 47.68],
    "Offence": ["Théft", "Drugs, sale", "Théft"],
    "Value": [1234.5, -12.25, 7],
    "Tract": ["003100", "003200", "013100"],
}


def written(rows=(HEADER, *ROWS), separator=",", end="\n", mark="."):
    def cell(text):
        text = text.replace(".", mark)
        return f'"{text}"' if separator.strip(" ") in text else text

    return "".join(separator.join(map(cell, row)) + end for row in rows)


@pytest.fixture
def opened(tmp_path):
    def open_(content, name="events.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, **options)

    return open_


SAVED = {
    "clean": written(),
    "semicolons and decimal commas": written(separator=";", mark=","),
    "quoted decimal commas": written(mark=","),
    "tabs": written(separator="\t"),
    "bars": written(separator="|"),
    "space after separator": written(separator=", "),
    "BOM": written().encode("utf-8-sig"),
    "Windows-1252": written(end="\r\n").encode("cp1252"),
    "UTF-16": written(separator="\t", end="\r\n").encode("utf-16"),
    "old Mac": written(end="\r"),
    "gzip": gzip.compress(written().encode()),
    "title": "Crimes, by type\n\n" + written(),
    "padded title": "Crimes;;;;\n;;;;\n" + written(separator=";"),
    "export details": "Exported by,Records\nRows,3\n" + written(),
    "groups above names": "Place,,What,,\n" + written(),
    "units": written([HEADER, ["deg", "deg", "", "USD", ""], *ROWS]),
    "empty rows": written([HEADER, ROWS[0], [], [""] * 5, *ROWS[1:], [""] * 5]),
    "line of spaces": written([HEADER, ROWS[0], ["  "], *ROWS[1:]]),
    "trailing separator": written(end=",\n"),
    "sep line": "sep=;\n" + written(separator=";"),
    "code fence": f"```csv\n{written()}```\n",
    "spaces around cells": written([[f"{cell} " for cell in row] for row in (HEADER, *ROWS)]),
    "thousands": written().replace("1234.5", '"1,234.5"'),
    "thousands points": written(separator=";", mark=",").replace("1234,5", "1.234,5"),
    "thousands spaces": written(separator=";", mark=",").replace("1234,5", "1\u00a0234,5"),
    "money": written().replace("1234.5", "$1234.50").replace("-12.25", "($12.25)"),
    "typographic minus": written().replace("-", "\u2212"),
}


@pytest.mark.parametrize("form", SAVED)
def test_as_the_clean_file(opened, form):
    table = opened(SAVED[form])
    assert table.frame.to_dict("list") == CLEAN
    assert (table.shapes.x.tolist(), table.shapes.y.tolist()) == (CLEAN["X"], CLEAN["Y"])
    assert opened(SAVED[form], columns=["value", "absent"]).frame.to_dict("list") == {"Value": CLEAN["Value"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "#DIV/0!", "3"], [1, None, None, 3]),
        (["1.5", "-", "1e3"], [1.5, None, 1000]),
        (["US", "NA", "FR"], ["US", "NA", "FR"]),
        (["Theft", "NA", "None"], ["Theft", None, "None"]),
        (["TRUE", "false", ""], [True, False, None]),
        (["1", "2", "3A"], ["1", "2", "3A"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["1.5 kg", "2 kg"], [1.5, 2]),
        (["-1.5E+02", "2.25E+02"], [-150, 225]),
        (["1.5e2", "2.25e2"], [150, 225]),
        (["1st", "21st"], ["1st", "21st"]),
        ([*["1.5"] * 300, "7"], [*[1.5] * 300, 7]),
        ([*["12"] * 300, "012"], [*["12"] * 300, "012"]),
    ],
)
def test_types(opened, cells, expected):
    column = opened("id,value\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(cells))).frame["value"]
    assert [None if pd.isna(value) else value for value in column] == expected


def test_keys_are_kept_as_written(opened):
    assert opened("tract,n\n31.10,1\n31.1,2\n", text=["TRACT"]).frame["tract"].tolist() == ["31.10", "31.1"]


def test_other_columns_settle_what_a_mark_means(opened):
    assert opened("a;b\n1.234;0,5\n999;1,5\n").frame["a"].tolist() == [1234, 999]
    assert opened("a;b\n1,234;0,5\n999;1,5\n").frame["a"].tolist() == [1.234, 999]
    assert opened('a,b\n1.234,"1,2"\n2.500,"3,4"\n').frame["a"].tolist() == [1.234, 2.5]
    with pytest.warns(GsarWarning, match="'1,234' could mark either"):
        assert opened("a;b\n1,234;x\n999;y\n").frame["a"].tolist() == ["1,234", "999"]


def test_a_stray_word_among_measures_is_named(opened):
    with pytest.warns(GsarWarning, match=r"'Value'.*'about 7'"):
        opened(written().replace(",7,", ",about 7,"))


def test_rows_do_not_depend_on_the_columns_read(opened):
    content = "a,b\n1,\n,\n,2\n3,4\n"
    assert [len(opened(content, columns=names).frame) for names in (["a"], ["b"], [], None)] == [3] * 4


@pytest.mark.parametrize(
    ("content", "names", "length"),
    [
        (",a,b\n0,x,y\n1,z,w\n", ["column 1", "a", "b"], 2),
        ("a,a,A\n1,2,3\n", ["a", "a (2)", "A"], 1),
        ("item,group,\nmilk,dairy,\nrye,bread,new\n", ["item", "group", "column 3"], 2),
        ("name\nMain St\nElm\n", ["name"], 2),
        ("region,2019,2020\nnorth,1,2\n", ["region", "2019", "2020"], 1),
        ("a,b\n", ["a", "b"], 0),
        ('a,b\n1,"two\nlines"\n2,5" pipe\n3\n', ["a", "b"], 3),
        ("a,tags\n1,x;y\n2,x;z\n", ["a", "tags"], 2),
        ("a b c\n1 2 3\n4 5 6\n", ["a", "b", "c"], 2),
    ],
)
def test_headers(opened, content, names, length):
    table = opened(content, "table.txt")
    assert (table.columns, len(table.frame)) == (names, length)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("-117.412,47.661,Theft\n-117.42,47.67,Drugs\n", "no row of column names"),
        (written() + "1,2,Drugs, sale,3,4\n", "Line 5 .* 6 values"),
        ('a,b\n1,"open\n2,x\n', "quote that opens on line 2"),
        (written().replace("47.67", "near 47"), "'Y'.*'near 47'"),
        ("lon,lat\n117.4 W,47.6 N\n", "'117.4 W'"),
        (written().encode("utf-16-le"), "utf-16-le"),
        (b"\x81\x8d\x8f,\x90", "Name its encoding"),
    ],
)
def test_faults_are_named(opened, content, message):
    with pytest.raises(GsarError, match=message):
        opened(content)


def test_encoding_takes_effect(opened, tmp_path):
    assert opened(("a,b\n" + "Москва,1").encode("cp1251"), encoding="cp1251").frame["a"][0] == "Москва"
    with pytest.raises(GsarError, match="is not utf-8 text"):
        read_text(tmp_path / "events.csv", encoding="utf-8")
    with pytest.raises(GsarError, match="no encoding 'klingon'"):
        opened("a\n", encoding="klingon")
    with pytest.raises(GsarError, match="limit of 1 bytes"):
        read_text(tmp_path / "events.csv", max_bytes=1)


def test_one_accent_late_in_a_long_file(opened):
    for encoding in ("utf-8", "cp1252"):
        table = opened(("a,b\n" + "plain,1\n" * 50_000 + "café,2\n").encode(encoding))
        assert table.frame["a"].iloc[-1] == "café"


def test_any_text_gives_a_table_or_our_error(opened, recwarn):
    pieces = [*',,,;\t\n\n\n\r"  .-e', "1", "0", "23", "x", "y", "NA", "é", "wkt", "POINT (1 2)", "inf", "$"]
    rng, tables = random.Random(0), 0
    for _ in range(400):
        try:
            table = opened("".join(rng.choices(pieces, k=rng.randrange(40))))
        except GsarError:
            continue
        tables += 1
        assert list(table.frame) == table.columns
    assert tables > 100
    assert {warning.category for warning in recwarn} <= {GsarWarning}


def save_book(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel_reads_like_the_clean_file(tmp_path):
    rows = [["Crimes"], [], HEADER, *zip(*CLEAN.values(), strict=True)]
    rows.insert(4, [])
    assert read(save_book(tmp_path / "a.xlsx", Crimes=rows)).frame.to_dict("list") == CLEAN


def test_excel_keeps_the_hour_of_midnight(tmp_path):
    days = [datetime.date(2015, 1, 2), datetime.date(2015, 1, 3)]
    moments = [datetime.datetime(2015, 1, 2, 3, 4), datetime.datetime(2015, 1, 3)]
    frame = read(save_book(tmp_path / "a.xlsx", A=[["day", "when"], *zip(days, moments, strict=True)])).frame
    assert list(frame["day"]) == ["2015-01-02", "2015-01-03"]
    assert list(frame["when"]) == ["2015-01-02 03:04:00", "2015-01-03 00:00:00"]


def test_excel_dates_may_mix_with_text(tmp_path):
    rows = [["when"], [datetime.datetime(2015, 1, 2, 3, 4)], ["2015-01-03 10:00"]]
    times = parse_times(read(save_book(tmp_path / "a.xlsx", A=rows)).frame["when"])
    assert (times.values == np.array(["2015-01-02T03:04", "2015-01-03T10:00"], "datetime64[s]")).all()


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    path = save_book(tmp_path / "a.xlsx", A=[[], ["kind", "n"], ["Theft", 1], [None, 2], [None, 3]])
    book = openpyxl.load_workbook(path)
    book["A"].merge_cells("A3:A4")
    book.save(path)
    assert read(path).frame["kind"].notna().tolist() == [True, True, False]


def test_a_sheet_of_notes_is_passed_over(tmp_path):
    path = save_book(tmp_path / "a.xlsx", Notes=[["Exported today"]], Data=[["a", "b"], [1, 2]])
    assert (read(path).columns, read(path, layer="notes").columns) == (["a", "b"], ["Exported today"])


def test_sheets_are_layers(tmp_path):
    path = save_book(tmp_path / "a.xlsx", First=[["a"], [1]], Second=[["a"], [2]])
    with pytest.raises(GsarError, match="2 layers: 'First', 'Second'"):
        read(path)
    assert read(path, layer="second").frame["a"].tolist() == [2]
    assert [table.name for table in read_all(path, layer="*")] == ["a.xlsx/First", "a.xlsx/Second"]
