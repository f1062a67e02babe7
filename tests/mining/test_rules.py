from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gsar.base.errors import GsarError
from gsar.mining import ALGORITHMS, Constraints, Thresholds, find_rules
from tests.mining.oracle import listed, passing, problem, rows_of

A, B, C = range(3)


def mined(lists, weights=None, **thresholds):
    rows = rows_of(lists, weights, 3)
    return listed(find_rules(rows, Constraints.free(3), Thresholds(**thresholds)))


@pytest.mark.parametrize("lists", [[], [[]], [[A]], [[A], [B], []]])
def test_rows_with_no_pair_give_no_rules(lists):
    rules = find_rules(rows_of(lists), Constraints.free(rows_of(lists).width), Thresholds())
    assert rules.conditions.shape == rules.predictions.shape == (0, 1)
    assert [column.dtype for column in rules] == [np.int32] * 2 + [np.int64] * 3


def test_confidence_on_the_threshold_passes():
    lists = [[A, B]] * 4 + [[A], [C]]
    assert ((A,), (B,), 4, 5, 4) in mined(lists, min_confidence=Fraction("0.8"))
    assert mined(lists, min_confidence=Fraction(0.8)) == [((B,), (A,), 4, 4, 5)]  # that float is above 4/5


@pytest.mark.parametrize("scale", [1, 10**4, 10**9, 10**15])
@pytest.mark.parametrize("measure", ["min_confidence", "min_lift"])
def test_thresholds_are_exact_for_any_counts(scale, measure):
    both, alone, other, neither = weights = [3 * scale + 1, 2 * scale + 3, scale + 7, 4 * scale + 11]
    rule = (A,), (B,), both, both + alone, both + other
    value = Fraction(both, both + alone)
    value *= Fraction(both + alone + other + neither, both + other) if measure == "min_lift" else 1
    hair = Fraction(1, 10**60)
    for threshold, passes in (value, True), (value - hair, True), (value + hair, False):
        assert (rule in mined([[A, B], [A], [B], []], weights, **{measure: threshold})) == passes


def test_extreme_settings():
    assert len(mined([[A, B]], min_confidence=Fraction(5e-324), max_conditions=10**30)) == 2
    assert len(mined([[A, B, C]], max_conditions=99, max_predictions=99)) == 12
    for setting in "min_lift", "min_count", "min_condition_count":
        assert mined([[A, B]], **{setting: Fraction(10**400) if setting == "min_lift" else 10**30}) == []


@pytest.mark.parametrize("seeds", np.arange(400).reshape(8, -1))
def test_every_strategy_equals_brute_force_in_one_order(seeds):
    for seed in seeds:
        case = problem(seed)
        first, *others = (find_rules(*case, algorithm=algorithm) for algorithm in ALGORITHMS)
        assert sorted(listed(first)) == passing(*case), seed
        for other in others:
            assert all(map(np.array_equal, first, other)), seed


KEYS = {
    "lift": lambda both, given, predicted: Fraction(both, given * predicted),
    "confidence": lambda both, given, predicted: Fraction(both, given),
    "support": lambda both, given, predicted: both,
    "count": lambda both, given, predicted: both,
    "condition_support": lambda both, given, predicted: given,
    "condition_count": lambda both, given, predicted: given,
    "deployability": lambda both, given, predicted: given - both,
}


@pytest.mark.parametrize("by", KEYS)
def test_top_is_the_head_of_the_ranked_list(by):
    for seed in range(40):
        rows, constraints, thresholds = problem(seed)
        case = rows._replace(weights=rows.weights % 5 + 1), constraints, replace(thresholds, min_count=2)
        ranked = sorted(listed(find_rules(*case)), key=lambda rule: (-KEYS[by](*rule[2:]), -rule[2]))
        for top in 0, 1, 6, 10**6:
            assert listed(find_rules(*case, top=top, by=by)) == ranked[:top], seed


@pytest.mark.parametrize(
    ("options", "message"), [({"algorithm": "eklat"}, "'eclat'"), ({"top": 1, "by": "lfit"}, "'lift'")]
)
def test_a_misspelt_option_gets_the_nearest_name(options, message):
    with pytest.raises(GsarError, match=message):
        find_rules(*problem(0), **options)
