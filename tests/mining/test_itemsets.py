from itertools import combinations

import pytest

from gsar.mining import ALGORITHMS, find_itemsets
from tests.mining.oracle import count_all, forbidden_pairs, problem, sets_listed


def brute_force(rows, constraints, min_count, max_size, kind):
    frequent = {items: count for items, count in count_all(rows).items() if count >= min_count}
    forbidden, found = forbidden_pairs(constraints), []
    for items, count in frequent.items():
        wider = [
            frequent.get(tuple(sorted({*items, more}))) for more in range(rows.width) if more not in items
        ]
        if (kind == "closed" and count in wider) or (kind == "maximal" and any(wider)):
            continue
        if kind != "all":
            implied = {ancestor for item in items for ancestor in constraints.related.at(item).tolist()}
            items = tuple(item for item in items if item not in implied)
        if len(items) <= (max_size or rows.width) and forbidden.isdisjoint(combinations(items, 2)):
            found.append((items, count))
    return sorted(found)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_itemsets_equal_brute_force(kind):
    for seed in range(300):
        rows, constraints, thresholds = problem(seed)
        options = {"max_size": [None, None, 1, 2, 4][seed % 5], "kind": kind}
        first, *others = (
            sets_listed(
                find_itemsets(rows, constraints, thresholds.min_count, algorithm=algorithm, **options)
            )
            for algorithm in (ALGORITHMS if kind == "all" else ["auto"])
        )
        assert sorted(first) == brute_force(rows, constraints, thresholds.min_count, **options), seed
        assert others == [first] * len(others), seed
