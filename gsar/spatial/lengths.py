"""The straight length from points to the outlines of given shapes."""

import math

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, kernel, spans
from gsar.spatial.ground import Space
from gsar.spatial.near import segment_at, squared_gap
from gsar.spatial.sides import Side
from gsar.spatial.tree import lesser


def by_shape(side: Side, space: Space) -> tuple[Array, Array]:
    """The table of the side's segments, and where those of each shape begin."""
    table, owners, _ = side.segments(space)
    return table, side.kept(
        ("starts", space.key), lambda: starts_of(np.bincount(owners, minlength=len(side)))
    )


def lengths(points: Side, shapes: Side, lists: Ragged, space: Space) -> Array:
    """From each point to each shape of its list, trying every segment."""
    sides, out = (by_shape(points, space), by_shape(shapes, space)), np.empty(len(lists.values))
    in_parallel(lambda span: _fill(*sides, lists, *span, out), spans(lists.length))
    return out


@kernel
def _fill(
    points: tuple[Array, Array], shapes: tuple[Array, Array], lists: Ragged, first: int, last: int, out: Array
) -> None:
    (xyz, rows), (table, starts) = points, shapes
    for point in range(first, last):
        for entry in range(lists.starts[point], lists.starts[point + 1]):
            shape, row, least = lists.values[entry], rows[point], np.inf
            for segment in range(starts[shape], starts[shape + 1]):
                gap = squared_gap(segment_at(table, segment), xyz[row, 0], xyz[row, 1], xyz[row, 2])
                least = lesser(least, gap)
            out[entry] = math.sqrt(least)
