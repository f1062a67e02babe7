import numpy as np
import pytest

from gsar.mining import ALGORITHMS, find_rules
from tests.mining.oracle import listed, passing, problem


@pytest.mark.parametrize("seed", range(400))
def test_every_strategy_equals_brute_force_in_one_order(seed):
    case = problem(seed)
    first, *others = (find_rules(*case, algorithm=algorithm) for algorithm in ALGORITHMS)
    assert sorted(listed(first)) == passing(*case)
    for other in others:
        assert all(map(np.array_equal, first, other))
