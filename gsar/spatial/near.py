"""Kernels that find or count the segments within reach of each point.

A node's points lie in a ball. A segment out of reach of the whole ball is dropped from the node's list.
Lengths are in the units of the `Space`.
"""

import math

import numpy as np

from gsar.base.arrays import Array, starts_of
from gsar.base.runtime import inline, kernel
from gsar.spatial.pairs import Pairs
from gsar.spatial.sides import Segments
from gsar.spatial.sweep import LANES, NOTHING, Found, emit, for_trees, lanes, sweep
from gsar.spatial.tree import AFTER, DEPTH, FIRST, LAST, Tree, greater, lesser

_ROUNDING = 1e-6  # a ball is this much too large, so that no result depends on which points share it


Ball = tuple[float, float, float, float]
Segment = tuple[float, float, float, float, float, float, float]


@inline
def segment_at(table: Array, row: int) -> Segment:
    """One end, the step to the other, and the inverse of the squared length."""
    dx, dy, dz = table[row, 3], table[row, 4], table[row, 5]
    return table[row, 0], table[row, 1], table[row, 2], dx, dy, dz, 1 / (dx * dx + dy * dy + dz * dz + 1e-200)


@inline
def offset(segment: Segment, x: float, y: float, z: float) -> tuple[float, float, float]:
    """The step to the point from the nearest part of the segment."""
    ax, ay, az, dx, dy, dz, inverse = segment
    x, y, z = x - ax, y - ay, z - az
    along = lesser(greater((x * dx + y * dy + z * dz) * inverse, 0.0), 1.0)
    return x - along * dx, y - along * dy, z - along * dz


@inline
def squared_gap(segment: Segment, x: float, y: float, z: float) -> float:
    x, y, z = offset(segment, x, y, z)
    return x * x + y * y + z * z


@inline
def ball(boxes: Array, node: int) -> Ball:
    """The centre and radius of a ball around the node's points."""
    x, y, z = boxes[node, 0], boxes[node, 1], boxes[node, 2]
    dx, dy, dz = (boxes[node, 3] - x) / 2, (boxes[node, 4] - y) / 2, (boxes[node, 5] - z) / 2
    return x + dx, y + dy, z + dz, math.sqrt(dx * dx + dy * dy + dz * dz) + _ROUNDING


@inline
def measure_list(
    table: Array, stack: Array, first: int, last: int, x: float, y: float, z: float, gaps: Array
) -> None:
    """The squared gap to each segment of a list. In a loop of their own, these overlap in time."""
    for step in range(last - first):
        gaps[step] = squared_gap(segment_at(table, stack[np.uint64(first + step)]), x, y, z)


def in_reach(trees: list[Tree], segments: Segments, reach: float, name: str) -> Pairs:
    """For each point, the first feature of each group that is nearer than `reach`."""
    size, groups = len(segments.table), int(np.count_nonzero(np.diff(segments.groups))) + 1

    def walk(tree: Tree, found: Found) -> int:
        return _list(tree, segments, reach, (*tree.stack(size, size), np.empty(size), lanes(groups)), found)

    return sweep(trees, walk, name, groups)


@kernel
def _list(
    tree: Tree, segments: Segments, reach: float, scratch: tuple[Array, Array, Array, Array], found: Found
) -> int:
    _, xs, ys, zs, nodes, boxes = tree
    table, features, groups = segments
    stack, ends, gaps, picks = scratch
    sizes, out, _, room, most, halt = found
    node = total = 0
    while node < len(nodes) and total <= most and not halt[0]:
        depth = nodes[node, DEPTH]
        x, y, z, radius = ball(boxes, node)
        some, every = reach + radius, greater(reach - radius, 0.0)
        start, begin, end = ends[depth], ends[depth + 1], ends[depth + 1]
        settled = -1  # a group that reaches every point of the node has no need of its later segments
        measure_list(table, stack, start, begin, x, y, z, gaps)
        for step in range(begin - start):
            segment = stack[np.uint64(start + step)]
            gap, group = gaps[step], groups[segment]
            stack[np.uint64(end)] = segment
            end += (gap < some * some) & (group != settled)
            settled = group if gap < every * every else settled
        ends[depth + 2] = end
        if end > begin and nodes[node, AFTER] > node + 1:
            node += 1
            continue
        for first in range(nodes[node, FIRST], nodes[node, LAST], LANES):
            base, width = np.uint64(first), min(nodes[node, LAST] - first, LANES)
            row, group = -1, -1
            for position in range(begin, end):
                segment = stack[position]
                fresh = groups[segment] != group
                row, group = row + fresh, groups[segment]
                piece, feature = segment_at(table, segment), features[segment]
                for lane in range(np.uint64(width)):
                    point = base + lane
                    close = squared_gap(piece, xs[point], ys[point], zs[point]) < reach * reach
                    held = NOTHING if fresh else picks[row, lane]
                    picks[row, lane] = feature if close & (held == NOTHING) else held
            total = emit(picks, row + 1, first, width, sizes, out, room, total)
        node = nodes[node, AFTER]
    return total


