"""Shapefiles, GeoPackages, GeoJSON, FlatGeobuf and geodatabases, through GDAL."""

import codecs
import json
import shutil
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from gsar.base.errors import GsarError
from gsar.reading.archives import Scratch, reporting, starts_with
from gsar.reading.cells import to_frame
from gsar.reading.geometry import CurveError, from_wkb, parse_crs
from gsar.reading.locations import columns_to_read
from gsar.reading.table import Contents, Request, column_names
from gsar.reading.text import decode, detect, read_bytes

# GDAL goes by content, and some of its formats fetch from the network. So a file must be what it is named.
SIGNATURES: dict[str, bytes | tuple[bytes, ...]] = {
    ".shp": b"\0\0\x27\x0a",
    ".gpkg": b"SQLite format 3\0",
    ".fgb": b"fgb\3",
    ".dbf": tuple(bytes([version]) for version in (3, 4, 5, 0x30, 0x31, 0x32, 0x83, 0x8B, 0xF5)),
}
JSON_SUFFIXES = (".geojson", ".json", ".topojson")
_UNSTATED_CODE_PAGES = (b"\0", b"\x57")  # in a .dbf header: none, and "that of the computer that wrote it"
_FILTERING = threading.Lock()  # warning filters belong to the whole process


def sibling(path: Path, suffix: str) -> Path | None:
    """The file beside `path` that has this suffix, in small or capital letters."""
    return next((each for each in map(path.with_suffix, (suffix, suffix.upper())) if each.exists()), None)


def gdal_address(path: Path, scratch: Scratch, encoding: str | None) -> str:
    """What to open in GDAL, once the file is known to be whole and of its kind."""
    suffix = path.suffix.lower()
    if suffix in JSON_SUFFIXES:
        text, copy = decode(read_bytes(path), path.name, encoding), scratch.folder() / "layer.json"
        copy.write_bytes(text.encode())
        return f"{_json_driver(text, path.name)}:{copy}"
    if suffix in SIGNATURES and not starts_with(path, SIGNATURES[suffix]):
        raise GsarError(f"{path.name} is not a {suffix} file, whatever its name says. Export it again.")
    lacking = [path.stem + each for each in (".shx", ".dbf") if suffix == ".shp" and not sibling(path, each)]
    if lacking:
        raise GsarError(
            f"{path.name} lacks {' and '.join(lacking)}. A shapefile is several files of one name: "
            "copy them all into one folder."
        )
    for each in (".shp", ".shx", ".dbf") if suffix == ".shp" else (".dbf",) if suffix == ".dbf" else ():
        _check_whole(sibling(path, each) or path)
    if suffix != ".dbf" and not set("!;") & set(str(path)):
        return str(path)
    # A copy, since pyogrio cuts a path at those characters, and opens a .dbf's shapes along with it.
    folder = scratch.folder()
    needed = (".cpg",) if suffix == ".dbf" else (".cpg", ".dbf", ".prj", ".shx", ".gpkg-wal")
    for part in path.parent.iterdir():
        if part.stem == path.stem and (part == path or part.suffix.lower() in needed):
            (shutil.copytree if part.is_dir() else shutil.copyfile)(part, folder / f"layer{part.suffix}")
    return str(folder / f"layer{path.suffix}")


def _check_whole(part: Path) -> None:
    """GDAL reads a shapefile that was cut short as one with fewer rows or with missing shapes."""
    with reporting(part.name, struct.error), part.open("rb") as file:
        header = file.read(32)
        if part.suffix.lower() == ".dbf":
            rows, start, row_size = struct.unpack_from("<IHH", header, 4)
            stated = start + rows * row_size
        else:
            stated = 2 * struct.unpack_from(">I", header, 24)[0]
        if (size := part.stat().st_size) < stated:
            raise OSError(f"it has {size:,} of the {stated:,} bytes that its header states")


