"""Distances and directions against geodesics, in many systems and at any extent."""

import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod, Transformer

from gsar import spatial
from gsar.spatial import Features, Places
from gsar.spatial.crs import move
from tests.spatial.scenes import lists, matrix, points, scatter, shapes_of, sides

GEOD = Geod(ellps="WGS84")
SITE_GRID = 'LOCAL_CS["site",LOCAL_DATUM["site",0],UNIT["foot",0.3048],AXIS["X",EAST],AXIS["Y",NORTH]]'


def given_in(crs, longitudes, latitudes):
    xy = Transformer.from_crs(4326, CRS(crs).to_2d(), always_xy=True).transform(
        list(longitudes), list(latitudes)
    )
    return points(np.transpose(xy), crs)


def around(rng, longitude, latitude, metres, count):
    middle = np.full(count, longitude), np.full(count, latitude)
    return GEOD.fwd(*middle, rng.uniform(0, 360, count), metres * np.sqrt(rng.random(count)))[:2]


def geodesics(events, layer):
    """For each event and feature, the distance, and the bearing of the feature from the event."""
    bearings, _, metres = GEOD.inv(*np.broadcast_arrays(events[0][:, None], events[1][:, None], *layer))
    return metres, bearings


@pytest.mark.parametrize("event_crs", [4326, 3857, 32611, 2285, "EPSG:2285+6360"])
@pytest.mark.parametrize("layer_crs", [4326, 3857, 32611, 2285])
def test_120_metres_in_any_system(event_crs, layer_crs):
    places = Places(given_in(event_crs, [-117.4], [47.66]))
    features = Features(given_in(layer_crs, [-117.3984024], [47.66]), "layer")
    assert lists(spatial.close_to(places, features, 121)) == [[0]]
    assert lists(spatial.close_to(places, features, 119)) == [[]]


def test_spokane_is_not_near_new_york():
    places, features = Places(points([-117.4, 47.66], 4326)), Features(points([-74, 40.7], 4326), "layer")
    assert lists(spatial.close_to(places, features, 150)) == [[]]


WORLDS = {
    "state plane": (-117.4, 47.66, 5e3, 2285, 4326),
    "web mercator": (18, 69, 5e3, 3857, 3857),
    "continent in degrees": (-100, 42, 2e6, 4326, 4269),
    "continent in albers": (-100, 42, 2e6, 5070, 5070),
    "far beyond a utm zone": (-117, 42, 1.5e6, 32611, 32611),
    "antimeridian": (180, -17, 3e4, 4326, 4326),
    "antimeridian in mercator": (180, -17, 3e4, 3857, 3460),
    "antimeridian in a plane": (180, -17, 3e4, 3460, 4326),
    "pole": (0, 89.9, 5e4, 4326, 3413),
    "grads from paris": (2.3, 48.8, 5e3, 4807, 27572),
    "hemisphere": (20, 10, 5e6, 4326, 4326),
}


@pytest.fixture(scope="module", params=WORLDS)
def world(request):
    *where, event_crs, layer_crs = WORLDS[request.param]
    rng = np.random.default_rng(0)
    events, layer = around(rng, *where, 600), around(rng, *where, 50)
    places, features = Places(given_in(event_crs, *events)), Features(given_in(layer_crs, *layer), "layer")
    return places, features, where[2], *geodesics(events, layer)


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_close_to_and_count(world, share):
    places, features, width, metres, _ = world
    found = matrix(spatial.close_to(places, features, share * width), 50)
    assert found[metres < share * width * 0.998].all()
    assert not found[metres > share * width * 1.002].any()
    assert found.any()
    assert (spatial.count(places, features, share * width) == found.sum(axis=1)).all()


@pytest.mark.parametrize("few", [0, 10**9])
def test_nearest(world, few, monkeypatch):
    monkeypatch.setattr("gsar.spatial.neighbours._FEW", few)
    places, features, _, metres, _ = world
    for k in 2, 50:
        found = spatial.nearest(places, features, k)
        assert np.allclose(found.distances, np.sort(metres, axis=1)[:, :k].ravel(), rtol=0.002, atol=0.05)


@pytest.mark.parametrize(("direction", "back"), [("north", 180), ("east", 270), ("south", 0), ("west", 90)])
def test_compass(world, direction, back):
    places, features, width, metres, bearings = world
    off = np.abs((bearings - back + 180) % 360 - 180)
    found = matrix(spatial.related(places, features, direction, metres=width), 50)
    assert found[(off < 44.8) & (metres < 0.998 * width)].all()
    assert not found[(off > 45.2) | (metres > 1.002 * width)].any()
    every = spatial.related(places, features, direction, metres=2e7)
    assert lists(spatial.related(places, features, direction, cap=2)) == lists(spatial.keep_nearest(every, 2))


@pytest.mark.parametrize("kind", ["line", "polygon"])
def test_compass_is_from_the_nearest_part(kind):
    rng = np.random.default_rng(1)
    events, layer = scatter(rng, "point", 1500), scatter(rng, kind, 30)
    ends = shapely.get_coordinates(shapely.shortest_line(layer, events[:, None])).reshape(1500, 30, 2, 2)
    east, north = np.moveaxis(
        ends[:, :, 1] - ends[:, :, 0], -1, 0
    )  # on UTM's central meridian, north is true
    every = spatial.related(*sides(events, layer), "north", metres=5000)
    found = matrix(every, 30)
    assert found[north > np.abs(east) * 1.001].all()
    assert not found[north <= np.abs(east) * 0.999].any()
    assert lists(spatial.related(*sides(events, layer), "north", cap=3)) == lists(
        spatial.keep_nearest(every, 3)
    )


