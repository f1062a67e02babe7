"""How users describe a layer: its source, and its relation to the events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from gsar.base.errors import GsarError
from gsar.base.names import pick, tidy, unknown
from gsar.encoding.items import listed
from gsar.reading import Table
from gsar.spatial import RELATIONS, Distance, parse_distance

Names = str | Sequence[str]


class ReadOptions(TypedDict, total=False):
    """How to read a source."""

    crs: Any  # declares the CRS of a source that states none
    layer: str | Sequence[str] | None  # which layer or sheet of a file that has several
    encoding: str | None
    x: str | None  # the coordinate columns, where their names are unusual
    y: str | None


class LayerOptions(ReadOptions, total=False):
    """The options that every layer of features takes."""

    aggregate: str | Mapping[str, str] | None
    cap: int | None
    absent: bool
    layers: Sequence["Layer"]
    key: Names | None
    merge: bool
    data: Any
    data_key: Names | None
    data_aggregate: str | Mapping[str, str] | None
    ordinal: Names | Mapping[str, Sequence[Any] | None]


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """Features, and how events relate to them. Nothing is read until `relate`."""

    source: Any
    relation: str
    name: str
    label: str | None = None
    fields: Names | None = ()
    distances: tuple[Distance, ...] = ()
    k: int = 1
    weights: str | None = None
    aggregate: str | Mapping[str, str] | None = None
    cap: int | None = None
    absent: bool = False
    layers: Sequence["Layer"] = ()
    key: Names | None = None
    merge: bool = True
    data: Any = None
    data_key: Names | None = None
    data_aggregate: str | Mapping[str, str] | None = None
    ordinal: Names | Mapping[str, Sequence[Any] | None] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        blank = vars(Layer(None, "", ""))
        parts = [source_name(self.source)]
        parts += [repr(self.relation)] if self.relation in RELATIONS else []
        for option, value in vars(self).items():
            if option == "distances" and value:
                texts = [distance.text for distance in value]
                parts.append(f"distance={texts if len(texts) > 1 else texts[0]!r}")
            elif option == "data" and value is not None:
                parts.append(f"data={source_name(value)}")
            elif option not in ("source", "relation", "reading") and repr(value) != repr(blank[option]):
                parts.append(f"{option}={value!r}")
        parts += [f"{option}={value}" for option, value in self.reading.items() if value is not None]
        return f"{'context' if self.relation in RELATIONS else self.relation}({', '.join(parts)})"


def source_name(source: Any) -> str:
    """A source for the record: a file's name without its folders, which are nobody else's business."""
    if isinstance(source, str | PathLike):
        return repr(Path(source).name)
    return repr(source.name) if isinstance(source, Table) else f"<{type(source).__name__}>"


def whole_number(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise GsarError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def check_layers(layers: Sequence[Any]) -> None:
    names = set()
    for layer in layers:
        if not isinstance(layer, Layer):
            raise GsarError(
                f"A layer must come from within, close_to, nearest, count or context; found "
                f"{source_name(layer)}. Several files of events go in one list."
            )
        if layer.name.casefold() in names:
            raise GsarError(f"Two layers are called {layer.name!r}. Give each its own name=.")
        names.add(layer.name.casefold())


def _layer(source: Any, relation: str, name: str, given: Mapping[str, Any], known: Any, **own: Any) -> Layer:
    if not isinstance(name, str) or not tidy(name):
        raise GsarError(f"A layer's name must be a word such as 'tract', not {name!r}.")
    for option in given.keys() - known.__annotations__.keys():
        raise unknown(option, known.__annotations__, "option", f"the layer {name!r}")
    reading = {option: value for option, value in given.items() if option in ReadOptions.__annotations__}
    rest: dict[str, Any] = {option: value for option, value in given.items() if option not in reading}
    rest["layers"] = tuple(listed(rest.get("layers")))
    check_layers(rest["layers"])
    if rest.get("cap") is not None:
        whole_number(rest["cap"], "cap")
    if rest.get("data") is not None and rest.get("key") is None:
        raise GsarError(f"Layer {name!r} has data= but no key= to join it by.")
    return Layer(source, relation, tidy(name), reading=reading, **rest, **own)


def _distances(distance: Any) -> tuple[Distance, ...]:
    parsed = {each.metres: each for each in map(parse_distance, listed(distance))}
    return tuple(parsed[metres] for metres in sorted(parsed))


def within(
    source: Any,
    *,
    name: str,
    label: str | None = None,
    fields: Names | None = (),
    **options: Unpack[LayerOptions],
) -> Layer:
    """The polygons that hold the event. On an edge that polygons share, the first in layer order.

    `label` names the column that identifies a feature ("row" numbers them from 0), and `fields` its
    attributes (None takes every useful column). With neither, the layer gives `<name>=yes`.
    """
    return _layer(source, "within", name, options, LayerOptions, label=label, fields=fields)


def close_to(
    source: Any,
    distance: Names,
    *,
    name: str,
    label: str | None = None,
    fields: Names | None = (),
    **options: Unpack[LayerOptions],
) -> Layer:
    """The features strictly nearer than `distance` on the ground, such as "500 ft".

    A list of distances gives bands, the nearer implying the wider.
    """
    if not (distances := _distances(distance)):
        raise GsarError(f"Layer {name!r} needs a distance, such as '500 ft'.")
    own = {"label": label, "fields": fields, "distances": distances}
    return _layer(source, "close_to", name, options, LayerOptions, **own)


def nearest(
    source: Any,
    *,
    name: str,
    label: str | None = None,
    fields: Names | None = (),
    k: int = 1,
    **options: Unpack[LayerOptions],
) -> Layer:
    """The `k` nearest features, however far, and `<name>.distance`: the metres to the nearest."""
    own = {"label": label, "fields": fields, "k": whole_number(k, "k")}
    return _layer(source, "nearest", name, options, LayerOptions, **own)


def count(
    source: Any,
    distance: Names | None = None,
    *,
    name: str,
    weights: str | None = None,
    **options: Unpack[ReadOptions],
) -> Layer:
    """How many features are nearer than `distance` or, without one, inside the event.

    `weights` names a column to add up instead.
    """
    return _layer(
        source, "count", name, options, ReadOptions, distances=_distances(distance), weights=weights
    )


def context(
    source: Any,
    relation: str,
    *,
    name: str,
    label: str | None = None,
    fields: Names | None = (),
    distance: str | None = None,
    **options: Unpack[LayerOptions],
) -> Layer:
    """The features to which the event stands in `relation`.

    That is covered_by, contains, intersects, crosses, overlaps or touches; or north, south, east or west,
    which need a `distance` or a `cap`.
    """
    relation = pick(relation, RELATIONS, "relation")
    distances = () if distance is None else (parse_distance(distance),)
    own = {"label": label, "fields": fields, "distances": distances}
    return _layer(source, relation, name, options, LayerOptions, **own)


@dataclass(frozen=True, eq=False, repr=False)
class Keyed:
    """A map whose shapes place the events."""

    source: Any
    key: Names
    map_key: Names
    reading: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"keyed({source_name(self.source)}, key={self.key!r}, map_key={self.map_key!r})"


def keyed(source: Any, *, key: Names, map_key: Names | None = None, **options: Unpack[ReadOptions]) -> Keyed:
    """For `relate(placed_by=...)`: each event takes the shape whose `map_key` equals its own `key`."""
    for option in options.keys() - ReadOptions.__annotations__.keys():
        raise unknown(option, ReadOptions.__annotations__, "option", "keyed()")
    return Keyed(source, key, key if map_key is None else map_key, options)