def tally(
    trees: list[Tree],
    segments: Segments,
    reach: float,
    point_weights: Array,
    feature_weights: Array,
    name: str,
) -> tuple[Array, Array]:
    """The weight of the features in reach of each point, and of the points in reach of each feature.

    Weights are int64, so that no sum depends on the order. No pair is ever listed.
    """
    size, bounds = len(segments.table), np.cumsum([0, *(len(tree.x) for tree in trees)])
    by_point = np.empty(bounds[-1], np.int64)

    def work(position: int, halt: Array) -> Array:
        tree, own = trees[position], slice(bounds[position], bounds[position + 1])
        weights = point_weights[own][tree.order]
        stack, ends = tree.stack(size, size)
        sums = tuple(np.zeros(length, np.int64) for length in (len(weights), len(feature_weights), len(ends)))
        scratch = stack, ends, np.empty(size), np.empty(LANES, np.int64)
        _tally(tree, segments, reach, (weights, starts_of(weights), feature_weights), scratch, sums, halt)
        by_point[own][tree.order] = sums[0]
        return sums[1]

    by_feature = for_trees(work, trees, f"Counting {name}")
    return by_point, sum(by_feature, np.zeros_like(feature_weights))


@kernel
def _tally(
    tree: Tree,
    segments: Segments,
    reach: float,
    weights: tuple[Array, Array, Array],
    scratch: tuple[Array, Array, Array, Array],
    sums: tuple[Array, ...],
    halt: Array,
) -> None:
    """A feature that reaches every point of a node is counted there, and leaves the list."""
    _, xs, ys, zs, nodes, boxes = tree
    table, features, _ = segments
    point_weights, running, feature_weights = weights
    stack, ends, gaps, counted = scratch
    by_point, by_feature, by_depth = sums
    node = 0
    while node < len(nodes) and not halt[0]:
        depth, first, last = nodes[node, DEPTH], nodes[node, FIRST], nodes[node, LAST]
        x, y, z, radius = ball(boxes, node)
        some, every = reach + radius, greater(reach - radius, 0.0)
        start, begin, end = ends[depth], ends[depth + 1], ends[depth + 1]
        settled, shared = -1, by_depth[depth]
        measure_list(table, stack, start, begin, x, y, z, gaps)
        for step in range(begin - start):
            segment = stack[np.uint64(start + step)]
            gap, feature = gaps[step], features[segment]
            if gap < every * every and feature != settled:
                settled, shared = feature, shared + feature_weights[feature]
                by_feature[feature] += running[last] - running[first]
                while end > begin and features[stack[end - 1]] == feature:
                    end -= 1
            stack[np.uint64(end)] = segment
            end += (gap < some * some) & (feature != settled)
        ends[depth + 2], by_depth[depth + 1] = end, shared
        if end > begin and nodes[node, AFTER] > node + 1:
            node += 1
            continue
        for batch in range(first, last, LANES):
            base, width = np.uint64(batch), np.uint64(min(last - batch, LANES))
            for lane in range(width):
                by_point[base + lane], counted[lane] = shared, -1
            for position in range(begin, end):
                piece, feature = segment_at(table, stack[position]), features[stack[position]]
                weight, reached = feature_weights[feature], 0
                for lane in range(width):
                    point = base + lane
                    close = squared_gap(piece, xs[point], ys[point], zs[point]) < reach * reach
                    fresh = close & (counted[lane] != feature)
                    by_point[point] += weight * fresh
                    reached += point_weights[point] * fresh
                    counted[lane] = feature if close else counted[lane]
                by_feature[feature] += reached
        node = nodes[node, AFTER]
