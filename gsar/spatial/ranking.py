"""The kernel that measures from each point to the nearest part of features, and ranks them."""

import math
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import inline, kernel
from gsar.spatial.ground import GEOD
from gsar.spatial.near import ball, measure_list, offset, segment_at
from gsar.spatial.pairs import Pairs, enter
from gsar.spatial.sides import Segments
from gsar.spatial.sweep import Found, sweep
from gsar.spatial.tree import AFTER, DEPTH, FIRST, LAST, Tree, greater, lesser

_FLATTENED = 1 - GEOD.es
Sector = tuple[float, float, bool]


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
def _depth_in_sector(step: tuple[float, float, float], x: float, y: float, z: float, sector: Sector) -> float:
    """How far a step that ends at (x, y, z) is inside the wanted quarter of the compass; negative outside."""
    east, north, up = step
    to_east, to_north, flat = sector
    if not flat:
        axis, height = math.sqrt(x * x + y * y) + 1e-9, z / _FLATTENED
        east, outward = (north * x - east * y) / axis, (east * x + north * y) / axis
        north = (up * axis - outward * height) / math.sqrt(axis * axis + height * height)
    ahead, aside = east * to_east + north * to_north, east * to_north - north * to_east
    return (ahead - abs(aside)) * math.sqrt(0.5)


@kernel
def _rank(
    tree: Tree,
    segments: Segments,
    wanted: Wanted,
    stack: Array,
    ends: Array,
    scratch: tuple[Array, Array, Array],
    found: Found,
) -> int:
    """Within a node's ball, a distance differs from the centre's by at most the radius.

    So a segment is dropped if it is two radii farther than the nearest of its group, or than the kth group.
    """
    _, xs, ys, zs, nodes, boxes = tree
    table, features, groups = segments
    gaps, best, best_gaps = scratch
    sizes, out, out_gaps, room, most = found
    reaches, k, directed = wanted.reaches, wanted.k, wanted.east != 0 or wanted.north != 0
    sector = wanted.east, wanted.north, wanted.flat
    zero: int = np.int64(0)  # type: ignore[assignment]  # for a literal, Numba would compile `enter` again
    node = total = 0
    while node < len(nodes) and total <= most:
        depth = nodes[node, DEPTH]
        x, y, z, radius = ball(boxes, node)
        swing = 0.0 if wanted.flat else 4 * radius / greater(math.sqrt(x * x + y * y) - radius, 1e-9)
        start, begin = ends[depth], ends[depth + 1]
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
                    inside = _depth_in_sector(offset(segment_at(table, segment), x, y, z), x, y, z, sector)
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
        ends[depth + 2] = end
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
                if directed:  # a diagonal goes to north or south, and a point on the feature to no direction
                    inside = _depth_in_sector(offset(segment_at(table, nearest), x, y, z), x, y, z, sector)
                    if inside < 0 or (inside == 0 and wanted.north == 0) or least < 1e-4:
                        continue
                if k:
                    used = enter(out, out_gaps, first, used, first + k, features[nearest], math.sqrt(least))
                    if used == first + k:
                        worst = lesser(worst, (out_gaps[used - 1] + 1e-6) * (out_gaps[used - 1] + 1e-6))
                else:
                    out[used], out_gaps[used] = features[nearest], math.sqrt(least)
                    used += 1
            sizes[point] = used - first
            total += used - first
        node = nodes[node, AFTER]
    return total
