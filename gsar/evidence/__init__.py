"""Measures, tests, pruning, hold-out counts and scoring of rules."""
