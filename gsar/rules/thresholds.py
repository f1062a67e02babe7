"""From the numbers in a call of `mine` to exact thresholds."""

from decimal import Decimal
from fractions import Fraction
from math import ceil, isfinite
from numbers import Real
from typing import Any

from gsar.base.errors import GsarError
from gsar.encoding.layers import whole_number

_USUAL_COUNT = 20
_LARGEST_DENOMINATOR = 10**9


def exact(value: Any, name: str, most: float | None = None, advice: str = "") -> Fraction:
    """The number that was meant: 0.28 is 7/25, and 1/3 is a third, though neither float is."""
    usable = isinstance(value, Real | Decimal) and not isinstance(value, bool) and isfinite(value)
    if not usable or value < 0 or (most is not None and value > most):
        wanted = "a number from 0 up" if most is None else "a share from 0 to 1"
        raise GsarError(f"{name} must be {wanted}, not {value!r}. {advice}".strip())
    if isinstance(value, Fraction):
        return value
    written = Fraction(str(value))
    simple = written.limit_denominator(_LARGEST_DENOMINATOR)
    return simple if float(simple) == float(value) else written


def minimum_count(total: int, min_support: Any, min_count: Any) -> int:
    """With neither given: a thousandth of the rows and at least 20, or a tenth of tiny data."""
    if min_support is not None and min_count is not None:
        raise GsarError("Give min_support or min_count, not both: each sets the same threshold.")
    if min_count is not None:
        if isinstance(min_count, float) and 0 < min_count < 1:
            raise GsarError(f"min_count is a number of rows, not {min_count}. For a share, use min_support.")
        whole = isinstance(min_count, float) and min_count.is_integer()
        return whole_number(int(min_count) if whole else min_count, "min_count")
    if min_support is not None:
        share = exact(min_support, "min_support", 1, "For a number of rows, use min_count.")
        return max(ceil(share * total), 1)
    return max(ceil(total / 1000), min(_USUAL_COUNT, ceil(total / 10)), 1)
