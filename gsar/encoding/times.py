"""The items of a time, or of a window between two times."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.shapes import Shapes
from gsar.encoding.items import Field
from gsar.encoding.survey import Batch, Variable
from gsar.encoding.values import as_text, text_values
from gsar.reading import DAY, MONTH, TIME, YEAR, Times
from gsar.spatial import anchor, to_lonlat

HOURS = {"night": (22, 6), "morning": (6, 12), "afternoon": (12, 18), "evening": (18, 22)}
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
SEASONS = ["winter", "spring", "summer", "autumn"]
WIDER = {"weekday": "weekend", "month": "season"}
IRREGULAR = {"in the night": "at night", "weekend yes": "at the weekend", "weekend no": "on a working day"}
_DAY, _MINUTES = 86_400, 1440


class HourBands:
    """Named parts of the day, each from its start up to but not including its end."""

    def __init__(self, hours: Mapping[str, Any] | None) -> None:
        hours = HOURS if hours is None else hours
        if not isinstance(hours, Mapping) or not hours:
            raise GsarError(f"hours= must map names to (start, end), like {HOURS}, not {hours!r}.")
        self.names = [as_text(name) for name in hours]
        self.band = np.full(_MINUTES, -1, np.int32)  # by minute of the day
        self.left = np.zeros(_MINUTES, np.int64)  # by minute: the minutes until its band ends
        for place, (name, ends) in enumerate(hours.items()):
            start, end = _minutes(ends, name)
            length = (end - start) % _MINUTES or _MINUTES
            minutes = (start + np.arange(length)) % _MINUTES
            if (taken := self.band[minutes].max()) >= 0:
                raise GsarError(f"The hour bands {self.names[taken]!r} and {name!r} overlap.")
            self.band[minutes], self.left[minutes] = place, np.arange(length, 0, -1)


def _minutes(ends: Any, name: str) -> tuple[int, int]:
    def minute(end: Any) -> int:
        hour, _, minutes = str(end).partition(":")
        if not (0 <= (value := float(hour) * 60 + float(minutes or 0)) <= _MINUTES):
            raise ValueError
        return round(value)

    try:
        start, end = map(minute, ends)
    except (TypeError, ValueError):
        raise GsarError(
            f"The hour band {name!r} must be a start and an end from 0 to 24, such as (22, 6) or "
            f"('07:30', '09:00'), not {ends!r}."
        ) from None
    return start, end


def midnights(name: str) -> str:
    return f"\0midnights {name}"


def clock_times(name: str) -> str:
    return f"\0clock times {name}"


def backwards(name: str) -> str:
    return f"with a {name} window that ends before it starts, and gives no items"


def southern(shapes: Shapes | None) -> Array | bool:
    """Which events lie south of the equator, where the seasons are the other way round."""
    if shapes is None or not len(shapes):
        return False
    points = anchor(shapes)
    assert points.x is not None and points.y is not None
    x, y = np.meshgrid(*(np.linspace(axis.min(), axis.max(), 5) for axis in (points.x, points.y)))
    south = np.asarray(to_lonlat(Shapes(shapes.crs, x.ravel(), y.ravel())).y) < 0
    return bool(south[0]) if south.all() == south.any() else np.asarray(to_lonlat(points).y) < 0


def add_time(
    batch: Batch, name: str, start: Times, end: Times | None, bands: HourBands, south: Array | bool
) -> None:
    """Add the items that hold from `start` up to `end`. Where the end is missing, the time is `start`."""
    first = start.values.view(np.int64)
    precision = np.where(np.isnat(start.values), YEAR - 1, start.precision)
    first = last = np.where(precision < YEAR, 0, first)
    timed = precision == TIME
    batch.counters[clock_times(name)] = int(timed.sum())
    batch.counters[midnights(name)] = int((timed & (first % _DAY == 0)).sum())
    if end is not None:
        last, precision = _window(first, precision, start.dated, end)
        batch.counters[backwards(name)] = int((last < first).sum())
        precision = np.where(last < first, YEAR - 1, precision)

    def add(part: str, wording: str, names: list[str], codes: Array, holds: Array) -> None:
        field = Field(f"{name}.{part}", "time", covered_by=(name,), lead="")
        values = text_values(names, np.where(holds, codes, -1), ordered=part != "year")
        batch.values[Variable(field, asked=False, categorical=True, wording=wording)] = values

    minute = first % _DAY // 60
    inside = (precision == TIME) & (last // 60 - first // 60 < bands.left[minute])
    add("hour", "in the {}", bands.names, bands.band[minute], inside)
    if not start.dated:
        return
    by_day = _by_day(first // _DAY, last // _DAY, precision >= YEAR)

    def period(needs: int, number: Callable[[Array], Array], code: Callable[[Array], Array]) -> Any:
        """Each row's code, and whether its window lies in one such period. Periods are numbered in turn."""
        holds = precision >= needs
        if end is not None:
            holds &= by_day(number, 0) == by_day(number, 1)
        return by_day(lambda days: code(number(days)), 0), holds

    def months(days: Array) -> Array:
        return np.asarray(days.astype("datetime64[D]").astype("datetime64[M]"), np.int64)

    def week_parts(days: Array) -> Array:
        week, weekday = np.divmod(days + 3, 7)  # day 0, 1 January 1970, was a Thursday
        return np.asarray(week * 2 + (weekday >= 5))

    add("weekday", "on a {}", WEEKDAYS, *period(DAY, lambda days: days + 3, lambda day: day % 7))
    add("weekend", "weekend {}", ["no", "yes"], *period(DAY, week_parts, lambda part: part % 2))
    add("month", "in {}", MONTHS, *period(MONTH, months, lambda month: month % 12))
    season, holds = period(MONTH, lambda days: (months(days) + 1) // 3, lambda season: season % 4)
    add("season", "in {}", SEASONS, season ^ np.multiply(south, 2, dtype=np.int32), holds)
    year, holds = period(YEAR, lambda days: months(days) // 12, lambda year: year + 1970)
    years = range(year[holds].min(), year[holds].max() + 1) if holds.any() else range(0)
    add("year", "in {}", [str(each) for each in years], year - years.start, holds)


def _window(first: Array, precision: Array, dated: bool, end: Times) -> tuple[Array, Array]:
    """The last second of each window, and how precisely both its ends were written."""
    known = ~np.isnat(end.values) & (precision >= YEAR)
    last = np.where(known, end.values.view(np.int64), first)
    if not (dated and end.dated):  # an end with no date is the next time that the clock shows it
        last = first + (last - first) % _DAY
    precision = np.where(known, np.minimum(precision, end.precision), precision)
    # An end written as a day or a month takes in all of it, so it is not before a start within it.
    for unit, level in ("D", DAY), ("M", MONTH), ("Y", YEAR):
        coarse = np.flatnonzero(known & (end.precision == level))
        until = (end.values[coarse].astype(f"M8[{unit}]") + np.ones(1, f"m8[{unit}]")).astype("M8[s]")
        last[coarse] = until.view(np.int64)
    return last - (last > first), precision


def _by_day(first: Array, last: Array, known: Array) -> Callable[[Callable[[Array], Array], int], Array]:
    """Calendar arithmetic is slow, so it is done once for each day between the extremes."""
    low, high = (int(first[known].min()), int(last[known].max())) if known.any() else (0, 0)
    days = np.arange(low, high + 1)
    places = [np.where(known, ends - low, 0) for ends in (first, last)]
    return lambda function, which: function(days).astype(np.int32)[places[which]]
