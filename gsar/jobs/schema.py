"""The sections and keys of a job. Most keys are arguments of the function that the section calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gsar.base.errors import GsarError
from gsar.encoding.summary import TITLES
from gsar.jobs.checks import (
    Check,
    Place,
    choice,
    either,
    flag,
    many,
    mapping,
    number,
    pair,
    path,
    plain,
    scalar,
    section,
    text,
    whole,
    written_path,
)
from gsar.spatial import RELATIONS

Settings = dict[str, Any]

CATEGORY = "category"  # stands for `None` in bins, which TOML cannot write
DATA_SECTIONS = ("events", "table", "baskets")
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".ods", ".parquet", ".sav", ".dbf"}

_names = many(text)
_one_or_more = either(text, listed=_names)
_by_field = either(text, table=mapping(text))
_crs = plain('a code such as "EPSG:4326"', lambda value: type(value) in (str, int))
_distance = plain('a distance with its unit, such as "500 ft"', lambda value: isinstance(value, str))
_distances = either(_distance, listed=many(_distance))
_bin_count = plain(
    f'a number of bins, a list of cut points or "{CATEGORY}"',
    lambda value: value == CATEGORY or (type(value) is int and 0 < value < 2**31),
)


def _taxonomy_source(value: Any, place: Place) -> Any:
    """A table's file, or else the name of a wider column."""
    is_file = written_path(value, place).suffix.lower() in _TABLE_SUFFIXES
    return path(value, place) if is_file else value


def _page(value: Any, place: Place) -> Path:
    if written_path(value, place).suffix.lower() not in (".html", ".htm"):
        raise place.wrong(value, "a file name that ends in .html")
    return written_path(value, place)


def _layer(value: Any, place: Place) -> Any:
    """A layer takes the keys that its relation has a use for."""
    relation = value.get("relation") if isinstance(value, dict) else None
    relation = relation and _LAYER["relation"](relation, place.at("relation"))
    needs = ["distance"] if relation == "close_to" else []
    keys = _LAYER | _RELATION_KEYS.get(relation or "", _FEATURES | {"distance": _distance})
    return section(keys, ["relation", "name", "source", *needs])(value, place)


_parents = mapping(_one_or_more, dotted=False)
_FILE: dict[str, Check] = {"source": path, "layer": text, "encoding": text}
_MAP = _FILE | {"crs": _crs}
_PLACES = _MAP | {"x": text, "y": text}
_LAYER = _PLACES | {"name": text, "relation": choice("within", "close_to", "nearest", "count", *RELATIONS)}
_FEATURES: dict[str, Check] = {
    "label": text,
    "fields": _names,
    "aggregate": _by_field,
    "cap": whole,
    "absent": flag,
    "layers": many(_layer),
    "key": _one_or_more,
    "merge": flag,
    "data": path,
    "data_key": _one_or_more,
    "data_aggregate": _by_field,
    "ordinal": either(_names, table=mapping(many(scalar))),
}
_RELATION_KEYS: dict[str, dict[str, Check]] = {
    "within": _FEATURES,
    "close_to": _FEATURES | {"distance": _distances},
    "nearest": _FEATURES | {"k": whole},
    "count": {"distance": _distances, "weights": text},
}
_ROWS: dict[str, Check] = {
    "fields": _names,
    "times": either(_names, table=mapping(either(text, listed=pair(text)))),
    "where": many(either(text, listed=_names, table=mapping(many(scalar)))),
}
_ATTRIBUTES = _ROWS | {
    "bins": either(whole, table=mapping(either(_bin_count, listed=many(number)))),
    "scheme": _by_field,
    "timezone": text,
    "date_order": text,
    "hours": mapping(pair(number)),
    "taxonomy": mapping(either(_taxonomy_source, table=_parents), dotted=False),
    "same": mapping(_names),
    "incident": _one_or_more,
    "weights": text,
    "separators": mapping(text),
    "titles": mapping(text),
}
_EVENTS = (_PLACES | _ATTRIBUTES) | {
    "source": many(either(path, table=section(_PLACES | {"name": text, "columns": _names}, ["source"]))),
    "layer": _one_or_more,
    "placed_by": section(_MAP | {"key": _one_or_more, "map_key": _one_or_more}, ["source", "key"]),
}
_BASKETS = (_FILE | _ROWS) | {
    "basket": text,
    "item": text,
    "taxonomy": either(path, table=_parents),
    "value": text,
    "separator": text,
    "match_case": flag,
}
_ROLES: dict[str, Check] = {"conditions": _names, "predictions": _names}
_RANKING: dict[str, Check] = {"top": whole, "by": text}
_THRESHOLDS = ("min_support", "min_condition_support", "min_confidence", "min_lift", "max_lift")
_RULES = (_ROLES | _RANKING | dict.fromkeys(_THRESHOLDS, number)) | {
    "exclude": many(either(plain("a list of names: a group", lambda value: False), listed=_names)),
    "min_count": whole,
    "max_conditions": whole,
    "max_predictions": whole,
    "algorithm": text,
    "avoid": flag,
}
_tables = many(choice(*(name for name in TITLES if name != "sizes")))  # those of `Rules.summary`
_REPORT = _RANKING | {
    "path": _page,
    "prune": flag,
    "test": flag,
    "tables": either(flag, listed=_tables),
    "rule_tables": many(section(_RANKING, _RANKING)),
    "word_cloud": either(flag, table=section(_RANKING, _RANKING)),
    "show_map": flag,
    "tiles": text,
    "attribution": text,
    "max_events": whole,
    "columns": _names,
    "publish": plain("true, false or the smallest count to show", lambda value: isinstance(value, int)),
}
_JOB = section(
    {
        "title": text,
        "events": section(_EVENTS, ["source"]),
        "layers": many(_layer),
        "table": section(_FILE | _ATTRIBUTES, ["source"]),
        "baskets": section(_BASKETS, ["source"]),
        "rules": section(_RULES),
        "test": section({"alpha": number, "by": text}),
        "prune": section({"min_improvement": number, "overlap": number, "fold": number, "by": text}),
        "filter": section(_ROLES | {"items": _names, "significant": flag}),
        "print": many(section(_RANKING | {"sentences": flag, "tables": _tables})),
        "report": many(section(_REPORT, ["path"])),
        "export": many(section({"path": written_path, "measures": _names, "sentences": flag}, ["path"])),
    }
)


def checked(document: Mapping[str, Any], folder: Path) -> Settings:
    """The document with every key known and every value of the right type. Inputs become full paths."""
    settings: Settings = _JOB(document, Place(folder.absolute()))
    found = [name for name in DATA_SECTIONS if name in settings]
    if len(found) != 1:
        raise GsarError(f"A job needs one of [events], [table] and [baskets], and this has {len(found)}.")
    if "layers" in settings and found != ["events"]:
        raise GsarError(f"[[layers]] need located rows. Name the data [events] rather than [{found[0]}].")
    return settings
