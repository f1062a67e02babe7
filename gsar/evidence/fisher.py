"""Fisher's exact test, one-sided, for many rules at once."""

from math import exp, lgamma

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel, spans
from gsar.evidence.measures import Counts
from gsar.mining.compiled import lean


@lean
def _upper_tails(tables: Array, out: Array) -> None:
    """For each table (a, b, c, d), the hypergeometric probability of a first cell of a or more."""
    for position in range(len(tables)):
        a, b, c, d = tables[position, 0], tables[position, 1], tables[position, 2], tables[position, 3]
        if a == 0 or d == 0:
            out[position] = 1.0
            continue
        below_mean = a * d < b * c
        if below_mean:  # terms shrink only away from the mean, so sum the other tail
            a, b, c, d = b + 1, a - 1, d - 1, c + 1
        margins = lgamma(a + b + 1) + lgamma(c + d + 1) + lgamma(a + c + 1) + lgamma(b + d + 1)
        cells = lgamma(a + 1) + lgamma(b + 1) + lgamma(c + 1) + lgamma(d + 1) + lgamma(a + b + c + d + 1)
        tail = term = exp(margins - cells)
        while term > 1e-12 * tail:
            term *= b * c / ((a + 1) * (d + 1))
            a, b, c, d, tail = a + 1, b - 1, c - 1, d + 1, tail + term
        out[position] = 1 - tail if below_mean else tail


def fisher(counts: Counts, *, less: bool) -> Array:
    """The chance, with independent rows, of a count as high as each rule's; with `less`, as low."""
    a, b, c, d = counts.cells()
    tables, out = np.column_stack((b, a, d, c) if less else (a, b, c, d)), np.empty(len(a))
    in_parallel(lambda span: _upper_tails(tables[slice(*span)], out[slice(*span)]), spans(len(a)))
    return out.clip(0, 1)
