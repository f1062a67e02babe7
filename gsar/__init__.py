"""Generalized Spatial Association Rules."""