def test_events_far_from_the_layer_are_not_measured_in_its_plane():
    events, layer = (np.array([-100.0, -117.41, -80]), np.array([30, 47.66, 40])), ([-117.4], [47.66])
    found = spatial.nearest(Places(given_in(32611, *events)), Features(given_in(32611, *layer), "layer"), 1)
    assert np.allclose(found.distances, geodesics(events, layer)[0].ravel(), rtol=0.002)


@pytest.mark.parametrize("kind", ["point", "line", "polygon"])
@pytest.mark.parametrize(("event_crs", "layer_crs"), [(4326, 4326), (3857, 2285), (2285, 4326)])
def test_shapes_pair_alike_in_other_systems(kind, event_crs, layer_crs):
    rng = np.random.default_rng(2)
    events = scatter(rng, kind, 3000 if kind == "point" else 100)
    layer = np.concatenate([scatter(rng, "polygon", 10), scatter(rng, "mixed", 20)])
    places = Places(move(shapes_of(events), CRS(event_crs)))
    features = Features(move(shapes_of(layer), CRS(layer_crs)), "layer")
    gaps = shapely.distance(events[:, None], layer) / 0.9996
    found = matrix(spatial.close_to(places, features, 80), 30)
    assert found[gaps < 79.84].all()
    assert not found[gaps > 80.16].any()
    assert np.allclose(
        spatial.nearest(places, features, 1).distances, gaps.min(axis=1), rtol=0.002, atol=0.02
    )


@pytest.mark.parametrize(
    ("event_crs", "layer_crs", "longitude"), [(4326, 2285, -117), (32611, 4326, -117), (4326, 3460, 180)]
)
def test_within_is_decided_in_the_layers_own_system(event_crs, layer_crs, longitude):
    """Half the points are a hair from a long edge, which is curved in the events' system."""
    rng = np.random.default_rng(3)
    corners = given_in(
        layer_crs,
        longitude + np.array([-0.1, 0.1, 0.1, -0.1]),
        np.array([0, 0, 0.1, 0.1]) + (47 if longitude < 0 else -17),
    )
    xy = np.column_stack([corners.x, corners.y])
    layer = shapely.polygons([xy[:3], xy[[0, 2, 3]]])
    spread = np.ptp(xy[:, 0]) * rng.choice([0.3, 1e-7], (4000, 1))
    own = xy[0] + rng.random((4000, 1)) * (xy[2] - xy[0]) + rng.normal(size=(4000, 2)) * spread
    events = move(points(own, layer_crs), CRS(event_crs))
    expected = shapely.within(move(events, CRS(layer_crs)).objects()[:, None], layer)
    assert (
        matrix(spatial.within(Places(events), Features(shapes_of(layer, layer_crs), "layer")), 2) == expected
    ).all()


def test_a_long_edge_follows_its_own_system():
    border = Features(shapes_of(["LINESTRING (-123 49, -95 49)"], 4326), "border")
    found = spatial.nearest(Places(given_in(5070, [-110], [48.999])), border, 1)
    assert found.distances == pytest.approx([111.2], rel=0.002)


@pytest.mark.parametrize("east", [-179.9, 180.1])
def test_shapes_across_the_antimeridian(east):
    island = f"POLYGON ((179.9 0, {east} 0, {east} 1, 179.9 1, 179.9 0))"
    places, features = sides(
        ["POINT (179.95 .5)", "POINT (-179.95 .5)", "POINT (180.05 .5)", "POINT (0 .5)"], [island], 4326
    )
    assert lists(spatial.within(places, features)) == [[0], [0], [0], []]
    road = Features(shapes_of([f"LINESTRING (179.9 .5005, {east} .5005)"], 4326), "road")
    assert lists(spatial.close_to(places, road, 100)) == [[0], [0], [0], []]
    ferry = Places(shapes_of(["LINESTRING (-179.95 .5, -179 .5)"], 4326))
    assert lists(spatial.related(ferry, features, "crosses")) == [[0]]


def test_a_box_round_the_world_stays_so():
    assert lists(spatial.within(*sides(["POINT (10 10)"], [shapely.box(-180, -90, 180, 90)], 4326))) == [[0]]


def test_a_site_grid_measures_in_its_own_units():
    places, features = sides(["POINT (0 100)", "POINT (900000 0)"], ["POINT (0 0)"], SITE_GRID)
    assert spatial.nearest(places, features, 1).distances == pytest.approx([30.48, 274_320])
    assert lists(spatial.close_to(places, features, 1e6)) == [[0], [0]]
    assert lists(spatial.related(places, features, "north", cap=1)) == [[0], []]


@pytest.mark.parametrize("crs", [4326, 3857, 2285])
def test_local_planes(crs):
    lonlat = around(np.random.default_rng(4), -117.4, 47.66, 2e4, 30)
    shapes = given_in(crs, *lonlat)
    x, y = spatial.to_metres(shapes)
    assert np.allclose(np.hypot(x - x[0], y - y[0]), geodesics(lonlat, lonlat)[0][0], rtol=0.002)
    rim = shapely.get_coordinates(spatial.to_lonlat(spatial.band(shapes, 300)).geometry[0]).T
    assert np.allclose(geodesics(rim, (lonlat[0][:1], lonlat[1][:1]))[0], 300, rtol=0.002)
