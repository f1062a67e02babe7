"""From contrasts to p-values and intervals, with each rule keeping its weakest result."""

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from gsar.base.arrays import Array
from gsar.evidence.designs import Design
from gsar.evidence.fisher import fisher
from gsar.evidence.jackknife import Contrast
from gsar.evidence.measures import MEASURES, Counts, ratio

FEWEST_CLUSTERS = 3


class Verdicts:
    """Starts from Fisher's test, since no clustering can add to the evidence of independent rows."""

    def __init__(self, counts: Counts, alpha: float, less: bool) -> None:
        self._counts, self._alpha, self._less = counts, alpha, less
        self.p_value = fisher(counts, less=less)  # NaN where untestable
        self._reach = np.full(len(counts.both), -ndtri(alpha / 2))  # in independent rows' standard errors
        self._wording, self._words = np.zeros(len(counts.both), np.int64), ["Fisher's exact test"]

    def weigh(self, rules: Array, found: Contrast, design: Design) -> None:
        """Take in a t test on the effective number of clusters."""
        t = ratio(found.difference, np.sqrt(np.maximum(found.variance, found.null_variance).clip(0)))
        p_value = np.nan_to_num(stdtr(found.clusters - 1, t if self._less else -t), nan=1.0)
        enough = found.clusters > FEWEST_CLUSTERS - 1e-9
        self.p_value[rules] = np.where(enough, np.maximum(self.p_value[rules], p_value), np.nan)

        earlier, each = np.unique(self._wording[rules], return_inverse=True)
        self._wording[rules] = len(self._words) + np.where(enough, each, len(earlier))
        leads = [f"{design.claim}: across" if design.claim else f"{self._words[old]} and" for old in earlier]
        self._words += [f"{lead} {design.unit}" for lead in [*leads, "untestable: rests on too few"]]

    def widen(self, rules: Array, found: Contrast) -> None:
        """Stretch the intervals by what clusters add to the variance, and for few degrees of freedom."""
        a, b, c, d = (cell[rules] for cell in self._counts.cells())
        plain = ratio(a * b, (a + b) ** 3) + ratio(c * d, (c + d) ** 3)
        effect = ratio(found.variance, np.where(plain > 0, plain, np.nan))
        freedom, each = np.unique(np.fmax(found.clusters - 1, 1).clip(max=200).round(1), return_inverse=True)
        reach = -stdtrit(freedom, self._alpha / 2)[each] * np.sqrt(np.fmax(effect, 1))
        self._reach[rules] = np.maximum(self._reach[rules], reach)

    def words(self) -> Array:
        """The test that each rule got, or why it got none."""
        return np.asarray(np.array(self._words, object)[self._wording])

    def interval(self) -> tuple[Array, Array]:
        """Limits for the lift: by the delta method on its logarithm, or a score bound for a count of 0."""
        both, condition, prediction, total = self._counts
        lift, expected = MEASURES["lift"](self._counts), MEASURES["expected_count"](self._counts)
        variance = 1 / np.maximum(both, 1) - 1 / condition - 1 / prediction + (2 * lift - 1) / total
        reach = np.where(np.isnan(self.p_value), np.nan, self._reach)
        factor = np.exp(np.minimum(reach * np.sqrt(variance.clip(0)), 50))
        high = np.where(both > 0, lift * factor, reach**2 / expected)
        return lift / factor, np.minimum(high, total / prediction)
