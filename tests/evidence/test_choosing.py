"""The best rules for each row, against trying every rule in turn."""

import numpy as np
import pytest

from gsar.base.arrays import Ragged, Rows
from gsar.mining import choosing


@pytest.mark.parametrize("present", [None, True, False])
@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize("n", [1, 4])
def test_best_rules_equal_brute_force(n, repeats, present, monkeypatch):
    monkeypatch.setattr(choosing, "_FIRST_TIER", 15)
    rng = np.random.default_rng(n)
    baskets = [set(np.flatnonzero(rng.random(9) < rng.random())) for _ in range(200)]
    rules = np.array([rng.permutation(9)[:5] for _ in range(120)], np.int32)
    rules[:, 2][rng.random(120) < 0.5] = rules[:, 4][rng.random(120) < 0.8] = -1
    rows = Rows(Ragged.of(baskets), np.ones(200, np.int64), 9)
    found = choosing.best_rules(rows, rules[:, :3], rules[:, 3:], n, repeats=repeats, present=present)
    for basket, chosen in zip(baskets, found, strict=True):
        wanted = {}
        for position, rule in enumerate(rules.tolist()):
            suits = present is None or all((item in basket) == present for item in rule[3:] if item >= 0)
            if set(rule[:3]) - {-1} <= basket and suits:
                wanted.setdefault(position if repeats else tuple(rule[3:]), position)
        assert chosen.tolist() == [*wanted.values(), *[120] * n][:n]
