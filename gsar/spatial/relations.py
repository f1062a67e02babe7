"""The named relations of an event to a feature: topological, and by the compass."""

import math

import numpy as np

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.spatial.crs import on_earth
from gsar.spatial.ground import Space
from gsar.spatial.inside import holders
from gsar.spatial.pairs import Pairs, checked_count, keep_nearest
from gsar.spatial.proximity import close_to, in_metres
from gsar.spatial.ranking import Wanted, ranked
from gsar.spatial.sides import Features, Places
from gsar.spatial.topology import PREDICATES, meeting

_COMPASS = {"north": (0.0, 1.0), "south": (0.0, -1.0), "east": (1.0, 0.0), "west": (-1.0, 0.0)}
RELATIONS = (*PREDICATES, *_COMPASS)


def related(
    places: Places, features: Features, relation: str, *, metres: float | None = None, cap: int | None = None
) -> Pairs:
    """The features to which each event stands in the relation: for "north", those that it is north of.

    Only those nearer than `metres` count, and only the `cap` nearest.
    """
    relation = pick(relation, RELATIONS, "relation")
    cap = None if cap is None else checked_count(cap, "cap")
    if relation in PREDICATES:
        pairs = _by_topology(places, features, relation).at_zero()
    elif metres is None and cap is None:
        raise GsarError(
            f"With no bound, every event is {relation} of about a quarter of layer {features.name!r}. "
            "Pass distance=... or cap=..."
        )
    else:
        pairs = _by_compass(places.anchors(), features, relation, metres or math.inf, cap)
    return pairs if cap is None else keep_nearest(pairs, cap)


def _by_topology(places: Places, features: Features, relation: str) -> Pairs:
    if not places.points or features.areas:
        return meeting(places, features, relation)
    # Few points are on a line, so shapely need see only those within a metre.
    near = np.flatnonzero(close_to(places, features, 1.0).features.sizes())
    return meeting(Places(places.shapes.take(near)), features, relation).gathered(near, len(places))


def _by_compass(places: Places, features: Features, direction: str, metres: float, cap: int | None) -> Pairs:
    """By the true bearing from each feature's nearest part. A polygon has none to the points it holds."""
    space = Space.globe(places.crs) if on_earth(places.crs) else Space(places.crs, True)
    inside = holders(places, features, "intersects", features.name) if features.outline().ring.any() else None
    spare = 0 if inside is None else int(inside.features.sizes().max(initial=0))
    reaches = np.full(len(features), space.reach(metres))
    wanted = Wanted(reaches, cap + spare if cap else 0, *_COMPASS[direction], space.flat)
    pairs = in_metres(ranked(places.trees(space), features.segments(space), wanted, features.name), space)
    return pairs if inside is None else pairs.keep(~_among(pairs.features, inside.features))


def _among(lists: Ragged, others: Ragged) -> Array:
    """For each value of `lists`, whether the same event has it in `others`, whose lists ascend."""
    keys, known = (each.owners() << 32 | each.values for each in (lists, others))
    found: Array = np.append(known, -1)[np.searchsorted(known, keys)] == keys
    return found
