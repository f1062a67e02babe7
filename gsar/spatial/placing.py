"""Where the sources are: their CRS, which events have a location, and what to say when they are apart."""

from collections.abc import Sequence

import numpy as np
import shapely

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.shapes import Shapes
from gsar.spatial.crs import WGS84, Box, crs_of, in_degrees, move, move_xy, on_earth, turns_toward, unit
from gsar.spatial.outlines import FARTHEST, box_of, usable

_SAMPLE = 2_000
_LONLAT = "longitude", "latitude"
_SWAP = "Longitude and latitude look swapped: x is the longitude, and y the latitude."
_LOCAL = 2_000_000  # metres; in data wider than this, 0,0 is a stray even where the data surrounds it


def settle_crs(sources: Sequence[tuple[str, Shapes]]) -> list[Shapes]:
    """The shapes of each named source, the events first, all with a CRS.

    With none stated, longitudes and latitudes that land on the other sources are WGS 84.
    """
    settled = [
        shapes if shapes.crs is not None else Shapes(WGS84, shapes.x, shapes.y, shapes.geometry)
        for _, shapes in sources
    ]
    stated = [shapes for _, shapes in sources if shapes.crs is not None]
    for (name, given), shapes in zip(sources, settled, strict=True):
        if in_degrees(crs_of(shapes)):
            _check_degrees(name, given, [each for each in stated if each is not shapes])
    for (name, given), shapes in zip(sources, settled, strict=True):
        if given.crs is None:
            _check_lands(name, shapes, stated or [each for each in settled if each is not shapes])
    return settled


