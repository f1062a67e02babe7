"""Which polygons hold each point.

A point is in a polygon if a ray from it to the east crosses the outline an odd number of times. To make
that local, count for each edge also its ends that are both east of a box and north of the point. Around a
ring every end is counted twice, so the parity is the same; but now an edge that misses the box counts alike
for all points in the box. So a node keeps only the edges that meet its box, and a flag for each polygon whose
other edges are odd. Nothing rests on a point within rounding error of an edge: shapely decides those.
"""

from typing import Literal, NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from gsar.base.arrays import Array, Ragged
from gsar.base.runtime import inline, kernel
from gsar.spatial.crs import in_degrees, move_xy, same, turns_toward, unit
from gsar.spatial.outlines import FARTHEST, Outline
from gsar.spatial.pairs import Pairs
from gsar.spatial.sides import Side
from gsar.spatial.sweep import LANES, NOTHING, Found, emit, lanes, sweep
from gsar.spatial.tree import AFTER, DEPTH, FIRST, LAST, PARENT, Tree, greater, lesser, plant

Rule = Literal["within", "intersects", "contains", "touches"]
Edge = tuple[float, float, float, float]  # x and y of one end, and of the other
View = tuple[
    float, float, float, float, float, float
]  # a box's centre, half sizes, east side, and its parent's
_CHECKED_EDGES = 200
_CHAIN = 8  # edges
_ODD, _UNCLEAR = 1, 2


class Rings(NamedTuple):
    """The lists hold first the chains, then the edge from each vertex, then each polygon's flag.

    A chain is a few edges in a row. Seen from outside its box, it counts as one edge between its ends.
    """

    x: Array
    y: Array
    chains: Array  # the first and last vertex
    boxes: Array  # by chain: west, south, east, north
    polygons: Array  # int32, by entry
    doubt: float  # a point that is nearer than this to an edge may be on either side


def holders(points: Side, polygons: Side, rule: Rule, name: str) -> Pairs:
    """For each point, the polygons in layer order, as shapely decides in the polygons' own CRS.

    "intersects" takes the interior and the edge, "contains" the interior and "touches" the edge. "within"
    takes every interior, and of the polygons that have the point on their edge, the first.
    """
    x, y = points.vertices()
    rings = _rings_beside(points, polygons)
    if rings is None:
        rings = _own_rings(polygons)
        trees = plant(*(np.nan_to_num(each, nan=-FARTHEST) for each in _beside(x, y, points.crs, polygons)))
    else:
        trees = points.trees()

    def walk(tree: Tree, found: Found) -> int:
        stack, ends = tree.stack(len(rings.chains), len(rings.polygons))
        return _walk(tree, rings, stack, ends, lanes(len(polygons)), found)

    starts, values = lists = sweep(trees, walk, name, len(polygons)).features
    if values.min(initial=0) >= 0 and rule != "touches":
        return points.by_shape(Pairs(lists))
    unclear = np.flatnonzero(values < 0)
    values[unclear] = ~values[unclear]
    owners = np.searchsorted(starts, unclear, side="right") - 1
    shapes, at = prepared(polygons, values[unclear]), _beside(x[owners], y[owners], points.crs, polygons)
    interior = shapely.contains_xy(shapes, *at)
    edge = shapely.intersects_xy(shapes, *at) & ~interior
    if rule == "within":
        edge[edge] = np.diff(owners[edge], prepend=-1) > 0
    wanted = np.full(len(values), rule != "touches")
    wanted[unclear] = (interior & (rule != "touches")) | (edge & (rule != "contains"))
    return points.by_shape(Pairs(Ragged(starts, values).keep(wanted)))


def prepared(side: Side, positions: Array) -> Array:
    """The shapes at `positions`, indexed. They are copies, since threads cannot share an index."""
    distinct, back = np.unique(positions, return_inverse=True)
    copies: Array = shapely.force_2d(side.shapes.take(distinct).objects())
    shapely.prepare(copies)
    return copies[back]


def _beside(x: Array, y: Array, crs: CRS, polygons: Side) -> tuple[Array, Array]:
    """The points in the polygons' CRS, and on their side of the antimeridian."""
    x, y = move_xy(x, y, crs, polygons.crs)
    return (x + turns_toward(x, polygons.box()) if in_degrees(polygons.crs) else x), y


