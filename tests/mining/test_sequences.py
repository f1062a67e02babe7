"""The sequence search against brute force."""

import random
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from gsar.base.arrays import Ragged
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.base.runtime import set_threads
from gsar.mining.sequence_rules import followed, items_of, split_last
from gsar.mining.sequences import Bounds, Steps, find_sequences

INFINITE = float("inf")


def steps_of(rows, width):
    """From (history, time, items) in order."""
    history, time = (
        np.array([row[at] for row in rows], kind) for at, kind in enumerate([np.int32, np.int64])
    )
    return Steps(history, time, Ragged.of(sorted(row[2]) for row in rows), width)


def brute_force(rows, bounds):
    """Every sequence that can be picked from the rows, with the number of units that have it."""
    units = defaultdict(set)

    def walk(first, at, before):
        history, time, items = rows[at]
        for size in range(1, (bounds.max_size or len(items)) + 1):
            for itemset in combinations(sorted(items), size):
                sequence = (*before, itemset)
                units[sequence].add(first if bounds.per_occurrence else history)
                for later in range(at + 1, len(rows)) if len(sequence) != bounds.max_length else ():
                    other, then, _ = rows[later]
                    near = 0 < then - time <= (bounds.max_gap or INFINITE)
                    if other == history and near and then - rows[first][1] <= (bounds.window or INFINITE):
                        walk(first, later, sequence)

    for first in range(len(rows)):
        walk(first, first, ())
    return {sequence: len(found) for sequence, found in units.items() if len(found) >= bounds.min_count}


def spelt(nodes):
    sequences = []
    for parent, _, item, length, size, _, _ in nodes.tolist():
        before = sequences[parent] if parent >= 0 else ()
        sequences.append((*before, (item,)) if size == 1 else (*before[:-1], (*before[-1], item)))
        assert (len(sequences[-1]), len(sequences[-1][-1])) == (length, size)
    return sequences


def random_case(seed):
    rng = random.Random(seed)
    per_occurrence, rows = rng.random() < 0.4, []
    for history in range(rng.randrange(6)):
        times = (rng.choices if per_occurrence else rng.sample)(range(-4, 8), k=rng.randint(1, 5))
        rows += [(history, time, rng.sample(range(4), rng.choice([0, 1, 1, 2, 3]))) for time in sorted(times)]
    options = [rng.choice([None, rng.randint(1, most)]) for most in (3, 2, 5, 7)]
    return rows, Bounds(rng.randint(1, 3), *options, per_occurrence)


def test_equal_to_brute_force():
    total = 0
    for seed in range(300):
        rows, bounds = random_case(seed)
        nodes, expected = find_sequences(steps_of(rows, 4), bounds), brute_force(rows, bounds)
        assert sorted(zip(spelt(nodes), nodes["count"].tolist(), strict=True)) == sorted(expected.items()), (
            seed
        )
        total += len(nodes)
    assert total > 4000


def test_rules_split_off_the_last_step():
    for seed in range(100):
        rows, bounds = random_case(seed)
        steps = steps_of(rows, 4)
        nodes = find_sequences(steps, bounds)
        sequences, splits = spelt(nodes), split_last(nodes)
        whole = [sequence for sequence in sequences if len(sequence) > 1]
        assert [sequences[at] for at in splits.condition] == [sequence[:-1] for sequence in whole]
        lasts = items_of(nodes, splits.prediction, last_step=True)
        assert [tuple(lasts.at(at)) for at in range(lasts.length)] == [sequence[-1] for sequence in whole]
        assert bounds.per_occurrence or (nodes["length"][splits.prediction] == 1).all()
        itemsets = [[0], [1, 2]]
        for itemset, found in zip(itemsets, followed(steps, Ragged.of(itemsets), 3), strict=True):
            assert found.tolist() == [
                at
                for at, (history, time, _) in enumerate(rows)
                if any(h == history and 0 < t - time <= 3 and set(itemset) <= set(i) for h, t, i in rows)
            ]


def clicks(histories, length, width):
    rng = random.Random(0)
    return steps_of([(h, t, [rng.randrange(width)]) for h in range(histories) for t in range(length)], width)


def test_threads_do_not_change_the_order():
    steps, found = clicks(400, 10, 20), []
    try:
        for count in (1, 2):
            set_threads(count)
            found.append(find_sequences(steps, Bounds(4)))
    finally:
        set_threads(None)
    assert len(found[0]) > 1000
    assert np.array_equal(*found)


@pytest.mark.parametrize(("limit", "size"), [("rules", 10_000), ("search_bytes", 10_000)])
def test_a_hopeless_search_is_refused(monkeypatch, limit, size):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(LimitError, match=f"limits.{limit}.*max_length"):
        find_sequences(clicks(3, 300, 5), Bounds(2))
