"""SPATIAL MAPSPEC: which data are events, and how the others relate to them."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gsar.base.errors import GsarError
from gsar.jobs.checks import Place, path
from gsar.jobs.schema import Settings
from gsar.jobs.spss.syntax import Command, Subcommand, Term

_RELATIONS = {
    "CLOSE": "close_to",
    "WITHIN": "within",
    "CONTAINS": "contains",
    "INTERSECTS": "intersects",
    "CROSS": "crosses",
    "OVERLAP": "overlaps",
    "TOUCH": "touches",
    **{side.upper(): side for side in ("east", "west", "north", "south")},
}
_UNITS = {"MILE": "mi", "FOOT": "ft", "KILOMETER": "km", "METER": "m", "CENTIMETER": "cm"}
_MAP_KEYWORDS = ("TYPE", "SOURCE", "LAYER", "LAYERNAME", "IDENTIFIER", "COORDSYSTEM")
_RELATION_KEYWORDS = ("SPATIALRELATION", "CLOSERADIUS", "CLOSEMEASURE", "MAXRELATIONS")
_DATA_KEYWORDS = ("TYPE", "SOURCE", "IDENTIFIER", "ROLE", "KEY", "MAPID", "DATAKEY", "MAPKEY")
_COORDINATES = ("XCOORDINATE", "YCOORDINATE", "ZCOORDINATE")
_LAST_EPSG_CODE = 32767  # higher WKIDs are Esri's own


@dataclass(frozen=True)
class Mapspec:
    """The data sources, by identifier, in the terms of a job."""

    events: dict[str, Settings] = field(default_factory=dict)  # each a source, perhaps with a `placed_by`
    layers: dict[str, Settings] = field(default_factory=dict)
    shared: Settings = field(default_factory=dict)  # [events] of a TOML file
    plan: str | None = None  # the file that /SPECFILE names, as a `Term.key`


class _Map(NamedTuple):
    source: Settings
    subcommand: Subcommand


def named_mapspec(settings: Settings) -> Mapspec:
    """A TOML job in the place of a map specification: its names serve as identifiers."""
    if "events" not in settings:
        raise GsarError("A map specification needs [events].")
    sources = settings["events"]["source"]
    return Mapspec(
        {each["name"]: each for each in sources if isinstance(each, dict) and "name" in each},
        {each["name"]: each for each in settings.get("layers", [])},
        settings["events"],
    )


def mapspec_of(command: Command, folder: Path) -> Mapspec:
    command.allow(["MAPPROJECTION", "MAP", "DATA", "SPECFILE"])
    crs = _projection(command.only("MAPPROJECTION"))
    specfile = command.only("SPECFILE")
    named = [term.key for keyword in specfile.settings for term in specfile.terms(keyword)]
    mapspec = Mapspec(plan=next((name for name in named if name.endswith(".mplan")), None))
    maps = {name: _map(each, folder) for name, each in _identified(command.every("MAP")).items()}
    for name, data in _identified(command.every("DATA")).items():
        data.allow(*_DATA_KEYWORDS, *_COORDINATES)
        data.refuse("ZCOORDINATE", "relations are measured on the ground. Remove it.")
        role = data.choice("ROLE", {"EVENTDENSITY": "events", "CONTEXT": "context", "SCORE": "score"})
        if role == "score":
            raise data.one("ROLE").error("gsar does not support ROLE=SCORE. In Python, use rules.predict().")
        if role == "events":
            mapspec.events[name] = {"name": name, **_events(data, maps, folder, crs)}
        else:
            source, shapes = _context(data, maps, folder, crs)
            mapspec.layers[name] = _related({"name": name, **source}, shapes.subcommand)
    return mapspec


def _identified(subcommands: list[Subcommand]) -> dict[str, Subcommand]:
    found: dict[str, Subcommand] = {}
    keys = set()
    for each in subcommands:
        name = each.one("IDENTIFIER")
        if name.key in keys:
            raise name.error(f"Two /{each.name} subcommands have the IDENTIFIER {name.text}. Rename one.")
        keys.add(name.key)
        found[name.text] = each
    return found


def _wkid(term: Term) -> str:
    code = term.number()
    return f"{'EPSG' if code <= _LAST_EPSG_CODE else 'ESRI'}:{code}"


def _projection(projection: Subcommand) -> str | None:
    """The CRS of coordinate fields."""
    projection.allow("WKID", "PROJECTION", "DISPLAY").yes("DISPLAY", False)
    if "WKID" in projection.settings:
        return _wkid(projection.one("WKID"))
    name = projection.one("PROJECTION", "")
    if name.key == "cartesian":
        raise name.error("gsar does not support CARTESIAN: distances need a known unit. Give a WKID.")
    return name.text or None


def _file(subcommand: Subcommand, folder: Path) -> Path:
    source = subcommand.one("SOURCE")
    return path(source.text, Place(folder.absolute(), f"line {source.line}: SOURCE"))


def _map(each: Subcommand, folder: Path) -> _Map:
    each.allow(*_MAP_KEYWORDS, *_RELATION_KEYWORDS)
    if each.choice("TYPE", {"FILE": False, "SERVICE": True}):
        raise each.one("TYPE").error("gsar does not support TYPE=SERVICE. Save the layer, and use TYPE=FILE.")
    each.refuse("LAYER", "it numbers the layers of a map service. Use LAYERNAME for a layer of a file.")
    source: Settings = {"source": _file(each, folder)}
    if "LAYERNAME" in each.settings:
        source["layer"] = each.one("LAYERNAME").text
    system = each.one("COORDSYSTEM", "GEOGRAPHIC", brackets=True)
    brackets = system.among({"GEOGRAPHIC": 0, "WKID": 1, "PROJECTION": 1}, "COORDSYSTEM called")
    if len(system.arguments) != brackets:
        raise system.error("COORDSYSTEM is GEOGRAPHIC, WKID(number) or PROJECTION('name').")
    if _lacks_prj(source["source"]):
        value = system.arguments[0] if brackets else Term("EPSG:4326", system.line)
        source["crs"] = _wkid(value) if system.key == "wkid" else value.text
    return _Map(source, each)


def _lacks_prj(file: Path) -> bool:
    """Whether this is a shapefile that states no CRS. Reading reports any other fault of the file."""
    try:
        if file.suffix.lower() == ".zip":
            with zipfile.ZipFile(file) as archive:
                suffixes = {Path(name).suffix.lower() for name in archive.namelist()}
            return ".shp" in suffixes and ".prj" not in suffixes
        beside = [file.with_suffix(suffix) for suffix in (".prj", ".PRJ") if file.suffix.lower() == ".shp"]
        return bool(beside) and not any(each.exists() for each in beside)
    except (OSError, zipfile.BadZipFile):
        return False


def _related(layer: Settings, each: Subcommand) -> Settings:
    layer = layer | {"relation": each.choice("SPATIALRELATION", _RELATIONS)}
    if layer["relation"] == "close_to":
        if "CLOSERADIUS" not in each.settings:
            raise each.error(
                f"{each.one('IDENTIFIER').text} needs CLOSERADIUS=, or a SPATIALRELATION other than CLOSE."
            )
        layer["distance"] = f"{each.number('CLOSERADIUS', None, 0)} {each.choice('CLOSEMEASURE', _UNITS)}"
    return layer | {"cap": each.whole("MAXRELATIONS", 5)}


def _is_map(data: Subcommand) -> bool:
    """Whether the data are a map's own table, rather than a file."""
    kind = data.choice("TYPE", {"FILE": "file", "MAP": "map", "DATASET": "dataset"})
    if kind == "dataset":
        raise data.one("TYPE").error(
            "gsar does not support TYPE=DATASET, which needs SPSS to be running. Save the dataset as a .sav "
            "file, and use TYPE=FILE."
        )
    return kind == "map"


