from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import gsar
from tests.worlds import counts, pairs, placed, records, rows, squares


def test_spellings_are_one_item_and_missing_values_none():
    data = gsar.table(pd.DataFrame({"kind": ["Theft", "THEFT", "Theft ", None, "", "Arson"]}))
    assert counts(data) == {"kind=Theft": 3, "kind=Arson": 1}
    assert len(data) == 6


def test_a_column_spelt_two_ways_in_two_files_is_one_field(tmp_path):
    placed([(1, 1)], OffGen=["Theft"]).to_file(tmp_path / "a.gpkg")
    placed([(2, 2), (3, 3)], OFFGEN=["THEFT", "Theft"]).to_crs(4326).to_file(tmp_path / "b.geojson")
    data = gsar.relate([tmp_path / "a.gpkg", tmp_path / "b.geojson"], fields="offgen")
    assert counts(data) == {"OffGen=Theft": 3}


@pytest.mark.parametrize(
    "column",
    [[True, False, True], ["Y", "n", "yes"], ["TRUE", "false", "True"], pd.array([True, False, True])],
)
def test_yes_no_fields(column):
    assert counts(gsar.table(pd.DataFrame({"armed": column}))) == {"armed=yes": 2, "armed=no": 1}


@pytest.mark.parametrize(
    "column",
    [[1, 2, 1], [1.0, 2.0, 1.0], [Decimal(1), Decimal(2), 1], ["1", 2, 1.0], pd.Categorical([1, 2, 1])],
)
def test_numbers_of_any_type(column):
    assert counts(gsar.table(pd.DataFrame({"v": column}))) == {"v=1": 2, "v=2": 1}


@pytest.mark.parametrize("first", [2**52, 2**60])
def test_long_codes_keep_their_digits(first):
    codes = [first, first + 1]
    assert set(counts(gsar.table(pd.DataFrame({"v": codes}), fields="v"))) == {f"v={code}" for code in codes}


def test_list_valued_fields():
    expected = [{"tools=knife", "tools=rope"}, set(), {"tools=knife"}, set()]
    lists = [["knife", "rope", "knife"], [], ["knife"], None]
    assert rows(gsar.table(pd.DataFrame({"tools": lists}))) == expected
    assert rows(gsar.table(pa.table({"tools": lists}))) == expected
    text = pd.DataFrame({"tools": ["knife; rope;Knife", "", "knife", None]})
    assert rows(gsar.table(text, separators={"tools": ";"})) == expected


def test_two_fields_as_one_share_items_and_bins():
    frame = pd.DataFrame({"first": ["a", "b", "a"], "second": ["B", "b", None]})
    data = gsar.table(frame, same={"charge": ["first", "second"]})
    assert rows(data) == [{"charge=a", "charge=b"}, {"charge=b"}, {"charge=a"}]
    ages = pd.DataFrame({"driver": [1.5, 2.5, 3.5], "rider": [4.5, 5.5, 6.5]})
    assert counts(gsar.table(ages, same=[("driver", "rider")], bins=2)) == {
        "driver=low (<= 3.5)": 3,
        "driver=high (> 3.5)": 3,
    }


def test_the_rows_of_an_incident_are_one_event():
    events = placed(
        [None, (50, 50), (150, 50), (150, 50), (160, 50)],
        case=["A", "a", "B", None, None],
        charge=["Theft", "Drugs", "Theft", "Drugs", "Drugs"],
    )
    data = gsar.relate(events, gsar.within(squares(2), name="tract", label="row"), incident="case")
    assert rows(data) == [
        {"charge=Theft", "charge=Drugs", "tract=0"},
        {"charge=Theft", "tract=1"},
        {"charge=Drugs", "tract=1"},
        {"charge=Drugs", "tract=1"},
    ]
    scores = gsar.mine(data, predictions="tract", min_count=1).predict(events)
    assert scores.iloc[0].equals(scores.iloc[1])


def test_weights_are_repeated_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.choice(list("xyz"), 80), "v": rng.random(80), "n": rng.integers(0, 5, 80)})
    weighted = gsar.table(frame, weights="n")
    repeated = gsar.table(frame.loc[frame.index.repeat(frame.n)], fields=["a", "v"])
    pd.testing.assert_frame_equal(*(gsar.mine(each, min_count=3).to_frame() for each in (weighted, repeated)))
    assert records(weighted)["left out: weight 0"] == (frame.n == 0).sum()
    assert pairs(gsar.mine(weighted, min_count=3))


@pytest.mark.parametrize("weight", [-1, 0.5, np.nan, "many"])
def test_unusable_weights(weight):
    with pytest.raises(gsar.GsarError, match="whole numbers from 0 up"):
        gsar.table(pd.DataFrame({"a": ["x", "y"], "n": [1, weight]}), weights="n")


def test_unknown_columns_and_options():
    frame = pd.DataFrame({"kind": ["x", "y"]})
    with pytest.raises(gsar.GsarError, match="Did you mean 'kind'"):
        gsar.table(frame, fields=["knid"])
    with pytest.raises(gsar.GsarError, match="Did you mean 'weights'"):
        gsar.table(frame, weight="kind")
    with pytest.raises(gsar.GsarError, match="no rows"):
        gsar.table(frame.iloc[:0])


def test_too_many_items(monkeypatch):
    monkeypatch.setattr(gsar.limits, "items", 10)
    with pytest.raises(gsar.LimitError, match=r"gsar\.limits\.items"):
        gsar.table(pd.DataFrame({"v": list("abcdefghijk")}), fields="v")
