import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import gsar
from tests.worlds import placed, squares, town

EVENTS, TRACTS, STREETS = town()
EVENTS = EVENTS.set_axis([f"case {at}" for at in range(len(EVENTS))])


def mined(events=EVENTS):
    tracts = gsar.within(TRACTS, name="tract", fields="density")
    streets = gsar.close_to(STREETS, "150 m", name="street", label="name")
    return gsar.mine(
        gsar.relate(events, tracts, streets, fields=["kind", "loss"]), predictions="kind", min_count=8
    )


@pytest.fixture(scope="module")
def rules():
    return mined()


def test_the_columns_follow_from_the_counts(rules):
    frame = rules.to_frame()
    assert " ".join(frame) == (
        "id conditions predictions count condition_count prediction_count support condition_support "
        "confidence lift deployability"
    )
    assert np.allclose(
        frame.lift, frame["count"] * len(EVENTS) / frame.condition_count / frame.prediction_count
    )
    assert np.allclose(frame.deployability, (frame.condition_count - frame["count"]) / len(EVENTS))
    assert [rule.count for rule in rules] == frame["count"].tolist()
    frame.loc[:, ["id", "count"]] = 0
    assert rules.to_frame()["count"].min() >= 8


def test_selections_keep_ids(rules):
    frame = rules.to_frame()
    best = frame.sort_values(["confidence", "count"], ascending=False, kind="stable").head(7)
    pd.testing.assert_frame_equal(rules.top(7, by="confidence").to_frame(), best.reset_index(drop=True))
    wanted = (
        frame.conditions.str.contains("street=") & (frame.predictions == "kind=Drugs") & (frame.lift >= 1.1)
    )
    assert 0 < wanted.sum() < len(frame)
    for kept in (
        rules.filter(conditions="street", predictions="kind=drugs", min_lift=1.1),
        rules.filter(wanted),
    ):
        assert kept.to_frame().id.tolist() == frame.id[wanted].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": "stret"}, "Did you mean 'street'"),
        ({"min_lft": 2}, "Did you mean 'lift'"),
        ({"condition": "street"}, "Did you mean 'conditions'"),
        ({"significant": True}, r"Call test\(\)"),
    ],
)
def test_mistakes_in_a_filter(rules, options, message):
    with pytest.raises(gsar.GsarError, match=message):
        rules.filter(**options)


def test_a_rules_events_come_back_whole_on_the_callers_index(rules, tmp_path):
    for rule in rules.top(5):
        found = rules.events(rule.id)
        assert len(found) == rule.count
        assert set(found.kind) == {rule.predictions[0].value}
        pd.testing.assert_frame_equal(found, EVENTS.loc[found.index])
    EVENTS.to_parquet(tmp_path / "events.parquet", index=False)
    assert mined(tmp_path / "events.parquet").events(1)["when"].tolist() == rules.events(1)["when"].tolist()


def test_sentences():
    events = placed(
        [(50, 50)] * 4 + [(150, 50)] * 4,
        kind=["Vehicle Theft"] * 3 + ["Drugs"] * 4 + ["Vehicle Theft"],
        at=["2015-01-03 23:00"] * 3 + ["2015-01-05 09:00"] * 5,
    )
    tracts = gsar.within(squares(2, POPDEN=["very high", "low"]), name="tract", fields="POPDEN")
    data = gsar.relate(events, tracts, times="at", titles={"POPDEN": "density"}, taxonomy=False)
    found = gsar.mine(
        data, conditions="tract", predictions=["kind=Vehicle Theft", "at.hour=night"], min_count=3
    )
    assert found.sentences() == [
        f"Of the 4 events in a tract with very high density, 3 (75.0%) are {what} of all events."
        for what in ("Vehicle Theft, against 50.0%", "at night, against 37.5%")
    ]
    assert [str(rule) for rule in found] == found.sentences()


def test_the_model_tables(rules):
    summary, frame = rules.summary(), rules.to_frame()
    assert {"records", "transformations", "excluded", "statistics", "items", "fields"} <= set(summary)
    lift = summary["statistics"].set_index("measure").loc["lift"]
    assert lift.tolist() == pytest.approx([len(frame), *frame.lift.agg(["min", "max", "mean", "std"])])
    street = summary["fields"].set_index("field").loc["street"]
    assert street["of conditions"] == pytest.approx(frame.conditions.str.contains("street=").mean())
    theft = summary["items"].set_index("item").loc["kind=Theft"]
    assert theft.tolist() == pytest.approx(
        [(EVENTS.kind == "Theft").mean(), 0, (frame.predictions == "kind=Theft").mean()]
    )


def test_labels_stay_text_in_a_notebook():
    found = gsar.mine(gsar.baskets([["<b>x</script>", "$5-$10"]] * 2))
    for html in found._repr_html_(), found.summary()._repr_html_():
        assert "&lt;b&gt;x&lt;/script&gt;" in html
        assert "$5-$10" not in html  # which a notebook would set as a formula


def test_new_data_must_have_the_columns_that_rules_use(rules):
    assert len(rules.predict(EVENTS.drop(columns="kind"))) == len(EVENTS)
    with pytest.raises(gsar.GsarError, match="no column 'loss'"):
        rules.predict(EVENTS.drop(columns="loss"))
    with pytest.raises(gsar.GsarError, match="no column 'kind'"):
        rules.evaluate(EVENTS.drop(columns="kind"))


def test_from_two_threads_at_once(rules):
    with ThreadPoolExecutor(2) as pool:
        frames = list(pool.map(lambda _: mined().test().prune().to_frame(), range(6)))
        scores = list(pool.map(rules.predict, [EVENTS] * 4))
    for frame in frames:
        pd.testing.assert_frame_equal(frame, rules.test().prune().to_frame())
    for score in scores:
        pd.testing.assert_frame_equal(score, rules.predict(EVENTS))


def test_rules_can_be_sent_to_another_process(rules):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(rules)).predict(EVENTS), rules.predict(EVENTS))


def test_importing_loads_no_plotting_map_or_dask_code():
    code = "import sys; from gsar import *; print(*{'matplotlib', 'folium', 'dask'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
