"""Kernels that find or count the segments within reach of each point.

A node's points lie in a ball. A segment that is out of reach of the whole ball is dropped from the node's list.
Lengths are in the units of the `Space`.
"""

import math

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel, inline, kernel
from gsar.spatial.pairs import Pairs
from gsar.spatial.sides import Segments
from gsar.spatial.sweep import Found, sweep
from gsar.spatial.tree import AFTER, DEPTH, FIRST, LAST, Tree, greater, lesser

_ROUNDING = 1e-6  # a ball is this much too large, so that no result depends on which points share it


@inline
def offset(table: Array, segment: int, x: float, y: float, z: float) -> tuple[float, float, float]:
    """The step to the point from the nearest part of the segment."""
    x, y, z = x - table[segment, 0], y - table[segment, 1], z - table[segment, 2]
    dx, dy, dz = table[segment, 3], table[segment, 4], table[segment, 5]
    along = lesser(greater((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz + 1e-300), 0.0), 1.0)
    return x - along * dx, y - along * dy, z - along * dz


@inline
def squared_gap(table: Array, segment: int, x: float, y: float, z: float) -> float:
    x, y, z = offset(table, segment, x, y, z)
    return x * x + y * y + z * z


@inline
def ball(boxes: Array, node: int) -> tuple[float, float, float, float]:
    """The centre and radius of a ball around the node's points."""
    x, y, z = boxes[node, 0], boxes[node, 1], boxes[node, 2]
    dx, dy, dz = (boxes[node, 3] - x) / 2, (boxes[node, 4] - y) / 2, (boxes[node, 5] - z) / 2
    return x + dx, y + dy, z + dz, math.sqrt(dx * dx + dy * dy + dz * dz) + _ROUNDING


def in_reach(trees: list[Tree], segments: Segments, reach: float, name: str) -> Pairs:
    """For each point, the first feature of each group that is nearer than `reach`."""
    size = len(segments.table)

    def walk(tree: Tree, found: Found) -> int:
        return _list(tree, segments, reach, *tree.stack(size, size), found)

    return sweep(trees, walk, name, size)


@kernel
def _list(tree: Tree, segments: Segments, reach: float, stack: Array, ends: Array, found: Found) -> int:
    _, xs, ys, zs, nodes, boxes = tree
    table, features, groups = segments
    sizes, out, _, room, most = found
    node = total = 0
    while node < len(nodes) and total <= most:
        depth = nodes[node, DEPTH]
        x, y, z, radius = ball(boxes, node)
        some, every = reach + radius, greater(reach - radius, 0.0)
        begin = end = ends[depth + 1]
        settled = -1  # a group that reaches every point of the node has no need of its later segments
        for position in range(ends[depth], begin):
            segment = stack[position]
            gap, group = squared_gap(table, segment, x, y, z), groups[segment]
            stack[end] = segment
            end += (gap < some * some) & (group != settled)
            settled = group if gap < every * every else settled
        ends[depth + 2] = end
        if end > begin and nodes[node, AFTER] > node + 1:
            node += 1
            continue
        for point in range(nodes[node, FIRST], nodes[node, LAST]):
            x, y, z = xs[point], ys[point], zs[point]
            first = used = total if total <= room else 0
            listed = -1
            for position in range(begin, end):
                segment = stack[position]
                close, group = squared_gap(table, segment, x, y, z) < reach * reach, groups[segment]
                out[used] = features[segment]
                used += close & (group != listed)
                listed = group if close else listed
            sizes[point] = used - first
            total += used - first
        node = nodes[node, AFTER]
    return total


def tally(
    trees: list[Tree], segments: Segments, reach: float, point_weights: Array, feature_weights: Array, name: str
) -> tuple[Array, Array]:
    """The weight of the features in reach of each point, and of the points in reach of each feature.

    No pair is ever listed.
    """
    size, bounds = len(segments.table), np.cumsum([0, *(len(tree.x) for tree in trees)])
    by_point = np.empty(bounds[-1])

    def work(position: int) -> Array:
        tree, own = trees[position], slice(bounds[position], bounds[position + 1])
        running = np.concatenate([[0.0], np.cumsum(point_weights[own][tree.order])])
        stack, ends = tree.stack(size, size)
        sums = np.zeros(len(tree.x)), np.zeros(len(feature_weights)), np.zeros(len(ends))
        _tally(tree, segments, reach, stack, ends, running, feature_weights, sums)
        by_point[own][tree.order] = sums[0]
        return sums[1]

    by_feature = sum(in_parallel(work, range(len(trees)), f"Counting {name}"), np.zeros(len(feature_weights)))
    return by_point, by_feature


@kernel
def _tally(
    tree: Tree,
    segments: Segments,
    reach: float,
    stack: Array,
    ends: Array,
    running: Array,  # the weight of the points before each
    weights: Array,
    sums: tuple[Array, Array, Array],
) -> None:
    """A feature that reaches every point of a node is counted there, and leaves the list."""
    _, xs, ys, zs, nodes, boxes = tree
    table, features, _ = segments
    by_point, by_feature, by_depth = sums
    node = 0
    while node < len(nodes):
        depth, first, last = nodes[node, DEPTH], nodes[node, FIRST], nodes[node, LAST]
        x, y, z, radius = ball(boxes, node)
        some, every = reach + radius, greater(reach - radius, 0.0)
        begin = end = ends[depth + 1]
        settled, shared = -1, by_depth[depth]
        for position in range(ends[depth], begin):
            segment = stack[position]
            gap, feature = squared_gap(table, segment, x, y, z), features[segment]
            if gap < every * every and feature != settled:
                settled, shared = feature, shared + weights[feature]
                by_feature[feature] += running[last] - running[first]
                while end > begin and features[stack[end - 1]] == feature:
                    end -= 1
            stack[end] = segment
            end += (gap < some * some) & (feature != settled)
        ends[depth + 2], by_depth[depth + 1] = end, shared
        if end > begin and nodes[node, AFTER] > node + 1:
            node += 1
            continue
        for point in range(first, last):
            x, y, z, weight = xs[point], ys[point], zs[point], running[point + 1] - running[point]
            counted, total = -1, shared
            for position in range(begin, end):
                segment = stack[position]
                close, feature = squared_gap(table, segment, x, y, z) < reach * reach, features[segment]
                fresh = close & (feature != counted)
                total += weights[feature] * fresh
                by_feature[feature] += weight * fresh
                counted = feature if close else counted
            by_point[point] = total
        node = nodes[node, AFTER]
