"""`Rules.test`: which test a rule gets, and what it lets through."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import fisher_exact

import gsar
from benchmarks import calibration
from gsar.evidence.places import balanced_blocks

CRS, WEST, SOUTH = 32611, 480_000, 5_260_000


def layer(shapes, **columns):
    moved = shapely.transform(np.array(shapes), lambda points: points + np.array([WEST, SOUTH]))
    return geopandas.GeoDataFrame(columns, geometry=moved, crs=CRS)


def squares(side):
    """A chequerboard of tracts over 10 km, alternately dense and sparse."""
    row, column = np.divmod(np.arange(side**2), side)
    size = 10_000 / side
    boxes = shapely.box(column * size, row * size, (column + 1) * size, (row + 1) * size)
    return layer(boxes, kind=np.where((row + column) % 2, "dense", "sparse"))


def town(chance, extra=None, side=10, seed=0, **options):
    """4,000 events that are thefts with `chance(x, y)`, and a street along y = 5,000."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0, 10_000, (2, 4000))
    dates = np.datetime64("2020-01-01") + rng.integers(0, 365, 4000).astype("timedelta64[D]")
    kind = np.where(rng.random(4000) < chance(x, y), "theft", "other")
    frame = pd.DataFrame({"x": x, "y": y, "type": kind, "when": dates.astype(str)})
    frame = frame if extra is None else pd.concat([frame, pd.DataFrame(extra)], ignore_index=True)
    street = layer([shapely.LineString([(0, 5000), (10_000, 5000)])], name=["Main"])
    return gsar.relate(
        layer(shapely.points(frame.x, frame.y), **frame.drop(columns=["x", "y"])),
        gsar.within(squares(side), name="tract", fields=["kind"]),
        gsar.close_to(street, "150 m", name="street", label="name"),
        fields=["type"],
        **options,
    )


def row(rules, conditions, predictions="type=theft"):
    return rules.to_frame().set_index(["conditions", "predictions"]).loc[(conditions, predictions)]


def flat(x, y):
    return 0.3


