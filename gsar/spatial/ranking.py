"""The kernel that measures from each point to the nearest part of features, and ranks them."""

import math
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import inline, kernel
from gsar.spatial.ground import GEOD
from gsar.spatial.near import Ball, Segment, ball, measure_list, offset, segment_at
from gsar.spatial.pairs import Pairs, enter
from gsar.spatial.sides import Segments
from gsar.spatial.sweep import Found, sweep
from gsar.spatial.tree import AFTER, DEPTH, FIRST, LAST, Tree, greater, lesser

_FLATTENED = 1 - GEOD.es
_ON_FEATURE = 0.01  # nearer than this, a direction is rounding error
Sector = tuple[float, float, bool]
Scratch = tuple[Array, Array, Array]  # gaps; the k best features, and their gaps


class Wanted(NamedTuple):
    reaches: Array  # by group
    k: int = 0  # 0 for all that are in reach, in the order of their groups
    east: float = 0.0  # with `north`, the compass direction of the point from the feature; both 0 for any
    north: float = 0.0
    flat: bool = True


def ranked(trees: list[Tree], segments: Segments, wanted: Wanted, name: str) -> Pairs:
    """For each point, the nearest feature of each wanted group, with the straight length to it."""
    size = len(segments.table)
    wanted = wanted._replace(k=min(wanted.k, size))

    def walk(tree: Tree, found: Found) -> int:
        scratch = np.empty(size), np.empty(wanted.k + 1, np.int32), np.empty(wanted.k + 1)
        return _rank(tree, segments, wanted, *tree.stack(size, size), scratch, found)

    return sweep(trees, walk, name, size, measured=True)


@inline
def _depth_in_sector(segment: Segment, x: float, y: float, z: float, sector: Sector) -> float:
    """How far the point is inside the wanted quarter of the compass around the segment; negative outside."""
    east, north, up = offset(segment, x, y, z)
    to_east, to_north, flat = sector
    if not flat:
        axis, height = math.sqrt(x * x + y * y) + 1e-9, z / _FLATTENED
        east, outward = (north * x - east * y) / axis, (east * x + north * y) / axis
        north = (up * axis - outward * height) / math.sqrt(axis * axis + height * height)
    ahead, aside = east * to_east + north * to_north, east * to_north - north * to_east
    return (ahead - abs(aside)) * math.sqrt(0.5)


@inline
def _narrow(
    segments: Segments, wanted: Wanted, around: Ball, stack: Array, start: int, begin: int, scratch: Scratch
) -> int:
    """Write from `begin` a node's list, made from its parent's, which runs from `start`. Gives its end.

    Within the node's ball, a distance differs from the centre's by at most the radius. So a segment is
    dropped if it is two radii farther than the nearest of its group, or than the kth group.
    """
    table, features, groups = segments
    reaches, k, east, north, flat = wanted
    gaps, best, best_gaps = scratch
    x, y, z, radius = around
    directed = east != 0 or north != 0
    swing = 0.0 if flat else 4 * radius / greater(math.sqrt(x * x + y * y) - radius, 1e-9)
    zero: int = np.int64(0)  # type: ignore[assignment]  # for a literal, Numba would compile `enter` again
    measure_list(table, stack, start, begin, x, y, z, gaps)
    position, end, ranks, bound = start, begin, zero, np.inf
    while position < begin:
        group, least, run = groups[stack[position]], np.inf, position
        while position < begin and groups[stack[position]] == group:
            least = lesser(least, gaps[position - start])
            position += 1
        limit = lesser(bound, reaches[group] + radius)
        if least > limit * limit:
            continue
        least, kept, possible, certain = math.sqrt(least), end, not directed, True
        for entry in range(run, position):
            segment, gap = stack[entry], math.sqrt(gaps[entry - start])
            if gap <= lesser(least + 2 * radius, limit):
                stack[end], gaps[end - begin] = segment, gap  # over a gap that has been read
                end += 1
            if directed and gap <= least + 2 * radius:
                inside = _depth_in_sector(segment_at(table, segment), x, y, z, (east, north, flat))
                doubt = radius + swing * (gap + radius)  # north itself swings across the ball
                possible, certain = possible or inside >= -doubt, certain and inside > doubt
        if not possible:
            end = kept
        elif k and certain:
            ranks = enter(best, best_gaps, zero, ranks, k, features[stack[run]], least)
            if ranks == k:
                bound = lesser(bound, best_gaps[k - 1] + 2 * radius)
    listed, end = end, begin
    for position in range(begin, listed):
        stack[end] = stack[position]
        end += gaps[position - begin] <= bound
    return end


@kernel
def _rank(
    tree: Tree, segments: Segments, wanted: Wanted, stack: Array, ends: Array, scratch: Scratch, found: Found
) -> int:
    _, xs, ys, zs, nodes, boxes = tree
    table, features, groups = segments
    reaches, k, east, north, flat = wanted
    sizes, out, out_gaps, room, most, halt = found
    gaps = scratch[0]
    node = total = 0
    while node < len(nodes) and total <= most and not halt[0]:
        depth = nodes[node, DEPTH]
        begin = ends[depth + 1]
        end = ends[depth + 2] = _narrow(
            segments, wanted, ball(boxes, node), stack, ends[depth], begin, scratch
        )
        if end > begin and nodes[node, AFTER] > node + 1:
            node += 1
            continue
        for point in range(nodes[node, FIRST], nodes[node, LAST]):
            x, y, z = xs[point], ys[point], zs[point]
            first = used = total if total <= room else 0
            measure_list(table, stack, begin, end, x, y, z, gaps)
            position, worst = begin, np.inf
            while position < end:
                nearest, least = stack[position], np.inf
                group = groups[nearest]
                while position < end and groups[stack[position]] == group:
                    gap = gaps[position - begin]
                    nearest, least = stack[position] if gap < least else nearest, lesser(gap, least)
                    position += 1
                if least >= lesser(worst, reaches[group] * reaches[group]):
                    continue
                if east or north:  # a diagonal goes to north or south, and a point on the feature nowhere
                    inside = _depth_in_sector(segment_at(table, nearest), x, y, z, (east, north, flat))
                    if inside < 0 or (inside == 0 and north == 0) or least < _ON_FEATURE * _ON_FEATURE:
                        continue
                if k:
                    used = enter(out, out_gaps, first, used, first + k, features[nearest], math.sqrt(least))
                    if used == first + k:  # with room for a tie
                        worst = (out_gaps[used - 1] + 1e-6) * (out_gaps[used - 1] + 1e-6)
                else:
                    out[used], out_gaps[used] = features[nearest], math.sqrt(least)
                    used += 1
            sizes[point] = used - first
            total += used - first
        node = nodes[node, AFTER]
    return total
