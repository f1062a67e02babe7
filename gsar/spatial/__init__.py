"""Ground distance, coordinate reference systems, and joins that give (event, feature) position pairs."""

from gsar.spatial.cells import CELL, grid
from gsar.spatial.crs import to_lonlat
from gsar.spatial.local import band, to_metres
from gsar.spatial.neighbours import nearest
from gsar.spatial.outlines import anchor
from gsar.spatial.pairs import Pairs, keep_nearest
from gsar.spatial.placing import apart_error, located, settle_crs, stack
from gsar.spatial.proximity import close_to, count
from gsar.spatial.relations import RELATIONS, related
from gsar.spatial.sides import Features, Places
from gsar.spatial.topology import within
from gsar.spatial.units import Distance, parse_distance

__all__ = [
    "CELL",
    "RELATIONS",
    "Distance",
    "Features",
    "Pairs",
    "Places",
    "anchor",
    "apart_error",
    "band",
    "close_to",
    "count",
    "grid",
    "keep_nearest",
    "located",
    "nearest",
    "parse_distance",
    "related",
    "settle_crs",
    "stack",
    "to_lonlat",
    "to_metres",
    "within",
]
