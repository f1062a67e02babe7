"""The ways that dates and times are written.

A million dates have only a few shapes, such as `00/00/0000 0:00 PM` with every digit as 0. Each shape is
parsed once, which says where the digits of each part lie in all the dates that have it.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from gsar.base.arrays import Array, Ragged
from gsar.reading.geometry import buffers

ABSENT = -10_000  # a part that was not written
# `first`, `second` and `third` are the parts of a date whose order its spelling leaves open.
PARTS = ("year", "month", "day", "first", "second", "third", "hour", "minute", "seconds", "offset")

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:size]: at for at, name in enumerate(_MONTHS, 1) for size in (3, 4, len(name))}
_NAME = rf"(?P<name>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = "(?P<day>00?)(?:st|nd|rd|th|[.])?"
_DATES = [
    "(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)日?",
    "(?P<year>0000)(?P<month>00)(?P<day>00)",
    "(?P<first>00?)[-/.] ?(?P<second>00?)[-/.] ?(?P<year>0000)",
    "(?P<first>00?)[-/.](?P<second>00?)[-/.](?P<third>00)",
    f"{_DAY}(?: of)?[-/ ]?{_NAME}[-/, ]*(?P<year>0000|00)",
    f"{_NAME}[-/ ]{_DAY}[-/, ]+(?P<year>0000|00)",
    f"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}",
]
_PERIODS = [
    "(?P<year>0000)(?:[-/](?P<month>00?))?",
    "(?P<month>00?)[-/](?P<year>0000)",
    f"{_NAME}[-/, ]*(?P<year>0000)",
    f"(?P<year>0000)[-/ ]{_NAME}",
]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_ZONE = r"(?:\s?(?P<utc>Z|UTC|GMT))?(?:\s?(?P<sign>[-+])(?P<hours>00?)(?::?(?P<minutes>00))?)?"
_HALF = r"(?:\s?(?P<half>[ap])\.?m\.?)?"
_CLOCK = rf"(?P<hour>00?)(?=[:h]0|\s?[ap]\.?m)(?:[:h](?P<minute>00)(?::(?P<seconds>00)(?:[.,]0+)?)?)?{_HALF}"
_PACKED_CLOCK = "(?P<hour>00)[.]?(?P<minute>00)(?:[.]?(?P<seconds>00))?"
_LOCAL_ZONE = "(?: (?-i:[A-Z]{1,3}[SDE]T))?"  # such as PDT, which the clock time already follows
_FORMS = [
    *(f"{_WEEKDAY}{date}(?:(?:T|:|,? +(?:at )?){_CLOCK}{_ZONE}{_LOCAL_ZONE})?" for date in _DATES),
    *(f"{date}[T ]{_PACKED_CLOCK}{_ZONE}" for date in _DATES[:3]),
    *_PERIODS,
    _CLOCK + _ZONE,
]
_LONGEST = 80


def match(shape: str) -> re.Match[str] | None:
    forms = _FORMS if len(shape) <= _LONGEST else []
    return next(filter(None, (re.fullmatch(form, shape, re.IGNORECASE) for form in forms)), None)


def split(texts: Any) -> tuple[dict[str, Array], int | None]:
    """The parts of each text in an Arrow array, and the position of the first text that is no time."""
    parts = {name: np.full(len(texts), ABSENT, np.int16) for name in PARTS}
    for shape, rows, digits in _by_shape(texts):
        found = match(shape)
        if found is None:
            return parts, int(np.arange(len(texts))[rows][0])
        for name, values in _parts(found, digits).items():
            parts[name][rows] = values
    return parts, None


def _by_shape(texts: Any) -> Iterator[tuple[str, Any, Array]]:
    """Each shape, the rows that have it, and a matrix of their bytes."""
    if texts.null_count == len(texts):
        return
    texts = pa.concat_arrays([texts]) if texts.offset else texts
    starts, data = buffers(texts)
    zeroed = pa.py_buffer(data.tobytes().translate(bytes.maketrans(b"123456789", b"0" * 9)))
    shapes = pa.Array.from_buffers(texts.type, len(texts), [*texts.buffers()[:2], zeroed]).dictionary_encode()
    count = len(shapes.dictionary)
    codes = np.asarray(shapes.indices.fill_null(count)).astype(np.min_scalar_type(count))
    groups = Ragged.grouped(codes, np.arange(len(codes)), count + 1) if codes.any() else None
    for code, shape in enumerate(shapes.dictionary):
        rows = slice(None) if groups is None else groups.at(code)
        yield shape.as_py(), rows, sliding_window_view(data, len(shape.as_buffer()))[starts[:-1][rows]]


def _parts(found: re.Match[str], digits: Array) -> dict[str, Any]:
    written = {name: text for name, text in found.groupdict().items() if text}

    def number(name: str) -> Array:
        value = np.zeros(len(digits), np.int16)
        if name in written:
            start = len(found.string[: found.start(name)].encode())
            for at in range(start, start + len(written[name])):
                value = 10 * value + (digits[:, at] - ord("0"))
        return value

    parts: dict[str, Any] = {name: number(name) for name in PARTS if name in written}
    if "name" in written:
        parts["month"] = _MONTH_NUMBERS[written["name"].casefold()]
    if written.get("year") == "00":
        parts["year"] = full_year(parts["year"])
    if "half" in written:
        hour, afternoon = parts["hour"], written["half"] in "pP"
        parts["hour"] = np.where(hour > 12, hour if afternoon else 99, hour % 12 + 12 * afternoon)
    if "utc" in written or "sign" in written:
        parts["offset"] = (60 * number("hours") + number("minutes")) * (
            -1 if written.get("sign") == "-" else 1
        )
    return parts


def full_year(two_digits: Array) -> Array:
    """As POSIX has it: 69 is 1969, and 68 is 2068."""
    return two_digits + np.where(two_digits < 69, 2000, 1900)
