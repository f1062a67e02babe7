import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import gsar
from tests.worlds import counts, pairs, placed, records, rows, squares, streets_at, town


def values(row, field):
    return {label.split("=", 1)[1] for label in row if label.startswith(f"{field}=")}


def gaps(events, layer):
    """Ground distances: the grid of UTM is 0.04% short on its central meridian."""
    return shapely.distance(events.geometry.to_numpy()[:, None], layer.geometry.to_numpy()) / 0.9996


def off_the_rim(events, layer, metres):
    """Without the events that the tolerance of 0.2% could put on either side."""
    return events[(abs(gaps(events, layer) / metres - 1) > 0.002).all(axis=1)]


@pytest.mark.parametrize("seed", range(3))
def test_items_against_shapely_and_pandas(seed):
    events, tracts, streets = town(seed)
    events = off_the_rim(events, streets, 120)
    tracts = pd.concat([tracts, placed([shapely.box(9e3, 0, 1e4, 1e3)], code=["far"], density=[1e9])])
    data = gsar.relate(
        events,
        gsar.within(tracts, name="tract", label="code", fields="density"),
        gsar.close_to(streets, "120 m", name="street", label="name"),
        fields=["kind"],
        bins=4,
    )
    ranks = pd.qcut(tracts.density[:16], 4, labels=["very low", "low", "high", "very high"]).to_numpy()
    tract, near = gaps(events, tracts).argmin(axis=1), gaps(events, streets) < 120
    for row, at, close, kind in zip(rows(data), tract, near, events.kind, strict=True):
        assert values(row, "kind") == {kind}
        assert values(row, "tract") == {tracts.code.iloc[at]}
        assert [each.split(" (")[0] for each in values(row, "tract.density")] == [ranks[at]]
        assert values(row, "street") == set(streets.name[close])


def test_the_result_does_not_depend_on_order_index_crs_or_units():
    events, tracts, streets = town()
    events = off_the_rim(events, streets, 152.4)

    def mined(events, tracts, streets, distance):
        layers = (
            gsar.within(tracts, name="tract", fields="density"),
            gsar.close_to(streets, distance, name="street", label="name"),
        )
        return gsar.mine(gsar.relate(events, *layers, fields=["kind", "loss"]), min_count=5).to_frame()

    shuffled = events.sample(frac=1, random_state=1).set_axis([7] * len(events)).to_crs(2285)
    moved = mined(shuffled, tracts.to_crs(4326), streets[::-1].to_crs(3857), "500 ft")
    pd.testing.assert_frame_equal(moved, mined(events, tracts, streets, "0.1524 km"))


def test_awkward_names_clash_with_nothing_and_inputs_stay_unchanged():
    events = placed([(50, 50), (150, 50), (100, 50)], index_right=["a", "b", "a"], NAME=["x", "x", "y"])
    events.index = pd.Index([5, 5, 3], name="NAME")
    inputs = events, squares(2, NAME=["Logan", "Bemiss"]), streets_at([40], NAME=["Freya"])
    before = [each.copy(deep=True) for each in inputs]
    layers = (
        gsar.within(inputs[1], name="tract", fields="NAME"),
        gsar.close_to(inputs[2], "20 m", name="street", fields="NAME"),
    )
    data = gsar.relate(events, *layers)
    assert rows(data)[0] == {"index_right=a", "NAME=x", "tract.NAME=Logan", "street.NAME=Freya"}
    assert rows(data)[2] == {"index_right=a", "NAME=y", "tract.NAME=Logan"}
    for one, other in zip(inputs, before, strict=True):
        pd.testing.assert_frame_equal(one, other)
    rule = next(iter(gsar.mine(data, conditions="tract.NAME=Logan", predictions="index_right", min_count=2)))
    assert gsar.mine(data, conditions="tract.NAME=Logan", predictions="index_right", min_count=2).events(
        rule.id
    ).index.tolist() == [5, 3]


