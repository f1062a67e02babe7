"""The tables that turn a batch's values and matches into items."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gsar.base.arrays import Array, Ragged
from gsar.encoding.assembly import ONE_EACH, Part, assemble, each_alone, without_repeats
from gsar.encoding.coders import Coder
from gsar.encoding.decisions import Decision
from gsar.encoding.events import LayerView
from gsar.encoding.items import Catalog, CatalogBuilder
from gsar.encoding.surroundings import Surroundings
from gsar.encoding.survey import Batch, Survey, Variable
from gsar.encoding.values import Values


@dataclass
class Codebook:
    coders: dict[Variable, tuple[Coder, Ragged]] = field(default_factory=dict)  # and each value's items
    tables: dict[str, Ragged] = field(default_factory=dict)  # by layer: each key's items
    width: int = 0

    def own_items(self, variable: Variable) -> Array:
        """Each value's own item, without its ancestors."""
        table = self.coders[variable][1]
        return table.values[table.starts[:-1]]

    def part(self, variable: Variable, values: Values) -> Part:
        coder, table = self.coders[variable]
        places = coder.code(values)
        if values.codes is None:
            return Part(values.starts, places, table)
        padded = Ragged(np.append(table.starts, table.starts[-1]), table.values)
        return Part(values.starts, values.codes, padded.take(np.where(places < 0, table.length, places)))

    def encode(self, batch: Batch) -> Ragged:
        parts = [self.part(each, values) for each, values in batch.values.items() if each in self.coders]
        parts += [Part(*matches, self.tables[name]) for name, matches in batch.matches.items()]
        rows = assemble(parts, batch.length, self.width)
        parts_with = np.zeros(self.width, np.int64)
        for part in parts:
            parts_with[part.items.values] += 1  # once, however often the part lists the item
        return without_repeats(rows, self.width) if (parts_with > 1).any() else rows


def write_codebook(
    variables: list[Variable],
    layers: list[Surroundings],
    decisions: dict[Variable, Decision],
    survey: Survey,
    builder: CatalogBuilder,
) -> tuple[Codebook, list[LayerView]]:
    """Add the items of these variables and layers to `builder`."""
    book = Codebook()
    for variable in variables:
        if variable in decisions:
            book.coders[variable] = decisions[variable].coder, _add_variable(decisions[variable], builder)
    views = [_add_layer(layer, decisions, survey, builder, book) for layer in layers]
    book.width = len(builder)
    return book, views


def _add_variable(decision: Decision, builder: CatalogBuilder) -> Ragged:
    """For each value, its item and then its ancestors in the taxonomy."""
    own, taxonomy = decision.field, decision.taxonomy
    items = builder.add(own, decision.coder.values, decision.words)
    if taxonomy is None:
        return each_alone(items)
    nodes = taxonomy.find(decision.coder.values)
    item_of = np.full(len(taxonomy.nodes), -1, np.int32)
    item_of[nodes[nodes >= 0]] = items[nodes >= 0]
    groups = [node for node in np.unique(taxonomy.above.take(nodes[nodes >= 0]).values) if item_of[node] < 0]
    for level in dict.fromkeys(taxonomy.nodes[node][0] for node in groups):
        members = [node for node in groups if taxonomy.nodes[node][0] == level]
        values = [taxonomy.nodes[node][1] for node in members]
        item_of[members] = _add_level(decision, level, values, builder)
    builder.imply(item_of[taxonomy.above.owners()], item_of[taxonomy.above.values])
    above = Ragged(taxonomy.above.starts, item_of[taxonomy.above.values])
    parts = [Part(ONE_EACH, np.arange(len(items)), each_alone(items)), Part(ONE_EACH, nodes, above)]
    return assemble(parts, len(items), len(builder))


