from functools import reduce
from operator import add

import mapclassify
import numpy as np
import pandas as pd
import pytest

import gsar
from gsar.encoding.tallies import MOST_NUMBERS, tally_of
from gsar.encoding.values import Values
from tests.worlds import counts, excluded, rows


def binned(values, **options):
    return gsar.table(pd.DataFrame({"v": values}), fields="v", **options)


def partition(data):
    return pd.factorize(np.array([min(row) for row in rows(data)]))[0].tolist()


@pytest.mark.parametrize("seed", range(25))
def test_quantiles_split_at_exact_ranks(seed):
    rng = np.random.default_rng(seed)
    values, bins = rng.normal(0, 10.0 ** rng.integers(-3, 7), rng.integers(12, 300)), int(rng.integers(2, 8))
    ranks = values.argsort().argsort()
    edges_below = sum(ranks * bins > (len(values) - 1) * edge for edge in range(1, bins))
    assert partition(binned(values, bins=bins)) == pd.factorize(edges_below)[0].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_equal_intervals_split_as_pandas_does(seed):
    values = np.random.default_rng(seed).lognormal(3, 1, 200)
    expected = pd.factorize(pd.cut(values, 4, labels=False))[0].tolist()
    assert partition(binned(values, bins=4, scheme="equal_interval")) == expected


@pytest.mark.parametrize("scheme", ["FisherJenks", "fisher_jenks", "HeadTailBreaks", "BoxPlot", "StdMean"])
def test_mapclassify_schemes(scheme):
    values = np.random.default_rng(1).lognormal(3, 1, 150)
    expected = pd.factorize(mapclassify.classify(values, scheme, k=5).yb)[0].tolist()
    assert partition(binned(values, scheme=scheme)) == expected


def test_a_random_scheme_repeats_itself():
    values = np.random.default_rng(1).lognormal(3, 1, 150)
    assert counts(binned(values, scheme="NaturalBreaks")) == counts(binned(values, scheme="NaturalBreaks"))


def test_cut_points_are_closed_on_the_right_and_open_at_the_ends():
    data = binned([-5, 10, 10.5, 6210, 6211, np.inf], bins={"V": [10, 6210]})
    assert counts(data) == {"v=low (<= 10)": 2, "v=medium (> 10, <= 6,210)": 2, "v=high (> 6,210)": 2}


def test_single_precision_values_stay_on_their_side_of_a_cut():
    assert counts(binned(np.float32([0.1, 0.2]), bins=[0.1])) == {"v=low (<= 0.1)": 1, "v=high (> 0.1)": 1}


def test_nine_zeros_and_a_one_are_two_items():
    assert counts(binned([0] * 9 + [1])) == {"v=0": 9, "v=1": 1}


def test_zero_has_its_own_bin_and_the_tail_several():
    data = binned(np.r_[np.zeros(900), np.random.default_rng(0).lognormal(3, 1, 100)])
    assert sorted(counts(data).values()) == [25, 25, 25, 25, 900]


def test_census_codes_and_nan_are_not_binned_and_move_no_edge():
    incomes = np.random.default_rng(0).lognormal(10, 1, 50).round()
    data = binned(np.r_[incomes, [np.nan] * 5, [-666666666] * 20])
    assert counts(data) == counts(binned(incomes))
    assert len(data) == 75
    assert "20 values are US census codes" in str(data.summary())


def test_few_whole_numbers_are_codes_unless_bins_are_asked_for():
    districts = np.arange(230) % 23
    assert len(counts(binned(districts))) == 23
    assert len(counts(binned(districts, bins={"v": 3}))) == 3
    assert len(counts(binned(np.arange(240) % 24))) == 5
    assert len(counts(binned(np.arange(240) % 24, bins={"v": None}))) == 24


def test_numbers_stored_as_text_are_binned_on_request():
    assert list(counts(binned(list("12345678"), bins={"v": 2}))) == ["v=low (<= 4)", "v=high (> 4)"]
    with pytest.raises(gsar.GsarError, match="holds text such as 'a'"):
        binned(list("1234567a"), bins={"v": [3]})


@pytest.mark.parametrize("bins", [1, 0, 2.5, "5", [3, 2], [], {"v": True}, 10**9])
def test_unusable_bins(bins):
    with pytest.raises(gsar.GsarError, match="ascending cut points"):
        binned(np.arange(50) / 7, bins=bins)


def test_a_misspelt_field_or_scheme():
    frame = pd.DataFrame({"income": np.arange(50) / 7})
    with pytest.raises(gsar.GsarError, match="Did you mean 'income'"):
        gsar.table(frame, bins={"incom": 3})
    with pytest.raises(gsar.GsarError, match="Did you mean 'FisherJenks'"):
        gsar.table(frame, scheme="fisherjenk")


def test_default_fields_leave_out_what_cannot_make_a_rule():
    rng, n = np.random.default_rng(0), 200
    frame = pd.DataFrame(
        {
            "kind": rng.choice(["a", "b"], n),
            "amount": rng.integers(0, 10_000, n),
            "zip": rng.integers(99201, 99240, n),
            "city": rng.choice(["Spokane", "SPOKANE "], n),
            "blank": np.nan,
            "OBJECTID": rng.permutation(10 * n)[:n],
            "line": np.arange(n),
            "remarks": [f"note {at}" for at in range(n)],
            "reported": pd.date_range("2015-01-01", periods=n),
        }
    )
    data = gsar.table(frame)
    assert data.items().groupby("field").size().to_dict() == {
        "kind": 2,
        "amount": 5,
        "zip": frame.zip.nunique(),
    }
    reasons = {name: reason.split(":")[0] for name, reason in excluded(data).items()}
    assert reasons == {
        "city": "constant",
        "blank": "empty",
        "OBJECTID": "an id",
        "line": "an id",
        "remarks": "free text or an id",
        "reported": "a time",
    }


@pytest.mark.parametrize("centre", [0, 5e6])
def test_a_tally_of_many_numbers_does_not_depend_on_batching(centre):
    values = np.random.default_rng(0).normal(centre, 100, 3 * MOST_NUMBERS)
    whole = tally_of(Values(values), None)
    summed = reduce(add, (tally_of(Values(part), None) for part in np.split(values, [10, 200_000, 260_000])))
    assert len(whole.values) <= MOST_NUMBERS
    np.testing.assert_array_equal(whole.values, summed.values)
    np.testing.assert_array_equal(whole.counts, summed.counts)
    assert np.allclose(list(counts(binned(values)).values()), len(values) / 5, rtol=1e-3)