def in_dense(x, y):
    return np.where((x // 1000 + y // 1000) % 2, 0.5, 0.25)


def on_main(x, y):
    return np.where(abs(y - 5000) < 150, 0.7, 0.3)


def test_kind_of_place_that_differs_everywhere():
    found = row(gsar.mine(town(in_dense)).test(), "tract.kind=dense")
    assert found.significant and found.test == "kind of place: across blocks"
    assert 1 < found.lift_low < found.lift < found.lift_high < 1.5
    assert found.locations == found["count"]


def test_kind_of_place_that_differs_in_one_corner():
    data = town(lambda x, y: np.where((x < 3000) & (y < 3000) & (in_dense(x, y) == 0.5), 1, 0.05))
    found = row(gsar.mine(data).test(), "tract.kind=dense")
    assert found.lift > 1.4 and not found.significant


def test_kind_of_place_with_two_examples_is_untestable():
    data = town(lambda x, y: np.where((x // 5000 + y // 5000) % 2, 0.6, 0.2), side=2)
    found = row(gsar.mine(data).test(), "tract.kind=dense")
    assert found.test == "untestable: rests on too few polygons of 'tract'"
    assert np.isnan([found.p_value, found.p_adjusted, found.lift_low, found.lift_high]).all()
    assert not found.significant


def test_named_street_gets_one_result_on_either_side():
    data = town(on_main)
    found = row(gsar.mine(data).test(), "street=Main")
    reverse = row(gsar.mine(data, predictions=["street"]).test(), "type=theft", "street=Main")
    assert found.significant and found.test == reverse.test == "named place: across addresses and dates"
    assert reverse.p_value == pytest.approx(found.p_value)


def test_one_busy_address_does_not_speak_for_its_street():
    dates = pd.date_range("2020-01-01", periods=300).astype(str)
    rules = gsar.mine(town(flat, {"x": 500.0, "y": 5000.0, "type": "theft", "when": dates}))
    found = row(rules.test(), "street=Main")
    assert not found.significant and found.top_location_share == 300 / found["count"]
    assert row(rules.test(by="date"), "street=Main").significant


def test_one_night_does_not_speak_for_the_year():
    spree = {"x": np.linspace(100, 9000, 100), "y": 5000.0, "type": "theft", "when": "2020-03-01"}
    assert not row(gsar.mine(town(flat, spree)).test(), "street=Main").significant


@pytest.mark.parametrize("weighted", [False, True])
def test_rule_on_one_coordinate(weighted):
    x = np.r_[[0.0] * (1 if weighted else 41), np.arange(1, 101) * 500]
    events = layer(shapely.points(x, 0), type=np.where(x == 0, "theft", "other"), n=np.where(x == 0, 41, 1))
    bars = gsar.close_to(layer([shapely.Point(0, 10)], name=["Oak"]), "50 m", name="bar", label="name")
    data = gsar.relate(events, bars, fields=["type"], weights="n" if weighted else None)
    found = row(gsar.mine(data, min_count=20).test(), "bar=Oak")
    assert (found["count"], found.locations, found.top_location_share) == (41, 1, 1)
    assert found.test == "untestable: rests on too few addresses" and not found.significant


def test_avoidance_is_tested_downwards():
    data = town(lambda x, y: np.where(abs(y - 5000) < 150, 0, 0.4))
    found = row(gsar.mine(data, avoid=True, min_count=20).test(), "street=Main")
    assert found["count"] == found.lift_low == 0 and found.significant and found.lift_high < 0.5
    assert found.locations == found.condition_count
    assert row(gsar.mine(town(in_dense), min_lift=0).test(), "tract.kind=sparse").p_value > 0.99


def test_grid_cells_as_events():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 10_000, (2, 6000))
    kept = rng.random(6000) < np.where(in_dense(x, y) == 0.5, 1, 0.3)
    data = gsar.relate(
        gsar.grid(squares(10), "250 m"),
        gsar.within(squares(10), name="tract", fields=["kind"]),
        gsar.count(layer(shapely.points(x[kept], y[kept])), name="robberies"),
    )
    frame = gsar.mine(data, predictions=["robberies"]).test().to_frame()
    assert frame[frame.conditions == "tract.kind=dense"].significant.any()
    assert set(frame.test) == {"kind of place: across blocks"}
    assert gsar.mine(data).sentences()[0].endswith("of all cells.")


def test_results_do_not_depend_on_selection_or_algorithm():
    data = town(in_dense)
    rules = gsar.mine(data, min_lift=0)
    columns = ["p_value", "p_adjusted", "lift_low", "locations", "test", "improves"]
    whole = rules.test().to_frame().set_index(["conditions", "predictions"])[columns]
    others = [gsar.mine(data, min_lift=0, top=3), gsar.mine(data, min_lift=0, algorithm="apriori")]
    for part in [rules.top(2), rules.prune(), rules.filter(conditions="street"), *others]:
        found = part.test().to_frame().set_index(["conditions", "predictions"])[columns]
        pd.testing.assert_frame_equal(found, whole.loc[found.index])


def test_baskets_get_fishers_test():
    baskets = [["a", "b"]] * 30 + [["a"]] * 10 + [["b"]] * 20 + [["c"]] * 60
    found = row(gsar.mine(gsar.baskets(baskets), min_count=25).test(), "a", "b")
    assert found.test == "Fisher's exact test" and np.isnan(found.locations)
    assert found.p_value == pytest.approx(fisher_exact([[30, 10], [20, 60]], "greater").pvalue)
    assert found.p_adjusted == pytest.approx(7 * found.p_value)  # six pairs of items, and a & b => c


def test_interval_covers_the_lift_of_independent_rows():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        cell = rng.choice(4, 1000, p=[0.2, 0.2, 0.1, 0.5])
        data = gsar.baskets(pd.DataFrame({"a": cell < 2, "b": cell % 2 == 0}))
        found = row(gsar.mine(data).test(alpha=0.2), "a", "b")
        covered.append(found.lift_low < 0.5 / 0.3 < found.lift_high)
    assert 0.7 <= np.mean(covered) <= 0.9


def test_own_clusters():
    frame = pd.DataFrame({"shop": np.repeat(list("pqrstuvw"), 50)}, index=np.arange(400) * 2)
    frame["offer"] = np.where(frame.shop < "t", "on", "off")
    frame["sale"] = np.where(frame.shop.isin(list("pqrt")), "big", "small")
    rules = gsar.mine(gsar.table(frame, fields=["offer", "sale"]), predictions=["sale"])
    assert row(rules.test(), "offer=on", "sale=big").significant
    found = [
        row(rules.test(by=by), "offer=on", "sale=big") for by in ("SHOP", frame.shop[::-1], [*frame.shop])
    ]
    assert all(each.p_value == pytest.approx(found[0].p_value) and each.p_value > 0.05 for each in found)
    assert found[0].test == "as asked: across clusters of 'SHOP'"


def test_own_clusters_from_a_layer():
    assert row(gsar.mine(town(in_dense)).test(by="tract"), "tract.kind=dense").significant


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 5}, "between 0 and 1"),
        ({"by": "tipe"}, "'type'"),
        ({"by": [1, 2]}, "2 values"),
        ({"by": 3}, "int"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(gsar.GsarError, match=message):
        gsar.mine(town(flat)).test(**options)


def test_no_rules():
    frame = gsar.mine(town(flat), min_lift=50).test().prune().to_frame()
    assert frame.empty and {"significant", "test", "alternatives"} <= set(frame.columns)


@pytest.mark.parametrize("count", [5_000, 60_000])
def test_blocks_are_balanced_and_compact(count):
    x, y = calibration.scattered(np.random.default_rng(0), calibration.OUTLINES["L"], count).T
    blocks = balanced_blocks(x, y, np.ones(count), 24)
    assert np.bincount(blocks) == pytest.approx(count / 24, rel=0.1)
    assert max(np.hypot(x[blocks == each].std(), y[blocks == each].std()) for each in range(24)) < 0.13


@pytest.mark.parametrize("scenario", [calibration.KINDS, calibration.STREETS], ids=lambda each: each.name)
def test_calibration_in_brief(scenario):
    ours, fishers = calibration.rates(scenario, 20, planted=False)
    assert ours <= 0.05 and fishers >= 0.8
    assert calibration.rates(scenario, 10, planted=True)[0] >= 0.8


def test_real_rules_about_streets_can_stand(spokane):
    frame = spokane.test().to_frame()
    standing = frame[frame.significant]
    assert 20 < standing.test.str.startswith("named place").sum() < len(frame) / 4
