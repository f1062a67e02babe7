"""Comparing ratios of counts with a threshold, exactly, however large the counts or long the fraction."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from gsar.base.arrays import Array

_MARGIN = 1e-12  # far above the rounding of a few float operations
_HUGE = Fraction(10**40)  # above any ratio of counts


def as_floats(threshold: Fraction, largest: int) -> tuple[float, float, bool]:
    """A numerator and denominator for testing `above * denominator >= below * numerator` in floats.

    `largest` bounds `above` and `below`. The flag says that the test is exact. If it is not, the test
    still passes whatever reaches the threshold, and `compare` must settle what it passed.
    """
    if threshold <= 0:
        return 0.0, 1.0, True
    if largest * max(threshold.numerator, threshold.denominator) < 2**53:
        return float(threshold.numerator), float(threshold.denominator), True
    return float(min(threshold, _HUGE)) * (1 - _MARGIN), 1.0, False


def compare(above: Sequence[Array | int], below: Sequence[Array | int], threshold: Fraction) -> Array:
    """The sign of prod(above) / prod(below) - threshold. Floats decide all but the near ties."""
    factors = np.broadcast_arrays(*above, *below)
    left: Any = prod(factor.astype(float) for factor in factors[: len(above)])
    right = prod(factor.astype(float) for factor in factors[len(above) :]) * float(min(threshold, _HUGE))
    signs: Array = np.sign(left - right).astype(np.int8)
    near = np.flatnonzero(np.abs(left - right) <= _MARGIN * right)
    whole = [factor[near].astype(object) for factor in factors]
    signs[near] = np.sign(
        prod(whole[: len(above)]) * threshold.denominator - prod(whole[len(above) :]) * threshold.numerator
    )
    return signs
