import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from gsar.base.arrays import Ragged, Rows
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.mining import (
    ALGORITHMS,
    Constraints,
    Thresholds,
    count_hypotheses,
    find_avoided,
    find_itemsets,
    find_rules,
)
from tests.mining.oracle import rows_of, sets_listed

TWINS, FREE = rows_of([range(60)] * 2), Constraints.free(60)
ALL_BUT_ONE = rows_of([np.delete(np.arange(60), item) for item in range(60)])  # every set is closed


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_two_equal_long_baskets_are_refused(algorithm):
    with pytest.raises(LimitError, match=r"gsar\.limits\.search_bytes.*max_conditions"):
        find_rules(TWINS, FREE, Thresholds(max_conditions=9), algorithm=algorithm)
    with pytest.raises(LimitError, match=r"gsar\.limits\.rules.*max_size"):
        find_itemsets(TWINS, FREE, 1, algorithm=algorithm)


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_closed_and_maximal_sets_do_not_list_the_frequent_ones(kind):
    rows = rows_of([range(300), range(300), range(200, 500)])
    found = sorted(sets_listed(find_itemsets(rows, Constraints.free(500), 1, kind=kind)))
    shared = [(tuple(range(200, 300)), 3)] if kind == "closed" else []
    assert found == [(tuple(range(300)), 2), *shared, (tuple(range(200, 500)), 1)]


def test_the_limit_on_rules_is_inclusive_and_top_stays_under_it(monkeypatch):
    case = TWINS, FREE, Thresholds(max_conditions=1)
    monkeypatch.setattr(limits, "rules", 60 * 59)
    assert find_rules(*case).length == find_avoided(*case, Fraction(1)).length == 60 * 59
    monkeypatch.setattr(limits, "rules", 60 * 59 - 1)
    for search in (
        lambda **top: find_rules(*case, **top),
        lambda **top: find_avoided(*case, Fraction(1), **top),
    ):
        with pytest.raises(LimitError, match=r"gsar\.limits\.rules.*top="):
            search()
        assert search(top=5).length == 5


def test_the_limit_on_rules_does_not_bound_the_sets_behind_them(monkeypatch):
    monkeypatch.setattr(limits, "rules", 10)
    assert count_hypotheses(TWINS, FREE, Thresholds(max_conditions=1)) == 60 * 59


@pytest.mark.parametrize(("name", "size"), [("rules", 50_000), ("search_bytes", 5_000_000)])
@pytest.mark.parametrize(
    "options", [{"kind": "closed"}, {"kind": "maximal"}, *({"algorithm": each} for each in ALGORITHMS)]
)
def test_itemsets_stop_at_either_limit(name, size, options, monkeypatch):
    monkeypatch.setattr(limits, name, size)
    with pytest.raises(LimitError, match=rf"gsar\.limits\.{name}.*min_count"):
        find_itemsets(ALL_BUT_ONE, FREE, 50, **options)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_fifty_thousand_items_need_no_dense_table(algorithm):
    firsts = np.random.default_rng(0).integers(0, 10_000, (100_000, 5))
    items = Ragged(np.arange(0, 500_001, 5), (firsts + 10_000 * np.arange(5)).astype(np.int32).ravel())
    case = Rows(items, np.ones(100_000, np.int64), 50_000), Constraints.free(50_000), Thresholds(2)
    find_rules(TWINS, FREE, Thresholds(max_conditions=1), algorithm=algorithm)  # compiles
    tracemalloc.start()
    try:
        rules, (_, peak) = find_rules(*case, algorithm=algorithm), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    pairs = (firsts[:, a] * 10_000 + firsts[:, b] for a in range(5) for b in range(a))
    repeated = sum((np.unique(each, return_counts=True)[1] > 1).sum() for each in pairs)
    assert rules.length == 2 * repeated
    assert peak < 50_000**2 / 8  # a table of pairs at one bit each


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals to a thread")
@pytest.mark.parametrize(
    "search",
    [
        lambda: find_itemsets(ALL_BUT_ONE, FREE, 30, kind="maximal", max_size=20),
        lambda: find_rules(rows_of([range(22)]), Constraints.free(22), Thresholds(1, 0, 0, 2, 17, 5)),
    ],
)
def test_ctrl_c_ends_a_search_that_would_run_for_very_long(search):
    find_rules(TWINS, FREE, Thresholds(max_conditions=1))  # compiles
    find_itemsets(TWINS, FREE, 1, kind="maximal")
    before = set(threading.enumerate())
    timer = threading.Timer(0.4, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        search()
    timer.join()
    assert not [each for each in set(threading.enumerate()) - before if "ThreadPool" in each.name]


CAPPED = """
import resource
from tests.mining.test_limits import *

find_rules(ALL_BUT_ONE, FREE, Thresholds())
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400_000_000,) * 2)
with pytest.raises(LimitError, match="ran out of memory.*max_conditions"):
    find_rules(ALL_BUT_ONE, FREE, Thresholds(max_conditions=9))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_running_out_of_memory_gives_advice():
    options = {"cwd": Path(__file__).parents[2], "env": {**os.environ, "GSAR_THREADS": "2"}}
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
