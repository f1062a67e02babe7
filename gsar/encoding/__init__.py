"""Turning events, tables and baskets into rows of numbered items."""
