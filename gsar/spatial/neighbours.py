"""Distances that have no bound: to the nearest features, and between given pairs."""

from collections.abc import Callable

import numpy as np
import shapely

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.spatial.ground import Space
from gsar.spatial.lengths import by_shape, lengths
from gsar.spatial.pairs import Pairs, check_size, checked_count, keep_nearest, merged
from gsar.spatial.proximity import codes_of, in_metres, segments_of, with_interiors
from gsar.spatial.ranking import Wanted, ranked
from gsar.spatial.sides import Features, Places, Side
from gsar.spatial.topology import meeting

_FEW_SHAPES = 2_000  # events and features; with more, asking the R-tree for each point is the slower way


def nearest(places: Places, features: Features, k: int, *, identity: Array | None = None) -> Pairs:
    """The `k` nearest features of each event, nearest first; with `identity`, of `k` different codes."""
    codes = codes_of(features, identity)
    k = min(checked_count(k, "k"), max(np.count_nonzero(np.bincount(codes)), 1))
    check_size(k * len(places), features.name)

    def find(part: Places, _: Array, space: Space) -> Pairs:
        if part.points and len(part) + len(features) > _FEW_SHAPES:
            pairs = ranked(part.trees(space), segments_of(features, space, identity), Wanted(k=k), features.name)
        else:
            pairs = _by_rtree(part, features, k, codes, space)
        pairs = in_metres(pairs, space)
        if part.points:
            return with_interiors(pairs, part, features, identity)
        return merged([meeting(part, features).at_zero(), pairs], codes)

    return keep_nearest(_in_spaces(places, features, find), k)


def measure(places: Places, features: Features, pairs: Pairs) -> Pairs:
    """The same pairs with their distances."""

    def find(part: Places, positions: Array, space: Space) -> Pairs:
        lists = pairs.features.take(positions)
        apart = ~among(lists, meeting(part, features).features)
        distances = np.zeros(len(apart))
        distances[apart] = space.metres(lengths(part, features, lists.keep(apart), space))
        return Pairs(lists, distances)

    return pairs if pairs.distances is not None else _in_spaces(places, features, find)


def among(lists: Ragged, others: Ragged) -> Array:
    """For each value of `lists`, whether the same event has it in `others`, whose lists ascend."""
    keys, known = (each.owners() << 32 | each.values for each in (lists, others))
    found: Array = np.append(known, -1)[np.searchsorted(known, keys)] == keys
    return found


def _in_spaces(places: Places, features: Features, find: Callable[[Places, Array, Space], Pairs]) -> Pairs:
    """Measure the events around the layer in their plane, if that is true to scale, and others on the globe."""
    box, flat = features.plane(places.crs), np.zeros(len(places), bool)
    if box is not None:
        corners = places.vertices() * 2 if places.points else shapely.bounds(places.shapes.geometry).T
        flat = (corners[0] >= box[0]) & (corners[1] >= box[1]) & (corners[2] <= box[2]) & (corners[3] <= box[3])
    if flat.all() or not flat.any():
        space = Space(places.crs, True) if box is not None and flat.all() else Space.globe(places.crs)
        return find(places, np.arange(len(places)), space)
    parts = [(np.flatnonzero(flat), Space(places.crs, True)), (np.flatnonzero(~flat), Space.globe(places.crs))]
    found = [find(Places(places.shapes.take(positions)), positions, space) for positions, space in parts]
    return _in_order(found, [positions for positions, _ in parts])


def _in_order(parts: list[Pairs], positions: list[Array]) -> Pairs:
    """The pairs of events that were taken apart, with each part's `positions`."""
    whole = Pairs.joined(parts)
    entries = Ragged(whole.features.starts, np.arange(len(whole.features.values)))
    return whole.pick(*entries.take(np.argsort(np.concatenate(positions), kind="stable")))


def _boxes(side: Side, space: Space) -> tuple[Array, Array, Array]:
    """The shapes that are not missing, and the least and greatest corners of their boxes."""
    table, starts = by_shape(side, space)
    present, axes = np.flatnonzero(np.diff(starts)), 2 if space.flat else 3
    ends = table[:, :axes], table[:, :axes] + table[:, 3 : 3 + axes]
    low, high = (extreme.reduceat(extreme(*ends), starts[present]) for extreme in (np.minimum, np.maximum))
    return present, low, high


def _by_rtree(places: Places, features: Features, k: int, codes: Array, space: Space) -> Pairs:
    """Measure to the features with the nearest boxes, and to more until no other box could hold a nearer one."""
    from rtree.index import Index, Property  # slow to import, and seldom needed

    (present, *boxes), (events, low, high) = _boxes(features, space), _boxes(places, space)
    if not len(present) or not len(events):
        return Pairs.none(len(places), measured=True)
    shape = Property(dimension=low.shape[1], leaf_capacity=16, index_capacity=16, near_minimum_overlap_factor=8)
    index = Index((present, *boxes), properties=shape)  # not kept, since threads cannot share one
    parts, asked = [], k + 3
    while len(events):
        check_size(len(events) * min(asked, len(present)), features.name)
        found, counts, searched = index.nearest_v(
            low, high, num_results=min(asked, len(present)), return_max_dists=True
        )
        sizes = np.zeros(len(places), np.int64)
        sizes[events] = counts
        lists = Ragged(starts_of(sizes), found.astype(np.int32))
        best = keep_nearest(merged([Pairs(lists, lengths(places, features, lists, space))], codes), k)
        assert best.distances is not None
        kth = best.distances[best.features.starts[events + 1] - 1]
        full = best.features.sizes()[events] == k
        unsure = (counts < len(present)) & ~(full & (kth <= searched * (1 - 1e-9)))
        parts.append(best)
        events, low, high, asked = events[unsure], low[unsure], high[unsure], 4 * asked
    return keep_nearest(merged(parts, codes), k)
