import tracemalloc

import geopandas
import numpy as np
import pytest
import shapely
from pyproj import Geod

from gsar import spatial
from gsar.base.errors import GsarError, LimitError
from tests.spatial.scenes import ORIGIN, UTM, points, scatter, shapes_of


def area(*shapes, crs=UTM):
    return geopandas.GeoDataFrame(geometry=list(shapes), crs=crs)


def test_a_square_is_tiled_exactly():
    square = shapely.box(*ORIGIN, *ORIGIN + 1000)
    cells = spatial.grid(area(square), "250 m")
    assert (len(cells), cells.crs) == (16, UTM)
    assert cells.union_all().equals(square)


@pytest.mark.parametrize("shape", ["square", "hexagon"])
@pytest.mark.parametrize("seed", range(4))
def test_cells_cover_the_area_once_and_none_misses_it(shape, seed):
    parts = scatter(np.random.default_rng(seed), "polygon", 6)
    cells, whole = spatial.grid(area(*parts), "23 m", shape=shape), shapely.union_all(parts)
    assert cells.union_all().buffer(0.001).covers(whole)
    assert cells.intersects(whole).all()
    assert cells.union_all().area == pytest.approx(cells.area.sum())
    assert np.allclose(cells.area, 23**2 * (1 if shape == "square" else 3**0.5 / 2))


@pytest.mark.parametrize("shape", ["square", "hexagon"])
@pytest.mark.parametrize("count", [1, 2, 500])
def test_every_point_is_counted_in_a_grid_over_the_points(shape, count):
    xy = shapely.get_coordinates(scatter(np.random.default_rng(0), "point", count, whole=True))
    cells = spatial.grid(area(*shapely.points(xy)), "100 m", shape=shape)
    places = spatial.Places(shapes_of(cells.geometry.tolist()))
    assert spatial.count(places, spatial.Features(points(xy), "layer"), None).sum() == count


@pytest.mark.parametrize(("crs", "west"), [(4326, -117.4), (3857, -117.4), (2285, -117.4), (4326, 179.99)])
def test_the_size_is_on_the_ground(crs, west):
    cells = spatial.grid(area(shapely.box(west, 47.6, west + 0.02, 47.62), crs=4326).to_crs(crs), "500 m")
    assert 12 <= len(cells) <= 30
    for cell in cells.to_crs(4326).geometry:
        assert Geod(ellps="WGS84").geometry_length(cell) == pytest.approx(2000, rel=0.002)


def test_far_islands_cost_only_their_own_cells():
    islands = [shapely.box(x, x, x + 10, x + 10) for x in (400_000, 600_000)]
    assert len(spatial.grid(area(*islands), "1 m")) == 200


@pytest.mark.parametrize("parts", [1, 400])
def test_too_many_cells_are_refused_before_they_are_made(parts):
    squares = area(
        *[shapely.box(x, 0, x + 200, 200 + 1e6 * (parts == 1)) for x in 4e5 + 300 * np.arange(parts)]
    )
    spatial.grid(squares[:1], "10 km")
    tracemalloc.start()
    with pytest.raises(LimitError, match=r"1 m cells.*grid_cells.*larger size"):
        spatial.grid(squares, "1 m")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


def test_bad_input():
    with pytest.raises(GsarError, match="Did you mean 'hexagon'"):
        spatial.grid(area(shapely.box(0, 0, 1, 1)), "1 m", shape="hexagons")
    with pytest.raises(GsarError, match="crs="):
        spatial.grid(area(shapely.box(*ORIGIN, *ORIGIN + 9), crs=None), "1 m")
    with pytest.raises(GsarError, match="no shape"):
        spatial.grid(area(shapely.Polygon()), "1 m")


def test_a_real_file_with_a_compound_crs(real):
    source = real / "spokane" / "Neighborhood.shp"
    cells = spatial.grid(source, "100 m", shape="hexagon")
    assert 1 < cells.area.sum() / geopandas.read_file(source).union_all().area < 1.1