def _add_level(decision: Decision, level: str, values: list[str], builder: CatalogBuilder) -> Array:
    own = decision.field
    if not level:
        bare = own.kind in ("basket", "identity", "time")
        return builder.add(own, values, values if bare else [f"{decision.title} {value}" for value in values])
    wider = replace(own, name=level, alias=None, covered_by=(*own.covered_by, own.name))
    if own.kind == "basket":
        return builder.add(replace(wider, kind="event"), values, [f"{value} ({level})" for value in values])
    if own.kind != "event":
        layer_name = own.name if own.kind == "identity" else own.name.rpartition(".")[0]
        wider = replace(wider, name=f"{layer_name}.{level}")
    if own.kind == "identity":  # a group of places is a kind of place
        wider = replace(wider, kind="attribute")
    return builder.add(wider, values, [f"{level} {value}" for value in values])


def _add_layer(
    layer: Surroundings,
    decisions: dict[Variable, Decision],
    survey: Survey,
    builder: CatalogBuilder,
    book: Codebook,
) -> LayerView:
    inner = CatalogBuilder()
    inner_book, _ = write_codebook(list(layer.batch.values), layer.layers, decisions, survey, inner)
    catalog, by_feature = inner.build(), inner_book.encode(layer.batch)
    several = layer.name in survey.several
    numbers = [builder.include(catalog, partial(layer.dressed, band=b, several=several)) for b in layer.bands]
    tables = [Ragged(by_feature.starts, each[by_feature.values]) for each in numbers]
    identities = by_feature.keep(_identities(catalog)[by_feature.values])
    others = by_feature.keep(~_identities(catalog)[by_feature.values])
    shown = list(tables)
    for band in layer.bands:
        named = Ragged(identities.starts, numbers[band][identities.values])
        builder.imply(*_shared(named, Ragged(others.starts, numbers[band][others.values])))
        for column, method in layer.aggregated.items():
            variable = layer.aggregate_of(column, band)
            if variable in book.coders and (not several or method == "nearest"):
                part = book.part(variable, layer.table.attributes[column])
                shown.append(assemble([part], layer.length, len(builder)))
                if not several:  # the aggregate is then the feature's own value
                    builder.imply(*_shared(named, shown[-1]))
        if band:
            builder.imply(numbers[band - 1], numbers[band])
            _imply_absence(layer, band, book, builder)
    book.tables[layer.name] = Ragged.joined([_united(tables[band:], len(builder)) for band in layer.bands])
    reach = {}
    for band, distance in enumerate(layer.layer.distances):
        own = [each for each in book.coders if each.field.layer == layer.name]
        own = [each for each in own if each.field.band == layer.band_text(band)]
        for items in numbers[band], *(book.coders[each][1].values for each in own):
            reach.update(dict.fromkeys(items.tolist(), distance.metres))
    view = layer.name, layer.layer.relation, layer.table.shapes, _labels(layer.table.label)
    return LayerView(*view, _united(shown, len(builder)), reach)


def _identities(catalog: Catalog) -> Array:
    return catalog.of_fields(each.kind == "identity" and each.layer is None for each in catalog.fields)


def _shared(identities: Ragged, others: Ragged) -> tuple[Array, Array]:
    """(identity, item) for each of the features' other items that all features of an identity have."""
    pairs = others.take(identities.owners())
    width = int(others.values.max(initial=0)) + 1
    owners = identities.values[pairs.owners()].astype(np.int64)
    distinct, counts = np.unique(owners * width + pairs.values, return_counts=True)
    shared = distinct[counts == np.bincount(identities.values)[distinct // width]]
    return shared // width, shared % width


def _imply_absence(layer: Surroundings, band: int, book: Codebook, builder: CatalogBuilder) -> None:
    """None within the wider band means none within the nearer."""
    if layer.layer.absent and len(wider := book.own_items(layer.absence(band))):
        builder.imply(wider, book.own_items(layer.absence(band - 1)))


def _united(tables: list[Ragged], width: int) -> Ragged:
    if len(tables) == 1:
        return tables[0]
    keys = np.arange(tables[0].length)
    return assemble([Part(ONE_EACH, keys, table) for table in tables], len(keys), width)


def _labels(label: Values | None) -> list[str | None] | None:
    if label is None or len(label.starts):
        return None
    return [text or None for text in label.per_entry(np.array(label.texts(), object), 0).tolist()]
