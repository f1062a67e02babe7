"""Shapes from ordinary columns: a pair of coordinates, or WKT."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.base.shapes import Shapes
from gsar.reading.cells import MISSING, numbers, texts_of, without
from gsar.reading.geometry import from_objects, from_wkb, from_wkt
from gsar.reading.table import Request

# Each pair of patterns is the name of x and of y, in lower case, with single spaces between words.
# What the groups capture must be the same in both: `pickup lon` goes with `pickup lat`.
_BEFORE = "((?:point|coord|coords|coordinate|geo|gps|utm|map|pos|centroid|location|loc)?) ?"
_AFTER = " ?((?:coord|coords|coordinate|coordinates|coord cd|koordinate|pos|utm|m|ft)?)"
_DEGREES = [
    ("(.*?) ?longitude ?(.*)", "(.*?) ?latitude ?(.*)"),
    (r"(.*?) ?\b(?:lon|lng|long)\b ?(.*)", r"(.*?) ?\blat(?:itude)?\b ?(.*)"),
    ("(intpt)lon(.*)", "(intpt)lat(.*)"),
    ("(?:longitud|longitudine|längengrad|laengengrad)", "(?:latitud|latitudine|breitengrad)"),
]
_PLANE = [
    (f"{_BEFORE}x{_AFTER}", f"{_BEFORE}y{_AFTER}"),
    ("(.*?) ?eastings? ?(.*)", "(.*?) ?northings? ?(.*)"),
]
_SHAPE_NAME = re.compile(r"(.* )?(wkt|wkb|geom|geometry)( .*)?|shape|(multi)?polygon")
_PLACE_NAME = re.compile(r"(.* )?(location|geolocation|point|georeference|coordinates)( .*)?")
_SHAPE_TEXT = re.compile(
    r"(SRID=\d+;)?(MULTI)?(POINT|LINESTRING|POLYGON|GEOMETRYCOLLECTION) ?[ZM]* ?(\(|EMPTY)"
    r"|0[01][0-9A-F]{40,}$",
    re.IGNORECASE,
)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _pairs(names: Sequence[str], request: Request) -> list[tuple[str, str]]:
    """The equally likely pairs of coordinate columns. Degrees come first, unless the CRS is a plane."""
    if request.x is not None and request.y is not None:
        return [
            (pick(request.x, names, "column", request.name), pick(request.y, names, "column", request.name))
        ]
    words = {name: _words(name) for name in names}
    plane = request.crs is not None and not request.crs.is_geographic
    for patterns in (_PLANE, _DEGREES) if plane else (_DEGREES, _PLANE):
        pairs: dict[tuple[str, str], bool] = {}
        for pair in patterns:
            xs, ys = (
                {found.groups(): name for name in names if (found := re.fullmatch(pattern, words[name]))}
                for pattern in pair
            )
            pairs |= {(xs[rest], ys[rest]): any(rest) for rest in xs if rest in ys and xs[rest] != ys[rest]}
        if pairs:
            return [pair for pair, qualified in pairs.items() if not qualified] or list(pairs)
    return []


def _shape_columns(names: Sequence[str], request: Request) -> list[str]:
    """The columns whose names say that they may hold whole shapes."""
    patterns = [_SHAPE_NAME] if _pairs(names, request) else [_SHAPE_NAME, _PLACE_NAME]
    found = [name for pattern in patterns for name in names if pattern.fullmatch(_words(name))]
    return found if request.x is None else []


def placing_columns(names: Sequence[str], request: Request) -> set[str]:
    """The columns that may say where each row lies."""
    if request.geometry == "none":
        return set()
    return {name for pair in _pairs(names, request) for name in pair}.union(_shape_columns(names, request))


def columns_to_read(names: Sequence[str], request: Request, *, has_shapes: bool = False) -> list[str]:
    placing = set() if has_shapes else placing_columns(names, request)
    return [name for name in names if name in placing or request.asks_for(name)]


def locate(frame: pd.DataFrame, names: list[str], request: Request) -> tuple[Shapes | None, tuple[str, ...]]:
    """The shapes that the frame's columns give, and which columns those are."""
    for name in _shape_columns(names, request):
        if (shapes := _whole_shapes(frame[name], f"Column {name!r} of {request.name}")) is not None:
            return shapes, (name,)
    pairs = _pairs(names, request)
    if len(pairs) == 1:
        return Shapes(None, *(_coordinate(frame[name], request.name) for name in pairs[0])), pairs[0]
    if request.geometry != "required":
        return None, ()
    if pairs:
        raise GsarError(
            f"{request.name} has several pairs of coordinates: {', '.join(map(' and '.join, pairs))}. "
            f"Choose one, as in x={pairs[0][0]!r}, y={pairs[0][1]!r}."
        )
    shown = ", ".join(repr(name[:40]) for name in names[:15]) + (", ..." if len(names) > 15 else "")
    raise GsarError(
        f"{request.name} has no shapes, and no columns named like coordinates (its columns: {shown}), so its "
        "rows cannot be placed. Name the coordinate columns with x= and y=, or call a column of WKT 'wkt'."
    )


def _whole_shapes(column: pd.Series, where: str) -> Shapes | None:
    present = np.flatnonzero(column.notna())[:20]
    sample: list[Any] = column.iloc[present].tolist()
    if any(isinstance(value, shapely.Geometry) for value in sample):
        objects = column.to_numpy(object)
        return from_objects(np.where(shapely.is_geometry(objects), objects, np.array(None)), None)
    if sample and all(isinstance(value, bytes) and value[:1] in b"\0\1" for value in sample):
        return from_wkb(pa.array(column, pa.large_binary(), from_pandas=True), None, where)
    if any(isinstance(value, str) and _SHAPE_TEXT.match(value.strip()) for value in sample):
        texts, positions = texts_of(column)
        texts = without(texts, MISSING)
        return from_wkt(texts if positions is None else texts.take(positions), where)
    return None


def _coordinate(column: pd.Series, source: str) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return np.ascontiguousarray(column.to_numpy(np.float64, na_value=np.nan))
    texts, positions = texts_of(column)
    values, stray = numbers(texts, None)
    if values is None:
        raise GsarError(
            f"Column {column.name!r} of {source} gives coordinates, but {stray}. Write each as a plain "
            "number or leave it blank, or name other columns with x= and y=."
        )
    return np.array(values if positions is None else values.take(positions), np.float64)
