import geopandas as gpd
import pandas as pd
import pytest

import gsar
from gsar.jobs.loading import load
from tests.jobs.texts import TOML, changed, counts

DENSE = ("tract.POPDEN_BIN=very high", "OFFGEN=Vehicle Theft")


def job(write, text):
    (loaded,) = load(write("job.toml", text))
    return loaded


def test_a_job_gives_the_published_rule(write):
    assert counts(job(write, TOML).rules())[DENSE] == (159, 218)


def test_every_kind_of_layer_and_option_reaches_the_api(write, folder):
    pd.DataFrame({"id": [*range(1, 11)] * 2, "rent": range(20)}).to_csv(folder / "rents.csv", index=False)
    write("kinds.csv", "kind,group\nDrugs,vice\nRobbery,theft\nVehicle Theft,theft\n")
    text = """
        layers = [
          {name="tract", relation="within", source="tracts.shp", fields=["RATIO_MF", "POPDENSITY", "rent"], \
           key="TRACT", data="rents.csv", data_key="id", data_aggregate="sum", \
           layers=[{name="road", relation="crosses", source="streets.shp", label="Location"}]},
          {name="street", relation="close_to", source="streets.shp", distance=["50 m", "99 m"], absent=true},
          {name="next", relation="nearest", source="streets.shp", label="Location", k=2},
          {name="drugs", relation="count", source="drugs.shp", distance="200 m"},
          {name="above", relation="north", source="streets.shp", label="Location", cap=1},
        ]
        [events]
        source = ["robbery.shp", {source="vehicle_theft.shp", name="thefts", encoding="utf-8"}]
        fields = "OFFGEN"
        times = {when = ["REPORTED", "REPORTED"]}
        hours = {dark = [20, 6], light = [6, 20]}
        bins = {"*" = 3, tract.POPDENSITY = [3000, 6000], "tract.RATIO_MF" = "category"}
        taxonomy = {OFFGEN = "kinds.csv"}
        where = ["tract", {DAY = ["Monday", "Friday"]}]
    """
    streets = folder / "streets.shp"
    expected = gsar.relate(
        [folder / "robbery.shp", folder / "vehicle_theft.shp"],
        gsar.within(
            folder / "tracts.shp",
            name="tract",
            fields=["RATIO_MF", "POPDENSITY", "rent"],
            key="TRACT",
            data=folder / "rents.csv",
            data_key="id",
            data_aggregate="sum",
            layers=[gsar.context(streets, "crosses", name="road", label="Location")],
        ),
        gsar.close_to(streets, ["50 m", "99 m"], name="street", absent=True),
        gsar.nearest(streets, name="next", label="Location", k=2),
        gsar.count(folder / "drugs.shp", "200 m", name="drugs"),
        gsar.context(streets, "north", name="above", label="Location", cap=1),
        fields=["OFFGEN"],
        times={"when": ("REPORTED", "REPORTED")},
        hours={"dark": (20, 6), "light": (6, 20)},
        bins={"*": 3, "tract.POPDENSITY": [3000, 6000], "tract.RATIO_MF": None},
        taxonomy={"OFFGEN": folder / "kinds.csv"},
    ).where("tract", DAY=["Monday", "Friday"])
    pd.testing.assert_frame_equal(job(write, text).transactions().items(), expected.items())


def test_events_placed_by_a_key(write):
    write("calls.csv", "tract,kind\n" + "4,a\n" * 3 + "1,b\n" * 2)
    text = changed(TOML, '["drugs.shp", "robbery.shp", "vehicle_theft.shp"]', '"calls.csv"')
    text = changed(text, "\n\n", '\nplaced_by = {source="tracts.shp", key="tract", map_key="TRACT"}\n')
    assert counts(job(write, text.replace("OFFGEN", "kind")).rules())[DENSE[0], "kind=a"] == (3, 3)


