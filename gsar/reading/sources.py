"""The one way in for events, layers and tables."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyproj import CRS

from gsar.base.errors import GsarError
from gsar.base.names import fold
from gsar.base.shapes import Shapes
from gsar.reading.archives import Scratch, local_path
from gsar.reading.formats import choose, layers_in
from gsar.reading.frames import read_arrow, read_frame
from gsar.reading.geometry import parse_crs
from gsar.reading.locations import locate
from gsar.reading.table import Contents, Request, Table
from gsar.reading.text import check_encoding


def read(source: Any, **options: Any) -> Table:
    """One path or frame as a `Table`. The options are those of `read_all`."""
    tables = read_all([source], **options)
    if len(tables) != 1:
        raise GsarError(f"One layer is needed here, but layer= names {len(tables)}. Choose one.")
    return tables[0]


def read_all(
    sources: Any,
    *,
    columns: Iterable[str] | None = None,
    text: Iterable[str] = (),
    geometry: str = "optional",
    crs: Any = None,
    layer: str | Sequence[str] | None = None,
    encoding: str | None = None,
    x: str | None = None,
    y: str | None = None,
) -> list[Table]:
    """A table for each source, or for each of its layers that `layer` names ("*" for all).

    Only `columns` are read, in whatever letter case; those that a source lacks are passed over. Columns in
    `text` are kept as written. `geometry` is "required", "optional" or "none". `crs` declares the CRS of a
    source that states none, and `x` and `y` name its coordinate columns.
    """
    if (x is None) != (y is None):
        raise GsarError("Name both coordinate columns, x= and y=, or neither.")
    check_encoding(encoding)
    wanted = None if columns is None else frozenset(map(fold, columns))
    request = Request("frame", wanted, frozenset(map(fold, text)), geometry, parse_crs(crs), encoding, x, y)
    listed = sources if isinstance(sources, list | tuple) else [sources]
    if not listed:
        raise GsarError("The list of sources is empty. Pass at least one path or frame.")
    tables = []
    for source in listed:
        if isinstance(source, Table):
            tables.append(source)
        elif isinstance(source, str | os.PathLike):
            tables += _read_file(local_path(source), layer, request)
        else:
            tables.append(_finish(_read_object(source, request), request, None))
    return tables


def _read_object(source: Any, request: Request) -> Contents:
    if isinstance(source, pd.Series | pd.DataFrame):
        return read_frame(source.to_frame() if source.ndim == 1 else source, request)
    if hasattr(source, "__arrow_c_stream__"):
        return read_arrow(source if isinstance(source, pa.Table) else pa.table(source), request)
    raise GsarError(
        f"A source is the path of a file, a DataFrame or a GeoDataFrame, not a {type(source).__name__}."
    )


def _read_file(path: Path, layer: str | Sequence[str] | None, request: Request) -> list[Table]:
    names = [None] if layer is None else map(str, layer if isinstance(layer, list | tuple) else [layer])
    with Scratch() as scratch:
        layers, tables = layers_in(path, scratch, request.encoding), []
        for name in names:
            for each in choose(layers, name, path, request.geometry == "required"):
                title = path.name if len(layers) == 1 else f"{path.name}/{each.spellings()[0]}"
                named = replace(request, name=title)
                tables.append(_finish(each.read(named), named, path))
    return tables


def _finish(contents: Contents, request: Request, path: Path | None) -> Table:
    frame, names, shapes = contents
    coordinates: tuple[str, ...] = ()
    if shapes is None and request.geometry != "none":
        shapes, coordinates = locate(frame, names, request)
    if len(coordinates) == 1:  # a column of whole shapes is no attribute
        names = [name for name in names if name not in coordinates]
    kept = [name for name in names if request.asks_for(name)]
    if len(kept) < frame.shape[1]:
        frame = pd.DataFrame({name: frame[name] for name in kept}, index=frame.index, copy=False)
    return Table(
        request.name, frame, shapes if shapes is None else _declare(shapes, request), names, coordinates, path
    )


def _declare(shapes: Shapes, request: Request) -> Shapes:
    if shapes.crs is None or request.crs is None:
        return replace(shapes, crs=shapes.crs or request.crs)
    if not _alike(shapes.crs, request.crs):
        raise GsarError(
            f"{request.name} states its CRS as {shapes.crs.name}, but crs= says {request.crs.name}. crs= "
            "only declares a missing CRS, and nothing needs reprojecting: leave it out. If the stated one is "
            "wrong, correct it with geopandas' set_crs(..., allow_override=True)."
        )
    return shapes


def _alike(stated: CRS, declared: CRS) -> bool:
    stated, declared = stated.to_2d(), declared.to_2d()
    if stated.equals(declared, ignore_axis_order=True):
        return True
    return (code := stated.to_authority()) is not None and code == declared.to_authority()
