"""Where to cut numbers into bins, and what to call the bins."""

import inspect
import threading
import warnings
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Context
from typing import Any

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError, optional
from gsar.base.names import fold, unknown
from gsar.encoding.tallies import Tally

RANKS = {
    2: ("low", "high"),
    3: ("low", "medium", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "medium", "high", "very high"),
}
MOST_BINS = 1000
_CLASSIFIED_VALUES = 3000  # some of mapclassify's schemes take time by the square of this
_random_state = threading.Lock()


def edges_of(tally: Tally, count: int, scheme: str) -> Array:
    """At most `count - 1` ascending edges, each the closed upper end of a bin."""
    finite = np.isfinite(tally.values)
    values, counts = tally.values[finite], tally.counts[finite]
    if _plain(scheme) in ("quantiles", "quantile"):
        edges = _quantiles(values, counts, count)
    elif _plain(scheme) == "equalinterval":
        edges = np.array([float(f"{edge:.14g}") for edge in np.linspace(tally.low, tally.high, count + 1)])
        edges = edges[1:-1]
    else:
        edges = _classified(values, counts, count, scheme)
    edges = edges[(edges >= values[0]) & (edges < values[-1])]
    above = np.searchsorted(values, edges, "right")
    return np.unique(
        [_short(edge, values[at - 1], values[at]) for edge, at in zip(edges, above, strict=True)]
    )


def _plain(scheme: str) -> str:
    return "".join(filter(str.isalnum, fold(scheme)))


def _quantiles(values: Array, counts: Array, count: int) -> Array:
    ends, steps = np.cumsum(counts), np.arange(1, count)
    places = np.searchsorted(ends, steps * (ends[-1] - 1) // count, "right")
    if len(np.unique(np.append(places, len(values) - 1))) < count:
        # A value that fills several bins counts for one, which leaves the others to the remaining values.
        largest = np.sort(counts)[::-1][:count]
        rest = ends[-1] - np.append(0, np.cumsum(largest)[:-1])
        shares = rest / (count - np.arange(len(largest)))
        ends = np.cumsum(np.minimum(counts, shares[np.argmax(largest <= shares)]))
        places = np.searchsorted(ends, steps * ends[-1] / count * (1 - 1e-12))
    return np.asarray(values[places])


def _classified(values: Array, counts: Array, count: int, scheme: str) -> Array:
    mapclassify = optional(
        "mapclassify", "schemes", f"A scheme other than quantiles or equal_interval ({scheme!r})"
    )
    names = {_plain(name): name for name in mapclassify.CLASSIFIERS if name != "UserDefined"}
    if _plain(scheme) not in names:
        raise unknown(scheme, names.values(), "binning scheme")
    classifier: Any = getattr(mapclassify, names[_plain(scheme)])
    ends = np.cumsum(counts)
    ranks = np.linspace(0, ends[-1] - 1, min(ends[-1], _CLASSIFIED_VALUES)).round()
    options = {"k": count} if "k" in inspect.signature(classifier).parameters else {}
    # The random schemes draw from NumPy's global state, and take no seed.
    with _random_state, warnings.catch_warnings(action="ignore"):
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(0)  # noqa: NPY002
        try:
            return np.asarray(
                classifier(values[np.searchsorted(ends, ranks, "right")], **options).bins, float
            )
        except ValueError as error:
            raise GsarError(f"The scheme {scheme!r} cannot make {count} bins here: {error}") from error
        finally:
            np.random.set_state(state)  # noqa: NPY002


def _short(edge: float, below: float, above: float) -> float:
    """The edge in the fewest digits, from three, that leave each value on its side."""
    for digits in range(3, 17):
        for rounding in ROUND_HALF_EVEN, ROUND_CEILING:
            short = float(Context(digits, rounding).create_decimal(repr(float(edge))))
            if below <= short < above and (below != edge or edge != np.floor(edge) or short == edge):
                return short
    return edge


def cut_points(points: Any, name: str) -> Array:
    try:
        edges = np.array([] if isinstance(points, str) else list(points), float)
    except (TypeError, ValueError):
        edges = np.empty(0)
    if edges.ndim != 1 or not len(edges) or np.isnan(edges).any() or (np.diff(edges) <= 0).any():
        raise GsarError(
            f"The bins of {name!r} must be a count from 2 to {MOST_BINS:,}, ascending cut points or None, "
            f"not {points!r}."
        )
    return np.asarray(edges[np.isfinite(edges)])


def bin_names(edges: Array) -> list[tuple[str, str]]:
    """Each bin's rank and range: ("very high", "> 6,210")."""
    count = len(edges) + 1
    ranks = RANKS.get(count) or [f"bin {place + 1} of {count}" for place in range(count)]
    written = [f"{edge + 0.0:,}".removesuffix(".0") for edge in edges.tolist()]
    above, up_to = ["", *(f"> {edge}" for edge in written)], [*(f"<= {edge}" for edge in written), ""]
    ranges = [", ".join(filter(None, ends)) or "any" for ends in zip(above, up_to, strict=True)]
    return list(zip(ranks, ranges, strict=True))