def test_unlocated_events_are_left_out_with_one_warning():
    frame = pd.DataFrame(
        {
            "lon": [-117.0, None, 0, np.inf, -116.999],
            "lat": [47.6737, 47, 0, 47, 47.6737],
            "kind": list("abcde"),
        }
    )
    with pytest.warns(gsar.GsarWarning, match="3 of 5 events have no location") as caught:
        data = gsar.relate(frame, gsar.close_to(streets_at([0]), "50 m", name="street"))
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert rows(data) == [{"kind=a", "street=yes"}, {"kind=e"}]
    assert records(data) == {
        "rows read": 5,
        "left out: no location": 3,
        "matched by no feature of street": 1,
        "events used": 2,
    }


def test_many_events_outside_a_layer_point_to_where():
    with pytest.warns(gsar.GsarWarning, match=r"1 of 3 events .* data.where\('tract'\)"):
        data = gsar.relate(
            placed([(50, 50), (150, 50), (900, 50)]),
            gsar.within(squares(2, v=[1, 2]), name="tract", fields="v", absent=True),
        )
    assert (len(data), len(data.where("tract")), len(data.where("tract=no"))) == (3, 2, 1)


@pytest.mark.parametrize(
    "layer",
    [
        gsar.close_to(streets_at([0]), "150 m", name="street"),
        gsar.within(squares(1), name="tract"),
        gsar.nearest(squares(1), name="park"),
    ],
)
def test_events_far_from_every_feature_are_an_error(layer):
    new_york = geopandas.GeoDataFrame(geometry=[shapely.Point(-74, 40.7)], crs=4326)
    with pytest.raises(gsar.GsarError, match=r"-74.*-117|-117.*-74"):
        gsar.relate(new_york, layer)
    with pytest.raises(gsar.GsarError, match="swap"):
        gsar.relate(pd.DataFrame({"x": [47.6737], "y": [-117.0]}), layer, crs=4326)


def test_a_near_miss_is_a_warning():
    with pytest.warns(gsar.GsarWarning, match="No event matches"):
        data = gsar.relate(
            placed([(121, 0)], kind=["a"]), gsar.close_to(streets_at([0]), "120 m", name="street")
        )
    assert rows(data) == [set()]


def test_bands_imply_the_wider_and_absence_the_nearer():
    layer = gsar.close_to(streets_at([0]), ["500 m", "100 m"], name="bar", absent=True)
    data = gsar.relate(placed([(50, 0), (300, 0), (900, 0)]), layer)
    assert rows(data) == [
        {"bar=yes (within 100 m)", "bar=yes (within 500 m)"},
        {"bar=no (within 100 m)", "bar=yes (within 500 m)"},
        {"bar=no (within 100 m)", "bar=no (within 500 m)"},
    ]
    assert pairs(gsar.mine(data, min_count=1, min_lift=0)) == {
        ("bar=no (within 100 m)", "bar=yes (within 500 m)"),
        ("bar=yes (within 500 m)", "bar=no (within 100 m)"),
    }


@pytest.mark.parametrize("method", ["nearest", "mean", "sum", "median", "min", "max", "mode"])
def test_aggregates_against_pandas(method):
    events, _, streets = town()
    events = off_the_rim(events, streets, 300)
    streets["lanes"] = [1, 2, 2, np.nan, 4, 4, 1, 3, 3, 3, 6, np.nan]
    layer = gsar.close_to(streets, "300 m", name="street", fields=["lanes", "name"], aggregate=method)
    data = gsar.relate(events, layer, fields=[], bins=None)
    for row, distances in zip(rows(data), gaps(events, streets), strict=True):
        lanes = streets.lanes[distances < 300]
        expected = np.nan
        if lanes.count() and method == "nearest":
            expected = streets.lanes[distances.argmin()]
        elif lanes.count():
            expected = lanes.mode().min() if method == "mode" else lanes.agg(method)
        assert [float(each) for each in values(row, "street.lanes")] == pytest.approx(
            [] if np.isnan(expected) else [expected]
        )
        assert len(values(row, "street.name")) == min(len(lanes), 1)


