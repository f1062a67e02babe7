"""One value for each group of rows: their mean, sum, median, extreme or mode."""

from dataclasses import replace

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError
from gsar.encoding.values import Values

METHODS = ("mean", "sum", "median", "min", "max", "mode")


def method_for(values: Values, method: str, name: str, *, chosen: bool) -> str:
    """The method that suits the values. Unless it was chosen for this field, an unfit one means the mode."""
    if len(values.starts):
        raise GsarError(f"Field {name!r} holds lists, which cannot be aggregated.")
    sums = values.numeric and (chosen or not values.ordered)
    if method in ("mode", "nearest") or sums or (values.ordered and method not in ("mean", "sum")):
        return method
    if chosen:
        raise GsarError(
            f"Field {name!r} holds text, which has no {method}. Use 'mode', or rank it with ordinal=."
        )
    return "mode"


def aggregate(values: Values, groups: Ragged, method: str) -> Values:
    """Missing values are passed over. A tie for the mode, or between two middle ranks, goes to the lower."""
    owners = groups.owners()
    if method in ("mean", "sum"):
        return Values(_total(values.per_entry(values.table, np.nan), groups, owners, method))
    ranked = values.ranked
    ranks, width = np.asarray(ranked.codes)[groups.values], max(len(ranked.table), 1)
    keys = np.sort((owners * width + ranks)[ranks >= 0])
    if method == "mode":
        keys = _modes(keys, width)
    starts = starts_of(np.bincount(keys // width, minlength=groups.length))
    first, last, ranks = starts[:-1], starts[1:] - 1, np.append(keys % width, -1).astype(np.int32)

    def at(places: Array) -> Values:
        return replace(ranked, codes=np.where(last < first, np.int32(-1), ranks[places]))

    if method != "median":
        return at(last if method == "max" else first)
    lower, upper = at((first + last) // 2), at((first + last + 1) // 2)
    if values.ordered:
        return lower
    return Values((lower.per_entry(ranked.table, np.nan) + upper.per_entry(ranked.table, np.nan)) / 2)


def _total(numbers: Array, groups: Ragged, owners: Array, method: str) -> Array:
    known = ~np.isnan(numbers[groups.values])
    sums = np.bincount(owners[known], numbers[groups.values[known]], groups.length)
    sizes = np.bincount(owners[known], minlength=groups.length)
    totals = np.where(sizes > 0, sums / np.maximum(sizes, 1) if method == "mean" else sums, np.nan)
    # To 13 digits, so that no rounding error tells equal totals apart.
    with np.errstate(all="ignore"):
        scale = 10 ** (12 - np.floor(np.log10(np.abs(totals)))).clip(0, 22)
        return np.where(np.isfinite(scale * totals), np.round(totals * scale) / scale, totals)


def _modes(keys: Array, width: int) -> Array:
    """Of sorted (group, rank) keys, the most frequent in each group."""
    if not len(keys):
        return keys
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    keys, runs = keys[firsts], np.diff(firsts, append=len(keys))
    groups = np.flatnonzero(np.append(True, np.diff(keys // width) > 0))
    best = np.maximum.reduceat(runs * width + (width - 1 - keys % width), groups)
    modes: Array = keys[groups] // width * width + (width - 1 - best % width)
    return modes
