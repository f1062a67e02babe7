"""Awkward geometry, checked by hand."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely

from gsar import spatial
from gsar.base.errors import GsarError, LimitError
from gsar.base.limits import limits
from gsar.spatial import Features, Places
from gsar.spatial.sweep import for_trees
from tests.spatial.scenes import ORIGIN, lists, matrix, points, scatter, shapes_of, sides

SQUARES = [shapely.box(0, 0, 1, 1), shapely.box(1, 0, 2, 1)]
JOINS = {
    "close_to": lambda *given: spatial.close_to(*given, 100),
    "measured": lambda *given: spatial.close_to(*given, 100, distances=True),
    "nearest": lambda *given: spatial.nearest(*given, 2),
    "intersects": lambda *given: spatial.related(*given, "intersects"),
    "north": lambda *given: spatial.related(*given, "north", metres=500),
}


@pytest.mark.parametrize(
    ("layer", "xy", "expected"),
    [
        (
            SQUARES,
            [(0.5, 0.5), (1.5, 0.5), (1, 0.5), (1, 1), (2, 0.5), (3, 0)],
            [[0], [1], [0], [0], [1], []],
        ),
        (SQUARES[::-1], [(1, 0.5)], [[0]]),
        ([*SQUARES, shapely.box(-5, -5, 5, 5)], [(0.5, 0.5), (1, 0.5)], [[0, 2], [0, 2]]),
        (["POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))"], [(0.2, 1), (1.8, 1), (1, 0.2)], [[0], [0], []]),
        (
            ["POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (3 3, 6 3, 6 6, 3 3))"],
            [(1, 1), (5, 4), (6, 4)],
            [[0], [], [0]],
        ),
        ([shapely.MultiPolygon([shapely.box(0, 0, 2, 2), shapely.box(1, 1, 3, 3)])], [(1.5, 1.5)], [[0]]),
        (
            [shapely.GeometryCollection([shapely.box(0, 0, 2, 2), shapely.box(1, 1, 3, 3)])],
            [(1.5, 1.5)],
            [[0]],
        ),
        (["POLYGON ZM ((0 0 5 1, 2 0 5 1, 2 2 9 1, 0 0 5 1))"], [(1.5, 0.5), (1, 1), (0, 2)], [[0], [0], []]),
        ([None, "POLYGON EMPTY", "LINESTRING (0 0, 1 1)", *SQUARES], [(0.5, 0.5)], [[3]]),
        (["POLYGON ((0 0, 0 0, 2 0, 2 0, 2 2, 0 0))"], [(1.5, 0.5), (-1, 0), (2, 0)], [[0], [], [0]]),
    ],
)
def test_within(layer, xy, expected):
    assert lists(spatial.within(Places(points(xy)), Features(shapes_of(layer), "layer"))) == expected


def test_within_needs_polygons():
    with pytest.raises(GsarError, match=r"'layer' has no polygons.*close_to"):
        spatial.within(*sides(["POINT (0 0)"], ["LINESTRING (0 0, 1 1)"]))


def test_points_a_rounding_error_from_a_slanted_edge():
    rng = np.random.default_rng(0)
    a, b, c, d = ORIGIN + np.array([(0.1, 0.3), (977.7, 13.1), (901.3, 733.9), (3.3, 707.7)])
    layer, xy = shapely.polygons([[a, b, c], [a, c, d]]), a + rng.random((5000, 1)) * (c - a)
    found = spatial.related(Places(points(xy)), Features(shapes_of(layer), "layer"), "intersects")
    assert (matrix(found, 2) == shapely.intersects(shapely.points(xy)[:, None], layer)).all()


def test_many_events_repeat_addresses_and_an_outlier():
    """Enough for several trees, and for more matches than the first attempt has room for."""
    rng = np.random.default_rng(1)
    spots, layer = scatter(rng, "point", 300), scatter(rng, "polygon", 60)
    spots[0] = shapely.Point(-3e6, 1e6)
    which = rng.zipf(1.5, 50_000) % 300
    places, features = (
        Places(points(shapely.get_coordinates(spots)[which])),
        Features(shapes_of(layer), "layer"),
    )
    gaps = shapely.distance(spots[:, None], layer)[which]
    assert (matrix(spatial.within(places, features), 60) == (gaps == 0)).all()
    assert (matrix(spatial.close_to(places, features, 600), 60) == (gaps < 600)).all()


def test_the_rim_is_measured_not_buffered():
    angle = np.pi / 32  # between two vertices of a buffer
    xy = ORIGIN + np.array([[149.9], [150.1]]) * [np.cos(angle), np.sin(angle)]
    assert lists(spatial.close_to(Places(points(xy)), Features(points(ORIGIN), "layer"), 150)) == [[0], []]


def test_close_is_strictly_nearer_and_ties_go_by_layer_order():
    layer = Features(points(ORIGIN + np.array([(0, 100), (100, 0), (-60, 80), (0, 99)])), "layer")
    assert lists(spatial.close_to(Places(points(ORIGIN)), layer, 100)) == [[3]]
    assert lists(spatial.nearest(Places(points(ORIGIN)), layer, 3)) == [[3, 0, 1]]


def test_degenerate_features():
    layer = [
        "LINESTRING (5e5 0, 5e5 0)",
        None,
        "LINESTRING EMPTY",
        "LINESTRING Z (5e5 9 800, 500001 9 0)",
        "MULTIPOINT (EMPTY, (5e5 20))",
        "POLYGON ((5e5 30, 5e5 40, 5e5 30, 5e5 30))",
        "LINESTRING (5e5 1, inf 1)",
    ]
    found = spatial.close_to(*sides(["POINT (5e5 1)"], layer), 50, distances=True)
    assert (lists(found), found.distances.tolist()) == ([[0, 3, 4, 5]], [1, 8, 19, 29])


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize("crs", [32611, 4326])
@pytest.mark.parametrize("event", ["POINT (1 1)", "LINESTRING (1 1, 1.001 1)"])
def test_nothing_on_either_side(join, crs, event):
    for layer in [], [None], ["POLYGON EMPTY"]:
        assert lists(JOINS[join](*sides([event], layer, crs))) == [[]]
        assert spatial.count(*sides([event], layer, crs), 100).tolist() == [0]
    assert lists(JOINS[join](*sides([], [event, *SQUARES], crs))) == []


def test_a_point_on_an_edge_between_cells_counts_once():
    cells, layer = (
        Places(shapes_of(SQUARES)),
        Features(points([(1, 0.5), (1.5, 0.5), (2, 1), (np.nan, 0)]), "layer"),
    )
    assert spatial.count(cells, layer, None).tolist() == [1, 2]
    assert spatial.count(cells, layer, None, weights=np.array([0.5, np.nan, 3, 7])).tolist() == [0.5, 3]
    assert spatial.count(
        *sides(SQUARES, ["LINESTRING (0 0, 1.5 .5)", "LINESTRING (2 0, 3 0)"]), None
    ).tolist() == [1, 2]


def test_the_callers_shapes_are_left_alone():
    layer = shapes_of(["POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))", *SQUARES])
    before = shapely.to_wkt(layer.geometry).tolist()
    events = points([(1, 1), (0.2, 1)])
    events.x.flags.writeable = events.y.flags.writeable = False
    for join in spatial.within, *JOINS.values():
        join(Places(events), Features(layer, "layer"))
    assert shapely.to_wkt(layer.geometry).tolist() == before
    assert not shapely.is_prepared(layer.geometry).any()


@pytest.mark.parametrize("kind", ["point", "polygon"])
def test_one_layer_serves_threads_and_survives_pickling(kind):
    rng = np.random.default_rng(2)
    places, features = sides(scatter(rng, kind, 200, whole=True), scatter(rng, "mixed", 50, whole=True))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda join: lists(join(places, features)), [*JOINS.values()] * 3))
    copy = pickle.loads(pickle.dumps(features))
    assert together == [lists(join(places, copy)) for join in JOINS.values()] * 3


@pytest.mark.parametrize("join", ["close_to", "measured", "north"])
def test_too_many_pairs_are_refused_before_they_are_stored(join, monkeypatch):
    rng = np.random.default_rng(3)
    places, features = (points(ORIGIN + rng.uniform(0, 50, (count, 2))) for count in (20_000, 10_000))
    JOINS[join](Places(points(ORIGIN)), Features(features, "layer"))
    monkeypatch.setattr(limits, "pairs", 10_000_000)
    tracemalloc.start()
    with pytest.raises(LimitError, match=r"'layer'.*gsar.limits.pairs.*shorter distance"):
        JOINS[join](Places(places), Features(features, "layer"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6
    assert spatial.count(Places(places), Features(features, "layer"), 100).min() == 10_000


def test_too_many_pairs_of_shapes(monkeypatch):
    monkeypatch.setattr(limits, "pairs", 50)
    for join in "intersects", "nearest":
        with pytest.raises(LimitError):
            JOINS[join](*sides(SQUARES * 20, SQUARES * 20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda *given: spatial.related(*given, "nroth", cap=1), "Did you mean 'north'"),
        (lambda *given: spatial.related(*given, "north"), "distance=... or cap="),
        (lambda *given: spatial.related(*given, "touches", cap=0), "cap must be"),
        (lambda *given: spatial.nearest(*given, 1.5), "k must be"),
    ],
)
def test_bad_options(call, message):
    with pytest.raises(GsarError, match=message):
        call(*sides(["POINT (0 0)"], SQUARES))


def test_an_error_on_one_thread_halts_the_other_kernels():
    halts = []

    def work(position, halt):
        halts.append(halt)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        for_trees(work, [None, None], "title")
    assert all(halt[0] for halt in halts)