def test_text_has_no_mean():
    with pytest.raises(gsar.GsarError, match="has no mean"):
        gsar.relate(
            placed([(0, 0)]),
            gsar.close_to(streets_at([0], n=["a"]), "9 m", name="s", fields="n", aggregate={"n": "mean"}),
        )


def test_cap_and_nearest_count_a_label_once():
    streets = streets_at([10, 20, 30, 40], name=["A", "A", "B", "C"])
    capped = gsar.close_to(streets, "100 m", name="street", label="name", cap=2)
    assert rows(gsar.relate(placed([(0, 0)]), capped)) == [{"street=A", "street=B"}]
    data = gsar.relate(
        placed([(0, 0), (900, 0)]), gsar.nearest(streets, name="street", label="name", k=2), bins=[100]
    )
    assert rows(data) == [
        {"street=A", "street=B", "street.distance=low (<= 100)"},
        {"street=B", "street=C", "street.distance=high (> 100)"},
    ]


def test_counts_near_points_and_inside_cells():
    bars = placed([(10, 10), (20, 10), (100, 50), (250, 50)], seats=[1, 2, 4, 8])
    data = gsar.relate(placed([(0, 10), (250, 99)]), gsar.count(bars, "30 m", name="bars"))
    assert rows(data) == [{"bars=2"}, {"bars=0"}]
    data = gsar.relate(squares(4), gsar.count(bars, name="seats", weights="seats"))
    assert sum(int(min(row).split("=")[1]) for row in rows(data)) == 15
    assert rows(data)[2:] == [{"seats=8"}, {"seats=0"}]


def test_lines_and_polygons_as_events():
    roads = placed([shapely.LineString([(10, 50), (60, 50), (130, 50)]), shapely.box(110, 10, 120, 20)])
    tracts = squares(2)
    layers = [
        gsar.context(tracts, relation, name=relation, label="row") for relation in ("covered_by", "crosses")
    ]
    data = gsar.relate(roads, gsar.within(tracts, name="in", label="row"), *layers)
    assert rows(data) == [{"in=0", "crosses=0", "crosses=1"}, {"in=1", "covered_by=1"}]


def test_compass_relations_read_from_the_event():
    data = gsar.relate(
        placed([(0, 90), (0, -90)]), gsar.context(placed([(0, 0)]), "north", name="park", distance="1 km")
    )
    assert rows(data) == [{"park=yes"}, set()]


def test_an_attribute_that_all_features_of_a_label_share_is_its_ancestor():
    streets = streets_at(
        [0, 10, 500, 510], name=["Ash", "Ash", "Oak", "Oak"], kind=["busy", "busy", "busy", "calm"]
    )
    layer = gsar.close_to(streets, "50 m", name="street", label="name", fields="kind")
    found = gsar.mine(gsar.relate(placed([(5, 0), (505, 0)]), layer), min_count=1, min_lift=0)
    assert not found.filter(items="street=Ash")
    assert ("street=Oak", "street.kind=calm") in pairs(found)
    both = found.filter(conditions="street.kind=busy", predictions="street=Oak").top(1).sentences()[0]
    assert "near a street with kind busy and near a street with kind calm" in both


def test_a_layer_can_have_layers():
    highway = gsar.close_to(streets_at([-20], name=["I-90 freeway"]), "50 m", name="highway", label="name")
    tracts = gsar.within(
        squares(3), name="tract", layers=[highway, gsar.count(placed([(250, 50)]), name="bars")]
    )
    data = gsar.relate(placed([(99, 50), (101, 50), (250, 0)], kind=["Theft", "Drugs", "Drugs"]), tracts)
    assert [row - {"kind=Theft", "kind=Drugs"} for row in rows(data)] == [
        {"tract.highway=I-90 freeway", "tract.bars=0"},
        {"tract.bars=0"},
        {"tract.bars=1"},
    ]
    found = gsar.mine(data, conditions="tract.highway", min_count=1, predictions="kind")
    assert found.sentences()[0].startswith(
        "Of the 1 event in a tract that is near I-90 freeway, 1 (100.0%) is Theft"
    )


