from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import gsar
from tests.worlds import pairs, placed, rows, squares, streets_at, town


def brute_force(data, may_condition, may_predict, groups, min_count, confidence, lift, sizes):
    held = rows(data)
    labels = [label for label in data.catalog.labels if any(label in row for row in held)]

    def count(items):
        return sum(set(items) <= row for row in held)

    def sides(allowed, most):
        return [side for size in range(1, most + 1) for side in combinations(filter(allowed, labels), size)]

    found = {}
    for left in sides(may_condition, sizes[0]):
        for right in sides(may_predict, sizes[1]) if count(left) >= min_count else ():
            fields = {label.split("=")[0] for label in left + right}
            if set(left) & set(right) or any(len(fields & set(group)) > 1 for group in groups):
                continue
            both = count(left + right)
            share = Fraction(both, count(left))
            if (
                both >= min_count
                and share >= Fraction(confidence)
                and share * len(held) >= Fraction(lift) * count(right)
            ):
                found[" & ".join(left), " & ".join(right)] = both, count(left), count(right)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_named_roles_and_exclusions_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(["p", "q", None], 25, p=[0.5, 0.4, 0.1]) for name in "abcde"})
    data = gsar.table(frame, taxonomy=False)
    predictions = list(rng.choice(list("abcde"), 2, replace=False))
    conditions = list(rng.choice(list("abcde"), 4, replace=False)) if seed % 2 else None
    groups = [tuple(rng.choice(list("abcde"), rng.integers(2, 4), replace=False)) for _ in range(seed % 3)]
    confidence, lift, sizes = (
        rng.choice(["0", "0.5", "0.6"]),
        rng.choice(["0", "1", "1.25"]),
        rng.integers(1, 3, 2),
    )
    found = gsar.mine(
        data,
        conditions=conditions,
        predictions=predictions,
        exclude=groups,
        min_support=0.12,
        min_confidence=float(confidence),
        min_lift=float(lift),
        max_conditions=sizes[0],
        max_predictions=sizes[1],
    ).to_frame()
    allowed = conditions or set("abcde") - set(predictions)
    expected = brute_force(
        data,
        lambda label: label[0] in allowed,
        lambda label: label[0] in predictions,
        groups,
        3,
        confidence,
        lift,
        sizes,
    )
    assert {tuple(row[1:3]): tuple(row[3:6]) for row in found.to_numpy()} == expected


def test_thresholds_are_inclusive_and_exact():
    data = gsar.baskets([["A", "B"]] * 7 + [["C"]] * 18)
    assert "A & B" in set(gsar.itemsets(data, min_support=0.28)["itemset"])
    assert ("A", "B") in pairs(gsar.mine(data, min_support=0.28, min_condition_support=0.28, min_lift=25 / 7))
    data = gsar.baskets([["A", "B"]] * 4 + [["A"], ["C"]])
    assert ("A", "B") in pairs(gsar.mine(data, min_count=1, min_confidence=0.8))
    assert ("A", "B") in pairs(gsar.mine(data, min_support=2 / 3, min_confidence=np.float32(0.8)))
    assert ("A", "B") not in pairs(gsar.mine(data, min_count=1, min_confidence=0.8000001))


@pytest.mark.parametrize(("total", "count"), [(5, 1), (100, 10), (816, 20), (23_553, 24)])
def test_the_default_count(total, count):
    assert f"count >= {count} " in repr(gsar.mine(gsar.baskets([["A", "B"]] * total)))


def test_default_roles_predict_the_events_own_fields():
    events, tracts, _ = town()
    layer = gsar.within(tracts, name="tract", fields="density")
    found = gsar.mine(gsar.relate(events, layer, fields=["kind", "loss"]), min_count=5)
    assert {rule.predictions[0].field for rule in found} == {"kind", "loss"}
    assert {item.field for rule in found for item in rule.conditions} == {"kind", "loss", "tract.density"}


