"""Every join against shapely, on seeded random shapes and on ones that share vertices and edges."""

from itertools import product

import numpy as np
import pytest
import shapely

from gsar import spatial
from tests.spatial.scenes import lists, matrix, scatter, sides

KINDS = ["point", "line", "polygon", "mixed"]


@pytest.fixture(scope="module", params=list(product(KINDS, KINDS, [False, True])), ids=str)
def scene(request):
    event_kind, layer_kind, whole = request.param
    rng = np.random.default_rng([KINDS.index(event_kind), KINDS.index(layer_kind), whole])
    events = scatter(rng, event_kind, 500 if event_kind == "point" else 80, whole=whole)
    layer = scatter(rng, layer_kind, 40, whole=whole)
    layer[5] = None
    gaps = np.nan_to_num(shapely.distance(events[:, None], layer), nan=np.inf)
    return events, layer, *sides(events, layer), gaps


def nearer(gaps, metres):
    return gaps < metres - 1e-7


@pytest.mark.parametrize(
    "relation", ["covered_by", "contains", "intersects", "crosses", "overlaps", "touches"]
)
def test_relations(scene, relation):
    events, layer, places, features, _ = scene
    expected = getattr(shapely, relation)(events[:, None], layer)
    assert (matrix(spatial.related(places, features, relation), 40) == expected).all()
    capped = spatial.related(places, features, relation, cap=1)
    assert lists(capped) == [np.flatnonzero(row)[:1].tolist() for row in expected]


@pytest.mark.parametrize("metres", [1, 100, 2000])
def test_close_to_and_count(scene, metres):
    _, _, places, features, gaps = scene
    expected, weights = nearer(gaps, metres), np.linspace(-1, 7, 40)
    assert (matrix(spatial.close_to(places, features, metres), 40) == expected).all()
    measured = spatial.close_to(places, features, metres, distances=True)
    assert (matrix(measured, 40) == expected).all()
    assert np.allclose(measured.distances, gaps[measured.features.owners(), measured.features.values])
    assert (spatial.count(places, features, metres) == expected.sum(axis=1)).all()
    assert np.allclose(spatial.count(places, features, metres, weights=weights), expected @ weights)


def test_one_feature_per_identity(scene):
    _, _, places, features, gaps = scene
    identity, close = (np.arange(40, dtype=np.int32) * 7) % 6 - 1, nearer(gaps, 200)
    first = matrix(spatial.close_to(places, features, 200, identity=identity), 40)
    best = matrix(spatial.close_to(places, features, 200, identity=identity, distances=True), 40)
    for code in range(-1, 5):
        own = identity == code
        assert (first[:, own] == (close[:, own] & (close[:, own].cumsum(axis=1) == 1))).all()
        some = close[:, own].any(axis=1)
        assert (best[:, own].sum(axis=1) == some).all()
        assert np.allclose(gaps[:, own][best[:, own]], gaps[:, own].min(axis=1)[some])


@pytest.mark.parametrize("k", [1, 4, 100])
@pytest.mark.parametrize(("codes", "few"), [(40, 0), (7, 0), (40, 10**9), (7, 10**9)])
def test_nearest(scene, k, codes, few, monkeypatch):
    monkeypatch.setattr("gsar.spatial.neighbours._FEW", few)
    _, _, places, features, gaps = scene
    identity = np.arange(40, dtype=np.int32) % codes
    by_code = np.column_stack([gaps[:, identity == code].min(axis=1) for code in range(codes)])
    expected = np.sort(by_code, axis=1)[:, : min(k, codes, 39)]
    found = spatial.nearest(places, features, k, identity=None if codes == 40 else identity)
    assert np.allclose(found.distances, expected.ravel())
    assert np.allclose(found.distances, gaps[found.features.owners(), found.features.values])


def test_keep_nearest(scene):
    _, _, places, features, gaps = scene
    measured = spatial.close_to(places, features, 150, distances=True)
    least = np.sort(gaps, axis=1)[:, :2]
    assert np.allclose(spatial.keep_nearest(measured, 2).distances, least[nearer(least, 150)])


def test_no_result_depends_on_the_batch(scene):
    _, _, places, features, _ = scene
    identity = np.arange(40, dtype=np.int32) % 9
    batches = [spatial.Places(places.shapes.take(part)) for part in np.array_split(np.arange(len(places)), 3)]
    for join in (
        lambda part: spatial.close_to(part, features, 120, identity=identity),
        lambda part: spatial.close_to(part, features, 120, identity=identity, distances=True),
        lambda part: spatial.nearest(part, features, 3, identity=identity),
        lambda part: spatial.related(part, features, "east", cap=2),
    ):
        whole, pieced = join(places), spatial.Pairs.joined([join(part) for part in batches])
        assert lists(whole) == lists(pieced)
        assert np.array_equal(whole.distances, pieced.distances)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("whole", [False, True])
def test_within(kind, whole):
    rng = np.random.default_rng(whole)
    events = scatter(rng, kind, 3000 if kind == "point" else 200, whole=whole)
    layer = scatter(rng, "polygon", 60, whole=whole)
    anchors = shapely.point_on_surface(events)[:, None]
    edge = shapely.touches(anchors, layer)
    expected = shapely.within(anchors, layer) | (edge & (edge.cumsum(axis=1) == 1))
    assert (matrix(spatial.within(*sides(events, layer)), 60) == expected).all()
