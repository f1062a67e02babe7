"""Frequent itemsets and association rules, on integer arrays."""

from gsar.mining.constraints import Constraints, Thresholds

ALGORITHMS = ("auto", "apriori", "eclat", "fpgrowth")

__all__ = ["ALGORITHMS", "Constraints", "Thresholds"]
