"""Which rules are tested across which clusters of events."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick
from gsar.encoding.events import Events, LayerView
from gsar.encoding.items import Catalog
from gsar.encoding.transactions import Transactions
from gsar.evidence.places import BLOCKS, Layout
from gsar.spatial import Features, Places, within

ADDRESS_LIKENESS = 0.2  # so that one address, however busy, counts for under five events
_FEWEST_DATES = 30
_FEW_POLYGONS = 50


class Design(NamedTuple):
    """One way to cluster the events. A rule must pass in each design that applies to it."""

    claim: str  # what the rules claim; empty for a design that only adds to another
    unit: str  # the clusters, in the plural
    rules: Array  # a mask of the rules that it applies to
    labels: Array  # each event's cluster
    laid_out: bool = False  # the layout's order keeps each cluster together
    likeness: float = 0.0  # see `Clusters.of`
    local: bool = False  # events are compared only with others of their own cluster


def has_any(sets: Array, items: Array) -> Array:
    """A mask of the padded sets that hold an item of the mask `items`."""
    return np.asarray(np.append(items, False)[sets].any(axis=1))


def of_places(catalog: Catalog) -> Array:
    """A mask of the items that come from layers."""
    return ~catalog.of_kind("event", "time", "basket")


def default_designs(data: Transactions, events: Events, layout: Layout, sets: Array) -> Iterator[Design]:
    catalog, weights = data.catalog, data.rows.weights
    named = has_any(sets, catalog.of_kind("identity"))
    placed = has_any(sets, of_places(catalog))
    yield Design(
        "named place", "addresses", named, layout.addresses, laid_out=True, likeness=ADDRESS_LIKENESS
    )
    yield Design("kind of place", "blocks", placed & ~named, layout.blocks, laid_out=True, local=True)
    yield Design("no place", "blocks", ~placed, layout.blocks, laid_out=True, local=True)

    for layer in data.layers:  # a block that is smaller than a polygon would count its evidence again
        described = ~named & has_any(sets, catalog.of_fields(f.layer == layer.name for f in catalog.fields))
        if layer.relation == "within" and described.any():
            polygons = _polygons(events, layer)
            inside = polygons >= 0
            if _effective(polygons[inside], weights[inside]) < _FEW_POLYGONS:
                labels = np.where(inside, polygons + BLOCKS, layout.blocks)
                yield Design("", f"polygons of {layer.name!r}", described, labels)

    dated = named | has_any(sets, catalog.of_kind("time"))
    days = _days(events) if dated.any() else None
    if days is not None and _effective(days[days >= 0], weights[days >= 0]) >= _FEWEST_DATES:
        alone = days.max() + 1 + np.arange(len(days))
        yield Design("", "dates", dated, np.where(days >= 0, days, alone))


def _effective(labels: Array, weights: Array) -> float:
    """Kish's effective number of clusters."""
    sizes = np.bincount(labels, weights)
    return float(sizes.sum() ** 2 / max((sizes**2).sum(), 1))


def _days(events: Events) -> Array | None:
    days = events.days()
    return None if days is None else pd.factorize(days.astype("datetime64[s]"))[0]


def _polygons(events: Events, layer: LayerView) -> Array:
    """For each event, the first polygon that holds it, or -1. Polygons that share a label count as one."""
    assert events.shapes is not None
    found = within(Places(events.shapes), Features(layer.shapes, layer.name)).features
    first: Array = np.where(found.sizes() > 0, np.append(found.values, -1)[found.starts[:-1]], -1)
    if layer.labels is None:
        return first
    codes = pd.factorize(np.array(layer.labels, object))[0]
    codes = np.where(codes >= 0, codes, len(codes) + np.arange(len(codes)))
    return np.asarray(np.append(codes, -1)[first])


def own_clusters(data: Transactions, events: Events, by: Any) -> tuple[str, Array]:
    """What `by` names, in the plural, and each event's cluster. Events with no value form one cluster."""
    if isinstance(by, str):
        return f"clusters of {by!r}", _named_clusters(data, events, by)
    if isinstance(by, pd.Series) and by.index.is_unique and events.index.isin(by.index).all():
        return "the given clusters", pd.factorize(by.loc[events.index])[0]
    if not pd.api.types.is_list_like(by) or not hasattr(by, "__len__") or getattr(by, "ndim", 1) != 1:
        raise GsarError(
            f"by= takes a column's name, a within layer's name, 'date', or a value for each {data.noun}; "
            f"not a {type(by).__name__}."
        )
    codes: Array = pd.factorize(pd.Series(by))[0]
    if len(codes) not in (len(events.source_index), len(events.positions)):
        raise GsarError(
            f"by= has {len(codes):,} values, but there are {len(events.source_index):,} rows. "
            "Give one for each row, or the name of one column."
        )
    return "the given clusters", codes[events.positions] if len(codes) == len(events.source_index) else codes


def _named_clusters(data: Transactions, events: Events, by: str) -> Array:
    layers = {layer.name: layer for layer in data.layers if layer.relation == "within"}
    frame = events.load()
    known = [*layers, *frame.columns]
    if fold(by) == "date" and "date" not in map(fold, known):
        days = _days(events)
        if days is None:
            raise GsarError("by='date' needs dates, and no column holds any. Name one with times=.")
        return days
    name = pick(by, known, "column or within layer", "test(by=)")
    if name in layers:
        return _polygons(events, layers[name])
    column = frame[name].iloc[events.positions]
    codes, distinct = pd.factorize(column)
    spellings = pd.factorize(np.array([fold(each) for each in distinct], object))[0]
    return np.asarray(np.append(spellings, -1)[codes])
