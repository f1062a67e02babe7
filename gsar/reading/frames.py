"""Sources that come with their types: frames, Arrow tables and Parquet files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gsar.base.errors import GsarError
from gsar.base.runtime import threads
from gsar.base.shapes import Shapes
from gsar.reading.archives import reporting
from gsar.reading.cells import to_frame
from gsar.reading.geometry import from_objects, from_wkb, parse_crs
from gsar.reading.locations import columns_to_read
from gsar.reading.table import Contents, Request, column_names


def read_frame(source: Any, request: Request) -> Contents:
    """The columns of a DataFrame or GeoDataFrame, not copied."""
    is_shape = [getattr(dtype, "name", "") == "geometry" for dtype in source.dtypes]
    positions = {name: at for at, name in enumerate(column_names(source.columns)) if not is_shape[at]}
    shapes = None
    if any(is_shape) and request.wants_own_shapes:
        active = getattr(source, "active_geometry_name", None)
        chosen = source[active] if active in source.columns else source.iloc[:, is_shape.index(True)]
        shapes = from_objects(np.asarray(chosen.array), chosen.array.crs)
    names = columns_to_read(list(positions), request, has_shapes=shapes is not None)
    columns = {name: source.iloc[:, positions[name]] for name in names}
    return Contents(pd.DataFrame(columns, index=source.index, copy=False), list(positions), shapes)


def read_arrow(table: Any, request: Request) -> Contents:
    return _read_columns(table.schema, table.select, request)


def read_parquet(path: Path, request: Request) -> Contents:
    """One Parquet file, or a folder of them."""
    import pyarrow.parquet as pq

    def fetch(fields: list[str]) -> Any:
        if path.is_dir():
            return pq.read_table(path, columns=fields, use_threads=threads() > 1)
        with pq.ParquetFile(path, read_dictionary=_repeating(path, fields)) as file:
            return file.read(fields, use_threads=threads() > 1)

    with reporting(request.name, pa.ArrowException):
        schema = pq.ParquetDataset(path).schema if path.is_dir() else pq.read_schema(path)
        return _read_columns(schema, fetch, request)


def _repeating(path: Path, fields: list[str]) -> list[str]:
    """The text columns that are stored so tightly that they must be a few values, repeated."""
    import pyarrow.parquet as pq

    about = pq.read_metadata(path)
    chunks = map(about.row_group(0).column, range(about.num_columns)) if about.num_row_groups else ()
    return [
        chunk.path_in_schema
        for at, chunk in enumerate(chunks)
        if chunk.path_in_schema in fields
        and about.schema.column(at).logical_type.type == "STRING"
        and chunk.total_uncompressed_size < 4 * chunk.num_values
    ]


def _read_columns(schema: Any, fetch: Callable[[list[str]], Any], request: Request) -> Contents:
    geometry = _geometry_columns(schema)
    boxes = {about.get("covering", {}).get("bbox", {}).get("xmin", [""])[0] for about in geometry.values()}
    fields = {
        name: field
        for name, field in zip(column_names(schema.names), schema.names, strict=True)
        if field not in geometry and field not in boxes and not field.startswith("__index_level_")
    }
    shape_fields = list(geometry)[:1] if request.wants_own_shapes else []
    names = columns_to_read(list(fields), request, has_shapes=bool(shape_fields))
    table = fetch([fields[name] for name in names] + shape_fields)
    frame = to_frame({name: table[fields[name]] for name in names}, table.num_rows)
    shapes = [_shapes(table[field], geometry[field], request.name) for field in shape_fields]
    return Contents(frame, list(fields), *shapes)


def _geometry_columns(schema: Any) -> dict[str, dict[str, Any]]:
    """What GeoParquet or GeoArrow metadata says of each column of shapes, the main one first."""
    if stated := (schema.metadata or {}).get(b"geo"):
        about = json.loads(stated)
        order = sorted(about["columns"], key=lambda name: name != about["primary_column"])
        return {name: {"crs": "OGC:CRS84"} | about["columns"][name] for name in order if name in schema.names}
    columns = {}
    for field in schema:
        tags = field.metadata or {}
        kind, details = tags.get(b"ARROW:extension:name", b"").decode(), tags.get(b"ARROW:extension:metadata")
        if kind.startswith("geoarrow."):
            columns[field.name] = json.loads(details or "{}") | {"encoding": kind.removeprefix("geoarrow.")}
    return columns


def _shapes(column: Any, about: dict[str, Any], name: str) -> Shapes:
    crs, encoding = parse_crs(about.get("crs")), about.get("encoding", "wkb").lower()
    if encoding == "wkb":
        return from_wkb(column, crs, name)
    if encoding == "point" and pa.types.is_struct(column.type):
        return Shapes(crs, *(np.asarray(axis, np.float64) for axis in column.flatten()[:2]))
    import geopandas

    field = pa.field("shape", column.type, metadata={"ARROW:extension:name": f"geoarrow.{encoding}"})
    try:
        objects = geopandas.GeoDataFrame.from_arrow(pa.table([column], schema=pa.schema([field])))["shape"]
    except (TypeError, ValueError) as error:
        raise GsarError(f"{name} holds its shapes as {encoding!r}. Save them as WKB.") from error
    return from_objects(np.asarray(objects.array), crs)
