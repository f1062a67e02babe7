"""Joins that need no distance: which shapes hold, cross or touch which."""

import numpy as np
import shapely

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError
from gsar.base.runtime import in_parallel, spans
from gsar.spatial.crs import in_degrees, same, shifted, turns_toward
from gsar.spatial.inside import Rule, holders, prepared
from gsar.spatial.outlines import carried, repaired
from gsar.spatial.pairs import Pairs, check_size
from gsar.spatial.sides import Features, Places

# Each relation of an event to a feature, as shapely's predicate of the feature and the event.
PREDICATES = {
    "covered_by": shapely.covers,
    "contains": shapely.within,
    "intersects": shapely.intersects,
    "crosses": shapely.crosses,
    "overlaps": shapely.overlaps,
    "touches": shapely.touches,
}
_POINT_TO_AREA: dict[str, Rule] = {
    "covered_by": "intersects",
    "intersects": "intersects",
    "touches": "touches",
}
_AREA_TO_POINT: dict[str, Rule] = {"contains": "contains", "intersects": "intersects", "touches": "touches"}
_MOST_CANDIDATES = 50_000_000  # pairs of bounding boxes in one step, even if every box meets every other


def within(places: Places, features: Features) -> Pairs:
    """The polygons that hold each event's representative point. A shared edge goes to the first of them."""
    if not features.outline().ring.any():
        raise GsarError(
            f"Layer {features.name!r} has no polygons, so no event can be within it. "
            "For points and lines, use close_to or nearest."
        )
    return holders(places.anchors(), features, "within", features.name)


def meeting(places: Places, features: Features, relation: str = "intersects") -> Pairs:
    """The features, in layer order, to which each event stands in one of the `PREDICATES`."""
    if places.points and features.areas and relation in _POINT_TO_AREA:
        return holders(places, features, _POINT_TO_AREA[relation], features.name)
    if features.points and places.areas and relation in _AREA_TO_POINT:
        return holders(features, places, _AREA_TO_POINT[relation], features.name).transposed(len(places))
    if (places.points or features.points) and relation in ("crosses", "overlaps"):
        return Pairs.none(len(places))
    if places.points and features.areas:  # a point contains no polygon
        return Pairs.none(len(places))
    return _by_shapely(places, features, relation)


def _by_shapely(places: Places, features: Features, relation: str) -> Pairs:
    events, sizes = _beside(places, features), []
    index = features.kept("index", lambda: shapely.STRtree(features.shapes.objects()))

    def work(span: tuple[int, int]) -> Pairs:
        own, step = events[slice(*span)], max(1, _MOST_CANDIDATES // max(len(features), 1))
        keys = [np.empty(0, np.int64)]
        for first in range(0, len(own), step):
            event, feature = index.query(own[first : first + step])
            keys.append((event + first) << 32 | feature)
            sizes.append(len(event))
            check_size(sum(sizes), features.name)
        candidates = np.sort(np.concatenate(keys))
        event, feature = candidates >> 32, (candidates & 0xFFFFFFFF).astype(np.int32)
        holds = _holds(prepared(features, feature), own[event], relation)
        return Pairs(Ragged(starts_of(np.bincount(event[holds], minlength=len(own))), feature[holds]))

    return Pairs.joined(in_parallel(work, spans(len(events), 4096, 131_072), f"Joining {features.name}"))


def _holds(features: Array, events: Array, relation: str) -> Array:
    if relation in ("covered_by", "intersects"):
        return np.asarray(PREDICATES[relation](features, events))
    holds: Array = shapely.intersects(features, events)  # far quicker than the others, which all imply it
    holds[holds] = PREDICATES[relation](features[holds], events[holds])
    return holds


def _beside(places: Places, features: Features) -> Array:
    """The events in the layer's CRS, and on its side of the antimeridian."""
    shapes = (
        places.shapes if same(places.crs, features.crs) else repaired(carried(places.shapes, features.crs))
    )
    events = shapes.objects()
    if in_degrees(features.crs):
        turns = np.nan_to_num(turns_toward(shapely.bounds(events)[:, ::2].mean(axis=1), features.box()))
        if turns.any():
            return shifted(events, turns)
    return events
