import numpy as np
import pytest
import shapely

from gsar import spatial
from gsar.base.errors import GsarError
from tests.spatial.scenes import ORIGIN, points, shapes_of

SPOKANE = [(-117.4, 47.66), (-117.3, 47.7)]
TRACTS = shapes_of([shapely.box(460_000, 5_270_000, 490_000, 5_290_000)])


def test_degrees_that_land_on_the_layers_are_wgs84():
    events, tracts = spatial.settle_crs([("events", points([*SPOKANE, (0, 0)], None)), ("tract", TRACTS)])
    assert (events.crs.to_epsg(), tracts.crs.to_epsg()) == (4326, 32611)
    both = spatial.settle_crs([("events", points(SPOKANE, None)), ("shop", points(SPOKANE[:1], None))])
    assert [each.crs.to_epsg() for each in both] == [4326, 4326]


@pytest.mark.parametrize(
    ("events", "layer", "message"),
    [
        (points(SPOKANE, 4326), shapes_of(TRACTS.geometry, None), r"'tract'.*no CRS.*crs="),
        (points(ORIGIN, None), TRACTS, r"'events'.*no CRS.*crs="),
        (points(ORIGIN, 4326), TRACTS, r"'events'.*although its CRS says so"),
        (points([(10, 20)], None), TRACTS, r"'events'.*x 10 to 10.*longitude -117.*crs="),
        (points(np.fliplr(SPOKANE), 4326), TRACTS, r"x 47.66 to 47.7.*longitude -117.*swapped"),
        (points(np.fliplr(SPOKANE), None), TRACTS, "swapped"),
        (points([(51.5, -0.1)], None), points([(-0.1, 51.5)], 4326), "swapped"),
    ],
)
def test_sources_that_cannot_be_placed(events, layer, message):
    with pytest.raises(GsarError, match=message):
        spatial.settle_crs([("events", events), ("tract", layer)])


def test_apart_shows_both_extents_and_the_swap_where_it_fits():
    london = points([(-0.1, 51.5)], 4326)
    swapped = str(spatial.apart_error(points([(51.5, -0.1)], 4326), london, "pump"))
    assert all(part in swapped for part in ("'pump'", "longitude 51.5", "longitude -0.1", "swapped"))
    assert "swapped" not in str(spatial.apart_error(points(SPOKANE, 4326), london, "pump"))
    assert "same region" in str(spatial.apart_error(points(SPOKANE, 4326), TRACTS, "tract"))


def test_events_with_no_location():
    xy = [*SPOKANE, (np.nan, 1), (1, np.inf), (0, 0), (-999, -999), (0, 47)]
    assert spatial.located(points(xy, 4326), [TRACTS]).tolist() == [1, 1, 0, 0, 0, 0, 1]
    assert spatial.located(points([ORIGIN, (0, 0), (-1.7e308, -1.7e308)]), []).tolist() == [1, 0, 0]
    shapes = shapes_of([None, "POINT EMPTY", "POINT (0 0)", "LINESTRING (1 1, inf 2)", *TRACTS.geometry])
    assert spatial.located(shapes, [TRACTS]).tolist() == [0, 0, 0, 0, 1]


def test_the_origin_is_a_place_only_among_local_data():
    assert spatial.located(points([(0, 0)]), [shapes_of([shapely.box(0, 0, 2, 2)])]).all()
    assert spatial.located(points([(0, 0)]), [points([(0, 0)])]).all()
    assert not spatial.located(points([(0, 0)], 4326), [points([*SPOKANE, (0, 0)], 4326)]).any()
    assert not spatial.located(
        points([(0, 0)], 4326), [shapes_of([shapely.box(-170, -80, 170, 80)], 4326)]
    ).any()


def test_stack_moves_shapes_but_not_strays():
    stacked = spatial.stack([points(ORIGIN), points([(-117, 47), (0, 0)], 4326)])
    assert stacked.x[:2] == pytest.approx([500_000, 500_000])
    assert spatial.located(stacked, []).tolist() == [1, 1, 0]
    mixed = spatial.stack([points(SPOKANE, 4326), TRACTS])
    assert shapely.within(mixed.geometry[:2], mixed.geometry[2]).all()


def test_anchors_lie_on_their_shapes():
    ring = shapely.box(0, 0, 9, 9) - shapely.box(1, 1, 8, 8)
    found = spatial.anchor(shapes_of([ring, None, "POINT (3 4)", "POINT EMPTY"]))
    assert shapely.contains_xy(ring, found.x[0], found.y[0])
    assert np.array_equal(found.y[1:], [np.nan, 4, np.nan], equal_nan=True)
