"""Measures and Fisher's test, against independent values."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from gsar.evidence.fisher import fisher
from gsar.evidence.measures import MEASURES, Counts


def counts(both, condition, prediction, total):
    return Counts(np.array([both]), np.array([condition]), np.array([prediction]), total)


# The table 20, 20 / 5, 55, worked from each measure's definition in probabilities.
BY_HAND = {
    "support": 0.2,
    "confidence": 0.5,
    "lift": 2,
    "deployability": 0.2,
    "expected_count": 10,
    "base_rate": 0.25,
    "leverage": 0.2 - 0.4 * 0.25,
    "conviction": 0.75 / 0.5,
    "all_confidence": 0.2 / 0.4,
    "collective_strength": (0.75 / 0.55) * (0.45 / 0.25),
    "odds_ratio": 11,
    "jaccard": 20 / 45,
    "kulczynski": (0.5 + 0.8) / 2,
    "zhang": 0.1 / max(0.2 * 0.6, 0.4 * 0.05),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_measures_of_a_small_table(name):
    assert MEASURES[name](counts(20, 40, 25, 100)) == pytest.approx([BY_HAND[name]])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lift", 1),
        ("conviction", 1),
        ("collective_strength", 1),
        ("odds_ratio", 1),
        ("leverage", 0),
        ("zhang", 0),
    ],
)
def test_independence_in_counts_that_overflow_when_multiplied(name, value):
    assert MEASURES[name](counts(10**10, 4 * 10**10, 25 * 10**9, 10**11)) == pytest.approx([value])


def test_extremes():
    assert MEASURES["conviction"](counts(4, 4, 10, 10))[0] == np.inf
    assert MEASURES["odds_ratio"](counts(4, 4, 6, 10))[0] == np.inf
    assert MEASURES["zhang"](counts(0, 4, 6, 10))[0] == -1
    assert np.isnan(
        [MEASURES[name](counts(0, 0, 6, 10)) for name in ("confidence", "lift", "conviction")]
    ).all()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_measures_equal_mlxtend():
    peer = pytest.importorskip("mlxtend.frequent_patterns")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((400, 6)) + 0.4 * rng.normal(size=(400, 1)) * [1, 1, 1, -1, 0, 1] > 0.5)
    theirs = peer.association_rules(peer.apriori(frame, min_support=0.05), min_threshold=0)
    shares = theirs[["support", "antecedent support", "consequent support"]].to_numpy()
    ours = Counts(*np.rint(shares * 400).astype(int).T, 400)
    assert len(theirs) > 100
    for name in "confidence", "lift", "leverage", "conviction", "jaccard", "kulczynski":
        assert MEASURES[name](ours) == pytest.approx(theirs[name].to_numpy())
    assert MEASURES["zhang"](ours) == pytest.approx(theirs["zhangs_metric"].to_numpy())


@pytest.mark.parametrize("total", [1, 8, 300, 1_000_000])
def test_fisher_equals_scipy(total):
    rng = np.random.default_rng(total)
    condition, prediction = rng.integers(1, total + 1, (2, 200))
    typical = rng.hypergeometric(prediction, total - prediction, condition) + rng.integers(-40, 40, 200)
    both = typical.clip((condition + prediction - total).clip(0), np.minimum(condition, prediction))
    table, law = Counts(both, condition, prediction, total), hypergeom(total, prediction, condition)
    assert fisher(table, less=False) == pytest.approx(law.sf(both - 1), rel=1e-6, abs=1e-300)
    assert fisher(table, less=True) == pytest.approx(law.cdf(both), rel=1e-6, abs=1e-300)
