"""The sample, counted with geopandas and then mined."""

import runpy

import geopandas as gpd
import pandas as pd
import pytest
from geopandas.testing import assert_geodataframe_equal

import gsar

EVENTS = ["drugs.shp", "robbery.shp", "vehicle_theft.shp"]


@pytest.fixture(scope="module")
def crimes(sample):
    events = pd.concat([gpd.read_file(sample / name) for name in EVENTS], ignore_index=True)
    streets = gpd.read_file(sample / "streets.shp").set_index("Location").geometry
    joined = events.sjoin(gpd.read_file(sample / "tracts.shp"), predicate="within")
    return joined.assign(
        freya=joined.distance(streets["Freya St"]) < 500,
        market=joined.distance(streets["Market St"]) < 500,
        time=pd.to_datetime(joined["REPORTED"]),
    )


@pytest.fixture(scope="module")
def data(sample):
    return gsar.relate(
        [sample / name for name in EVENTS],
        gsar.within(sample / "tracts.shp", name="tract", label="TRACT", fields=["POPDENSITY", "RATIO_MF"]),
        gsar.close_to(sample / "streets.shp", "500 ft", name="street", label="Location"),
        fields=["OFFGEN", "DAY"],
        times=["REPORTED"],
        hours={"small hours": (0, 4), "other": (4, 24)},
    )


def test_the_files_are_what_the_generator_makes(sample):
    for name, frame in runpy.run_path(str(sample / "generate.py"))["layers"]().items():
        stored = gpd.read_file(sample / f"{name}.shp")
        assert_geodataframe_equal(stored, frame, check_dtype=False, normalize=True, check_less_precise=True)


def test_the_published_counts(crimes, sample):
    assert crimes["OFFGEN"].value_counts().to_dict() == {"Vehicle Theft": 552, "Drugs": 167, "Robbery": 97}
    assert (crimes["TRACT"].nunique(), gpd.read_file(sample / "streets.shp")["Location"].nunique()) == (
        10,
        23,
    )
    dense = crimes.query("POPDEN_BIN == 'very high'")["OFFGEN"]
    assert (len(dense), sum(dense == "Vehicle Theft")) == (218, 159)
    mixed = crimes.query("POPDEN_BIN == 'high' and MALE_FEMAL == 'low'")["OFFGEN"]
    assert (len(mixed), sum(mixed == "Drugs")) == (211, 48)


def test_days_agree_with_dates(crimes):
    assert (crimes["time"].dt.day_name() == crimes["DAY"]).all()
    assert crimes["time"].between("2009-01-01", "2010-04-01").all()


@pytest.mark.parametrize(("field", "classes"), [("POPDENSITY", "POPDEN_BIN"), ("RATIO_MF", "MALE_FEMAL")])
def test_quantile_bins_agree_with_the_class_columns(crimes, data, field, classes):
    items = data.items().query(f"field == 'tract.{field}'")
    ranks = items["value"].str.partition(" (")[0]
    assert dict(zip(ranks, items["count"], strict=True)) == crimes[classes].value_counts().to_dict()


def test_one_tract_predicts_freya_street(crimes, data):
    near = crimes.query("TRACT == 1")["freya"]
    (rule,) = gsar.mine(data, conditions=["tract.TRACT"], predictions=["street=Freya St"], min_confidence=0.5)
    row = gsar.mine(data, conditions=["tract=1"], predictions=["street=Freya St"]).to_frame().iloc[0]
    assert (row["count"], row["condition_count"]) == (near.sum(), len(near))
    assert row["prediction_count"] == crimes["freya"].sum()
    assert near.mean() > 0.75
    assert all(words in rule.sentence for words in ("tract 1", "Freya St", f"{near.mean():.1%}"))


def test_the_planted_street_and_time_pattern_is_the_strongest(crimes, data):
    late = crimes[crimes["market"] & (crimes["time"].dt.hour < 4)]["OFFGEN"]
    rules = gsar.mine(data, conditions=["street", "REPORTED.hour"], predictions=["OFFGEN"])
    best = rules.top(1, by="lift").to_frame().iloc[0]
    assert set(best["conditions"].split(" & ")) == {"street=Market St", "REPORTED.hour=small hours"}
    assert best["predictions"] == "OFFGEN=Robbery"
    assert (best["count"], best["condition_count"]) == (sum(late == "Robbery"), len(late))
    assert best["lift"] > 6