def _json_driver(text: str, name: str) -> str:
    def outline(members: dict[str, Any]) -> tuple[Any, bool]:
        """All that is kept of each object, so that the file is never held as Python objects."""
        members = {key.lower(): value for key, value in members.items()}
        crs = members.get("crs")
        if isinstance(crs, tuple) and str(crs[0]).lower().startswith(("link", "url")):
            raise GsarError(f"{name} links to its CRS, and gsar fetches nothing. Remove the link; pass crs=.")
        return members.get("type"), "features" in members

    with reporting(name, json.JSONDecodeError, RecursionError):
        top = json.loads(text, object_hook=outline, parse_float=len, parse_int=len, strict=False)
    if not isinstance(top, tuple) or not any(top):
        raise GsarError(f"{name} is JSON, but not GeoJSON. Load it with pandas, and pass the frame.")
    return "TopoJSON" if top[0] == "Topology" else "GeoJSON" if top[0] else "ESRIJSON"


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    from pyogrio import errors

    faults = (errors.DataSourceError, errors.DataLayerError, UnicodeError)
    with _FILTERING, warnings.catch_warnings(), reporting(name, *faults):
        warnings.filterwarnings("ignore", r"Measured \(M\) geometry")  # measures play no part in a relation
        yield


def layer_names(address: str, name: str) -> list[tuple[str, bool]]:
    """Each layer, and whether it has shapes."""
    import pyogrio

    with _reporting(name):
        return [(layer, kind is not None) for layer, kind in pyogrio.list_layers(address)]


def read_layer(path: Path, address: str, layer: str, request: Request) -> Contents:
    import pyogrio

    options = {"layer": layer, "encoding": _table_encoding(path, request)}
    with _reporting(request.name):
        about = pyogrio.read_info(address, **options)
        fields = dict(zip(column_names(about["fields"]), about["fields"], strict=True))
        has_shapes = about["geometry_type"] is not None and request.wants_own_shapes
        names = columns_to_read(list(fields), request, has_shapes=has_shapes)
        meta, table = pyogrio.read_arrow(
            address,
            columns=[fields[name] for name in names],
            read_geometry=has_shapes,
            return_fids=not names and not has_shapes,  # something must be read for the rows to be counted
            datetime_as_string=True,  # or else clock times with differing offsets would all become UTC
            **options,
        )
    try:
        table.validate(full=True)
    except ValueError as error:
        raise GsarError(
            f"The text in {request.name} is not in the encoding stated for it. Pass the right one, as in "
            "encoding='cp1252'."
        ) from error
    frame = to_frame({name: table.column(at) for at, name in enumerate(names)}, table.num_rows)
    if not has_shapes:
        return Contents(frame, list(fields))
    crs = parse_crs(meta["crs"])
    if crs is not None and crs.name.lower().startswith("undefined"):  # how a GeoPackage says that it has none
        crs = None
    try:
        shapes = from_wkb(table.column(table.num_columns - 1), crs, request.name)
    except CurveError:  # pyogrio turns curves into lines only on its slower path
        with _reporting(request.name):
            straightened = pyogrio.raw.read(address, columns=[], **options)[2]
        shapes = from_wkb(pa.array(straightened, pa.large_binary()), crs, request.name)
    return Contents(frame, list(fields), shapes)


def _table_encoding(path: Path, request: Request) -> str | None:
    """The encoding of a .dbf that does not state its own. Every other format here is UTF-8."""
    table = sibling(path, ".dbf") if path.suffix.lower() in (".shp", ".dbf") else None
    if table is None or (request.encoding is None and sibling(path, ".cpg")):
        return None
    encoding = request.encoding
    if encoding is None:
        data = read_bytes(table)
        if data[29:30] not in _UNSTATED_CODE_PAGES:
            return None
        records = int.from_bytes(data[8:10], "little")
        names = b" ".join(data[at : at + 11].split(b"\0")[0] for at in range(32, records - 32, 32))
        encoding = detect(names + b" " + data[records:], table.name).encoding
    return codecs.lookup(encoding).name.upper().replace("ISO8859", "ISO-8859").removesuffix("-SIG")
