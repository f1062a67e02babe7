"""When each step took place, and lengths of time, as whole numbers on one scale."""

import re
from datetime import timedelta
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.reading import parse_times

_SECONDS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800}
_FINEST = 1_000_000  # times with decimals are compared in millionths, so that 0.1 + 0.2 is 0.3
_LATEST = 2**62


class Clock(NamedTuple):
    ticks: Array  # int64, by row
    known: Array  # a mask of the rows that have a time
    per_unit: int | None  # ticks in one unit of a column of numbers; None where ticks are seconds
    moments: Array | None = None  # datetime64, where the times are dates

    def span(self, length: Any, option: str) -> int | None:
        """A length of time in ticks."""
        if length is None:
            return None
        if self.per_unit is None:
            ticks = _seconds(length, option)
        elif _is_number(length):
            ticks = length * self.per_unit
        else:
            raise GsarError(
                f"The steps are numbered, not dated, so {option} must be a number, not {length!r}."
            )
        if not (isfinite(ticks) and ticks > 0):
            raise GsarError(f"{option} must be above 0, not {length!r}.")
        return int(round(ticks, 3))


def counting(length: int) -> Clock:
    """The clock of steps that have an order but no times."""
    return Clock(np.arange(length), np.ones(length, bool), 1)


def clock_of(column: pd.Series, lengths: list[Any], *, timezone: str | None, order: str | None) -> Clock:
    """Numbers are their own scale, unless one of `lengths` has a unit, which asks to read them as times."""
    if column.dtype.kind == "m":
        return _numbers(column.dt.total_seconds().round())._replace(per_unit=None)
    if column.dtype.kind in "iuf" and all(length is None or _is_number(length) for length in lengths):
        return _numbers(column)
    times = parse_times(column, timezone=timezone, order=order)
    moments = times.values if times.dated else None
    return Clock(times.values.view(np.int64), ~np.isnat(times.values), None, moments)


def _numbers(column: pd.Series) -> Clock:
    values = column.to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(values)
    scale = 1 if column.dtype.kind != "f" or (values[known] % 1 == 0).all() else _FINEST
    if np.abs(values[known]).max(initial=0) * scale >= _LATEST:
        raise GsarError(f"Column {column.name!r} holds numbers too large to be times.")
    if column.dtype.kind != "f":
        return Clock(column.to_numpy(np.int64, na_value=0), known, 1)
    return Clock(np.round(np.where(known, values, 0) * scale).astype(np.int64), known, scale)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)


def _seconds(length: Any, option: str) -> float:
    if isinstance(length, timedelta | np.timedelta64):
        return float(pd.Timedelta(length).total_seconds())
    written = re.fullmatch(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-z]+)\s*", str(length).lower())
    unit = written and (written[2] if len(written[2]) <= 2 else written[2].removesuffix("s"))
    if not written or unit not in _SECONDS:
        raise GsarError(
            f"The times are dates or clock times, so {option} needs seconds, minutes, hours, days or weeks, "
            f"as in '7 days'. It is {length!r}."
        )
    return float(written[1]) * _SECONDS[str(unit)]


def in_words(length: Any) -> str:
    if not isinstance(length, timedelta | np.timedelta64):
        return str(length).strip()
    seconds = _seconds(length, "")
    unit = next((unit for unit in ("day", "hour", "minute") if seconds % _SECONDS[unit] == 0), "second")
    return f"{seconds / _SECONDS[unit]:g} {unit}{'' if seconds == _SECONDS[unit] else 's'}"
