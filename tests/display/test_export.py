import csv
import json
from decimal import Decimal

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest

import gsar
from gsar.display import workbook
from tests.display.towns import town, town_rules

FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "a;=1+1", "Café"]
READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "parquet": pd.read_parquet,
    "json": pd.read_json,
    "gpkg": lambda path: pyogrio.read_dataframe(path, layer="rules"),
}


@pytest.fixture(scope="module")
def formulas():
    return gsar.mine(gsar.baskets([[name, f"{name} too"] for name in FORMULAS] * 3), min_count=2)


@pytest.mark.parametrize("extension", READERS)
def test_rules_read_back_as_they_were(rules, tmp_path, extension):
    tested = rules.test()
    back = READERS[extension](
        tested.to_file(tmp_path / f"r.{extension}", measures=["jaccard"], sentences=True)
    )
    wanted = tested.to_frame(["jaccard"]).assign(sentence=tested.sentences())
    pd.testing.assert_frame_equal(back, wanted, check_dtype=False)


@pytest.mark.parametrize("extension", READERS)
def test_no_rules_can_be_written(crimes, tmp_path, extension):
    none = gsar.mine(crimes, predictions=["OFFGEN"], min_lift=50)
    assert len(READERS[extension](none.to_file(tmp_path / f"r.{extension}"))) == 0


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "json"])
def test_infinite_conviction_survives(formulas, tmp_path, extension):
    path = formulas.to_file(tmp_path / f"r.{extension}", measures=["conviction"])
    assert READERS[extension](path)["conviction"].tolist() == [np.inf] * 12


def test_json_is_strict(rules, formulas, tmp_path):
    for each in rules.test(), formulas:
        text = each.to_file(tmp_path / "r.json", measures="conviction").read_text("utf-8")
        assert len(json.loads(text, parse_constant=pytest.fail)) == len(each)


def test_formulas_stay_text_in_excel(formulas, tmp_path):
    book = openpyxl.load_workbook(formulas.to_file(tmp_path / "r.xlsx"))
    assert {"Rules", "Records", "Rule statistics", "Settings"} <= set(book.sheetnames)
    assert set(FORMULAS) <= {cell.value for cell in book["Rules"]["B"]}
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert {cell.data_type for cell in book["Rules"][2][3:]} == {"n"}


def test_formulas_stay_text_in_csv(formulas, tmp_path):
    with formulas.to_file(tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        conditions = {row["conditions"] for row in csv.DictReader(file)}
    assert {"'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", "Café"} <= conditions
    assert not [text for text in conditions if text[0] in "=+-@"]


def test_a_geopackage_lists_the_rules_that_each_event_and_feature_meets(rules, tmp_path):
    best = rules.top(20)
    path = best.to_file(tmp_path / "r.gpkg")
    assert [name for name, _ in pyogrio.list_layers(path)] == ["events", "tract", "street", "rules"]
    events, streets = (geopandas.read_file(path, layer=name) for name in ("events", "street"))
    met = events["rules"].str.split(",").explode().value_counts()
    for rule in best.to_frame().to_dict("records"):
        assert met[str(rule["id"])] == rule["count"]
        named = set(
            streets["label"][[str(rule["id"]) in each.split(",") for each in streets["condition_of"]]]
        )
        assert named == {each[7:] for each in rule["conditions"].split(" & ") if each.startswith("street=")}


def test_awkward_event_columns_read_back_complete(tmp_path):
    columns = {
        "fid": [7] * 60,
        "Name": ["a"] * 60,
        "name": ["b"] * 60,
        "geom": ["c"] * 60,
        "rules": ["d"] * 60,
        "cost": [Decimal("1.5"), None] * 30,
        "when": pd.to_datetime(["2015-03-04 05:06", None] * 30),
    }
    events, zones = town(["Ash", "Birch"], **columns)
    back = geopandas.read_file(town_rules(events, zones).to_file(tmp_path / "r.gpkg"), layer="events")
    first = back.iloc[0]
    assert first[["fid", "Name", "name_2", "geom", "rules", "cost"]].tolist() == [7, "a", "b", "c", "d", 1.5]
    assert first["when"] == pd.Timestamp("2015-03-04 05:06")
    assert back[["cost", "when"]].iloc[1].isna().all()
    assert back.geometry.geom_equals(events.geometry).all()
    assert back.crs == events.crs


def test_a_write_that_fails_half_way_leaves_the_earlier_file(rules, tmp_path, monkeypatch):
    path = rules.top(3).to_file(tmp_path / "r.xlsx")
    earlier = path.read_bytes()
    monkeypatch.setattr(workbook, "LONGEST_TEXT", 40)
    with pytest.raises(gsar.GsarError, match="an Excel cell holds"):
        rules.to_file(path)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    events, zones = town(["Ash", "Birch"])
    events.to_file(source := tmp_path / "events.gpkg")
    (tmp_path / "link.gpkg").hardlink_to(source)
    found, before = town_rules(source, zones), source.read_bytes()
    for name in "events.gpkg", "link.gpkg":
        with pytest.raises(gsar.GsarError, match="one of the inputs"):
            found.to_file(tmp_path / name)
    assert source.read_bytes() == before


def test_refusals_say_what_to_do(rules, formulas, tmp_path, monkeypatch):
    with pytest.raises(gsar.GsarError, match=r"\.csv, \.xlsx"):
        rules.to_file(tmp_path / "r.shp")
    with pytest.raises(gsar.GsarError, match="no locations"):
        formulas.to_file(tmp_path / "r.gpkg")
    monkeypatch.setattr(gsar.limits, "matches", 100)
    with pytest.raises(gsar.LimitError, match=r"top\(\)"):
        rules.to_file(tmp_path / "r.gpkg")
    monkeypatch.setattr(workbook, "MOST_ROWS", 10)
    with pytest.raises(gsar.GsarError, match="an Excel sheet holds"):
        rules.to_file(tmp_path / "r.xlsx")
    assert list(tmp_path.iterdir()) == []