def _rings(outline: Outline, count: int, doubt: float) -> Rings:
    x, y, edge = outline.x, outline.y, outline.joined & outline.ring
    cut = np.ones(len(x), bool)
    cut[1:] = ~(edge[1:] & edge[:-1])
    cut[::_CHAIN] = True
    cuts = np.flatnonzero(cut)
    wanted = np.flatnonzero(edge[cuts])
    heads, tails = cuts[wanted], cuts[wanted + 1]
    boxes = [
        extreme(extreme.reduceat(values, cuts)[wanted], values[tails])
        for extreme in (np.minimum, np.maximum)
        for values in (x, y)
    ]
    polygons = np.concatenate([outline.owners[heads], outline.owners, np.arange(count, dtype=np.int32)])
    rounding = 1e-12 * np.abs(boxes).max(initial=1)
    return Rings(x, y, np.column_stack([heads, tails]), np.column_stack(boxes), polygons, doubt + rounding)


def _own_rings(polygons: Side) -> Rings:
    return polygons.kept("rings", lambda: _rings(polygons.outline(), len(polygons), 0))


def _rings_beside(points: Side, polygons: Side) -> Rings | None:
    """The rings in the points' CRS, or None where it is quicker or safer to move the points."""
    crs = points.crs
    for side in points, polygons:
        if in_degrees(side.crs) and max(-side.box()[0], side.box()[2]) > 180:
            return None
    if same(crs, polygons.crs):
        return _own_rings(polygons)
    if len(points) < 2 * len(polygons.outline().x) or not polygons.outline().joined.any():
        return None
    return polygons.kept(("rings", crs.srs), lambda: _moved_rings(polygons, crs))


def _moved_rings(polygons: Side, crs: CRS) -> Rings | None:
    """The rings in another CRS, unless it tears them. The longest edges show how far any may have bent."""
    source, target = polygons.divided(), polygons.outline_in(crs)
    heads = np.flatnonzero(source.joined)
    squares = [(np.diff(each.x) ** 2 + np.diff(each.y) ** 2)[heads] for each in (source, target)]
    if not np.isfinite(squares[1]).all():
        return None
    rank = max(len(heads) - _CHECKED_EDGES, 0)
    heads = heads[np.concatenate([np.argpartition(each, rank)[rank:] for each in squares])]
    middles = [[(each[heads] + each[heads + 1]) / 2 for each in outline[1:3]] for outline in (source, target)]
    returned = move_xy(middles[1][0], middles[1][1], crs, source.crs)
    bend = np.hypot(*np.subtract(returned, middles[0])).max() * unit(source.crs)
    if not bend < 1:  # metre
        return None
    # Eight times over, since a unit of either CRS may be far shorter on the ground than its nominal length.
    return _rings(target, len(polygons), (8 * bend + 0.01) / unit(crs))


@inline
def _corner(edge: Edge, east: float, y: float) -> bool:
    """Whether just one end of the edge is both beyond `east` and north of `y`."""
    ax, ay, bx, by = edge
    return ((ax > east) & (ay > y)) != ((bx > east) & (by > y))


@inline
def _turn(edge: Edge, x: float, y: float) -> float:
    """Positive if the point is left of the edge: its distance from the line, times the edge's length."""
    ax, ay, bx, by = edge
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)


@inline
def _crosses(edge: Edge, x: float, y: float) -> bool:
    """Whether the ray from the point to the east crosses the edge."""
    _, ay, _, by = edge
    return ((ay > y) != (by > y)) & ((_turn(edge, x, y) > 0) == (by > ay))


@inline
def _bounds_meet(edge: Edge, x: float, y: float, wide: float, high: float) -> bool:
    """Whether the box around the edge meets the box that reaches `wide` and `high` from (x, y)."""
    ax, ay, bx, by = edge
    across = (lesser(ax, bx) <= x + wide) & (greater(ax, bx) >= x - wide)
    return across & (lesser(ay, by) <= y + high) & (greater(ay, by) >= y - high)


@inline
def _meets(edge: Edge, x: float, y: float, wide: float, high: float) -> bool:
    ax, ay, bx, by = edge
    straddles = abs(_turn(edge, x, y)) <= abs(bx - ax) * high + abs(by - ay) * wide
    return straddles & _bounds_meet(edge, x, y, wide, high)


@inline
def _edge(x: Array, y: Array, head: int, tail: int) -> Edge:
    return x[np.uint64(head)], y[np.uint64(head)], x[np.uint64(tail)], y[np.uint64(tail)]