def test_a_table(write):
    write("people.csv", "pet,home\n" + "dog,house\n" * 4 + "dog,flat\n" + "cat,flat\n" * 5)
    text = '[table]\nsource = "people.csv"\n[rules]\npredictions = "home"\nmin_count = 2'
    assert counts(job(write, text).rules()) == {
        ("pet=dog", "home=house"): (4, 5),
        ("pet=cat", "home=flat"): (5, 5),
    }


def test_baskets_with_a_taxonomy(write):
    write("till.csv", "id,what\n1,tea\n1,bun\n2,coffee\n2,bun\n3,soap\n")
    text = """
        [baskets]
        source = "till.csv"
        basket = "id"
        item = "what"
        taxonomy = {tea = "drink", coffee = "drink"}
        [rules]
        min_count = 2
    """
    assert counts(job(write, text).rules()) == {("drink", "bun"): (2, 2), ("bun", "drink"): (2, 2)}


def test_test_prune_and_filter(write):
    expected = job(write, TOML).rules().test(alpha=0.01).prune(overlap=0.2).filter(items="OFFGEN=Drugs")
    steps = '[test]\nalpha = 0.01\n[prune]\noverlap = 0.2\n[filter]\nitems = "OFFGEN=Drugs"'
    found = job(write, TOML + steps).rules()
    assert len(found) > 0
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())


def test_outputs_go_beside_the_job(command, write, folder):
    outputs = '[[export]]\npath = "rules.csv"\nmeasures = "conviction"\n[[export]]\npath = "rules.gpkg"\n'
    result = command("run", write("job.toml", TOML + outputs + '[report]\npath = "page.html"'))
    assert (result.status, result.err) == (0, "")
    assert "conviction" in pd.read_csv(folder / "rules.csv")
    assert len(gpd.list_layers(folder / "rules.gpkg"))
    assert "Vehicle Theft" in (folder / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_support", "min_suport", "no key 'min_suport' in rules. Did you mean 'min_support'"),
        ("[rules]", "[rule]", "no key 'rule' in a job. Did you mean 'rules'"),
        ("0.05", '"5%"', "rules.min_support must be a number"),
        ("0.05", "nan", "rules.min_support must be a number"),
        ("0.05", "0,05", "not valid TOML.*line 13"),
        ('"tracts.shp"', r'"C:\Users\tracts.shp"', "single quotes"),
        ('"within"', '"inside"', r"no choice 'inside' in layers\[1\].relation"),
        ('"within"', '"close_to"', r"layers\[1\] needs the key 'distance'"),
        ('"within"', '"close_to"\ndistance = 500', "a distance with its unit"),
        ('"within"', '"within"\nk = 2', r"no key 'k' in layers\[1\]"),
        ('name = "tract"', "", "needs the key 'name'"),
        ("[events]", "[table]", "table.source must be text"),
        (
            "[rules]",
            '[table]\nsource = "a.csv"\n[rules]',
            "one of .events., .table. and .baskets., and this has 2",
        ),
        ("[rules]", '[rules]\nexclude = ["a", "b"]', r"exclude\[1\] must be a list"),
        ("[rules]", '[report]\npath = "notes.txt"\n[rules]', "ends in .html"),
        ("0.05", "[" * 5000 + "]" * 5000, "nest far deeper"),
        ("min_support", "a" + ".a" * 300_000, "nest far deeper"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_name_the_file_and_the_key(write, old, new, message):
    with pytest.raises(gsar.GsarError, match=f"job.toml: .*{message}"):
        job(write, changed(TOML, old, new))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_job_as_windows_saves_it(folder, encoding):
    text = "title = 'Vols à Montréal'\n" + changed(TOML, '"tracts.shp"', r"'..\sample\tracts.shp'")
    (folder / "job.TOML").write_text(text, encoding=encoding, newline="\r\n")
    (loaded,) = load(folder / "job.TOML")
    assert loaded.settings["title"] == "Vols à Montréal"
    assert loaded.settings["layers"][0]["source"].samefile(folder / "tracts.shp")
