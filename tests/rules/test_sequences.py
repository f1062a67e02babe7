"""`gsar.sequences`, as it is called."""

import datetime

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import gsar

VISITS = [["home", "search", "buy"], ["home", ["search", "help"], "buy"], ["home", "help"], ["search"]]
LOG = pd.DataFrame(
    [
        ("a", "2015-01-09", "theft"),
        ("a", "2015-01-02", "prowl"),
        ("b", "2015-01-02", "Prowl"),
        ("b", "2015-01-10", "theft"),
        ("c", "2015-01-02", "prowl"),
        ("c", "2015-01-02", "theft"),
    ],
    columns=["who", "when", "what"],
)
COLUMNS = {"by": "who", "time": "when", "item": "what", "min_count": 1}


def counts(*source, **options):
    frame = gsar.sequences(*source, **options).to_frame()
    return dict(zip(frame["sequence"].str.lower(), frame["count"], strict=True))


def test_lists_and_files(tmp_path):
    expected = {"home": 3, "search": 3, "buy": 2, "help": 2, "home -> help": 2, "home -> search": 2}
    expected |= {"home -> buy": 2, "search -> buy": 2, "home -> search -> buy": 2}
    assert counts(VISITS, min_support=0.5) == expected
    (tmp_path / "a.txt").write_text(
        "home -1 search -1 buy -1 -2\nhome -1 search help -1 buy -1 -2\nhome -1 help -2\nsearch -1 -2\n"
    )
    assert counts(tmp_path / "a.txt", min_count=2) == expected
    (tmp_path / "b.txt").write_text("a b a\nb a\n")
    assert counts(tmp_path / "b.txt", min_count=2) == {"a": 2, "b": 2, "b -> a": 2}
    assert "home -> buy" not in counts(VISITS, min_count=2, max_gap=1)
    assert "9 frequent sequences" in repr(gsar.sequences(VISITS, min_count=2))


def test_gaps_are_inclusive_and_one_time_is_one_step():
    assert counts(LOG, **COLUMNS) == {"prowl": 3, "theft": 3, "prowl -> theft": 2, "prowl & theft": 1}
    for gap in ("7 days", "1 week", "168h", datetime.timedelta(7), np.timedelta64(7, "D")):
        assert counts(LOG, **COLUMNS, max_gap=gap)["prowl -> theft"] == 1
    assert "prowl -> theft" not in counts(LOG, **COLUMNS, window="6.9 days")
    numbered = LOG.assign(when=[0.3, 0.1, 0.1, 0.31, 0.1, 0.1])
    assert counts(numbered, **COLUMNS, max_gap=0.2)["prowl -> theft"] == 1
    assert counts(LOG, by="who", item="what", min_count=1)["theft -> prowl"] == 1


def test_several_columns():
    log = LOG.assign(shop=[1, 1, 1, 2, 1, 1])
    assert counts(log, **COLUMNS | {"by": ["who", "SHOP"]})["prowl -> theft"] == 1
    assert counts(log, **COLUMNS | {"item": ["what", "shop"]})["what=prowl & shop=1 -> shop=2"] == 1


def test_rows_without_a_time_or_an_owner_are_counted():
    log = LOG.assign(when=[None, *LOG["when"][1:]], who=[*LOG["who"][:-1], None])
    with pytest.warns(gsar.GsarWarning, match="1 with no time and 1 with no who"):
        assert counts(log, **COLUMNS)["theft"] == 1


def test_rules_per_sequence(tmp_path):
    rules = gsar.sequences(VISITS, min_count=2).rules(min_lift=0)
    frame = rules.to_frame().set_index(["conditions", "predictions"])
    measures = frame.loc[("home -> search", "then buy"), ["count", "support", "confidence", "lift"]]
    assert (len(rules), measures.tolist()) == (5, [2, 0.5, 1, 2])
    assert rules.top(1).sentences() == [
        "Of the 2 sequences with home, then search, 2 (100.0%) have buy later, "
        "against 50.0% of all sequences."
    ]
    assert len(rules.filter(conditions="search", predictions="buy")) == 2
    assert len(gsar.sequences(VISITS, min_count=2).rules(min_confidence=2 / 3, min_lift=4 / 3)) == 4
    assert len(pd.read_csv(rules.to_file(tmp_path / "rules.csv"))) == 5
    assert "then buy" in repr(rules)
    for needs_rows in (rules.test, rules.prune, lambda: rules.events(1)):
        with pytest.raises(gsar.GsarError, match="per='occurrence'"):
            needs_rows()
    with pytest.raises(gsar.GsarError, match="new data"):
        rules.evaluate(VISITS)


@pytest.mark.parametrize("limit", ["max_gap", "window"])
def test_a_rule_with_a_deadline_has_a_base_rate_with_that_deadline(limit):
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"who": rng.integers(0, 200, 2000), "when": rng.integers(0, 900, 2000)})
    log["what"] = rng.choice(["stove", "fuel", "tea", "milk"], 2000)
    stoves = log[log["what"] == "stove"][::5]
    log = pd.concat([log, stoves.assign(when=stoves["when"] + 2, what="fuel")])
    pairs = log.merge(log[log["what"] == "fuel"], on="who")
    pairs = pairs[(pairs["when_y"] - pairs["when_x"]).between(1, 3)]
    [rule] = gsar.sequences(log, **COLUMNS | {"min_count": 40, limit: 3}).rules()
    assert rule.count == pairs[pairs["what_x"] == "stove"]["who"].nunique()
    assert rule.prediction_count == pairs["who"].nunique()


