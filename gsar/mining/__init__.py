"""Frequent itemsets and association rules, on integer arrays."""

from gsar.mining.avoidance import find_avoided
from gsar.mining.constraints import Constraints, Thresholds
from gsar.mining.hypotheses import count_hypotheses
from gsar.mining.itemsets import find_itemsets
from gsar.mining.matching import count_sets, rule_values
from gsar.mining.rows import collapse, item_counts
from gsar.mining.rules import find_rules
from gsar.mining.search import ALGORITHMS

__all__ = [
    "ALGORITHMS",
    "Constraints",
    "Thresholds",
    "collapse",
    "count_hypotheses",
    "count_sets",
    "find_avoided",
    "find_itemsets",
    "find_rules",
    "item_counts",
    "rule_values",
]
