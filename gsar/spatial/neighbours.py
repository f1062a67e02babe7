"""The nearest features, however far they are."""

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

_FEW = 5_000_000  # points times segments; with more, asking the R-tree for each point is far the slower way


def nearest(places: Places, features: Features, k: int, *, identity: Array | None = None) -> Pairs:
    """The `k` nearest features of each event, nearest first; with `identity`, of `k` different codes.

    Events around the layer are measured in their plane if that is true to scale, and others on the globe.
    """
    k = min(checked_count(k, "k"), int(np.count_nonzero(np.bincount(codes_of(features, identity)))) or 1)
    check_size(k * len(places), features.name)
    flat, find = _in_plane(places, features), _of_points if places.points else _of_shapes
    if flat.all():
        return find(places, features, k, identity, features.space(places.crs, 0))
    if not flat.any():
        return find(places, features, k, identity, Space.globe(places.crs))
    positions = [np.flatnonzero(flat), np.flatnonzero(~flat)]
    parts = [nearest(Places(places.shapes.take(each)), features, k, identity=identity) for each in positions]
    return _in_order(parts, positions)


def _in_plane(places: Places, features: Features) -> Array:
    box = features.plane(places.crs)
    if box is None:
        return np.zeros(len(places), bool)
    west, south, east, north = (
        places.vertices() * 2 if places.points else shapely.bounds(places.shapes.geometry).T
    )
    found: Array = (west >= box[0]) & (south >= box[1]) & (east <= box[2]) & (north <= box[3])
    return found


def _from_vertices(places: Places, features: Features, k: int, identity: Array | None, space: Space) -> Pairs:
    anywhere = Wanted(np.full(codes_of(features, identity).max(initial=0) + 1, np.inf), k)
    return places.by_shape(
        ranked(places.trees(space), segments_of(features, space, identity), anywhere, features.name)
    )


def _of_points(places: Places, features: Features, k: int, identity: Array | None, space: Space) -> Pairs:
    if len(places) * len(features.segments(space).table) <= _FEW:
        pairs = _by_rtree(places, features, k, codes_of(features, identity), space)
    else:
        pairs = _from_vertices(places, features, k, identity, space)
    whole = with_interiors(pairs, places, features, identity)
    return in_metres(pairs if whole is pairs else keep_nearest(whole, k), space)


def _of_shapes(places: Places, features: Features, k: int, identity: Array | None, space: Space) -> Pairs:
    """The nearest from each event's vertices set how far to look from the features' vertices."""
    codes = codes_of(features, identity)
    found = [meeting(places, features).at_zero(), _from_vertices(places, features, k, identity, space)]
    best = keep_nearest(merged(found, codes), k)
    reaches = _last_lengths(best) * (1 + 1e-9)
    back = ranked(features.trees(space), places.segments(space), Wanted(reaches), features.name)
    return in_metres(
        keep_nearest(merged([best, features.by_shape(back).transposed(len(places))], codes), k), space
    )


def _last_lengths(pairs: Pairs) -> Array:
    """The length of each event's last pair; 0 if it has none."""
    assert pairs.distances is not None
    return np.where(
        pairs.features.sizes() > 0, np.append(pairs.distances, 0)[pairs.features.starts[1:] - 1], 0
    )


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
    """Measure to the features with the nearest boxes, and to more until no other could be nearer."""
    from rtree.index import Index, Property  # slow to import, and seldom needed

    (present, *boxes), (events, low, high) = _boxes(features, space), _boxes(places, space)
    if not len(present) or not len(events):
        return Pairs.none(len(places), measured=True)
    shape = Property(
        dimension=low.shape[1], leaf_capacity=16, index_capacity=16, near_minimum_overlap_factor=8
    )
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
        kth = _last_lengths(best)[events]
        full = best.features.sizes()[events] == k
        unsure = (counts < len(present)) & ~(full & (kth <= searched * (1 - 1e-9)))
        parts.append(best)
        events, low, high, asked = events[unsure], low[unsure], high[unsure], 4 * asked
    return keep_nearest(merged(parts, codes), k)
