"""Finding the columns whose value settles another column's, as an offence settles its group."""

from collections.abc import Mapping

import numpy as np

from gsar.base.arrays import Array
from gsar.encoding.tallies import MOST_UNASKED_TEXTS, Tally
from gsar.encoding.values import Values

# By (narrower, wider) field: each narrower value's wider one, in lower case, or None where they do not nest.
Nests = dict[tuple[str, str], dict[str, str] | None]
_FIRST_ROWS = 512  # enough to rule out nearly every pair of columns


def nests_among(columns: Mapping[str, tuple[Values, Tally]]) -> Nests:
    nests: Nests = {(narrow, wide): None for narrow in columns for wide in columns if narrow != wide}
    few = {
        name: values
        for name, (values, tally) in columns.items()
        if not tally.overflowed
        and len(tally.values) <= MOST_UNASKED_TEXTS
        and (tally.whole or not tally.numeric)
    }
    if len(few) < 2:
        return nests
    heads = np.stack([_head(values) for values in few.values()])
    for narrow, head in zip(few, heads, strict=True):
        known = heads[:, head >= 0]
        _, first, which = np.unique(head[head >= 0], return_index=True, return_inverse=True)
        expected = known[:, first[which]]
        possible = ((expected == known) | (expected < 0) | (known < 0)).all(axis=1)
        for wide, fits in zip(few, possible, strict=True):
            if fits and wide != narrow:
                nests[narrow, wide] = _parents(few[narrow].ranked, few[wide].ranked)
    return nests


def _head(values: Values) -> Array:
    head = Values(values.table[:_FIRST_ROWS])
    if values.codes is not None:
        head = Values(values.table, values.codes[:_FIRST_ROWS])
    return np.asarray(head.ranked.codes)


def _parents(narrow: Values, wide: Values) -> dict[str, str] | None:
    assert narrow.codes is not None and wide.codes is not None
    both = (narrow.codes >= 0) & (wide.codes >= 0)
    children, parents = narrow.codes[both], wide.codes[both]
    parent_of = np.full(len(narrow.table), -1, np.int32)
    parent_of[children] = parents
    if (parent_of[children] != parents).any():
        return None
    wider = [text.casefold() for text in wide.texts()]
    return {text.casefold(): wider[at] for text, at in zip(narrow.texts(), parent_of, strict=True) if at >= 0}


def add_nests(first: Nests, second: Nests) -> Nests:
    nests = first | second
    for pair in first.keys() & second.keys():
        one, other = first[pair], second[pair]
        agree = one is not None and other is not None and one | other == other | one
        nests[pair] = (one or {}) | (other or {}) if agree else None
    return nests
