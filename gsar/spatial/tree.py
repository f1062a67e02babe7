"""Quadtrees over points. Every compiled join walks one from the root, narrowing a list of edges."""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel, inline, kernel, threads
from gsar.spatial.outlines import box_of

_POSITION_BITS = 19  # a sort key is 22 bits each of x and y, interleaved, and then the point's position
_CELLS = 1 << 22
_MOST_POINTS, _FEWEST_POINTS = 1 << _POSITION_BITS, 20_000
FIRST, LAST, DEPTH, AFTER, PARENT = range(5)


class Tree(NamedTuple):
    """Points in Z order, and nodes that each hold a run of them. A node comes just before its subtree."""

    order: Array  # int32: where each point was before sorting
    x: Array
    y: Array
    z: Array  # 0 in a plane
    nodes: Array  # int32: points FIRST to before LAST, DEPTH, the node AFTER its subtree, its PARENT
    boxes: Array  # by node, the least x, y and z of its points, and then the greatest

    def at(self, x: Array, y: Array, z: Array) -> "Tree":
        """The same tree, with its points at other coordinates."""
        boxes = np.empty((len(self.nodes), 6))
        boxes[:, :3], boxes[:, 3:] = np.inf, -np.inf
        _fit_boxes(self.nodes, x, y, z, boxes)
        return Tree(self.order, x, y, z, self.nodes, boxes)

    def stack(self, entries: int, most: int) -> tuple[Array, Array]:
        """Room for a list of up to `most` entries at each depth, and where the lists end.

        The root narrows `stack[ends[0]:ends[1]]`, which is every entry. A node of depth d narrows its
        parent's list `stack[ends[d]:ends[d + 1]]` into the next. Little of the room is ever touched.
        """
        levels = int(self.nodes[:, DEPTH].max()) + 3
        stack, ends = np.empty(levels * most + 1, np.uint32), np.zeros(levels, np.int64)
        stack[:entries], ends[1] = np.arange(entries, dtype=np.uint32), entries
        return stack, ends


def plant(x: Array, y: Array) -> list[Tree]:
    """A tree for each run of the points, which are finite. Runs are long, but enough for every thread."""
    length = len(x)
    runs = max(-(-length // _MOST_POINTS), min(threads(), length // _FEWEST_POINTS))
    parts = [slice(length * run // runs, length * (run + 1) // runs) for run in range(runs)]
    return in_parallel(lambda part: _tree(x[part], y[part]), parts)


def _tree(x: Array, y: Array) -> Tree:
    west, south, east, north = box_of(x, y)
    x, y = (np.asarray(values, np.float64, "C").view() for values in (x, y))
    x.flags.writeable = y.flags.writeable = False  # so that Numba sees one kind of array from any caller
    keys = np.empty(len(x), np.int64)
    _fill_keys(x, y, west, south, (_CELLS - 1) / max(east - west, north - south, 1e-12), keys)
    keys.sort()
    nodes, pending = np.empty((2 * len(x), 5), np.int32), np.empty((128, 3), np.int64)
    leaf_size = min(4 + len(x) // 1000, 64)  # with few points, the many edges for each are the greater cost
    nodes = nodes[: _split(keys, leaf_size, nodes, pending)].copy()
    keys &= _MOST_POINTS - 1
    tree = Tree(keys.astype(np.int32), x, y, x, nodes, nodes)
    return tree.at(x.take(keys, mode="clip"), y.take(keys, mode="clip"), np.zeros(len(x)))


@inline
def _spaced(bits: int) -> int:
    """The bits with a zero between each and the next."""
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F
    bits = (bits | bits << 2) & 0x3333333333333333
    return (bits | bits << 1) & 0x5555555555555555


@kernel
def _fill_keys(x: Array, y: Array, west: float, south: float, scale: float, keys: Array) -> None:
    for point in range(len(keys)):
        cell = _spaced(int((x[point] - west) * scale)) | _spaced(int((y[point] - south) * scale)) << 1
        keys[point] = cell << _POSITION_BITS | point


@kernel
def _split(keys: Array, leaf_size: int, nodes: Array, pending: Array) -> int:
    """Fill in the nodes and count them. A node splits at the first pair of bits in which its keys differ."""
    pending[0, 0], pending[0, 1], pending[0, 2] = 0, len(keys), -1
    waiting, count = 1, 0
    while waiting:
        waiting -= 1
        first, last, parent = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
        nodes[count, FIRST], nodes[count, LAST], nodes[count, PARENT] = first, last, parent
        nodes[count, DEPTH] = nodes[parent, DEPTH] + 1 if count else 0
        nodes[count, AFTER] = count + 1
        differing, shift = keys[first] ^ keys[last - 1], _POSITION_BITS
        if last - first > leaf_size and differing >> shift:
            while differing >> shift > 3:
                shift += 2
            while last > first:  # the quadrants from last to first, so that the first is taken next
                least, low, size = keys[last - 1] >> shift << shift, first, last - first
                while size > 1:
                    half = size >> 1
                    low += half * (keys[low + half - 1] < least)
                    size -= half
                pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = low, last, count
                waiting, last = waiting + 1, low
        count += 1
    for node in range(count - 1, 0, -1):
        if nodes[node, LAST] == nodes[nodes[node, PARENT], LAST]:
            nodes[nodes[node, PARENT], AFTER] = nodes[node, AFTER]
    return count


@inline
def lesser(one: float, other: float) -> float:
    return one if one < other else other


@inline
def greater(one: float, other: float) -> float:
    return one if one > other else other


@kernel
def _fit_boxes(nodes: Array, x: Array, y: Array, z: Array, boxes: Array) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node, AFTER] == node + 1:
            x0 = y0 = z0 = np.inf
            x1 = y1 = z1 = -np.inf
            for point in range(nodes[node, FIRST], nodes[node, LAST]):
                px, py, pz = x[point], y[point], z[point]
                x0, y0, z0 = lesser(x0, px), lesser(y0, py), lesser(z0, pz)
                x1, y1, z1 = greater(x1, px), greater(y1, py), greater(z1, pz)
            boxes[node, 0], boxes[node, 1], boxes[node, 2] = x0, y0, z0
            boxes[node, 3], boxes[node, 4], boxes[node, 5] = x1, y1, z1
        if node:
            parent = nodes[node, PARENT]
            for axis in range(3):
                boxes[parent, axis] = lesser(boxes[parent, axis], boxes[node, axis])
                boxes[parent, axis + 3] = greater(boxes[parent, axis + 3], boxes[node, axis + 3])
