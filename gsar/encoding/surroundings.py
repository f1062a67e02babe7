"""A layer that is read and indexed, ready to meet any batch of events."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gsar import spatial
from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.base.shapes import Shapes
from gsar.encoding.aggregation import METHODS, aggregate, method_for
from gsar.encoding.features import read_features
from gsar.encoding.items import Field, Kind
from gsar.encoding.layers import Layer
from gsar.encoding.options import ByField
from gsar.encoding.survey import Batch, Variable
from gsar.encoding.values import Values, text_values

_VERBS = {
    "within": "in",
    "close_to": "near",
    "covered_by": "inside",
    "contains": "containing",
    "intersects": "intersecting",
    "crosses": "crossing",
    "overlaps": "overlapping",
    "touches": "touching",
}


class Surroundings:
    """`batch` has a row for each feature: its identity and attributes, and what its own layers give it."""

    def __init__(self, layer: Layer, prefix: str = "") -> None:
        self.layer, self.name = layer, prefix + layer.name
        self.table = read_features(layer, self.name)
        self.layers = [Surroundings(each, f"{self.name}.") for each in layer.layers]
        self.length = len(self.table.shapes)
        self.bands = range(max(len(layer.distances), 1))
        self.one = f"{'an' if layer.name[0].lower() in 'aeio' else 'a'} {layer.name}"
        self.batch = Batch(self.length)
        self.aggregated: dict[str, str] = {}  # by column: the method
        self._identity: Array | None = None
        self._describe_features()

    def _describe_features(self) -> None:
        layer, table = self.layer, self.table
        if table.label is not None:
            field = Field(self.name, "identity", alias=f"{self.name}.{layer.label}")
            self.batch.values[Variable(field, layer.name, categorical=True)] = table.label
            limited = layer.cap is not None or layer.relation == "nearest"
            if not len(table.label.starts) and (limited or not (table.attributes or self.layers)):
                codes = np.asarray(table.label.ranked.codes)
                self._identity = np.where(codes < 0, codes.max() + 1, codes).astype(np.int32)
        methods: ByField[str | None] = ByField("aggregate", layer.aggregate, None, table.attributes)
        for column, values in table.attributes.items():
            method, chosen = methods.get([column])
            if method is None:
                field = Field(f"{self.name}.{column}", "attribute")
                self.batch.values[Variable(field, column, asked=layer.fields is not None)] = values
            else:
                method = pick(method, ("nearest", *METHODS), "method", "aggregate=")
                self.aggregated[column] = method_for(values, method, column, chosen=chosen)
        if table.label is None and not table.attributes and not self.layers and self.bounded:
            variable = Variable(Field(self.name, "presence"), wording=_literal(self.one))
            self.batch.values[variable] = text_values(["yes"], np.zeros(self.length, np.int32))

    @property
    def bounded(self) -> bool:
        """Whether an event can be without a match."""
        return self.layer.relation not in ("nearest", "count")

    def walk(self) -> Iterator["Surroundings"]:
        yield self
        for layer in self.layers:
            yield from layer.walk()

    def settle(self, shapes: Iterator[Shapes]) -> None:
        """Take shapes that have a CRS, in the order of `walk`, and index them."""
        self.table.shapes = next(shapes)
        self.features = spatial.Features(self.table.shapes, self.name)
        for layer in self.layers:
            layer.settle(shapes)
        if self.layers:
            located = spatial.located(self.table.shapes, [layer.table.shapes for layer in self.layers])
            if not located.any():
                raise GsarError(f"No feature of layer {self.name!r} has a location.")
            # A feature with no shape matches no event, so any other feature can stand in for it here.
            kept, order = np.flatnonzero(located), np.maximum(np.cumsum(located) - 1, 0)
            observe_layers(self.layers, self.table.shapes.take(kept), order, self.batch)

    def band_text(self, band: int) -> str:
        return f" (within {self.layer.distances[band].text})" if len(self.bands) > 1 else ""

    def verb(self, band: int) -> str:
        relation = self.layer.relation
        if len(self.bands) > 1:
            return f"within {self.layer.distances[band].text} of"
        if relation == "nearest":
            return "nearest to" if self.layer.k == 1 else "near"
        return _VERBS.get(relation, f"{relation} of")

    def dressed(self, field: Field, band: int, several: bool) -> Field:
        """A field of the features, as a field of the events that they match."""
        lead, chained = self.verb(band), field.layer is not None
        if chained and field.lead != "with":
            lead = f"{lead} {self.one} that is {field.lead}"
        elif field.kind not in ("identity", "presence"):
            lead = f"{lead} {self.one} with"
        return replace(
            field,
            layer=self.name,
            covered_by=(*field.covered_by, self.name),
            lead=lead,
            band=field.band + self.band_text(band),
            single=field.single and not several,
            chained=chained,
        )

    def _own(self, suffix: str, kind: Kind, lead: str, band: int) -> Field:
        return Field(self.name + suffix, kind, self.name, (self.name,), lead=lead, band=self.band_text(band))

    def absence(self, band: int) -> Variable:
        return Variable(self._own("", "absence", f"not {self.verb(band)}", band), wording=_literal(self.one))

    def aggregate_of(self, column: str, band: int) -> Variable:
        method = self.aggregated[column]
        verb = "nearest to" if method == "nearest" and len(self.bands) == 1 else self.verb(band)
        field = self._own(f".{column}", "attribute", f"{verb} {self.one} with", band)
        prefix = "" if method == "nearest" else f"{method} "
        return Variable(field, column, asked=self.layer.fields is not None, prefix=prefix)

    def observe(self, places: spatial.Places) -> Batch:
        """What this layer says about each place."""
        layer, batch = self.layer, Batch(len(places))
        if layer.relation == "count":
            for band in self.bands:
                metres = layer.distances[band].metres if layer.distances else None
                counts = spatial.count(places, self.features, metres, weights=self.table.weights)
                reach = f" within {layer.distances[band].text}" if layer.distances else ""
                variable = Variable(self._own("", "count", "with", band), f"count of {layer.name}{reach}")
                batch.values[variable] = Values(counts.astype(np.float64))
            return batch
        pairs = self._pairs(places)
        keys = pairs.features
        if len(self.bands) > 1:
            bands = np.zeros(len(keys.values), np.int32)
            for distance in layer.distances[:-1]:
                bands += np.asarray(pairs.distances) >= distance.metres
            keys = Ragged(keys.starts, keys.values + bands * np.int32(self.length))
        batch.matches[self.name] = keys
        if layer.relation == "nearest":
            field = self._own(".distance", "distance", "with", 0)
            closest = spatial.keep_nearest(pairs, 1)
            gaps = _spread(closest.features, np.round(np.asarray(closest.distances), 3), np.nan)
            batch.values[Variable(field, f"distance in metres to {self.one}")] = Values(gaps)
        for band in self.bands if layer.absent or self.aggregated else ():
            inside = pairs
            if band != self.bands[-1]:
                wanted = keys.values < (band + 1) * self.length
                inside = spatial.Pairs(pairs.features.keep(wanted), np.asarray(pairs.distances)[wanted])
            self._summarise(inside, band, batch)
        return batch

    def _pairs(self, places: spatial.Places) -> spatial.Pairs:
        layer, features = self.layer, self.features
        metres = layer.distances[-1].metres if layer.distances else None
        measured = layer.cap is not None or len(self.bands) > 1 or "nearest" in self.aggregated.values()
        if layer.relation == "within":
            pairs = spatial.within(places, features)
        elif layer.relation == "nearest":
            pairs = spatial.nearest(places, features, layer.k, identity=self._identity)
        elif layer.relation == "close_to" and metres is not None:
            pairs = spatial.close_to(places, features, metres, distances=measured, identity=self._identity)
        else:
            pairs = spatial.related(places, features, layer.relation, metres=metres, cap=layer.cap)
        if measured and pairs.distances is None:  # each polygon that holds an event is equally near
            pairs = spatial.Pairs(pairs.features, np.zeros(len(pairs.features.values)))
        return pairs if layer.cap is None else spatial.keep_nearest(pairs, layer.cap)

    def _summarise(self, pairs: spatial.Pairs, band: int, batch: Batch) -> None:
        if self.layer.absent:
            codes = np.where(pairs.features.sizes() == 0, np.int32(0), np.int32(-1))
            batch.values[self.absence(band)] = text_values(["no"], codes)
        if "nearest" in self.aggregated.values():
            closest = spatial.keep_nearest(pairs, 1).features
            feature = _spread(closest, closest.values, -1)
        for column, method in self.aggregated.items():
            values = self.table.attributes[column]
            values = (
                values.take(feature) if method == "nearest" else aggregate(values, pairs.features, method)
            )
            batch.values[self.aggregate_of(column, band)] = values


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _spread(lists: Ragged, entries: Array, missing: float) -> Array:
    """One value per list, from lists of at most one."""
    spread = np.full(lists.length, missing, entries.dtype)
    spread[lists.sizes() > 0] = entries
    return spread


def observe_layers(layers: list[Surroundings], shapes: Shapes, order: Array | None, batch: Batch) -> None:
    """Add what the layers say about the shapes. Row i of the batch has shape `order[i]`."""
    places = spatial.Places(shapes)
    for layer in layers:
        seen = layer.observe(places)
        for variable, values in seen.values.items():
            batch.values[variable] = values if order is None else values.take(order)
        for name, matches in seen.matches.items():
            batch.matches[name] = matches if order is None else matches.take(order)


def key_counts(layers: list[Surroundings]) -> dict[str, int]:
    return {layer.name: layer.length * len(layer.bands) for layer in layers}
