"""From the names in a call of `mine` to the constraints of a search."""

from itertools import combinations
from typing import Any

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.encoding.items import Catalog, Item, listed
from gsar.encoding.transactions import Transactions
from gsar.mining import Constraints

Pair = tuple[Array, Array]  # masks of items: none of the first shares a rule with one of the second


def constraints_for(
    data: Transactions, conditions: Any, predictions: Any, exclude: Any, *, avoid: bool
) -> Constraints:
    catalog = data.catalog
    condition, prediction = _roles(data, conditions, predictions)
    pairs = [*_excluded(catalog, exclude), *_nested(catalog), *(_exclusive(catalog) if avoid else [])]
    return Constraints(condition, prediction, *_classes(pairs, len(catalog)), catalog.ancestors)


def _roles(data: Transactions, conditions: Any, predictions: Any) -> Pair:
    catalog = data.catalog
    for side, names in ("conditions", conditions), ("predictions", predictions):
        if names is not None and not listed(names):
            raise GsarError(f"{side}= is empty, so no rule could be found. Name some, or leave it out.")
    condition = catalog.select_any(conditions, "conditions=")
    prediction = catalog.select_any(predictions, "predictions=")
    if conditions is None and predictions is None:
        own = catalog.of_fields(field.layer is None for field in catalog.fields)
        everything = np.ones(len(catalog), bool)
        return everything, own if own.any() else everything
    if conditions is None:
        return _remaining(catalog, prediction), prediction
    return condition, _remaining(catalog, condition) if predictions is None else prediction


def _remaining(catalog: Catalog, taken: Array) -> Array:
    """The other fields, and the other items of a field such as a basket, which can have several."""
    names = {catalog.fields[place].name for place in np.unique(catalog.field_of[taken])}
    rest: Array = ~taken & catalog.of_fields(
        field.name not in names or not field.single for field in catalog.fields
    )
    return rest


def _excluded(catalog: Catalog, exclude: Any) -> list[Pair]:
    groups = listed(exclude)
    if groups and all(isinstance(group, str | Item) for group in groups):
        groups = [groups]
    pairs: list[Pair] = []
    for group in groups:
        if len(listed(group)) < 2:
            raise GsarError(
                f"Each group in exclude= needs two or more names that may not share a rule; found {group!r}. "
                "To keep a field out of all rules, leave it out of conditions= and predictions=."
            )
        pairs += combinations([catalog.select_any(member, "exclude=") for member in listed(group)], 2)
    return pairs


def _of_name(catalog: Catalog, name: str) -> Array:
    return catalog.of_fields(field.name == name for field in catalog.fields)


def _nested(catalog: Catalog) -> list[Pair]:
    return [(_of_name(catalog, narrow), _of_name(catalog, wide)) for narrow, wide in catalog.nested]


def _exclusive(catalog: Catalog) -> list[Pair]:
    """What cannot occur together by construction, and so is no avoidance."""
    masks = [catalog.field_of == place for place in range(len(catalog.fields))]
    links = np.stack(
        [catalog.field_of[catalog.ancestors.owners()], catalog.field_of[catalog.ancestors.values]]
    )
    linked = {(narrow, wide) for narrow, wide in np.unique(links, axis=1).T.tolist()}
    pairs = []
    for one, first in enumerate(catalog.fields):
        for other, second in enumerate(catalog.fields):
            kin = first.name == second.name or (one, other) in linked
            absent = first.kind == "absence" and first.name in (second.name, *second.covered_by)
            if (kin and first.single and second.single) or absent:
                pairs.append((masks[one], masks[other]))
    return pairs


def _classes(pairs: list[Pair], width: int) -> tuple[Array, Array]:
    """Each item's class, such that the pairs treat a class's items alike, and which classes clash."""
    group = np.zeros(width, np.int64)
    for mask in (mask for pair in pairs for mask in pair):
        group = np.unique(group * 2 + mask, return_inverse=True)[1]
    clash = np.zeros((group.max(initial=0) + 1,) * 2, bool)
    for first, second in pairs:
        clash[np.ix_(np.unique(group[first]), np.unique(group[second]))] = True
    return group.astype(np.int32), clash | clash.T
