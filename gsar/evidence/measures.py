"""Measures of a rule A => C, each derived from four counts. A ratio of 0 to 0 is NaN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array


class Counts(NamedTuple):
    both: Array  # n(A, C)
    condition: Array  # n(A)
    prediction: Array  # n(C)
    total: int  # N

    def cells(self) -> tuple[Array, Array, Array, Array]:
        """The two-by-two table, as floats: both sides, A alone, C alone, neither."""
        both = self.both.astype(float)
        condition_alone, prediction_alone = self.condition - both, self.prediction - both
        return both, condition_alone, prediction_alone, self.total - self.condition - prediction_alone


def ratio(numerator: Array, denominator: Array | float) -> Array:
    """Division that gives infinity or NaN without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: Array = numerator / denominator
    return quotient


def _product(first: Array, second: Array | int) -> Array:
    product: Array = np.multiply(first, second, dtype=float)
    return product


def _lift(n: Counts) -> Array:
    return ratio(_product(n.both, n.total), _product(n.condition, n.prediction))


def _leverage(n: Counts) -> Array:
    return ratio(_product(n.both, n.total) - _product(n.condition, n.prediction), float(n.total) ** 2)


def _conviction(n: Counts) -> Array:
    """Infinite for a rule that never fails."""
    failures = n.condition - n.both
    conviction = ratio(_product(n.condition, n.total - n.prediction), _product(failures, n.total))
    return np.where((failures == 0) & (n.condition > 0), np.inf, conviction)


def _collective_strength(n: Counts) -> Array:
    """The odds that the two sides agree on a row, over those odds if they were independent."""
    a, b, c, d = n.cells()
    agree, differ = (a + b) * (a + c) + (c + d) * (b + d), (a + b) * (b + d) + (c + d) * (a + c)
    return ratio((a + d) * differ, (b + c) * agree)


def _odds_ratio(n: Counts) -> Array:
    a, b, c, d = n.cells()
    return ratio(a * d, b * c)


def _zhang(n: Counts) -> Array:
    a, b, c, d = n.cells()
    return ratio(a * d - b * c, np.maximum(a * (c + d), c * (a + b)))


MEASURES: dict[str, Callable[[Counts], Array]] = {
    "count": lambda n: n.both,
    "condition_count": lambda n: n.condition,
    "prediction_count": lambda n: n.prediction,
    "support": lambda n: ratio(n.both, n.total),
    "condition_support": lambda n: ratio(n.condition, n.total),
    "confidence": lambda n: ratio(n.both, n.condition),
    "lift": _lift,
    "deployability": lambda n: ratio(n.condition - n.both, n.total),
    "expected_count": lambda n: ratio(_product(n.condition, n.prediction), n.total),
    "base_rate": lambda n: ratio(n.prediction, n.total),
    "leverage": _leverage,
    "conviction": _conviction,
    "all_confidence": lambda n: ratio(n.both, np.maximum(n.condition, n.prediction)),
    "collective_strength": _collective_strength,
    "odds_ratio": _odds_ratio,
    "jaccard": lambda n: ratio(n.both, n.condition + n.prediction - n.both),
    "kulczynski": lambda n: (ratio(n.both, n.condition) + ratio(n.both, n.prediction)) / 2,
    "zhang": _zhang,
}
