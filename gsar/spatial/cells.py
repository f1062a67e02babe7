"""Grids of equal cells, which make places the events."""

import math
from typing import Any

import numpy as np
import shapely

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.base.names import pick
from gsar.base.shapes import Shapes
from gsar.spatial.crs import crs_of, unit
from gsar.spatial.inside import holders
from gsar.spatial.local import centre, own_plane, plane_around
from gsar.spatial.outlines import carried
from gsar.spatial.placing import located, settle_crs
from gsar.spatial.sides import Features, Places
from gsar.spatial.topology import meeting
from gsar.spatial.units import parse_distance

# In whole fractions of the steps between columns and between rows, so that neighbours share corners exactly.
_CORNERS = {
    "square": np.array([(1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]),
    "hexagon": np.array([(1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1), (0, -2), (1, -1)]),
}
CELL = "cell"  # the name of a grid's index, by which sentences know to speak of cells
_ADVICE = "Use a larger size or a smaller area."


def grid(
    area: Any,
    size: str,
    *,
    shape: str = "square",
    crs: Any = None,
    layer: str | None = None,
    encoding: str | None = None,
) -> Any:
    """A GeoDataFrame of the cells that cover `area`, to use as events.

    `area` is a file or a frame. The cells cover its polygons, or else the hull of its points and lines.
    `size`, such as "250 m", is the distance between the centres of neighbours, and `shape` is "square" or
    "hexagon". Cells are not clipped, so all have one area; one on the rim may lie mostly outside.
    """
    import geopandas

    from gsar.reading import read

    distance, shape = parse_distance(size), pick(shape, _CORNERS, "cell shape")
    table = read(area, columns=[], geometry="required", crs=crs, layer=layer, encoding=encoding)
    assert table.shapes is not None
    region = _region(settle_crs([(table.name, table.shapes)])[0], table.name)
    cells = _cover(region, distance.metres / unit(region.crs), shape, f"A grid of {distance.text} cells")
    return geopandas.GeoDataFrame(geometry=cells, crs=region.crs).rename_axis(CELL)


def _region(shapes: Shapes, name: str) -> Features:
    """The polygons to cover: in their own CRS if that is true to scale, or else in a local equal-area one."""
    region = Features(shapes.take(np.flatnonzero(located(shapes, []))), name)
    x, y = region.vertices()
    if not len(x):
        raise GsarError(f"{name!r} has no shape with a location, so there is no area to cover with cells.")
    if not own_plane(x, y, region.crs):
        region = Features(carried(region.shapes, plane_around(*centre(x, y, region.crs), "laea")), name)
    if region.areas:
        return region
    corners = np.column_stack(region.vertices())
    hull = shapely.convex_hull(shapely.linestrings(np.vstack([corners, corners[:1]])))
    padded = shapely.buffer(hull, 0.001 / unit(region.crs), quad_segs=1)  # has an area, even around one point
    return Features(Shapes(crs_of(region.shapes), geometry=np.array([padded])), name)


def _cover(region: Features, size: float, shape: str, what: str) -> Array:
    west, south, _, _ = region.box()
    hexagons = shape == "hexagon"
    half, part, parts = size / 2, (size / math.sqrt(12) if hexagons else size / 2), 3 if hexagons else 2
    rows, columns = _candidates(region, size, part * parts, what)
    across, up = 2 * columns + 1 - (rows % 2) * hexagons, parts * rows + 1

    def polygons(chosen: Array, scale: float = 1) -> Array:
        corners = np.empty((np.count_nonzero(chosen), len(_CORNERS[shape]), 2))
        corners[..., 0] = west + (across[chosen, None] + scale * _CORNERS[shape][:, 0]) * half
        corners[..., 1] = south + (up[chosen, None] + scale * _CORNERS[shape][:, 1]) * part
        each = np.arange(len(corners) + 1)
        offsets = each * corners.shape[1], each
        made: Array = shapely.from_ragged_array(shapely.GeometryType.POLYGON, corners.reshape(-1, 2), offsets)
        return made

    centres = Places(Shapes(region.crs, west + across * half, south + up * part))
    wanted = holders(centres, region, "intersects", region.name).features.sizes() > 0
    rim = Places(
        Shapes(region.crs, geometry=polygons(~wanted, 1 - 1e-6))
    )  # smaller, so that to touch is to miss
    wanted[~wanted] = meeting(rim, region).features.sizes() > 0
    limits.check("grid_cells", int(wanted.sum()), what, _ADVICE)
    return polygons(wanted)


def _candidates(region: Features, wide: float, high: float, what: str) -> tuple[Array, Array]:
    """The rows and columns of the cells in and just around the region, which may fill little of its bounds.

    Blocks of cells are quartered, and those that miss the region dropped, until they are single cells.
    """
    west, south, east, north = region.box()
    side = 2 ** math.ceil(math.log2(max((east - west) / wide, (north - south) / high) + 2))
    rows, columns = np.zeros((2, 1), np.int64)
    while side > 1:
        split = side if side <= 4 else 2
        side //= split
        down, along = np.divmod(np.arange(split * split), split)
        rows, columns = (rows[:, None] + side * down).ravel(), (columns[:, None] + side * along).ravel()
        if side > 1:
            x, y = west + columns * wide, south + rows * high
            blocks = shapely.box(x - wide / 2, y - high / 2, x + side * wide, y + (side + 0.5) * high)
            places = Places(Shapes(region.crs, geometry=blocks))
            met = meeting(places, region).features.sizes() > 0
            rows, columns = rows[met], columns[met]
            if len(rows) * float(side) ** 2 > limits.grid_cells:
                full = np.count_nonzero(meeting(places, region, "covered_by").features.sizes())
                limits.check("grid_cells", max(full * float(side) ** 2, 4 * len(rows)), what, _ADVICE)
    order = np.lexsort((columns, rows))
    return rows[order], columns[order]