def _sample(shapes: Shapes) -> tuple[Array, Array]:
    """Some usable points, or corners of bounds, from all through the shapes."""
    for step in max(len(shapes) // _SAMPLE, 1), 1:
        x, y = _corners(shapes.take(np.arange(0, len(shapes), step)))
        if len(x):
            break
    return x, y


def _corners(shapes: Shapes) -> tuple[Array, Array]:
    """The points, or two corners of each shape's bounds, less 0,0 where that is a point among others."""
    x, y = shapes.x, shapes.y
    if x is None or y is None:
        bounds = shapely.bounds(shapes.geometry)
        x, y = bounds[bounds.any(axis=1)].reshape(-1, 2).T
        wanted = usable(x, y)
    else:
        wanted = usable(x, y) & ((x != 0) | (y != 0))
    return x[wanted], y[wanted]


def _possible(longitudes: Array, latitudes: Array) -> Array:
    found: Array = (longitudes >= -360) & (longitudes <= 360) & (latitudes >= -90.001) & (latitudes <= 90.001)
    return found


def _extent(x: Array, y: Array, axes: tuple[str, str] = ("x", "y")) -> str:
    west, south, east, north = box_of(x, y)
    return (
        f"{axes[0]} {west:.8g} to {east:.8g}, {axes[1]} {south:.8g} to {north:.8g}" if len(x) else "no place"
    )


def _check_degrees(name: str, shapes: Shapes, others: Sequence[Shapes]) -> None:
    x, y = _sample(shapes)
    if 2 * np.count_nonzero(_possible(x, y)) >= len(x):
        return
    found = f"{name!r} has coordinates ({_extent(x, y)}) that cannot be longitude and latitude"
    if 2 * np.count_nonzero(_possible(y, x)) > len(x):
        there = "".join(f"; another source spans {_extent(*each, _LONLAT)}" for each in _placed(others)[:1])
        raise GsarError(f"{found}{there}. {_SWAP} If they are in some other system, name it with crs=...")
    if shapes.crs is not None:
        raise GsarError(f"{found}, although its CRS says so. Correct the CRS at the source, or in crs=...")
    raise GsarError(f"{found}, and no CRS, so it cannot be placed or measured. Pass crs=... for it.")


def _placed(sources: Sequence[Shapes]) -> list[tuple[Array, Array]]:
    """A sample of the longitudes and latitudes of each source that is tied to the Earth."""
    return [move_xy(*_sample(each), crs_of(each), WGS84) for each in sources if on_earth(crs_of(each))]


def _lands(longitudes: Array, latitudes: Array, box: Box) -> bool:
    """Whether the points' bounds come within half a degree of the box."""
    west, south, east, north = box_of(longitudes + turns_toward(longitudes, box), latitudes)
    return west <= box[2] + 0.5 and east >= box[0] - 0.5 and south <= box[3] + 0.5 and north >= box[1] - 0.5


def _lonlat(shapes: Shapes) -> tuple[Array, Array]:
    x, y = _corners(shapes)
    step = max(len(x) // 100_000, 1)
    return move_xy(x[::step], y[::step], crs_of(shapes), WGS84)


def _check_lands(name: str, shapes: Shapes, others: Sequence[Shapes]) -> None:
    x, y = _sample(shapes)
    placed = _placed(others)
    boxes = [box_of(*each) for each in placed if len(each[0])]
    if not len(x) or (len(placed) == len(others) and not boxes) or any(_lands(x, y, box) for box in boxes):
        return
    there = f" ({_extent(*placed[0], _LONLAT)})" if placed else ""
    swap = f" {_SWAP}" if any(_lands(y, x, box) for box in boxes) else ""
    raise GsarError(
        f"{name!r} has no CRS, and as longitude and latitude its coordinates ({_extent(x, y)}) miss "
        f"the other sources{there}.{swap} Pass crs=... to say which system it is in."
    )


def apart_error(events: Shapes, layer: Shapes, name: str) -> GsarError:
    """The error for a layer that matches no event."""
    advice = "Check the CRS of both, and the relation or distance."
    if on_earth(crs_of(events)) and on_earth(crs_of(layer)):
        here, there, axes = _lonlat(events), _lonlat(layer), _LONLAT
        if _lands(*here, box_of(*there)):
            advice = "They are in the same region, so check the relation or distance first."
        elif _lands(here[1], here[0], box_of(*there)):
            advice = _SWAP
    else:
        here, there, axes = _corners(events), _corners(layer), ("x", "y")
    return GsarError(
        f"No event matches any feature of layer {name!r}, so it can give no rule. The events span "
        f"{_extent(*here, axes)}; the layer spans {_extent(*there, axes)}. {advice}"
    )


def located(shapes: Shapes, layers: Sequence[Shapes]) -> Array:
    """A mask of the events that have a location.

    The point 0,0 is one only if a local layer lies around it; with no layers, if the other events do.
    """
    x, y, degrees = shapes.x, shapes.y, shapes.crs is not None and in_degrees(crs_of(shapes))
    possible = _possible if degrees else usable
    if x is None or y is None:
        bounds = shapely.bounds(shapes.geometry)
        found, origin = possible(*bounds.T[:2]) & possible(*bounds.T[2:]), ~bounds.any(axis=1)
        corners, owners = shapely.get_coordinates(shapes.geometry, return_index=True)
        if not np.abs(corners).max(initial=0) < FARTHEST:  # bounds pass over NaN
            found[owners[~usable(*corners.T)]] = False
    else:
        found, origin = possible(x, y), x == 0
        if origin.any():
            origin &= y == 0
    if origin.any() and not any(_around_origin(shapes, layer) for layer in layers or [shapes]):
        found &= ~origin
    return found


def _around_origin(events: Shapes, layer: Shapes) -> bool:
    """Whether the layer is local, and no farther from the events' 0,0 than its own width or a kilometre."""
    crs = crs_of(layer)
    (x,), (y,) = move_xy(np.zeros(1), np.zeros(1), crs_of(events), crs)
    west, south, east, north = box_of(*_corners(layer))
    if np.isnan(west):  # the layer has no other place
        return layer is not events
    width = max(east - west, north - south)
    margin = max(width, 1000 / unit(crs))
    near = west - margin <= x <= east + margin and south - margin <= y <= north + margin
    return bool(near and width * unit(crs) < _LOCAL)


def stack(parts: Sequence[Shapes]) -> Shapes:
    """The shapes of each part in turn, in the CRS of the first. A stray 0,0 is not carried to another CRS."""
    first = parts[0]
    if len(parts) == 1:
        return first
    moved = [part if part.crs == first.crs else move(_without_strays(part), crs_of(first)) for part in parts]
    xs, ys = (
        [part.x for part in moved if part.x is not None],
        [part.y for part in moved if part.y is not None],
    )
    if len(xs) == len(moved):
        return Shapes(first.crs, np.concatenate(xs), np.concatenate(ys))
    return Shapes(first.crs, geometry=np.concatenate([part.objects() for part in moved]))


def _without_strays(shapes: Shapes) -> Shapes:
    found = located(shapes, [])
    if shapes.x is None:
        return Shapes(shapes.crs, geometry=np.where(found, shapes.objects(), np.array(None)))
    return Shapes(shapes.crs, np.where(found, shapes.x, np.nan), shapes.y)
