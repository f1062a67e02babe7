"""Counting given sets, against Python's own sets."""

import numpy as np
import pytest

from gsar.base.arrays import Ragged, Rows, RuleArrays
from gsar.mining import covers
from gsar.mining.matching import count_sets, rule_values, spread_of


def random_case(seed):
    rng = np.random.default_rng(seed)
    length, width = int(rng.choice([0, 1, 63, 64, 65, 700])), 12
    held = rng.random((length, width)) < rng.random(width) ** 2
    weights = rng.integers(1, 5 if seed % 2 else 2, length)
    rows = Rows(Ragged.of(rng.permutation(np.flatnonzero(row)) for row in held), weights, width)
    sets = np.array([rng.permutation(width)[:4] for _ in range(300)], np.int32)
    sets[:, 1:][rng.random((300, 3)) < 0.5] = -1
    return rng, held, rows, sets, [held[:, each[each >= 0]].all(axis=1) for each in sets]


@pytest.mark.parametrize("dense_bytes", [0, 300, 10**6])
@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_brute_force(seed, dense_bytes, monkeypatch):
    monkeypatch.setattr(covers, "_DENSE_BYTES", dense_bytes)
    _, _, rows, sets, masks = random_case(seed)
    assert count_sets(rows, sets).tolist() == [rows.weights[mask].sum() for mask in masks]


@pytest.mark.parametrize("seed", range(12))
def test_spread_equals_brute_force(seed):
    rng, held, rows, sets, masks = random_case(seed)
    group = rng.integers(0, rng.choice([3, 300]), len(held))
    order = np.argsort(group)
    ends = np.searchsorted(group[order], group[order], "right")
    spread = spread_of(covers.columns_of(rows, sets, order), sets, ends)
    tables = [np.bincount(group[mask], rows.weights[mask], minlength=1) for mask in masks]
    assert spread.groups.tolist() == [np.count_nonzero(table) for table in tables]
    assert spread.count_in_largest.tolist() == [table.max() for table in tables]


@pytest.mark.parametrize("seed", range(12))
def test_values_equal_brute_force(seed):
    rng, held, rows, sets, masks = random_case(seed)
    prices = rng.random(held.shape)
    rules = RuleArrays(sets[:, 1:], sets[:, :1], *np.zeros((3, len(sets)), np.int64))
    found = rule_values(rows, prices[rows.items.owners(), rows.items.values], rules)
    paid = prices * rows.weights[:, None]
    wanted = [paid[mask][:, each[each >= 0]].sum() for mask, each in zip(masks, sets, strict=True)]
    assert found == pytest.approx(wanted)


def test_keys_of_wide_sets_keep_their_order():
    sets = np.random.default_rng(0).choice(np.array([-1, 0, 4_000_000], np.int32), (2000, 9))
    distinct, inverse = covers.distinct_sets(sets)
    assert np.array_equal(distinct, np.unique(sets, axis=0))
    assert np.array_equal(distinct[inverse], sets)
