"""What a search may put together, and what it must reach."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gsar.base.arrays import Array, Ragged


@dataclass(frozen=True)
class Constraints:
    """The roles of the items, and the pairs of items that never share a rule or an itemset."""

    condition: Array
    """bool per item: it may be a condition."""
    prediction: Array
    """bool per item: it may be a prediction. An item may have both roles."""
    group: Array
    """int32 per item: its class in `clash`."""
    clash: Array
    """Symmetric bool matrix. Two different items whose classes clash never share a rule."""
    related: Ragged
    """Each item's ancestors, transitively closed. Rows hold the ancestors of their items."""

    @staticmethod
    def free(width: int) -> "Constraints":
        """Any item in any role, with any other."""
        return Constraints(
            np.ones(width, bool),
            np.ones(width, bool),
            np.zeros(width, np.int32),
            np.zeros((1, 1), bool),
            Ragged(np.zeros(width + 1, np.int64), np.zeros(0, np.int32)),
        )


@dataclass(frozen=True)
class Thresholds:
    """All are inclusive and exact."""

    min_count: int = 1
    min_condition_count: int = 0
    min_confidence: Fraction = Fraction(0)
    min_lift: Fraction = Fraction(0)
    max_conditions: int = 3
    max_predictions: int = 1
