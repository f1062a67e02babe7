"""Fields, items, and the catalog that numbers them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged
from gsar.base.limits import limits
from gsar.base.names import fold, unknown

Kind = Literal["event", "time", "basket", "identity", "attribute", "presence", "absence", "distance", "count"]


@dataclass(frozen=True)
class Field:
    """A family of items that are worded alike. Several can share a name: one for each distance band."""

    name: str
    kind: Kind
    layer: str | None = None  # the layer, related to the events themselves, that the items come from
    covered_by: tuple[str, ...] = ()  # wider names that include this field: its layer, its time
    alias: str | None = None  # `street.Location`, for the identity `street`
    lead: str = "with"  # what comes before an item's words in a sentence: "in a tract with"
    band: str = ""  # what comes after an item's value in its label: " (within 100 m)"
    single: bool = True  # no event has two values
    chained: bool = False  # from a layer's own layer


class Item(NamedTuple):
    """One fact about an event. `label` is `field=value`, or the value alone for a basket item."""

    field: str
    value: str
    label: str


@dataclass(frozen=True, eq=False)
class Catalog:
    """Every item, by number."""

    fields: tuple[Field, ...]
    field_of: Array  # int32: for each item, a position in `fields`
    values: list[str]
    labels: list[str]
    words: list[str]  # each item in a sentence, after its field's lead
    ancestors: Ragged  # for each item, every item that it implies by construction
    nested: tuple[tuple[str, str], ...] = ()  # (narrower, wider) fields, which never share a rule

    def __len__(self) -> int:
        return len(self.labels)

    def field(self, item: int) -> Field:
        return self.fields[int(self.field_of[item])]

    def item(self, item: int) -> Item:
        return Item(self.field(item).name, self.values[item], self.labels[item])

    def of_kind(self, *kinds: Kind) -> Array:
        """A mask of the items whose field is of one of these kinds."""
        return self.of_fields(field.kind in kinds for field in self.fields)

    def of_fields(self, wanted: Iterable[bool]) -> Array:
        """A mask over the items, from one over the fields."""
        mask: Array = np.fromiter(wanted, bool)[self.field_of]
        return mask

    def is_item(self, name: object) -> bool:
        """Whether `name` stands for a single item rather than a field, a layer or a time."""
        return isinstance(name, Item) or not any(self._named(str(name)))

    def select(self, name: object, where: str = "") -> Array:
        """A mask of the items that a field's, layer's, time's or item's name stands for."""
        if not self.is_item(name):
            return self.of_fields(self._named(str(name)))
        label = name.label if isinstance(name, Item) else str(name)
        found = self._by_label.get(_label_key(label), [])
        if not found:
            names = [each for field in self.fields for each in (field.name, *field.covered_by)]
            raise unknown(label, [*names, *self.labels[:100_000]], "field or item", where)
        mask = np.zeros(len(self), bool)
        mask[[item for item in found if self.labels[item] == label] or found] = True
        return mask

    def select_any(self, names: object, where: str = "") -> Array:
        """`select` for one name or several."""
        mask = np.zeros(len(self), bool)
        for name in listed(names):
            mask |= self.select(name, where)
        return mask

    def _named(self, name: str) -> list[bool]:
        names = [(field.name, field.alias, *field.covered_by) for field in self.fields]
        exact = [name in each for each in names]
        return exact if any(exact) else [fold(name) in map(fold, filter(None, each)) for each in names]

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for item, label in enumerate(self.labels):
            found.setdefault(_label_key(label), []).append(item)
        return found


def _label_key(label: str) -> str:
    return fold(label).replace(" =", "=").replace("= ", "=")


def listed(names: object) -> list[Any]:
    """One name or several, as a list."""
    if isinstance(names, str | Item) or not isinstance(names, Iterable):
        return [] if names is None else [names]
    return list(names)


class CatalogBuilder:
    """Numbers items as they are added. An item that is added again keeps its number."""

    def __init__(self) -> None:
        self._fields: dict[Field, int] = {}
        self._field_of: list[int] = []
        self._values: list[str] = []
        self._labels: list[str] = []
        self._words: list[str] = []
        self._numbers: dict[tuple[str, str, bool], dict[str, int]] = {}
        self._edges: list[Array] = []
        self.nested: list[tuple[str, str]] = []

    def add(self, field: Field, values: Sequence[str], words: Sequence[str]) -> Array:
        """The numbers of the items with these distinct values."""
        numbers = self._numbers.setdefault((field.name, field.band, field.kind == "absence"), {})
        new = [(value, word) for value, word in zip(values, words, strict=True) if value not in numbers]
        start = len(self._values)
        limits.check("items", start + len(new), f"Field {field.name!r} adds too many items", "Leave it out.")
        prefix = "" if field.kind == "basket" else f"{field.name}="
        self._field_of += [self._fields.setdefault(field, len(self._fields))] * len(new)
        self._values += [value for value, _ in new]
        self._words += [word for _, word in new]
        self._labels += [f"{prefix}{value}{field.band}" for value, _ in new]
        numbers.update(zip(self._values[start:], range(start, start + len(new)), strict=True))
        return np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))

    def include(self, catalog: Catalog, dress: Callable[[Field], Field]) -> Array:
        """Add another catalog's items under changed fields, and give their numbers here."""
        numbers = np.empty(len(catalog), np.int32)
        for place, field in enumerate(catalog.fields):
            items = np.flatnonzero(catalog.field_of == place).tolist()
            values, words = [catalog.values[item] for item in items], [catalog.words[item] for item in items]
            numbers[items] = self.add(dress(field), values, words)
        self.imply(numbers[catalog.ancestors.owners()], numbers[catalog.ancestors.values])
        return numbers

    def imply(self, items: Array, ancestors: Array) -> None:
        """Record that each item implies the ancestor beside it. Pairs with a -1 are passed over."""
        pairs = np.stack([items, ancestors]).astype(np.int64)
        self._edges.append(pairs[:, (pairs >= 0).all(axis=0)])

    def __len__(self) -> int:
        return len(self._values)

    def build(self) -> Catalog:
        edges = np.concatenate([np.empty((2, 0), np.int64), *self._edges], axis=1)
        return Catalog(
            tuple(self._fields),
            np.array(self._field_of, np.int32),
            self._values,
            self._labels,
            self._words,
            closure(edges[0], edges[1], len(self)),
            tuple(self.nested),
        )


def closure(children: Array, parents: Array, width: int) -> Ragged:
    """For each of `width` nodes, every other node that a chain of (child, parent) edges leads to."""
    direct = Ragged.grouped(children, parents, width)
    known = fresh = np.unique(children.astype(np.int64) * width + parents)
    while len(fresh):
        onward = direct.take(fresh % width)
        fresh = np.setdiff1d((fresh // width)[onward.owners()] * width + onward.values, known)
        known = np.union1d(known, fresh)
    child, ancestor = np.divmod(known, max(width, 1))
    return Ragged.grouped(child[child != ancestor], ancestor[child != ancestor], width)