def test_a_single_item_as_a_role_leaves_the_other_items_of_a_basket():
    data = gsar.baskets([["milk", "bread"], ["milk", "eggs"], ["eggs"]])
    assert pairs(gsar.mine(data, predictions="milk", min_count=1, min_lift=0)) == {
        ("bread", "milk"),
        ("eggs", "milk"),
    }


@pytest.mark.parametrize(
    ("options", "stopper"),
    [
        ({"min_lift": 5}, "min_lift stopped the best candidate, B => A, with a lift of 1.2"),
        ({"min_confidence": 0.9, "predictions": "B"}, "min_confidence stopped the best candidate, A => B"),
        ({"min_condition_support": 0.9}, "min_condition_support stopped"),
        (
            {"min_count": 5},
            "min_count (or min_support) stopped the best candidate, B => A, with a count of 4",
        ),
        ({"predictions": "C"}, "no basket has both"),
    ],
)
def test_when_nothing_passes_the_rules_say_why(options, stopper):
    found = gsar.mine(gsar.baskets([["A", "B"]] * 4 + [["A"], ["C"]]), **options)
    assert len(found) == len(found.to_frame()) == len(found.top().test().prune()) == 0
    assert stopper in " ".join(repr(found).split())
    assert "No rule passes" in str(found.summary())


def test_a_prediction_too_rare_to_reach_the_count_is_named():
    data = gsar.baskets([["A", "B"]] * 300 + [["A", "arson"]] * 3)
    assert "Too rare to be predicted at this count: arson (3)" in repr(gsar.mine(data))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 10}, "use min_count"),
        ({"min_count": 0.05}, "use min_support"),
        ({"min_count": 2, "min_support": 0.1}, "not both"),
        ({"min_confidence": 80}, "share from 0 to 1"),
        ({"min_lift": float("nan")}, "number from 0 up"),
        ({"max_conditions": 0}, "from 1 up"),
        ({"predictions": "knd"}, "Did you mean 'kind'"),
        ({"conditions": ["kind=Thef"]}, "Did you mean 'kind=Theft'"),
        ({"exclude": [("kind", "los")]}, "Did you mean 'loss'"),
        ({"exclude": ["kind"]}, "two or more names"),
        ({"algorithm": "fp-growth"}, "Did you mean 'fpgrowth'"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(gsar.GsarError, match=message):
        gsar.mine(gsar.table(town(events=50)[0], fields=["kind", "loss"]), **options)


def test_a_search_that_would_explode_is_refused():
    with pytest.raises(gsar.LimitError, match=r"gsar\.limits\..*(min_count|max_conditions)"):
        gsar.mine(gsar.baskets([list(range(60))] * 2), min_count=1, max_conditions=9)


@pytest.mark.parametrize("by", ["lift", "confidence", "support", "deployability"])
def test_top_is_the_best_of_all_the_rules(by):
    data = gsar.table(town()[0], fields=["kind", "loss", "when"])
    kept, every = gsar.mine(data, top=15, by=by), gsar.mine(data).top(15, by=by)
    pd.testing.assert_frame_equal(kept.to_frame().drop(columns="id"), every.to_frame().drop(columns="id"))


def test_avoidance_finds_what_never_happens_and_nothing_true_by_construction():
    events = placed([(50, 50)] * 40 + [(150, 50)] * 40, kind=["Theft"] * 60 + ["Drugs"] * 20)
    layers = (
        gsar.within(squares(2, use=["park", "shops"]), name="tract", label="row", fields="use"),
        gsar.close_to(streets_at([50]), "9 m", name="street", absent=True),
    )
    data = gsar.relate(events, *layers)
    found = gsar.mine(data, conditions="tract.use", predictions="kind", min_count=10, max_lift=0.5)
    assert found.to_frame()[["conditions", "predictions", "count", "expected_count"]].to_numpy().tolist() == [
        ["tract.use=park", "kind=Drugs", 0, 10]
    ]
    for name in "kind", "tract", "street":
        assert len(gsar.mine(data, conditions=name, predictions=name, min_count=1, avoid=True)) == 0
