"""Frames as sources, and where their rows lie."""

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shapely

from gsar.base.errors import GsarError
from gsar.reading import read, stack_frames


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("X", "Y"),
        ("lon", "lat"),
        ("Longitude", "LATITUDE"),
        ("lng", "Lat"),
        ("LONG_", "LAT"),
        ("POINT_X", "POINT_Y"),
        ("X Coordinate", "Y Coordinate"),
        ("xcoord", "ycoord"),
        ("Easting", "Northing"),
        ("decimalLongitude", "decimalLatitude"),
        ("start_lng", "start_lat"),
        ("Longitude (deg)", "Latitude (deg)"),
    ],
)
def test_usual_coordinate_names(x, y):
    table = read(pd.DataFrame({y: [2], "kind": ["a"], x: ["1.5"]}), columns=["kind"])
    assert (table.shapes.x[0], table.shapes.y[0], table.coordinates) == (1.5, 2, (x, y))
    assert list(table.frame) == ["kind"]


def test_choice_among_pairs():
    both = pd.DataFrame({"x": [1], "y": [2], "lon": [3], "lat": [4]})
    assert read(both).coordinates == ("lon", "lat")
    assert read(both, crs=2926).coordinates == read(both, x="X", y="Y").coordinates == ("x", "y")
    trips = pd.DataFrame(columns=["from_lon", "from_lat", "to_lon", "to_lat"])
    with pytest.raises(GsarError, match=r"several pairs.*x='from_lon'"):
        read(trips, geometry="required")
    with pytest.raises(GsarError, match=r"no shapes.*'price_x'.*x= and y="):
        read(pd.DataFrame(columns=["price_x", "price_y"]), geometry="required")
    with pytest.raises(GsarError, match="both coordinate columns"):
        read(both, x="x")


def test_the_callers_frame_and_index_are_kept():
    frame = geopandas.GeoDataFrame(
        {" kind ": ["a", "b"], 7: [1, 2]}, geometry=shapely.points([0, 1], [2, 3]), crs=4326
    ).set_index(pd.Index([5, 5], name="case"))
    before, table = frame.copy(), read(frame)
    assert table.frame.to_dict("list") == {"kind": ["a", "b"], "7": [1, 2]}
    assert table.frame.index.equals(frame.index)
    pd.testing.assert_frame_equal(frame, before)
    assert read(table) is table
    assert read(frame.geometry).shapes.y.tolist() == [2, 3]
    assert read(pa.table(frame.to_arrow(index=False))).shapes.crs.to_epsg() == 4326


def test_points_are_coordinates_only_when_all_are_points():
    points = [shapely.Point(1, 2, 3), None, shapely.Point(), shapely.Polygon()] * 50
    shapes = read(geopandas.GeoSeries(points)).shapes
    assert np.array_equal(shapes.x, [1, np.nan, np.nan, np.nan] * 50, equal_nan=True)
    mixed = [shapely.Point(1, 2)] * 200 + [shapely.box(0, 0, 1, 1)]
    assert read(geopandas.GeoSeries(mixed)).shapes.geometry.tolist() == mixed


def test_crs_declares_and_never_overrides():
    points = geopandas.GeoSeries([shapely.Point(1, 2)])
    assert read(points, crs=2926).shapes.crs.to_epsg() == 2926
    assert read(points.set_crs("OGC:CRS84"), crs=4326).shapes.crs.is_geographic
    with pytest.raises(GsarError, match="states its CRS as WGS 84"):
        read(points.set_crs(4326), crs=2926)
    with pytest.raises(GsarError, match="no known CRS"):
        read(points, crs="flat")


def test_columns_of_shapes():
    table = read(pd.DataFrame({"Location": ["SRID=2926;POINT(1 2)", None], "kind": ["a", "b"]}))
    assert (table.shapes.x[0], table.shapes.crs.to_epsg(), table.columns) == (1, 2926, ["kind"])
    assert read(pd.DataFrame({"geometry": [shapely.Point(1, 2), np.nan]})).shapes.y[0] == 2
    assert read(pd.DataFrame({"Location": ["Point Defiance"], "shape": ["round"]})).shapes is None
    with pytest.raises(GsarError, match=r"row 2 .*'POINT \(1'"):
        read(pd.DataFrame({"wkt": ["POINT (1 2)", "POINT (1"]}))


def test_what_is_no_source():
    with pytest.raises(GsarError, match="not a dict"):
        read({"x": [1]})


def test_stacking_matches_columns_in_any_letter_case():
    first = pd.DataFrame({"OffGen": pd.Categorical(["a"]), "n": [1], "Name": ["p"], "name": ["q"]})
    second = pd.DataFrame({"OFFGEN": pd.Categorical(["b"]), "name": ["r"], "late": [True]}, index=[9])
    stacked = stack_frames([read(first), read(second)])
    assert stacked["OffGen"].dtype == "category"
    assert stacked.astype(object).where(stacked.notna(), None).to_dict("list") == {
        "OffGen": ["a", "b"],
        "n": [1, None],
        "Name": ["p", None],
        "name": ["q", "r"],
        "late": [None, True],
    }
