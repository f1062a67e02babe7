"""Running a compiled join over trees of points, within the limit on pairs."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple, TypeVar

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.limits import limits
from gsar.base.runtime import in_parallel, inline, kernel
from gsar.spatial.pairs import Pairs, check_size
from gsar.spatial.tree import Tree

T = TypeVar("T")
LANES = 64  # points that a kernel tests against one edge at a time, in a loop that compiles to SIMD
NOTHING = -(2**31)
_USUAL_MATCHES = 12  # per point


class Found(NamedTuple):
    """Where a kernel writes the matches of a tree's points, in the tree's order.

    Once it has more than `room` it writes over the first ones, and so only counts. Past `most` it stops,
    as it does when `halt[0]` is set.
    """

    sizes: Array  # int32, by point
    features: Array  # `room` long, and then long enough for any one point
    distances: Array  # the same, or empty
    room: int
    most: int
    halt: Array


def for_trees(work: Callable[[int, Array], T], trees: Sequence[Tree], title: str) -> list[T]:
    """`work(position, halt)` for each tree, on threads. Ctrl-C or an error sets `halt[0]`."""
    halt = np.zeros(1, bool)
    return in_parallel(
        lambda position: work(position, halt), range(len(trees)), title, lambda: halt.fill(True)
    )


def sweep(
    trees: Sequence[Tree], walk: Callable[[Tree, Found], int], name: str, spare: int, measured: bool = False
) -> Pairs:
    """The matches of every point, in the order before sorting.

    `walk` gives the number of matches in a tree, and writes no more than `spare` for a point. A tree with
    unusually many is walked twice, so that all are counted before the memory for them is taken.
    """
    totals = [0] * len(trees)

    def attempt(position: int, halt: Array) -> Found:
        tree = trees[position]
        room = totals[position] or _USUAL_MATCHES * len(tree.x)
        size = room + spare + 1
        lists = np.empty(len(tree.x), np.int32), np.empty(size, np.int32), np.empty(size * measured)
        found = Found(*lists, room, int(min(limits.pairs, 2**62)), halt)
        totals[position] = walk(tree, found)
        check_size(sum(totals), name)
        if halt[0]:
            raise CancelledError
        return found

    attempts = for_trees(attempt, trees, f"Joining {name}")
    points, matches = (
        starts_of(np.array([len(tree.x) for tree in trees], int)),
        starts_of(np.array(totals, int)),
    )
    starts, features = np.empty(points[-1] + 1, np.int64), np.empty(matches[-1], np.int32)
    starts[0], distances = 0, np.empty(matches[-1] * measured)

    def finish(position: int, halt: Array) -> None:
        found = attempts[position] if totals[position] <= attempts[position].room else attempt(position, halt)
        ends = starts[points[position] + 1 : points[position + 1] + 1]
        _unsort(
            trees[position].order,
            found,
            matches[position],
            ends,
            np.empty(1024, np.int64),
            features,
            distances,
        )

    for_trees(finish, trees, f"Joining {name}")
    return Pairs(Ragged(starts, features), distances if measured else None)


def lanes(rows: int) -> Array:
    """Room for a match, or NOTHING, in each of `rows` for each lane. Little of it is ever touched."""
    return np.empty((rows + 1, LANES), np.int32)


@inline
def emit(
    picks: Array, rows: int, first: int, width: int, sizes: Array, out: Array, room: int, total: int
) -> int:
    """Write down the matches of `width` points from `first`, which are in the lanes. Gives the new total."""
    for lane in range(width):
        begin = used = total if total <= room else 0
        for row in range(rows):
            out[np.uint64(used)] = picks[row, lane]
            used += picks[row, lane] != NOTHING
        sizes[first + lane] = used - begin
        total += used - begin
    return total


@kernel
def _unsort(
    order: Array, found: Found, begin: int, ends: Array, stops: Array, out: Array, out_distances: Array
) -> None:
    """Copy the matches to `out` from `begin` on, in the points' first order, and say where each list ends."""
    sizes, features, distances, _, _, _ = found
    for point in range(len(order)):
        ends[np.uint32(order[point])] = sizes[point]
    for point in range(len(order)):
        begin += ends[point]
        ends[point] = begin
    source = 0
    for first in range(0, len(order), len(stops)):
        width = min(len(stops), len(order) - first)
        for step in range(width):  # in a loop of their own, these scattered reads overlap in time
            stops[step] = ends[np.uint32(order[first + step])]
        for step in range(width):
            end = source + sizes[first + step]
            shift = stops[step] - end
            while source < end:
                out[np.uint64(source + shift)] = features[np.uint64(source)]
                if len(distances):
                    out_distances[source + shift] = distances[source]
                source += 1
