"""A GeoPackage of the rules, the events with the rules that they meet, and the layers."""

from collections.abc import Callable
from decimal import Decimal
from itertools import count
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.base.shapes import Shapes
from gsar.display.backdrop import features_meeting
from gsar.display.membership import Holders, used_items
from gsar.encoding.events import LayerView
from gsar.encoding.labels import SEPARATOR
from gsar.evidence.ruleset import RuleSet

_ADVICE = "Keep fewer rules with top() or prune(), or write .csv or .parquet."


def write_geopackage(rules: RuleSet, table: pd.DataFrame, path: Path) -> None:
    data, arrays = rules.data, rules.arrays
    events = data.every_event("A GeoPackage")
    if events.shapes is None:
        raise GsarError(f"These {data.noun}s have no locations to put in a GeoPackage. Write .csv or .xlsx.")
    mean_weight = data.total / len(events.shapes)
    limits.check("matches", arrays.both_count.sum() / mean_weight, "The events meet too many rules", _ADVICE)
    items = used_items(arrays, len(data.catalog))
    holders = Holders(data.rows.items, items, len(data.catalog))
    sides = np.hstack([arrays.conditions, arrays.predictions])
    met = _rules_by_row(rules, holders.length, lambda at: holders.of_all(sides[at]))
    own = events.attributes().reset_index(drop=True)
    added = {"rules": _joined(met, rules.ids, ","), "rule_count": met.sizes()}
    layers = [
        ("rules", list(table.items()), None),
        ("events", [*own.items(), *added.items()], events.shapes),
        *((view.name, _layer_columns(rules, view, items), view.shapes) for view in data.layers),
    ]
    taken: set[str] = set()
    for name, columns, shapes in layers:
        _write_layer(path, _unused(name, taken), columns, shapes)


def _rules_by_row(rules: RuleSet, length: int, rows_of: Callable[[int], Array]) -> Ragged:
    """For each of `length` rows, the positions of the rules that `rows_of` lists it for."""
    found, pairs = [np.empty(0, np.int32)], 0
    for at in range(len(rules)):
        found.append(rows_of(at))
        pairs += len(found[-1])
        limits.check("matches", pairs, "The events or features meet too many rules", _ADVICE)
    owners = np.repeat(np.arange(len(rules)), [len(rows) for rows in found[1:]])
    return Ragged.grouped(np.concatenate(found), owners, length)


def _joined(lists: Ragged, names: Array | list[str], separator: str) -> Array:
    texts = pa.array(names).cast(pa.string()).take(lists.values)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(lists.starts, texts), separator)
    return np.asarray(joined.to_numpy(zero_copy_only=False))


def _layer_columns(rules: RuleSet, view: LayerView, items: Array) -> list[tuple[str, object]]:
    catalog = rules.data.catalog
    holders = Holders(view.items, items, len(catalog))

    def meeting(sides: Array) -> Array:
        met = _rules_by_row(rules, holders.length, lambda at: features_meeting(holders, catalog, sides[at]))
        return _joined(met, rules.ids, ",")

    return [
        *([] if view.labels is None else [("label", view.labels)]),
        ("items", _joined(view.items, catalog.labels, SEPARATOR)),
        ("condition_of", meeting(rules.arrays.conditions)),
        ("prediction_of", meeting(rules.arrays.predictions)),
    ]


def _unused(name: str, taken: set[str]) -> str:
    """`name`, or else `name_2` and so on, added to `taken`. A GeoPackage ignores letter case in names."""
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    found = next(each for each in candidates if each.lower() not in taken)
    taken.add(found.lower())
    return found


def _storable(column: pd.Series) -> pd.Series:
    """The column in a type that a GeoPackage has. Any other is written as text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype == object:
        column = column.map(lambda value: float(value) if isinstance(value, Decimal) else value)
    if column.dtype.kind in "biufM" or isinstance(column.dtype, pd.StringDtype):
        return column
    return column.astype(object).map(str).where(column.notna()).astype("string")


def _write_layer(path: Path, name: str, columns: list[tuple[str, object]], shapes: Shapes | None) -> None:
    taken: set[str] = set()
    frame = pd.DataFrame({_unused(str(key), taken): _storable(pd.Series(values)) for key, values in columns})
    options = {"FID": _unused("fid", taken)}
    if shapes is not None:
        options["GEOMETRY_NAME"] = geometry = _unused("geom", taken)
        frame[geometry] = geopandas.GeoSeries(shapes.objects(), crs=shapes.crs)
        frame = geopandas.GeoDataFrame(frame, geometry=geometry)
    pyogrio.write_dataframe(frame, path, layer=name, driver="GPKG", layer_options=options)
