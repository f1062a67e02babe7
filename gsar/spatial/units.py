"""Distances as people write them."""

import re
from typing import NamedTuple

from gsar.base.errors import GsarError
from gsar.base.names import fold, tidy

_UNITS = {
    "mm millimeter millimetre": 0.001,
    "cm centimeter centimetre": 0.01,
    "m meter metre": 1.0,
    "km kilometer kilometre": 1000.0,
    "in inch inches": 0.0254,
    "ft foot feet": 0.3048,
    "yd yard": 0.9144,
    "mi mile": 1609.344,
    "nmi": 1852.0,
}
_METRES = {name: metres for names, metres in _UNITS.items() for name in names.split()}
_METRES |= {f"{name}s": metres for name, metres in _METRES.items() if name not in ("m", "inches")}
_WRITTEN = re.compile(
    r"(?P<number>[1-9]\d{0,2}(,\d{3})+\.\d+|[1-9]\d{0,2}(,\d{3})+|(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?)"
    r" ?(?P<unit>[a-z]+)\.?",
    re.ASCII,
)
_LEAST, _MOST = 0.001, 20_000_000  # metres: a millimetre, and half way round the Earth


class Distance(NamedTuple):
    metres: float
    text: str


def parse_distance(written: object) -> Distance:
    """Read a distance such as "500 ft", "0.5 mi" or "1,200 metres".

    >>> parse_distance("1.5KM")
    Distance(metres=1500.0, text='1.5 km')
    """
    if isinstance(written, Distance):
        return written
    shown = repr(tidy(written)[:60])
    match = _WRITTEN.fullmatch(fold(written)) if isinstance(written, str) else None
    if not match or match["unit"] not in _METRES:
        raise GsarError(
            f"Cannot read {shown} as a distance. Write a positive number, with a point for decimals, and a "
            "unit (mm, cm, m, km, in, ft, yd, mi or nmi), such as '500 ft' or '0.5 km'."
        )
    number, unit = match["number"], match["unit"]
    if re.fullmatch(r"\d+,\d{3}", number) and _METRES[unit] >= 1000:
        raise GsarError(
            f"The comma in the distance {shown} could mark thousands or decimals. "
            f"Write '{number.replace(',', '')} {unit}' or '{number.replace(',', '.')} {unit}'."
        )
    metres = float(number.replace(",", "")) * _METRES[unit]
    if not _LEAST <= metres <= _MOST:
        raise GsarError(f"The distance {shown} is out of range. Give one from 1 mm to 20000 km.")
    return Distance(metres, f"{number} {unit}")
