"""Columns of dates and times to clock times, each with the precision that it was written in."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from gsar.base.arrays import Array
from gsar.base.errors import GsarError, warn
from gsar.base.runtime import in_parallel, spans
from gsar.reading.cells import MISSING, is_number, numbers, texts_of, without
from gsar.reading.spellings import ABSENT, PARTS, full_year, match, split

YEAR, MONTH, DAY, TIME = range(4)
_ORDERS = ("DMY", "MDY", "YMD")
_NAT = np.datetime64("NaT", "s")
_DAY_SECONDS = 86_400
_SERIAL_OF_1970 = 25_569  # in a spreadsheet's count of days
# The day on which each month begins, counted from 1970, for the years 0 to 9999.
_MONTH_STARTS = (
    (np.arange(120_001) - 12 * 1970).astype("datetime64[M]").astype("datetime64[D]").view(np.int64)
)


class Times(NamedTuple):
    values: Array  # datetime64[s]: the time on the local clock, NaT where missing
    precision: Array  # int8: YEAR, MONTH, DAY or TIME
    dated: bool  # false for clock times with no date, which are held as times on 1 January 1970


def looks_like_times(column: pd.Series) -> bool:
    """Whether the column's first values are dates or clock times. Bare numbers never are."""
    if column.dtype.kind in "Mbiufc":
        return bool(column.dtype.kind == "M")
    leading = column.iloc[:1000].dropna()
    sample = [str(value).strip() for value in (leading if len(leading) else column.dropna()).iloc[:20]]
    sample = [text for text in sample if text not in MISSING]
    if not sample or not all(match(re.sub("[0-9]", "0", text)) and not text.isdecimal() for text in sample):
        return False
    parts, _ = split(pa.array(sample, pa.large_string()))  # codes such as 2015-47 have the shape of a date
    return any(_valid(_ordered(parts, order)).all() for order in _ORDERS)


