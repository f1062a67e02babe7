from fractions import Fraction

from gsar.mining import ALGORITHMS, Constraints, Thresholds, count_hypotheses, find_avoided
from tests.mining.oracle import hypotheses, listed, problem, rows_of


def test_items_that_never_meet_are_found_on_the_threshold():
    rows, free = rows_of([[0]] * 4 + [[1]] * 4), Constraints.free(2)
    assert sorted(listed(find_avoided(rows, free, Thresholds(2), Fraction(0)))) == [
        ((0,), (1,), 0, 4, 4),
        ((1,), (0,), 0, 4, 4),
    ]
    assert find_avoided(rows, free, Thresholds(3), Fraction(1)).length == 0


def test_avoidance_equals_brute_force():
    for seed in range(300):
        rows, _, thresholds = case = problem(seed)
        max_lift = [Fraction(1), Fraction(0), Fraction("0.8"), Fraction(0.9)][seed % 4]
        expected = [
            (given, then, both, n_given, n_then)
            for given, then, both, n_given, n_then in hypotheses(*case)
            if n_given * n_then >= thresholds.min_count * rows.total
            and n_given >= thresholds.min_condition_count
            and both * rows.total <= max_lift * n_given * n_then
        ]
        found = listed(find_avoided(*case, max_lift, algorithm=ALGORITHMS[seed // 4 % 4]))
        assert sorted(found) == sorted(expected), seed


def test_the_top_avoided_rules_have_the_lowest_lift_and_then_the_largest_expected_count():
    for seed in range(60):
        case = problem(seed)
        every = listed(find_avoided(*case, Fraction(1)))
        total = float(case[0].total)
        every.sort(key=lambda r: (r[2] * total / (float(r[3]) * r[4]), -float(r[3]) * r[4]))
        assert listed(find_avoided(*case, Fraction(1), top=7)) == every[:7], seed


def test_the_count_of_hypotheses_equals_brute_force():
    for seed in range(300):
        case = problem(seed)
        assert count_hypotheses(*case) == len(list(hypotheses(*case))), seed