def test_a_data_table_is_joined_by_key_and_aggregated(tmp_path):
    (tmp_path / "blocks.csv").write_text(
        "tract,people,income,use,grade\n003100,10,1,homes,poor\n003100,30,2,homes,good\n003100,5,6,shops,fair\n"
        "004200,7,9,shops,good\n999999,1,1,homes,poor\n"
    )
    layer = gsar.within(
        squares(4, code=["003100", "004200", "003100", "005000"]),
        name="tract",
        label="code",
        fields=["people", "income", "use", "grade"],
        key="code",
        data=tmp_path / "blocks.csv",
        data_key="tract",
        data_aggregate={"people": "sum", "ordinal": "max"},
        ordinal={"grade": ["poor", "fair", "good"]},
    )
    data = gsar.relate(placed([(50, 50), (250, 50), (350, 50)]), layer)
    first = {"tract=003100", "tract.people=45", "tract.income=3", "tract.use=homes", "tract.grade=good"}
    assert rows(data) == [first, first, {"tract=005000"}]
    found = records(data)
    assert found["data rows of tract whose key is not in its map"] == 1
    assert found["features of tract with no data row"] == 1
    assert found["shapes of tract merged into another by key"] == 1


@pytest.mark.parametrize("codes", [["003100", "004200"], [3100, 4200]])
def test_events_placed_by_key(tmp_path, codes):
    (tmp_path / "cases.csv").write_text("tract,kind\n004200,flu\n003100,flu\n777,mumps\n003100,mumps\n")
    street = gsar.close_to(streets_at([-10]), "50 m", name="street")
    with pytest.warns(gsar.GsarWarning, match="1 of 4 events"):
        data = gsar.relate(
            tmp_path / "cases.csv",
            street,
            placed_by=gsar.keyed(squares(2, code=codes), key="tract", map_key="code"),
        )
    assert rows(data) == [{"kind=flu"}, {"kind=flu", "street=yes"}, {"kind=mumps", "street=yes"}]
    assert records(data)["left out: key not in the map"] == 1


def test_all_of_a_layers_fields():
    tracts = squares(2, state=["WA", "WA"], use=["homes", "shops"])
    data = gsar.relate(placed([(50, 50), (150, 50)]), gsar.within(tracts, name="tract", fields=None))
    assert counts(data) == {"tract.use=homes": 1, "tract.use=shops": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e, t: gsar.relate(e, t), "must come from within"),
        (lambda e, t: gsar.relate(e, gsar.within(t, name="a"), gsar.within(t, name="A")), "Two layers"),
        (
            lambda e, t: gsar.relate(e, gsar.within(t, name="kind", label="code")),
            "Two fields are called 'kind'",
        ),
        (lambda e, t: gsar.relate(e, gsar.within(t, name="a", fields="densty")), "Did you mean 'density'"),
        (lambda e, t: gsar.within(t, name="a", absnt=True), "Did you mean 'absent'"),
        (lambda e, t: gsar.close_to(t, 500, name="a"), "unit"),
        (lambda e, t: gsar.relate(e, gsar.context(t, "north", name="a")), "distance"),
        (lambda e, t: gsar.relate(e, gsar.within(t.iloc[:0], name="a")), "no features"),
        (
            lambda e, t: gsar.relate(e, gsar.close_to(t.set_crs(None, allow_override=True), "9 m", name="a")),
            "'a'.*crs=",
        ),
    ],
)
def test_mistakes(call, message):
    with pytest.raises(gsar.GsarError, match=message):
        call(*town(events=30)[:2])


@pytest.mark.parametrize("blank", [None, np.nan, "", "  "])
def test_a_label_that_names_nothing_is_refused(blank):
    events, _, streets = town(0)
    with pytest.raises(gsar.GsarError, match="'name' of layer 'street' is empty"):
        gsar.relate(events, gsar.close_to(streets.assign(name=blank), "120 m", name="street", label="name"))