def _defined(data: Subcommand) -> list[str]:
    """The fields of KEY=DEFINED(...), and none for KEY=SHAPEID."""
    key = data.one("KEY", "SHAPEID", brackets=True)
    if key.among({"SHAPEID": False, "DEFINED": True}, "KEY called") != bool(key.arguments):
        raise key.error("KEY is SHAPEID or DEFINED(fields).")
    return [each.text for each in key.arguments]


def _keys(data: Subcommand) -> tuple[list[str], list[str]]:
    """The fields of the data, and those of the map, that match them up. None means the order of rows."""
    own, mapped = ([term.text for term in data.terms(keyword)] for keyword in ("DATAKEY", "MAPKEY"))
    return own or _defined(data) or mapped, mapped or _defined(data)


def _located(data: Subcommand, folder: Path, crs: str | None) -> Settings | None:
    """A file with coordinate fields."""
    if not data.settings.keys() & _COORDINATES:
        return None
    columns = {"x": data.one("XCOORDINATE").text, "y": data.one("YCOORDINATE").text}
    return {"source": _file(data, folder), **columns, **({"crs": crs} if crs else {})}


def _events(data: Subcommand, maps: dict[str, _Map], folder: Path, crs: str | None) -> Settings:
    if _is_map(data):
        return data.one("SOURCE").among(maps, "map").source
    if located := _located(data, folder, crs):
        return located
    key, map_key = _keys(data)
    if not key:
        raise data.error("needs XCOORDINATE and YCOORDINATE, or MAPID and DATAKEY, to place its events.")
    shapes = data.one("MAPID").among(maps, "map").source
    return {"source": _file(data, folder), "placed_by": {**shapes, "key": key, "map_key": map_key or "row"}}


def _context(data: Subcommand, maps: dict[str, _Map], folder: Path, crs: str | None) -> tuple[Settings, _Map]:
    """A layer's features and attributes, and the map whose relation it takes."""
    own_table = _is_map(data)
    shapes = data.one("SOURCE" if own_table else "MAPID").among(maps, "map")
    data_key, key = _keys(data)
    if own_table:
        return shapes.source | ({"key": key} if key else {}), shapes
    joined = {"key": key or "row", "data": _file(data, folder), "data_key": data_key or "row"}
    return _located(data, folder, crs) or shapes.source | joined, shapes
