"""Which layers a path holds, and which reader opens each."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gsar.base.errors import GsarError
from gsar.base.names import fold, unknown
from gsar.reading import gis
from gsar.reading.archives import Scratch, is_gzip, reporting, starts_with
from gsar.reading.delimited import read_delimited
from gsar.reading.frames import read_parquet
from gsar.reading.sheets import read_sav, read_sheet, sheet_names
from gsar.reading.table import Contents, Request

SHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet", ".pq")
_SAV = (".sav", ".zsav")
_GIS = (*gis.SIGNATURES, *gis.JSON_SUFFIXES, ".gdb")
_DATA = (".csv", ".tsv", ".zip", ".gz", *SHEETS, *_PARQUET, *_SAV, *_GIS)
_MAYBE_DATA = (".txt", ".dat")  # beside other data, these are notes
_SIDECARS = (".shx", ".prj", ".cpg", ".sbn", ".sbx", ".qix")
_FOREIGN: tuple[str, ...] = (
    ".kml",
    ".kmz",
    ".gml",
    ".xml",
    ".vrt",
    ".mif",
    ".gpx",
    ".dxf",
    ".sqlite",
    ".mdb",
    ".accdb",
)
_FOREIGN += (".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".pdf", ".tif", ".tiff", ".html", ".docx")
_ZIP, _OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"


class Layer(NamedTuple):
    route: tuple[str, ...]  # from the path that was given, through folders and files, to the layer
    read: Callable[[Request], Contents]
    shapeless: bool = False  # passed over, unless it is named, where shapes are needed
    notes: bool = False  # passed over unless it is named

    def spellings(self) -> list[str]:
        """The names that pick it, shortest first."""
        tails = ["/".join(self.route[at:]) for at in reversed(range(len(self.route)))]
        last = PurePosixPath(tails[0])
        return [last.stem, *tails] if last.suffix.lower() in _DATA + _MAYBE_DATA else tails


def layers_in(path: Path, scratch: Scratch, encoding: str | None, depth: int = 0) -> list[Layer]:
    """Every layer of a file or folder. Their routes leave out the name of `path` itself."""
    suffix = path.suffix.lower()
    if path.is_dir() and suffix not in (".gdb", *_PARQUET):
        return _layers_under(path, scratch, encoding, depth)
    if path.is_file() and (is_gzip(path) or (suffix not in SHEETS + _FOREIGN and starts_with(path, _ZIP))):
        folder = scratch.unpack(path, depth)
        if not (folder / "xl" / "workbook.xml").exists():
            return _layers_under(folder, scratch, encoding, depth + 1)
        suffix = ".xlsx"
    if suffix in _GIS:
        address = gis.gdal_address(path, scratch, encoding)
        found = gis.layer_names(address, path.name)
        named = len(found) > 1 or suffix in (".gpkg", ".gdb")
        return [
            Layer((name,) if named else (), partial(gis.read_layer, path, address, name), not has_shapes)
            for name, has_shapes in found
        ]
    if suffix in _PARQUET or starts_with(path, b"PAR1\x15"):
        return [Layer((), partial(read_parquet, path))]
    if suffix in _SAV:
        return [Layer((), partial(read_sav, path))]
    if starts_with(path, (_ZIP, _OLD_EXCEL)) and suffix not in _FOREIGN:
        sheets = sheet_names(path)
        return [Layer((name,), partial(read_sheet, path, name), notes=sheets[name]) for name in sheets]
    if suffix in _SIDECARS:
        raise GsarError(f"{path.name} is one part of a shapefile. Pass {path.stem}.shp.")
    if suffix in _FOREIGN or starts_with(path, (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html")):
        raise GsarError(
            f"{path.name} is in a format that gsar does not read. Save it as a GeoPackage or CSV file, "
            "or load it with geopandas or pandas and pass the frame."
        )
    return [Layer((), partial(read_delimited, path))]


def _layers_under(folder: Path, scratch: Scratch, encoding: str | None, depth: int) -> list[Layer]:
    with reporting(folder.name):
        if (folder / "gdb").exists() and any(folder.glob("*.gdbtable")) and depth:
            return layers_in(folder.rename(scratch.folder() / "zipped.gdb"), scratch, encoding, depth)
        files = list(files_under(folder))
    data = [file for file in files if file.suffix.lower() in _DATA]
    data = [file for file in data if file.suffix.lower() != ".dbf" or not gis.sibling(file, ".shp")]
    data = data or [file for file in files if file.suffix.lower() in _MAYBE_DATA or len(files) == 1]
    layers = []
    for file in data:
        route = file.relative_to(folder).parts
        try:
            found = layers_in(file, scratch, encoding, depth)
        except GsarError as error:
            if type(error) is not GsarError or len(data) == 1:
                raise
            # A faulty file stops nobody who wants its neighbour.
            found = [Layer((), partial(_refuse, error), notes=file.suffix.lower() == ".json")]
        inner = len(found) > 1
        layers += [each._replace(route=route + each.route if inner else route) for each in found]
    return layers


def _refuse(error: GsarError, _: Request) -> Contents:
    raise error


def files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX", "~$")):
            continue
        if path.is_file() or path.suffix.lower() in (".gdb", *_PARQUET):
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_under(path)


def choose(layers: list[Layer], wanted: str | None, path: Path, needs_shapes: bool) -> list[Layer]:
    """The layer that `wanted` names; the only one, for None; or all, for "*"."""
    if not layers:
        raise GsarError(f"{path.name} holds no data that gsar reads, such as a shapefile or a CSV file.")
    layers = [each if each.route else each._replace(route=(path.name,)) for each in layers]
    if wanted is None or wanted == "*":
        found = [each for each in layers if not (each.notes or (each.shapeless and needs_shapes))] or layers
    else:
        found = [each for each in layers if fold(wanted) in map(fold, each.spellings())]
        found = [each for each in found if wanted in each.spellings()] or found
        found = [each for each in found if wanted == each.spellings()[-1]] or found
    if not found:
        raise unknown(wanted, _short_names(layers), "layer", path.name)
    if len(found) > 1 and wanted != "*":
        names = _short_names(found)
        raise GsarError(
            f"{path.name} holds {len(found)} layers: {', '.join(map(repr, names[:50]))}. Choose one, as in "
            f"layer={names[0]!r}. For events, layer='*' stacks them all."
        )
    return found


def _short_names(layers: list[Layer]) -> list[str]:
    """For each layer, the shortest name that picks it alone."""
    uses = Counter(name for layer in layers for name in layer.spellings())
    spellings = [layer.spellings() for layer in layers]
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in spellings]
