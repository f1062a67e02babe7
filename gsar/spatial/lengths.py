"""The straight length between the outlines of given pairs of shapes."""

import math

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, inline, kernel, spans
from gsar.spatial.ground import Space
from gsar.spatial.near import segment_at, squared_gap
from gsar.spatial.sides import Side
from gsar.spatial.tree import lesser


def by_shape(side: Side, space: Space) -> tuple[Array, Array]:
    """The table of the side's segments, and where those of each shape begin."""
    table, owners, _ = side.segments(space)
    return table, side.kept(("starts", space.key), lambda: starts_of(np.bincount(owners, minlength=len(side))))


def lengths(one: Side, other: Side, lists: Ragged, space: Space) -> Array:
    """From each shape of `one` to each of its list in `other`, trying every pair of their segments."""
    sides, out = (by_shape(one, space), by_shape(other, space)), np.empty(len(lists.values))
    in_parallel(lambda span: _fill(*sides, lists, *span, out), spans(lists.length, 1024, 65_536))
    return out


@inline
def _from_ends(table: Array, own: int, others: Array, other: int) -> float:
    x, y, z = table[own, 0], table[own, 1], table[own, 2]
    far = squared_gap(segment_at(others, other), x + table[own, 3], y + table[own, 4], z + table[own, 5])
    return lesser(squared_gap(segment_at(others, other), x, y, z), far)


@kernel
def _fill(
    one: tuple[Array, Array], other: tuple[Array, Array], lists: Ragged, first: int, last: int, out: Array
) -> None:
    (table, starts), (others, other_starts) = one, other
    for shape in range(first, last):
        for entry in range(lists.starts[shape], lists.starts[shape + 1]):
            partner, least = lists.values[entry], np.inf
            for own in range(starts[shape], starts[shape + 1]):
                point = table[own, 3] == 0 and table[own, 4] == 0 and table[own, 5] == 0
                for theirs in range(other_starts[partner], other_starts[partner + 1]):
                    if point:  # by the same arithmetic as in the trees
                        gap = squared_gap(segment_at(others, theirs), table[own, 0], table[own, 1], table[own, 2])
                    else:
                        gap = lesser(_from_ends(table, own, others, theirs), _from_ends(others, theirs, table, own))
                    least = lesser(least, gap)
            out[entry] = math.sqrt(least)
