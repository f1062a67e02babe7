"""`Rules.evaluate` and `Rules.predict`."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import gsar

SHOPPING = [["tea", "milk"]] * 6 + [["tea", "sugar"]] * 3 + [["tea"], *[["bun", "milk"]] * 2, *[["soap"]] * 8]


def shopping():
    return gsar.mine(gsar.baskets(SHOPPING), min_count=2)


def events(x, kinds, index=None):
    points = [None if each is None else shapely.Point(500_000 + each, 5_260_050) for each in x]
    return geopandas.GeoDataFrame({"type": kinds}, geometry=points, crs=32611, index=index)


@pytest.fixture(scope="module")
def crimes():
    boxes = [shapely.box(500_000 + left, 5_260_000, 500_100 + left, 5_260_100) for left in (0, 100)]
    tracts = geopandas.GeoDataFrame({"kind": ["dense", "sparse"]}, geometry=boxes, crs=32611)
    old = events([50] * 10 + [150] * 10, ["theft"] * 8 + ["arson"] * 11 + ["theft"])
    return gsar.mine(gsar.relate(old, gsar.within(tracts, name="tract", fields=["kind"])), min_count=5)


def test_evaluate_recounts(crimes):
    new = events(
        [50] * 4 + [150] * 2 + [950] * 2, [*["theft"] * 3, "fraud", "theft", "fraud", "arson", "fraud"]
    )
    frame = crimes.evaluate(new).to_frame().set_index("predictions").loc[["type=theft", "type=arson"]]
    counts = frame[["count", "new_count", "new_condition_count", "new_prediction_count"]]
    assert counts.to_numpy().tolist() == [[8, 3, 4, 4], [9, 0, 2, 1]]
    assert frame.new_lift.tolist() == [1.5, 0] and frame.holds.tolist() == [True, False]


@pytest.mark.parametrize("options", [{"min_confidence": 0.6}, {"min_lift": 0}, {"avoid": True}])
def test_every_rule_holds_on_its_own_data(options):
    frame = gsar.mine(gsar.baskets(SHOPPING), min_count=1, **options).evaluate(SHOPPING).to_frame()
    assert len(frame) and frame.holds.all() and frame.new_count.equals(frame["count"])


def test_rule_that_never_applies_does_not_hold():
    frame = shopping().evaluate([["soap"], ["kite"]]).to_frame()
    assert frame.new_confidence.isna().all() and not frame.holds.any()


def test_predict_on_the_callers_index(crimes):
    new = events([150, None, 50, 950], "?", index=["d", "c", "c", "a"]).drop(columns="type")
    found = crimes.predict(new)
    ids = crimes.to_frame().set_index("predictions").id
    assert found.index.equals(new.index) and list(found) == ["type", "type_confidence", "type_rule"]
    assert found.iloc[[0, 2]].to_numpy().tolist() == [
        ["arson", 0.9, ids["type=arson"]],
        ["theft", 0.8, ids["type=theft"]],
    ]
    assert found.iloc[[1, 3]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("basket", "options", "wanted"),
    [
        (["tea"], {}, ["milk", "sugar"]),
        (["tea"], {"by": "lift"}, ["sugar", "milk"]),
        (["tea", "milk"], {}, ["sugar", "bun"]),
        (["tea", "milk"], {"present": True}, ["tea", "milk"]),
        (["tea", "milk"], {"present": "either"}, ["tea", "milk"]),
        (["tea", "bun"], {}, ["milk", "sugar"]),
        (["tea", "bun"], {"repeats": True}, ["milk", "milk"]),
        (["bun", "kite"], {}, ["milk"]),
        (["kite"], {}, []),
    ],
)
def test_recommendations(basket, options, wanted):
    found = shopping().predict([basket], n=2, **options)
    assert found[["prediction_1", "prediction_2"]].iloc[0].dropna().tolist() == wanted


def test_each_target_field_gets_its_own_prediction():
    frame = pd.DataFrame({"a": list("xxxxyyyy"), "b": list("pppqqqqq"), "c": list("uuuuvvvu")})
    rules = gsar.mine(gsar.table(frame), predictions=["b", "c"], min_count=3, max_predictions=2)
    found = rules.predict(pd.DataFrame({"a": ["y", "x", "z"]}))
    assert found[["b", "c"]].iloc[:2].to_numpy().tolist() == [["q", "v"], ["p", "u"]]
    assert np.array_equal(found.b_confidence, [1, 0.75, np.nan], equal_nan=True)


def test_predict_with_no_rules():
    rules = gsar.mine(gsar.baskets(SHOPPING), min_count=15)
    assert len(rules.predict(SHOPPING)) == len(SHOPPING)
    assert rules.predict(SHOPPING, n=1).isna().all(axis=None)
    assert len(rules.evaluate(SHOPPING)) == 0


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 1.5}, {"present": "no"}, {"by": "lfit"}])
def test_bad_options(options):
    with pytest.raises(gsar.GsarError):
        shopping().predict([["tea"]], **options)


def test_avoidance_predicts_nothing():
    with pytest.raises(gsar.GsarError, match="avoidance"):
        gsar.mine(gsar.baskets(SHOPPING), min_count=1, avoid=True).predict([["tea"]])


def test_real_rules_mostly_hold_a_year_apart(spokane, real):
    frame = spokane.test().evaluate(real / "spokane" / "Crime_2014.csv").to_frame()
    assert frame[frame.significant].holds.mean() > frame[~frame.significant].holds.mean() > 0.5
