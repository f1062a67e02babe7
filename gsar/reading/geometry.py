"""Shapely objects, WKB and WKT to `Shapes`, in which plain points are only their coordinates."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from numpy.lib.stride_tricks import sliding_window_view
from pyproj import CRS
from pyproj.exceptions import CRSError

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.runtime import in_parallel, spans
from gsar.base.shapes import Shapes

# The WKB types of a point: plain; with Z, M or both in ISO's numbering; and with Z in the older one.
_POINT_TYPES = [1, 1001, 2001, 3001, 0x80000001]
_POINT_BYTES = 21  # byte order, type, x, y
_WKT_POINT = r"^(?i:POINT) ?[ZM]* ?\( ?(?P<x>-?[0-9]+\.?[0-9]*) (?P<y>-?[0-9]+\.?[0-9]*)(?: [^()]*)?\)$"


class CurveError(GsarError):
    """Arcs, which shapely cannot hold."""


def parse_crs(crs: Any) -> CRS | None:
    try:
        return None if crs is None else CRS.from_user_input(crs)
    except CRSError as error:
        raise GsarError(
            f"{str(crs)[:80]!r} is no known CRS. Give its code, as in crs='EPSG:4326'."
        ) from error


def from_objects(geometry: Array, crs: CRS | None) -> Shapes:
    if not _only_points(geometry[:100]):
        return Shapes(crs, geometry=geometry)
    x, y = np.empty(len(geometry)), np.empty(len(geometry))

    def take_points(span: tuple[int, int]) -> bool:
        part = slice(*span)
        x[part], y[part] = shapely.bounds(geometry[part]).T[:2]  # one pass; get_x raises on an empty point
        return _only_points(geometry[part])

    if all(in_parallel(take_points, spans(len(geometry), largest=32_768))):
        return Shapes(crs, x, y)
    return Shapes(crs, geometry=geometry)


def _only_points(geometry: Array) -> bool:
    return bool(shapely.is_empty(geometry[shapely.get_type_id(geometry) > 0]).all())


def from_wkb(column: Any, crs: CRS | None, where: str) -> Shapes:
    """From an Arrow column of WKB."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    chunks = [getattr(chunk, "storage", chunk).cast(pa.large_binary()) for chunk in chunks if len(chunk)]
    points = [np.empty((2, 0)), *in_parallel(_wkb_points, chunks)]
    if all(part is not None for part in points):
        return Shapes(crs, *np.concatenate(points, axis=1, out=np.empty((2, len(column)))))
    return _parsed(shapely.from_wkb, pa.chunked_array(chunks), crs, where)


def _wkb_points(chunk: Any) -> Any:
    """x and y as two rows, if every shape is a little-endian point or missing."""
    present, points = chunk.drop_null(), np.full((2, len(chunk)), np.nan)
    if not len(present):
        return points
    starts, data = buffers(present)
    if np.diff(starts).min() < _POINT_BYTES:
        return None
    records = sliding_window_view(data, _POINT_BYTES)[starts[:-1]].view("u1,<u4,<f8,<f8")[:, 0]
    if (records["f0"] != 1).any() or not np.isin(records["f1"], _POINT_TYPES).all():
        return None
    rows = np.asarray(chunk.is_valid()) if chunk.null_count else slice(None)
    points[0, rows], points[1, rows] = records["f2"], records["f3"]
    return points


def buffers(values: Any) -> tuple[Array, Array]:
    """Where each value of a large string or binary array starts (and the last one ends), and the bytes."""
    _, starts, data = values.buffers()
    return np.frombuffer(starts, np.int64, len(values) + 1, 8 * values.offset), np.frombuffer(data, np.uint8)


def from_wkt(texts: Any, where: str) -> Shapes:
    """From an Arrow column of WKT or, as PostGIS writes them, of `SRID=n;WKT` or hexadecimal WKB."""
    first = texts.drop_null()[0].as_py()
    if first.startswith("0"):
        return _parsed(shapely.from_wkb, texts, None, where)
    prefix = first[: first.find(";") + 1]
    crs = parse_crs(f"EPSG:{prefix[5:-1]}") if prefix else None
    if prefix:
        texts = pc.replace_substring(texts, prefix, "")
    points = pc.extract_regex(texts, _WKT_POINT)
    if points.null_count == texts.null_count:
        return Shapes(crs, *(np.array(axis.cast(pa.float64())) for axis in points.flatten()))
    return _parsed(shapely.from_wkt, texts, crs, where)


def _parsed(parse: Any, column: Any, crs: CRS | None, where: str) -> Shapes:
    try:
        with np.errstate(invalid="ignore"):
            geometry = parse(column.to_numpy(zero_copy_only=False), on_invalid="fix")
    except NotImplementedError as error:
        raise CurveError(
            f"{where} holds curves. Save it as a GeoPackage, from which they are read."
        ) from error
    if len(broken := np.flatnonzero(shapely.is_missing(geometry) & np.asarray(column.is_valid()))):
        raise GsarError(
            f"{where} holds {len(broken):,} shapes that cannot be read, the first in row {broken[0] + 1} "
            f"of the data: {column[int(broken[0])].as_py()[:40]!r}. Repair them, or leave them blank."
        )
    if crs is None and (srid := shapely.get_srid(geometry).max(initial=0)) > 0:
        crs = parse_crs(f"EPSG:{srid}")
    return from_objects(geometry, crs)
