"""Reading a layer: its shapes, merged by key, and the values that its features carry."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick
from gsar.base.shapes import Shapes
from gsar.encoding.aggregation import METHODS, aggregate, method_for
from gsar.encoding.columns import choose_columns
from gsar.encoding.groups import groups_or_alone
from gsar.encoding.keys import Keys, column_values, keys_of, match_keys, no_match
from gsar.encoding.layers import Layer
from gsar.encoding.options import ByField, names_in
from gsar.encoding.values import Values, as_text, in_order, values_of
from gsar.reading import Table, read, read_all, stack_frames
from gsar.spatial import settle_crs, stack


@dataclass
class FeatureTable:
    shapes: Shapes
    label: Values | None = None
    attributes: dict[str, Values] = field(default_factory=dict)  # by column
    weights: Array | None = None
    excluded: list[tuple[str, str]] = field(default_factory=list)
    counters: Counter[str] = field(default_factory=Counter)
    paths: list[Path] = field(default_factory=list)


def read_features(layer: Layer, name: str) -> FeatureTable:
    where, key = f"layer {name!r}", names_in(layer.key)
    data_key = key if layer.data_key is None else names_in(layer.data_key)
    named = [*names_in(layer.label), *names_in(layer.fields), *names_in(layer.weights), *key, *data_key]
    columns = None if layer.fields is None else named
    tables = read_all(layer.source, columns=columns, text=key, geometry="required", **layer.reading)
    own, shapes = stack_frames(tables), _stacked(tables, name)
    if not len(shapes):
        raise GsarError(f"Layer {name!r} has no features.")
    result = FeatureTable(shapes)
    keys = keys_of(own, key, where, _columns(tables)) if key else None
    groups = groups_or_alone(keys.codes) if keys is not None and layer.merge else None
    if keys is not None and groups is not None:
        result.counters[f"shapes of {name} merged into another by key"] = len(shapes) - groups.length
        result.shapes = merged_shapes(shapes, groups)
        keys = Keys(keys.codes[groups.values[groups.starts[:-1]]], keys.distinct)
    sources = [(own, groups)]
    if layer.data is not None and keys is not None:
        data = read(layer.data, columns=columns, text=data_key, geometry="none")
        found = keys_of(data.frame, data_key, f"the data of {where}", data.columns)
        sources.insert(0, (data.frame, _rows_by_feature(found, keys, name, result.counters)))
        tables = [*tables, data]
    result.paths = [table.path for table in tables if table.path]

    known, wanted = _columns(tables), names_in(layer.fields)
    if layer.fields is None:
        coordinates = [column for table in tables for column in table.coordinates]
        for frame, _ in sources:
            choice = choose_columns(frame, None, where, used=[*named, *wanted], coordinates=coordinates)
            wanted += choice.columns
            result.excluded += [(f"{name}.{column}", reason) for column, reason in choice.excluded]
    ordinal = layer.ordinal if isinstance(layer.ordinal, Mapping) else dict.fromkeys(names_in(layer.ordinal))
    orders = ByField("ordinal", ordinal, None, known)
    given = {} if layer.data_aggregate is None else layer.data_aggregate
    methods = ByField("data_aggregate", given, "mean", [*known, "continuous", "ordinal"])

    def load(column: str, method: str | None = None) -> tuple[str, Values]:
        frame, rows = next((each for each in sources if fold(column) in map(fold, each[0])), sources[-1])
        values = column_values(frame, column, where, known)
        order, ranked = orders.get([column])
        values = in_order(values, order, column) if ranked else values
        if rows is not None and len(values.starts):
            values = values.merged(rows)
        elif rows is not None:
            values = aggregate(values, rows, method or _method(values, column, methods))
        return next((each for each in frame if fold(each) == fold(column)), column), values

    result.attributes = dict(map(load, wanted))
    if layer.label is not None:
        result.label = load(layer.label, "mode")[1]
        if not any(map(as_text, result.label.table)):
            raise GsarError(
                f"Column {layer.label!r} of {where} is empty, so it names no feature. Choose another label=, "
                f"or leave that out to get the item {name}=yes."
            )
    if layer.weights is not None:
        weights = values_of(own[pick(layer.weights, known, "column", where)])
        if not weights.numeric:
            raise GsarError(f"Column {layer.weights!r} of {where} holds text, which cannot be added up.")
        result.weights = np.nan_to_num(weights.per_entry(weights.table, 0))
    return result


def _columns(tables: list[Table]) -> list[str]:
    return list({fold(column): column for table in tables[::-1] for column in table.columns}.values())


def _stacked(tables: list[Table], name: str) -> Shapes:
    shapes = [(name, table.shapes) for table in tables if table.shapes is not None]
    return shapes[0][1] if len(shapes) == 1 else stack(settle_crs(shapes))


def _method(values: Values, column: str, methods: ByField[str]) -> str:
    method, chosen = methods.get([column])
    if not chosen:
        method, _ = methods.get(["ordinal" if values.ordered else "continuous"])
    return method_for(values, pick(method, METHODS, "method", "data_aggregate="), column, chosen=chosen)


def merged_shapes(shapes: Shapes, groups: Ragged) -> Shapes:
    if groups.length == len(shapes):
        return shapes
    objects = shapes.objects()
    merged = objects[groups.values[groups.starts[:-1]]]
    for group in np.flatnonzero(groups.sizes() > 1).tolist():
        merged[group] = shapely.union_all(shapely.make_valid(objects[groups.at(group)]))
    return Shapes(shapes.crs, geometry=merged)


def _rows_by_feature(found: Keys, keys: Keys, name: str, counters: Counter[str]) -> Ragged:
    """For each feature, its rows of the data table."""
    what = f"the data of layer {name!r}"
    places = match_keys(found, keys.distinct, what)
    if (places < 0).all():
        raise no_match(found, keys.distinct, what)
    by_key = Ragged.grouped(places[places >= 0], np.flatnonzero(places >= 0), len(keys.distinct) + 1)
    rows = by_key.take(np.where(keys.codes < 0, len(keys.distinct), keys.codes))
    counters[f"data rows of {name} whose key is not in its map"] = int((places < 0).sum())
    counters[f"features of {name} with no data row"] = int((rows.sizes() == 0).sum())
    return rows