@inline
def _narrow(
    rings: Rings, view: View, leaf: bool, stack: Array, position: int, begin: int
) -> tuple[int, bool]:
    """Write from `begin` a node's list, made from its parent's, which is from `position` to there.

    Gives the end of the list, and whether it has more than flags. That of a leaf has no chains.
    """
    vx, vy, chains, boxes, polygons, _ = rings
    x, y, wide, high, east, parent_east = view
    edges, flags = len(chains), len(chains) + len(vx)
    end, crossed = begin, False
    while position < begin:
        polygon, odd = polygons[stack[position]], False
        while position < begin and polygons[stack[position]] == polygon:
            entry = stack[position]
            position += 1
            if entry >= flags:
                odd = not odd
                continue
            head, tail = entry - edges, entry - edges + 1
            if entry < edges:
                head, tail = chains[entry, 0], chains[entry, 1]
                chord = _edge(vx, vy, head, tail)
                box = boxes[entry, 0], boxes[entry, 1], boxes[entry, 2], boxes[entry, 3]
                if not _bounds_meet(box, x, y, wide, high):
                    odd ^= _corner(chord, parent_east, y) ^ _crosses(chord, x, y)
                    continue
                if not leaf and box[2] - box[0] + box[3] - box[1] < 2 * (wide + high):
                    odd ^= _corner(chord, parent_east, y) ^ _corner(chord, east, y)
                    stack[end], end, crossed = entry, end + 1, True
                    continue
            for vertex in range(head, tail):
                edge = _edge(vx, vy, vertex, vertex + 1)
                meets = _meets(edge, x, y, wide, high)
                odd ^= _corner(edge, parent_east, y) ^ (
                    _corner(edge, east, y) if meets else _crosses(edge, x, y)
                )
                stack[end], end, crossed = edges + vertex, end + meets, crossed | meets
        stack[end] = flags + polygon
        end += odd
    return end, crossed


@kernel
def _walk(tree: Tree, rings: Rings, stack: Array, ends: Array, picks: Array, found: Found) -> int:
    """List the polygons that hold each point, and as ~polygon those that have it too near an edge to tell."""
    _, xs, ys, _, nodes, boxes = tree
    vx, vy, chains, _, polygons, doubt = rings
    sizes, out, _, room, most, halt = found
    node = total = 0
    while node < len(nodes) and total <= most and not halt[0]:
        depth, leaf = nodes[node, DEPTH], nodes[node, AFTER] == node + 1
        x, y = (boxes[node, 0] + boxes[node, 3]) / 2, (boxes[node, 1] + boxes[node, 4]) / 2
        wide, high = boxes[node, 3] - x + 2 * doubt, boxes[node, 4] - y + 2 * doubt
        east, parent_east = boxes[node, 3], boxes[nodes[node, PARENT], 3] if node else np.inf
        begin = ends[depth + 1]
        end, crossed = _narrow(rings, (x, y, wide, high, east, parent_east), leaf, stack, ends[depth], begin)
        ends[depth + 2] = end
        if crossed and not leaf:
            node += 1
            continue
        for first in range(nodes[node, FIRST], nodes[node, LAST], LANES):
            base, width = np.uint64(first), min(nodes[node, LAST] - first, LANES)
            position, rows = begin, 0
            while position < end:
                polygon = polygons[stack[position]]
                for lane in range(width):
                    picks[rows, lane] = 0  # for now, _ODD and _UNCLEAR
                while position < end and polygons[stack[position]] == polygon:
                    vertex = stack[position] - len(chains)
                    position += 1
                    if vertex >= len(vx):
                        for lane in range(width):
                            picks[rows, lane] ^= _ODD
                        continue
                    edge = _edge(vx, vy, vertex, vertex + 1)
                    for lane in range(np.uint64(width)):
                        x, y = xs[base + lane], ys[base + lane]
                        odd = _corner(edge, east, y) ^ _crosses(edge, x, y)
                        unclear = _meets(edge, x, y, doubt, doubt)
                        picks[rows, lane] = picks[rows, lane] ^ (_ODD * odd) | _UNCLEAR * unclear
                for lane in range(width):
                    state = picks[rows, lane]
                    picks[rows, lane] = ~polygon if state & _UNCLEAR else polygon if state else NOTHING
                rows += 1
            total = emit(picks, rows, first, width, sizes, out, room, total)
        node = nodes[node, AFTER]
    return total
