"""Small random problems, and their answers by brute force."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np

from gsar.base.arrays import Ragged, Rows
from gsar.mining import Constraints, Thresholds


def rows_of(lists, weights=None, width=None):
    items = Ragged.of(lists)
    weights = np.ones(items.length, np.int64) if weights is None else np.array(weights, np.int64)
    return Rows(items, weights, int(items.values.max(initial=-1)) + 1 if width is None else width)


def problem(seed):
    """Rows, constraints and thresholds. Seeds vary the weights, roles, clashes and taxonomy."""
    rng = np.random.default_rng(seed)
    width, length = int(rng.integers(1, 10)), int(rng.choice([1, 5, 12, 30, 150]))
    ancestors = [set() for _ in range(width)]
    if rng.random() < 0.4:
        order = rng.permutation(width).tolist()
        for place, item in enumerate(order):
            for parent in order[:place]:
                if rng.random() < 0.15:
                    ancestors[item] |= {parent, *ancestors[parent]}
    shares = rng.random(width) ** rng.choice([0.3, 1, 2])
    lists = [np.flatnonzero(rng.random(width) < shares).tolist() for _ in range(length)]
    lists = [rng.permutation(list(set(row).union(*(ancestors[item] for item in row)))) for row in lists]
    rows = rows_of(lists, rng.integers(1, rng.choice([2, 2, 9, 10**8]), length), width)
    groups = int(rng.integers(1, 5))
    clash = rng.random((groups, groups)) < rng.choice([0, 0.15])
    constraints = Constraints(
        rng.random(width) < rng.choice([0.6, 1]),
        rng.random(width) < rng.choice([0.4, 1]),
        rng.integers(0, groups, width).astype(np.int32),
        clash | clash.T,
        Ragged.of(sorted(each) for each in ancestors),
    )
    thresholds = Thresholds(
        max(1, int(rows.total * rng.choice([0, 0.05, 0.2]))),
        int(rows.total * rng.choice([0, 0, 0.3])),
        Fraction(str(rng.choice(["0", "0.25", "0.5", "2/3", "1", str(Fraction(0.1))]))),
        Fraction(str(rng.choice(["0", "0", "1", "1.2", str(Fraction(1.1))]))),
        int(rng.integers(1, 6)),
        int(rng.choice([1, 1, 2, 3])),
    )
    return rows, constraints, thresholds


def subsets(items, largest):
    return (each for size in range(1, min(largest, len(items)) + 1) for each in combinations(items, size))


def count_all(rows):
    counts = Counter()
    for row, weight in enumerate(rows.weights.tolist()):
        for each in subsets(sorted(rows.items.at(row).tolist()), rows.width):
            counts[each] += weight
    return counts


def forbidden_pairs(constraints):
    group, related = constraints.group, constraints.related
    return {
        (a, b)
        for a, b in combinations(range(len(group)), 2)
        if constraints.clash[group[a], group[b]] or a in related.at(b) or b in related.at(a)
    }


def hypotheses(rows, constraints, thresholds):
    """Each allowed rule whose sides are frequent, as (conditions, predictions, n(A,C), n(A), n(C))."""
    counts, forbidden = count_all(rows), forbidden_pairs(constraints)
    for given in subsets(np.flatnonzero(constraints.condition).tolist(), thresholds.max_conditions):
        others = [item for item in np.flatnonzero(constraints.prediction).tolist() if item not in given]
        for then in subsets(others, thresholds.max_predictions):
            both = tuple(sorted(given + then))
            if min(counts[given], counts[then]) >= thresholds.min_count and forbidden.isdisjoint(
                combinations(both, 2)
            ):
                yield given, then, counts[both], counts[given], counts[then]


def listed(rules):
    sides = ([tuple(item for item in side if item >= 0) for side in each.tolist()] for each in rules[:2])
    return list(zip(*sides, *(each.tolist() for each in rules[2:]), strict=True))


def sets_listed(found):
    sets, counts = found
    return [(tuple(sets.at(number).tolist()), int(counts[number])) for number in range(sets.length)]


def passing(rows, constraints, thresholds):
    return sorted(
        (given, then, both, n_given, n_then)
        for given, then, both, n_given, n_then in hypotheses(rows, constraints, thresholds)
        if both >= thresholds.min_count
        and n_given >= thresholds.min_condition_count
        and Fraction(both, n_given) >= thresholds.min_confidence
        and Fraction(both * rows.total, n_given * n_then) >= thresholds.min_lift
    )
