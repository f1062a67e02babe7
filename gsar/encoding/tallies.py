"""How often each value occurs, in a form that adds up over batches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.encoding.values import Values, as_text

MOST_NUMBERS = 2**17
MOST_UNASKED_TEXTS = 10_000


@dataclass(frozen=True)
class Tally:
    """Distinct values with their counts.

    Past MOST_NUMBERS distinct numbers, they are rounded up by dropping just enough binary digits.
    Rounding in steps ends where rounding at once does, so a sum is the same however rows were batched.
    """

    values: Array  # ascending float64, or text
    counts: Array  # int64, by weight
    rows: int  # entries that have a value, whatever their weights
    ordered: bool = False
    dropped_bits: int = 0
    low: float = np.inf  # the finite extremes, before any rounding
    high: float = -np.inf
    census_codes: int = 0
    overflowed: bool = False  # text that nobody asked for has too many values to keep

    @property
    def numeric(self) -> bool:
        return bool(self.values.dtype.kind == "f")

    @property
    def whole(self) -> bool:
        return self.numeric and bool((self.values == np.floor(self.values)).all())

    def __add__(self, other: "Tally") -> "Tally":
        rows, coded = self.rows + other.rows, self.census_codes + other.census_codes
        if self.overflowed or other.overflowed:
            return _overflow(rows)
        counts, ordered = np.concatenate([self.counts, other.counts]), self.ordered or other.ordered
        if all(tally.numeric or not tally.rows for tally in (self, other)) and self.numeric | other.numeric:
            held = [tally for tally in (self, other) if tally.numeric]
            numbers = np.concatenate([tally.values for tally in held])
            counts = np.concatenate([tally.counts for tally in held])
            bits = max(self.dropped_bits, other.dropped_bits)
            extremes = min(self.low, other.low), max(self.high, other.high)
            numbers, counts, bits = _coarsened(*_summed(_rounded_up(numbers, bits), counts), bits)
            return Tally(numbers, counts, rows, ordered, bits, *extremes, coded)
        texts = np.array([as_text(value) for tally in (self, other) for value in tally.values], object)
        return Tally(*_summed_texts(texts, counts), rows, ordered, census_codes=coded)


def tally_of(values: Values, weights: Array | None, *, asked: bool = True) -> Tally:
    """Count the values. Rows of weight 0 are passed over."""
    if weights is not None and len(values.starts):
        weights = np.repeat(weights, np.diff(values.starts))
    table, counts = values.table, weights
    present: Array | None = None if weights is None else weights > 0
    if values.codes is not None:
        shifted = np.add(values.codes, 1, dtype=np.intp)
        counts = np.bincount(shifted, weights, len(table) + 1)[1:].astype(np.int64)
        present = counts if weights is None else np.bincount(shifted, present, len(table) + 1)[1:]
    known = ~np.isnan(table) if values.numeric else table != ""
    rows = int(known.sum() if present is None else present[known].sum())
    if counts is not None and (values.numeric or not values.ordered):
        known &= counts > 0
    table, counts = table[known], None if counts is None else counts[known]
    if not values.numeric:
        if not asked and len(table) > MOST_UNASKED_TEXTS:
            return _overflow(rows)
        return Tally(*_summed_texts(table, np.ones(rows) if counts is None else counts), rows, values.ordered)
    table, counts = _summed(table, counts)
    finite = table[np.isfinite(table)]
    low, high = (finite[0], finite[-1]) if len(finite) else (np.inf, -np.inf)
    table, counts, bits = _coarsened(table, counts, 0)
    return Tally(table, counts, rows, values.ordered, bits, low, high, values.census_codes)


def _overflow(rows: int) -> Tally:
    return Tally(np.empty(0, object), np.empty(0, np.int64), rows, overflowed=True)


def _summed_texts(texts: Array, counts: Array) -> tuple[Array, Array]:
    codes, distinct = pd.factorize(texts)
    return distinct, np.bincount(codes, counts, len(distinct)).astype(np.int64)


def _summed(numbers: Array, counts: Array | None) -> tuple[Array, Array]:
    if counts is None:
        return np.unique(numbers, return_counts=True)
    distinct, codes = np.unique(numbers, return_inverse=True)
    return distinct, np.bincount(codes, counts, len(distinct)).astype(np.int64)


def _as_ranks(numbers: Array) -> Array:
    """Integers in the same order as the floats, one apart where the floats are neighbours."""
    magnitude = np.abs(numbers).view(np.int64)
    return np.where(numbers < 0, -magnitude, magnitude)


def _rounded_up(numbers: Array, bits: int) -> Array:
    ranks = (((_as_ranks(numbers) - 1) >> bits) + 1) << bits
    rounded: Array = np.copysign(np.abs(ranks).view(np.float64), ranks)
    return rounded


def _coarsened(numbers: Array, counts: Array, bits: int) -> tuple[Array, Array, int]:
    if len(numbers) <= MOST_NUMBERS:
        return numbers, counts, bits
    below = (_as_ranks(numbers) - 1).view(np.uint64)
    differences = below[1:] ^ below[:-1]  # neighbours merge once all these bits are dropped
    bits = int(np.partition(differences, -MOST_NUMBERS)[-MOST_NUMBERS]).bit_length()
    firsts = np.flatnonzero(np.append(True, differences >> np.uint64(bits) > 0))
    return _rounded_up(numbers[firsts], bits), np.add.reduceat(counts, firsts), bits
