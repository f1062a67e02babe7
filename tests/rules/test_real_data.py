import geopandas
import pandas as pd
import pytest

import gsar


def spokane(real, **options):
    return gsar.relate(
        real / "spokane/Crime_2015.csv",
        gsar.within(real / "spokane/tracts_2000.gpkg", name="tract", fields=["popden", "rmf"]),
        gsar.close_to(real / "spokane/TrafficFlow.shp", "500 ft", name="street", label="StreetName"),
        **options,
    )


def test_spokane_agrees_with_geopandas_and_arules(real):
    found = gsar.mine(spokane(real, fields=["OffGen"]), min_count=50, min_confidence=0.1)
    ours = {
        (frozenset(item.label for item in rule.conditions), rule.predictions[0].label): rule for rule in found
    }
    expected = pd.read_csv(real / "spokane/expected_rules_2015.csv")
    assert expected.certain.sum() > 700
    for row in expected.itertuples():
        rule = ours.get((frozenset(" ".join(row.conditions.split()).split(" & ")), row.predictions))
        assert rule or not row.certain, row
        if rule:
            assert row.count_low <= rule.count <= row.count_high
            assert row.condition_count_low <= rule.condition_count <= row.condition_count_high
    assert abs(len(found) - len(expected)) < 20


def test_spokane_by_default_has_streets_and_rare_crimes_and_no_tautology(real):
    found = gsar.mine(spokane(real))
    assert len(found.filter(conditions="street", predictions="OffGen=Robbery"))
    assert not any(
        {"Offense", "OffGen"} <= {item.field for item in rule.conditions + rule.predictions} for rule in found
    )
    assert found.to_frame().confidence.max() < 1


def test_the_comparison_set_changes_the_lift(real):
    data = spokane(real, fields=["OffGen"])
    lifts = []
    for among in data, data.where(OffGen=["Drugs", "Robbery", "Vehicle Theft"]):
        (rule,) = gsar.mine(
            among, conditions="street=Ruby St", predictions="OffGen=Vehicle Theft", min_lift=0
        )
        lifts.append(rule.lift)
    assert lifts == pytest.approx([1.68, 0.92], abs=0.015)


def test_san_francisco_agrees_with_geopandas(real):
    folder = real / "san_francisco"
    crimes, streets = folder / "crimes_2012.zip", folder / "arteries.json"
    with pytest.raises(gsar.GsarError, match="'STREETNAME' of layer 'street' is empty"):
        gsar.relate(crimes, gsar.close_to(streets, "100 m", name="street", label="STREETNAME"), layer="*")
    groups = gsar.within(folder / "block_groups.shp", name="group", fields=["Population"])
    data = gsar.relate(crimes, groups, gsar.close_to(streets, "100 m", name="street"), layer="*")
    events = data.where("street")
    lines = geopandas.read_file(streets).to_crs(26910).union_all()
    points = gsar.mine(data, min_lift=0, conditions="street", predictions="Category")
    assert len(data) == 13_472 and len(points) == 4
    near = pd.concat(points.events(rule.id) for rule in points)
    assert len(near) == len(events) and near.to_crs(26910).distance(lines).max() < 100.2


def test_snow_puts_the_broad_street_pump_first(real):
    pumps = gsar.nearest(real / "snow/SohoWater.shp", name="pump", label="row")
    data = gsar.relate(real / "snow/SohoPeople.shp", pumps, weights="Count", fields=[])
    assert data.items().query("field == 'pump'")["item"].iloc[0] == "pump=8"