def parse_times(column: pd.Series, *, timezone: str | None = None, order: str | None = None) -> Times:
    """The times as written or, where they carry a UTC offset and `timezone` is given, as its clocks read.

    `order` ("DMY", "MDY" or "YMD") is needed only where the dates themselves leave it open.
    """
    if order is not None and str(order).upper() not in _ORDERS:
        raise GsarError(f"The order of a date is 'DMY', 'MDY' or 'YMD', not {order!r}.")
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind in "Miuf":
        column = pd.Series(np.asarray(column), name=column.name)
    if column.dtype.kind == "M":
        return _from_stamps(column, timezone)
    if column.dtype.kind == "m" and column.dropna().between(pd.Timedelta(0), pd.Timedelta(days=1)).all():
        return _clock(column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
    if column.dtype.kind in "iuf":
        return _from_numbers(column, timezone)
    texts, positions = texts_of(column)
    texts = without(texts, MISSING)
    if (
        all(map(is_number, texts[:20].drop_null().to_pylist()))
        and (bare := numbers(texts, ".")[0]) is not None
    ):
        times = _from_numbers(pd.Series(np.asarray(bare, np.float64), name=column.name), timezone)
    else:
        times = _from_texts(texts, f"Column {column.name!r}", timezone, order and order.upper())
    if positions is None:
        return times
    rows = np.asarray(positions.cast(pa.int64()).fill_null(len(texts)))
    return Times(
        np.append(times.values, _NAT)[rows], np.append(times.precision, np.int8(YEAR))[rows], times.dated
    )


def _local(utc: Array, timezone: str) -> Array:
    try:
        converted = pd.DatetimeIndex(utc, tz="UTC").tz_convert(timezone)
    except (KeyError, ValueError, TypeError, OSError) as error:
        raise GsarError(
            f"There is no time zone {timezone!r}. Name one like 'America/Los_Angeles'."
        ) from error
    return np.asarray(converted.tz_localize(None), "datetime64[s]")


def _warn_unzoned(where: str, timezone: str) -> None:
    _local(np.array([], "datetime64[s]"), timezone)
    warn(f"{where} states no UTC offset, so its times are taken as already those of {timezone}.")


def _from_stamps(column: pd.Series, timezone: str | None) -> Times:
    stamps = pd.DatetimeIndex(column)
    values = np.asarray(stamps.tz_localize(None), "datetime64[s]")
    # A type that must hold a time of day says midnight where there is none.
    timed = bool(((values.view(np.int64) % _DAY_SECONDS != 0) & ~np.isnat(values)).any())
    if timed and timezone is not None and stamps.tz is None:
        _warn_unzoned(f"Column {column.name!r}", timezone)
    elif timed and timezone is not None:
        values = _local(np.asarray(stamps.tz_convert(None), "datetime64[s]"), timezone)
    return Times(values, np.full(len(values), TIME if timed else DAY, np.int8), True)


def _clock(seconds: Array) -> Times:
    values = (seconds.round() % _DAY_SECONDS).astype("datetime64[s]")
    return Times(values, np.full(len(values), TIME, np.int8), False)


def _from_numbers(column: pd.Series, timezone: str | None) -> Times:
    """Hours, years, 2130 for 21:30, 20150131, a spreadsheet's serial days, or Unix time: told by range."""
    values = column.to_numpy(np.float64, na_value=np.nan)
    known = values[~np.isnan(values)]
    low, high, whole = known.min(initial=np.inf), known.max(initial=0), bool((known == known.round()).all())

    def stamps(seconds: Array) -> pd.Series:
        return pd.Series(seconds.round().astype("datetime64[s]"), name=column.name)

    if whole and ((low >= 1500 and high <= 2100) or (low >= 1500_01_01 and high <= 2100_12_31)):
        texts = pa.array(values, from_pandas=True).cast(pa.int64()).cast(pa.large_string())
        return _from_texts(texts, f"Column {column.name!r}", None, None)
    if low >= 0 and high <= 24:
        return _clock(values * (_DAY_SECONDS if high < 1 else 3600))  # below 1, a spreadsheet's part of a day
    if whole and low >= 0 and high <= 2400 and (known % 100 < 60).all():
        return _clock(values // 100 * 3600 + values % 100 * 60)
    if low >= 10_000 and high <= 80_000:
        return _from_stamps(stamps((values - _SERIAL_OF_1970) * _DAY_SECONDS), timezone)
    for per_second in (1, 1000):
        if low >= 1e8 * per_second and high <= 5e9 * per_second:
            if timezone is None:
                raise GsarError(
                    f"Column {column.name!r} holds Unix times, which do not say what the local clock read. "
                    "Pass timezone=, such as 'America/Los_Angeles' or 'UTC'."
                )
            return _from_stamps(stamps(values / per_second).dt.tz_localize("UTC"), timezone)
    raise GsarError(
        f"Column {column.name!r} holds numbers from {low:g} to {high:g}, which are no dates or times. "
        "Write them like 2015-01-31 23:30."
    )


def _from_texts(texts: Any, where: str, timezone: str | None, order: str | None) -> Times:
    def refusal(position: Any, fault: str) -> GsarError:
        return GsarError(
            f"{where} holds {texts[int(position)].as_py()[:60]!r}, {fault}. "
            "Write it like 2015-01-31 23:30, or leave it blank."
        )

    def split_span(span: tuple[int, int]) -> dict[str, Array]:
        parts, stray = split(texts[slice(*span)])
        if stray is not None:
            raise refusal(span[0] + stray, "which is no date or time that gsar knows")
        return parts

    pieces = in_parallel(split_span, spans(len(texts), largest=100_000))
    parts = {name: np.concatenate([piece[name] for piece in pieces]) for name in PARTS}
    if (parts["first"] != ABSENT).any():
        order = order or _only_order(parts, texts, where)
        parts = _ordered(parts, order)
    if not (valid := _valid(parts)).all():
        raise refusal(valid.argmin(), f"which is no real date or time{f' in {order} order' if order else ''}")
    present, has_date, has_clock = np.asarray(texts.is_valid()), parts["year"] >= 0, parts["hour"] >= 0
    dated = bool(has_date.any() or not present.any())
    if dated and (undated := present & ~has_date).any():
        raise refusal(undated.argmax(), "a time with no date, among dates")
    seconds = _seconds(parts) if dated else _seconds(parts) % _DAY_SECONDS
    values = np.where(present, seconds.view("datetime64[s]"), _NAT)
    if timezone is not None and has_clock.any():
        if (zoned := parts["offset"] != ABSENT).any() and not dated:
            raise refusal(zoned.argmax(), f"which cannot be converted to {timezone} without a date")
        if not zoned.any():
            _warn_unzoned(where, timezone)
        values[zoned] = _local(values[zoned] - parts["offset"][zoned].astype("timedelta64[m]"), timezone)
    precision = (parts["month"] > 0).astype(np.int8) + (parts["day"] > 0)
    precision[has_clock] = TIME
    return Times(values, precision, dated)


def _ordered(parts: dict[str, Array], order: str) -> dict[str, Array]:
    """The parts, with those of dates such as 03/04/2015 and 03/04/15 taken in this order."""
    is_open, short = parts["first"] != ABSENT, parts["third"] != ABSENT
    meant = dict(zip(order, (parts["first"], parts["second"], parts["third"]), strict=True))
    return parts | {
        "year": np.where(short, full_year(meant["Y"]), parts["year"]),
        "month": np.where(is_open, meant["M"], parts["month"]),
        "day": np.where(is_open, np.maximum(meant["D"], 0), parts["day"]),
    }


def _only_order(parts: dict[str, Array], texts: Any, where: str) -> str:
    """The one order in which the dates are real, or else the one in which most are."""
    readings = {order: _ordered(parts, order) for order in _ORDERS}
    real = {order: int(_valid(reading).sum()) for order, reading in readings.items()}
    best, *others = (order for order in _ORDERS if real[order] == max(real.values()))
    for other in others if real[best] == len(texts) else ():
        # Nearly any dd/mm/yy is also a yy/mm/dd. A year that hardly changes tells them apart.
        years = [len(np.unique(readings[order]["year"])) for order in (best, other)]
        differs = _seconds(readings[best]) != _seconds(readings[other])
        if differs.any() and years[1] < 3 * years[0]:
            raise GsarError(
                f"{where} holds dates such as {texts[int(differs.argmax())].as_py()!r}, which could be in "
                f"{best} or {other} order, and no value settles it. "
                f"Pass date_order={best!r} or date_order={other!r}."
            )
    return best


def _month_numbers(parts: dict[str, Array]) -> Array:
    year = np.where(parts["year"] == ABSENT, 1970, parts["year"]).astype(np.int32)
    return np.asarray(12 * year + parts["month"].clip(1, 12) - 1)


def _valid(parts: dict[str, Array]) -> Array:
    month, day, hour, minute = parts["month"], parts["day"], parts["hour"], parts["minute"]
    valid = (month != 0) & (month <= 12) & (day != 0) & (minute < 60) & (parts["seconds"] <= 60)
    valid &= (hour < 24) | ((hour == 24) & (minute <= 0))
    return np.asarray(valid & (day <= np.diff(_MONTH_STARTS).astype(np.int8)[_month_numbers(parts)]))


def _seconds(parts: dict[str, Array]) -> Array:
    days = _MONTH_STARTS[_month_numbers(parts)] + (np.maximum(parts["day"], 1) - 1)
    minutes = np.maximum(parts["hour"], 0) * 60 + np.maximum(parts["minute"], 0)
    return np.asarray((days * 1440 + minutes) * 60 + parts["seconds"].clip(0, 59))