def test_nothing_frequent():
    for options in ({}, {"per": "occurrence", "max_gap": 1}):
        found = gsar.sequences(VISITS, min_count=99, **options)
        assert (len(found), len(found.to_frame()), len(found.rules().to_frame())) == (0, 0, 0)
        assert "No rule passes" in repr(found.rules())


@pytest.fixture(scope="module")
def town():
    """Synthetic events in four cells, of which the first is busiest. Half of all prowls bring a theft."""
    rng = np.random.default_rng(0)
    events = pd.DataFrame(
        {
            "cell": rng.choice(4, 900, p=[0.55, 0.15, 0.15, 0.15]),
            "day": rng.integers(0, 3000, 900),
            "kind": rng.choice(["prowl", "theft", "noise"], 900),
        }
    )
    prowls = events[events["kind"] == "prowl"][::2]
    events = pd.concat([events, prowls.assign(day=prowls["day"] + 2, kind="theft")], ignore_index=True)
    events["when"] = pd.Timestamp("2015-01-01") + pd.to_timedelta(events["day"], "D")
    points = shapely.points(500_000 + 1000 * events["cell"] + rng.uniform(1, 999, len(events)), 5_000_500)
    boxes = [shapely.box(500_000 + 1000 * at, 5_000_000, 501_000 + 1000 * at, 5_001_000) for at in range(4)]
    return geopandas.GeoDataFrame(events, geometry=points, crs=32611), geopandas.GeoDataFrame(
        geometry=boxes, crs=32611
    )


def test_rules_per_occurrence_against_a_self_join(town, tmp_path):
    events, cells = town
    pairs = events.reset_index().merge(events[["cell", "day", "kind"]], on="cell")
    pairs = pairs[(pairs["day_y"] - pairs["day_x"]).between(1, 3) & (pairs["kind_y"] == "theft")]
    then, prowl = events.index.isin(pairs["index"]), events["kind"] == "prowl"
    local = pd.Series(then).groupby(events["cell"]).transform("mean")[prowl].sum()
    options = {"time": "when", "item": "kind", "max_gap": "3 days"}
    for by in ({"by": "cell", "per": "occurrence"}, {"by": cells}, {"by": gsar.within(cells, name="tract")}):
        rules = gsar.sequences(events, **by, **options).rules()
        [rule] = chosen = rules.filter(conditions="prowl", predictions="theft")
        assert (rule.count, rule.condition_count, rule.prediction_count) == (
            (then & prowl).sum(),
            prowl.sum(),
            then.sum(),
        )
        assert chosen.to_frame()["local_lift"][0] == pytest.approx(rule.count / local)
        assert sorted(rules.events(rule.id).index) == list(events.index[then & prowl])
    assert "are followed within 3 days by theft in the same tract, against" in rule.sentence
    assert rules.test().filter(significant=True).top(1).to_frame()["id"].tolist() == [rule.id]
    assert "followed within 3 days" in rules.report(tmp_path / "a.html").read_text(encoding="utf-8")


def test_an_event_near_two_features_is_in_both_histories(town):
    events, cells = town
    near = gsar.close_to(cells, "5 km", name="cell")
    assert counts(events, by=near, time="when", item="kind", max_gap="1 day")["prowl"] == 4 * sum(
        events["kind"] == "prowl"
    )


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (LOG, {}, "needs by="),
        (LOG, COLUMNS | {"time": "whn"}, "Did you mean 'when'"),
        (LOG, COLUMNS | {"max_gap": 7}, "'7 days'"),
        (LOG, COLUMNS | {"max_gap": "1 month"}, "days or weeks"),
        (LOG, COLUMNS | {"max_gap": "0 days"}, "above 0"),
        (LOG, COLUMNS | {"per": "occurrence"}, "how soon"),
        (LOG, COLUMNS | {"maxgap": 1}, "Did you mean 'max_gap'"),
        (LOG, COLUMNS | {"by": 3}, "column names"),
        (LOG[:0], COLUMNS, "no histories"),
        (VISITS, {"max_gap": "7 days"}, "must be a number"),
        (["abc", "abd"], {}, "list of steps"),
        ([], {}, "all empty"),
    ],
)
def test_faults_are_named(source, options, message):
    with pytest.raises(gsar.GsarError, match=message):
        gsar.sequences(source, **options)


def test_zaki(real):
    """The example of Zaki's SPADE paper, in which arulesSequences finds 18 sequences at this support."""
    rows = [line.split() for line in (real / "sequences" / "zaki.txt").read_text().splitlines()]
    log = pd.DataFrame(
        [(row[0], int(row[1]), row[3:]) for row in rows if row], columns=["id", "time", "items"]
    )
    found = counts(log, by="id", time="time", item="items", min_support=0.4)
    assert (len(found), found["d -> b & f -> a"], found["a & b & f"]) == (18, 2, 3)
