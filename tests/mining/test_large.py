"""Inputs large enough for long vectors, deep trees, several batches and workspaces that must grow."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from gsar.base.limits import limits
from gsar.base.runtime import set_threads
from gsar.mining import (
    ALGORITHMS,
    Constraints,
    Thresholds,
    closed,
    collapse,
    find_itemsets,
    find_rules,
    fpgrowth,
    prefix_tree,
)
from tests.mining.oracle import listed, rows_of, sets_listed, subsets

WIDTH = 150
FREE, THRESHOLDS = Constraints.free(WIDTH), Thresholds(6, 0, Fraction("0.3"), Fraction(1), 3, 2)


@cache
def skewed():
    """Synthetic weighted rows, and the count of every set that they hold."""
    rng = np.random.default_rng(0)
    lists = [
        rng.permutation(np.unique((WIDTH * rng.random(rng.integers(9)) ** 3).astype(int)))
        for _ in range(9000)
    ]
    weights, counts = rng.integers(1, 4, len(lists)), Counter()
    for row, weight in zip(lists, weights.tolist(), strict=True):
        for each in subsets(sorted(row.tolist()), WIDTH):
            counts[each] += weight
    return rows_of(lists, weights, WIDTH), counts


def frequent(min_count):
    return {items: count for items, count in skewed()[1].items() if count >= min_count}


def same(left, right):
    return all(map(np.array_equal, left, right))


@pytest.fixture
def thread_setting():
    yield set_threads
    set_threads(None)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("tight", [False, True])
def test_itemsets_equal_direct_counts(algorithm, tight, monkeypatch):
    if tight:
        monkeypatch.setattr(prefix_tree, "_BATCH", 5000)
        monkeypatch.setattr(limits, "search_bytes", 20_000_000)
        monkeypatch.setattr("gsar.mining.search._FIRST_CAPACITY", 16)
        monkeypatch.setitem(fpgrowth.HANDOVER, "auto", (2.0, 20.0))
    found = sets_listed(find_itemsets(skewed()[0], FREE, 3, algorithm=algorithm))
    assert sorted(found) == sorted(frequent(3).items())


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("tight", [False, True])
def test_closed_and_maximal_sets_equal_direct_counts(kind, tight, monkeypatch):
    counts = frequent(3)
    covered = {
        items[:place] + items[place + 1 :]
        for items, count in counts.items()
        for place in range(len(items))
        if kind == "maximal" or counts.get(items[:place] + items[place + 1 :]) == count
    }
    if tight:
        monkeypatch.setattr(closed, "_MOST_WORDS", 0)
        monkeypatch.setattr(closed, "_FIRST_CAPACITY", 4)
    found = sets_listed(find_itemsets(skewed()[0], FREE, 3, kind=kind))
    assert sorted(found) == sorted(each for each in counts.items() if each[0] not in covered)


def test_results_and_their_order_do_not_depend_on_threads(thread_setting):
    rows, results = skewed()[0], []
    for count in 1, 2, 7:
        thread_setting(count)
        sets = [find_itemsets(rows, FREE, 3, kind=kind) for kind in ("all", "closed", "maximal")]
        best = find_rules(rows, FREE, THRESHOLDS, top=500, by="confidence")
        results.append([*find_rules(rows, FREE, THRESHOLDS), *best, *(each.values for each, _ in sets)])
    assert len(results[0][0]) > 1000
    assert same(results[0], results[1])
    assert same(results[0], results[2])


def test_rules_do_not_depend_on_the_order_or_merging_of_rows():
    rows = skewed()[0]
    rules = find_rules(rows, FREE, THRESHOLDS)
    shuffled = rows.take(np.random.default_rng(1).permutation(rows.items.length))
    with ThreadPoolExecutor(2) as pool:
        for other in pool.map(lambda each: find_rules(each, FREE, THRESHOLDS), [shuffled, collapse(rows)]):
            assert same(rules, other)


def test_top_over_many_batches_is_the_head_of_the_ranked_list():
    case = skewed()[0], FREE, Thresholds(2, max_conditions=4)
    rules = find_rules(*case)
    assert rules.length > 150_000
    order = np.lexsort((-rules.both_count, -rules.both_count / rules.condition_count))[:3000]
    assert listed(find_rules(*case, top=3000, by="confidence")) == listed(rules.take(order))


def test_collapse_merges_equal_rows_in_any_item_order():
    rows, expected = skewed()[0], Counter()
    for row, weight in enumerate(rows.weights):
        expected[frozenset(rows.items.at(row))] += weight
    merged = collapse(rows)
    assert [(frozenset(merged.items.at(row)), weight) for row, weight in enumerate(merged.weights)] == [
        *expected.items()
    ]
    assert collapse(rows_of([])).total == 0
