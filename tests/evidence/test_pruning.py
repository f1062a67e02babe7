"""`Rules.prune`."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import gsar

SMALL = [["A", "B", "Y"]] * 4 + [["A", "B"], ["A"]] + [["A", "C", "Y"]] * 4


def conditions(rules):
    return set(rules.to_frame().conditions)


def test_only_the_rule_that_adds_nothing_goes():
    baskets = SMALL + [["B"], ["C"]] * 10
    rules = gsar.mine(gsar.baskets(baskets), predictions=["Y"], min_count=1, min_confidence=0.5)
    assert conditions(rules) == {"A", "A & B", "A & C"}
    assert conditions(rules.prune()) == {"A", "A & C"}
    assert conditions(rules.prune(min_improvement=0.25)) == {"A"}


@pytest.mark.parametrize("avoid", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_improvement_equals_brute_force(seed, avoid):
    rng = np.random.default_rng(seed)
    parent = {"a": "P", "b": "P", "c": "Q", "d": "Q", "P": "R"}
    above = {"a": "PR", "b": "PR", "c": "Q", "d": "Q", "P": "R"}
    baskets = [[item for item in "abcdefg" if rng.random() < 0.5] or ["g"] for _ in range(80)]
    full = [set(basket).union(*(above.get(item, "") for item in basket)) for basket in baskets]

    def merit(items, target):
        holding = [target in basket for basket in full if basket >= set(items)]
        return Fraction(sum(holding), len(holding)) * (-1 if avoid else 1)

    def forms(items, target):
        for size in range(1, len(items) + 1):
            for chosen in combinations(items, size):
                for form in map(set, product(*(item + above.get(item, "") for item in chosen))):
                    if form != set(items) and not form & set(above.get(target, "")):
                        yield form

    rules = gsar.mine(gsar.baskets(baskets, taxonomy=parent), min_count=3, avoid=avoid)
    wanted = []
    for rule in rules.to_frame().itertuples():
        items = rule.conditions.split(" & ")
        rivals = [merit(form, rule.predictions) for form in forms(items, rule.predictions)]
        wanted += [rule.id] * all(merit(items, rule.predictions) > rival for rival in rivals)
    assert 0 < len(wanted) < len(rules)
    assert rules.prune(fold=0).to_frame().id.tolist() == wanted
    assert rules.test().to_frame().query("improves").id.tolist() == wanted


def test_rules_on_nearly_the_same_rows_fold_into_the_best():
    baskets = [["A", "B", "C", "Y"]] * 20 + [["B", "C"], ["C"]] + [["D", "Y"]] * 5 + [["E"]] * 30
    rules = gsar.mine(gsar.baskets(baskets), predictions=["Y"], min_count=5)
    pruned = rules.prune()
    assert dict(pruned.to_frame()[["conditions", "alternatives"]].to_numpy()) == {"A": "B; C", "D": ""}
    assert pruned.prune().to_frame().equals(pruned.to_frame())
    assert conditions(rules.prune(overlap=1)) == {"A", "B", "C", "D"}
    assert conditions(rules.prune(fold=3)) == {"A", "C", "D"}


def test_a_significant_rule_is_not_folded_into_one_that_may_be_chance():
    baskets = [["A", "B", "Y"]] * 4 + [["B", "Y"]] * 3 + [["B"]] + [["Y"]] * 25 + [["Z"]] * 68
    rules = gsar.mine(gsar.baskets(baskets), predictions=["Y"], min_count=4)
    assert conditions(rules.prune()) == {"A"}
    assert conditions(rules.test(alpha=0.01).prune().filter(significant=True)) == {"B"}
    assert conditions(rules.test(alpha=0.01).prune()) == {"B"}


@pytest.mark.parametrize("options", [{"overlap": 50}, {"fold": -1}, {"min_improvement": "1"}, {"by": "lfit"}])
def test_bad_options(options):
    with pytest.raises(gsar.GsarError):
        gsar.mine(gsar.baskets(SMALL), min_count=1).prune(**options)


def test_real_top_twenty_are_different_findings(spokane):
    top = spokane.prune().top(20, by="lift")
    found = [(rule.predictions, set(top.events(rule.id).index)) for rule in top.to_frame().itertuples()]
    assert len(found) == 20
    for (first, ours), (second, theirs) in combinations(found, 2):
        assert first != second or len(ours & theirs) <= 0.5 * len(ours | theirs)


def test_rules_from_dask_are_pruned_but_not_tested():
    dask = pytest.importorskip("dask.dataframe")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(list("xyz"), (600, 3)), columns=list("abc"))
    frame["lon"], frame["lat"] = rng.uniform(10, 10.01, (2, 600))
    near = gsar.close_to(frame.head(3), "300 m", name="spot", label="a", crs=4326)
    whole, parted = (
        gsar.mine(gsar.relate(source, near, fields=list("abc"), crs=4326), min_count=10)
        for source in (frame, dask.from_pandas(frame, npartitions=3))
    )
    pd.testing.assert_frame_equal(parted.prune().to_frame(), whole.prune().to_frame())
    with pytest.raises(gsar.GsarError, match="needs every event"):
        parted.test()
