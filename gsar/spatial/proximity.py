"""Joins by a distance on the ground.

Two shapes that do not meet are nearest at a vertex of one of them. So the kernels, which measure from points
to segments, serve every kind of event: from its vertices, from the features' vertices, and 0 where they meet.
"""

import math

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.spatial.ground import Space
from gsar.spatial.inside import holders
from gsar.spatial.lengths import lengths
from gsar.spatial.near import in_reach, tally
from gsar.spatial.pairs import Pairs, merged
from gsar.spatial.ranking import Wanted, ranked
from gsar.spatial.sides import Features, Places, Segments, Side
from gsar.spatial.topology import meeting

_CELL_VERTICES = 64  # up to this many, it is quick to measure from a point to every edge of its polygon


def codes_of(features: Features, identity: Array | None) -> Array:
    """A code from 0 up for each feature. Those with a negative identity share one."""
    if identity is None:
        return np.arange(len(features), dtype=np.int32)
    return (np.maximum(identity, -1) + 1).astype(np.int32)


def segments_of(features: Features, space: Space, identity: Array | None) -> Segments:
    segments = features.segments(space)
    return segments if identity is None else segments.grouped(codes_of(features, identity))


def in_metres(pairs: Pairs, space: Space) -> Pairs:
    return pairs if pairs.distances is None else Pairs(pairs.features, space.metres(pairs.distances))


def with_interiors(pairs: Pairs, places: Places, features: Features, identity: Array | None) -> Pairs:
    """The pairs of point events, and also, at no distance, the polygons that hold the events."""
    if not features.outline().ring.any():
        return pairs
    inside = holders(places, features, "intersects", features.name)
    return merged([inside.at_zero(pairs.distances is not None), pairs], codes_of(features, identity))


def close_to(
    places: Places,
    features: Features,
    metres: float,
    *,
    distances: bool = False,
    identity: Array | None = None,
) -> Pairs:
    """The features strictly nearer than `metres` to each event, from the nearest part of each shape.

    With `identity`, a code per feature, an event lists one feature per code: the nearest where `distances`
    are wanted, or else the first in the layer.
    """
    space = features.space(places.crs, metres)

    def near(side: Side, segments: Segments) -> Pairs:
        trees, reach = side.trees(space), space.reach(metres)
        if distances:
            wanted = Wanted(np.full(segments.groups.max(initial=0) + 1, reach))
            return side.by_shape(in_metres(ranked(trees, segments, wanted, features.name), space))
        return side.by_shape(in_reach(trees, segments, reach, features.name))

    if places.points:
        return with_interiors(
            near(places, segments_of(features, space, identity)), places, features, identity
        )
    parts = [meeting(places, features).at_zero(distances)]
    parts.append(near(features, places.segments(space)).transposed(len(places)))
    if not features.points:
        parts.append(near(places, segments_of(features, space, identity)))
    return merged(parts, codes_of(features, identity))


def count(places: Places, features: Features, metres: float | None, *, weights: Array | None = None) -> Array:
    """How many features are nearer than `metres` to each event, or their summed `weights` (NaN counts as 0).

    With no distance, those that meet the event; a point on an edge that events share counts for the first.
    """
    amounts, exponent = (np.ones(len(features), np.int64), 0) if weights is None else _whole(weights)
    if metres is None and features.points and places.areas:
        cells = holders(features, places, "within", features.name).features
        totals = _spread(cells, amounts, len(places))
    elif metres is None:
        totals = _sums(meeting(places, features), amounts)
    elif places.points and not features.outline().ring.any():
        space = features.space(places.crs, metres)
        trees, segments = places.trees(space), features.segments(space)
        totals = tally(
            trees, segments, space.reach(metres), np.zeros(len(places), np.int64), amounts, features.name
        )[0]
    elif features.points and np.bincount(places.outline().owners).max(initial=0) <= _CELL_VERTICES:
        totals = _points_around(places, features, metres, amounts)
    else:
        totals = _sums(close_to(places, features, metres), amounts)
    return totals if weights is None else np.ldexp(totals, exponent)


def _whole(weights: Array) -> tuple[Array, int]:
    """The weights as whole multiples of a power of two, so that their sums are the same in any order."""
    amounts = np.nan_to_num(weights.astype(np.float64), posinf=0, neginf=0)
    exponent = math.frexp(np.abs(amounts).sum())[1] - 61
    return np.round(np.ldexp(amounts, -exponent)).astype(np.int64), exponent


def _sums(pairs: Pairs, amounts: Array) -> Array:
    """For each event, the amounts of its features. The running sum may wrap; its differences do not."""
    return np.diff(starts_of(amounts[pairs.features.values])[pairs.features.starts])


def _spread(events: Ragged, amounts: Array, length: int) -> Array:
    """For each of `length` events, the amounts of the features whose list has it."""
    totals = np.zeros(length, np.int64)
    np.add.at(totals, events.values, np.repeat(amounts, events.sizes()))
    return totals


def _points_around(places: Places, features: Features, metres: float, amounts: Array) -> Array:
    """The weight of the points near each event's outline, and of those deeper inside it."""
    space = features.space(places.crs, metres)
    reach, own = space.reach(metres), amounts[features.outline().owners]
    trees, segments = features.trees(space), places.segments(space)
    totals = tally(trees, segments, reach, own, np.zeros(len(places), np.int64), features.name)[1]
    cells = holders(features, places, "intersects", features.name).features
    deep = lengths(features, places, cells, space) >= reach
    totals += _spread(cells.keep(deep), amounts, len(places))
    return totals
