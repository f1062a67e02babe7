"""Grouping located events: by address, and into compact blocks with equal numbers of events."""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.shapes import Shapes
from gsar.spatial import anchor, to_metres

BLOCKS = 32
_STRIPS = 128
_SAMPLE = 20_000


class Layout(NamedTuple):
    addresses: Array  # by event
    blocks: Array  # by event
    order: Array  # the events, with each block together, and each address within it


def lay_out(shapes: Shapes, weights: Array) -> Layout:
    """An address is one exact point: for a line or a polygon, its representative point."""
    points = anchor(shapes)
    assert points.x is not None and points.y is not None
    addresses, by_address, examples = _number_points(points.x, points.y)
    x, y = to_metres(points.take(examples))
    blocks = balanced_blocks(x, y, np.bincount(addresses, weights), BLOCKS)[addresses]
    order = by_address[np.argsort(blocks[by_address], kind="stable")]
    return Layout(addresses, blocks, order)


def _number_points(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Each point's number, the points in order of it, and one point for each number.

    The numbers run along narrow strips, so that neighbours in space share the words of a bitset.
    """
    across, along = np.unique(x, return_inverse=True)[1], np.unique(y, return_inverse=True)[1]
    width = across.max() // _STRIPS + 1
    strip, offset = np.divmod(across, width)
    keys = (strip * (along.max() + 1) + along) * width + offset
    order = np.argsort(keys)
    fresh = np.diff(keys[order], prepend=-1) > 0
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = fresh.cumsum() - 1
    return numbers, order, order[fresh]


def balanced_blocks(x: Array, y: Array, weights: Array, count: int) -> Array:
    """A block for each distinct point, from cutting the cloud across its long axis again and again."""
    blocks = np.zeros(len(x), np.uint8)
    todo = [(np.arange(len(x)), 0, count)]
    while todo:
        members, first, parts = todo.pop()
        if parts == 1 or len(members) == 1:
            blocks[members] = first
            continue
        half = parts // 2
        near = _near_side(x[members], y[members], weights[members], half / parts)
        sides = (members[near], first, half), (members[~near], first + half, parts - half)
        todo += [side for side in sides if len(side[0])]
    return blocks


def _near_side(x: Array, y: Array, weights: Array, share: float) -> Array:
    """A mask of the points at one end of the long axis that hold about this share of the weight."""
    sample = np.arange(len(x))
    if len(x) > _SAMPLE:  # evenly spaced by weight, so that no busy address is missed
        running = weights.cumsum()
        sample = np.searchsorted(running, (np.arange(_SAMPLE) + 0.5) * running[-1] / _SAMPLE)
    held = np.ones(_SAMPLE) if len(x) > _SAMPLE else weights
    points = x[sample] + 1j * y[sample]
    angle = np.angle(np.average((points - np.average(points, weights=held)) ** 2, weights=held)) / 2
    position = x * np.cos(angle) + y * np.sin(angle)
    ranked = np.argsort(position[sample], kind="stable")
    cut = np.abs(held[ranked].cumsum()[:-1] - share * held.sum()).argmin()
    near: Array = position <= position[sample[ranked[cut]]]
    return near
