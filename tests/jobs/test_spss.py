import re

import geopandas as gpd
import pandas as pd
import pytest

import gsar
from gsar.jobs.loading import load
from tests.jobs.texts import SYNTAX, TOML, changed, counts

DENSE = ("Context.POPDEN_BIN=very high", "OFFGEN=Vehicle Theft")
DENSE_ROW = r"very high +OFFGEN=Vehicle Theft +159 +26\.72 +19\.49 +72\.94 +7\.23 +1\.078"
DRUGS_ROW = r"OFFGEN=Drugs +48 +25\.86 +5\.88 +22\.75 +19\.98 +1\.112"
TRACT_DATA = "TYPE=MAP SOURCE=Tracts IDENTIFIER=Context"


@pytest.fixture
def job(write, folder):
    """The job of SYNTAX followed by the sample's map specification, after (old, new) changes to either."""

    def job(*changes):
        texts = {"job.sps": SYNTAX, "maps.sps": (folder / "mapspec.sps").read_text()}
        for old, new in changes:
            name = "job.sps" if old in texts["job.sps"] else "maps.sps"
            texts[name] = changed(texts[name], old, new)
        (loaded,) = load(*(write(name, text) for name, text in texts.items()))
        return loaded

    return job


def item_counts(job, field):
    items = job.transactions().items()
    return items[items["field"] == field].set_index("value")["count"].to_dict()


@pytest.mark.parametrize(("name", "row"), [("spokane_confidence", DENSE_ROW), ("spokane_lift", DRUGS_ROW)])
def test_the_study_s_jobs_run_unchanged(command, real, sample, tmp_path, name, row):
    arguments = (real / "spss" / f"{name}.sps", "--mapspec", sample / "mapspec.sps")
    result = command("run", *arguments)
    assert (result.status, result.err) == (0, "")
    assert re.search(row, result.out)
    assert ("OFFGEN=Drugs" in result.out) == ("OFFGEN=Robbery" in result.out) == (name == "spokane_lift")
    assert "Rule statistics" in result.out
    assert "Field transformations" not in result.out
    assert (tmp_path / f"{name}.html").exists()
    (tmp_path / "job.toml").write_text(command("convert", *arguments).out, encoding="utf-8")
    assert command("run", "job.toml").out == result.out


def test_the_published_figures_and_the_same_from_converted_toml(command, write, folder, tmp_path):
    arguments = (write("job.sps", SYNTAX), "--mapspec", folder / "mapspec.sps")
    printed = command("run", *arguments).out
    assert re.search(DENSE_ROW, printed)
    assert re.search(DRUGS_ROW, printed)
    assert re.search(r"confidence % +17 +20\.64 +79\.25", printed)
    (tmp_path / "job.toml").write_text(command("convert", *arguments).out, encoding="utf-8")
    assert command("run", "job.toml").out == printed


def test_defaults_are_those_of_spss(job):
    settings = job((SYNTAX[SYNTAX.index(" /RULEGEN") :], ".")).settings
    thresholds = {key: value for key, value in settings["rules"].items() if key.startswith("m")}
    assert list(thresholds.values()) == [0.05, 0.05, 0.1, 1.2, 5, 1]
    assert (settings["events"]["bins"]["*"], settings["events"]["scheme"]) == (5, "equal_interval")
    assert [layer["cap"] for layer in settings["layers"]] == [5, 5]
    assert [(each["top"], each["by"]) for each in settings["report"]] == [(5, "confidence")]
    assert [len(each["tables"]) for each in settings["print"]] == [6]


def test_case_comments_blank_lines_and_split_strings_change_nothing(job):
    noisy = job(
        ("SPATIAL ASSOCIATION RULES", "* It's a /comment.\n\nspatial  association\n rules /* so is this."),
        ("MINLIFT=1 ", "minlift = 1.0 /* it's low */\n\n"),
        ("Location(Context_1)", "LOCATION (context_1),"),
        ("'tracts.shp'", "'tra'+\n \"cts.shp\""),
        ("=10.", "=10 . /* done"),
    )
    assert noisy.settings == job().settings
    assert noisy.notes == ()


def test_a_file_with_its_own_map_specification_and_several_commands(command, write, folder):
    maps = changed(
        (folder / "mapspec.sps").read_text(), "/MAPPROJ", "/SPECFILE FILE='d:\\plans\\CRIME.mplan' /MAPPROJ"
    )
    other = "SPATIAL MAPSPEC /SPECFILE FILE='other.mplan'.\nGET FILE='x.sav'.\n"
    text = maps + other + SYNTAX + changed(SYNTAX, "NUMRULES=10", "NUMRULES=2")
    printed = command("run", write("job.sps", text)).out
    assert re.findall(r"Skipped.*|Top \d+", printed) == ["Skipped GET (line 16).", "Top 10", "Top 2"]
    assert "holds 2 jobs" in command("convert", folder / "job.sps").err


def test_without_a_map_specification_the_error_says_what_to_pass(write):
    with pytest.raises(gsar.GsarError, match=r"line 2: .*crime\.mplan.*--mapspec"):
        load(write("job.sps", SYNTAX))


def test_toml_as_the_map_specification(write):
    streets = '[[layers]]\nname="Context_1"\nrelation="close_to"\ndistance="500 ft"\nsource="streets.shp"\n'
    maps = write("maps.toml", TOML.replace('"tract"', '"Context"') + streets + 'label="location"')
    (given,) = load(write("job.sps", SYNTAX), maps)
    (named,) = load(write("job.sps", changed(SYNTAX, "D:\\plans\\crime.mplan", "maps.toml")))
    assert counts(given.rules())[DENSE] == (159, 218)
    assert named.settings == given.settings


def test_exclusions_and_the_radius(job, folder):
    assert not any("Location" in conditions for conditions, _ in counts(job().rules()))
    near = job(("=500 CLOSEMEASURE=FOOT", "=0.1"), (" EXCLUDE=Location(Context_1) OFFGEN(EVENT)", ""))
    street = gpd.read_file(folder / "streets.shp").set_index("Location").geometry["Market St"]
    expected = sum(gpd.read_file(folder / "robbery.shp").distance(street) < 528)
    assert counts(near.rules())["Context_1.Location=Market St", "OFFGEN=Robbery"][0] == expected


@pytest.mark.parametrize(
    ("keywords", "sizes"),
    [
        ("/AUTOBINNING BINS=2", [176, 640]),  # cut at 4,200, half way from 1,140 to 7,260
        ("BINEXCEPTIONS=POPDENSITY(6000 2000)", [96, 218, 502]),
        ("KEEP=POPDENSITY(Context NUMERIC NOMINAL)", [32, 38, 42, 53, 64, 78, 80, 98, 120, 211]),
    ],
)
def test_bins(job, keywords, sizes):
    binned = job(("POPDEN_BIN MALE_FEMAL", f"POPDENSITY {keywords}"))
    assert sorted(item_counts(binned, "Context.POPDENSITY").values()) == sizes


def test_keep_takes_a_field_from_the_sources_that_it_names(job):
    assert item_counts(job(("(ALL ", "(Drug_1,Robbery_1 ")), "OFFGEN") == {"Drugs": 167, "Robbery": 97}


def test_two_fields_encoded_as_one(job):
    same = job(("MINLIFT=1", "MINLIFT=1 ENCODEASSAME=POPDEN_BIN(Context) MALE_FEMAL(Context)"))
    rule = ("POPDEN_BIN_or_MALE_FEMAL=very high", "OFFGEN=Vehicle Theft")
    assert item_counts(same, "POPDEN_BIN_or_MALE_FEMAL")["very high"] == 218 + 64 + 78
    assert all(conditions.startswith(rule[0][:20]) for conditions, _ in counts(same.rules()))


def test_sav_events_with_coordinates_value_labels_and_missing_values(job, folder):
    pyreadstat = pytest.importorskip("pyreadstat")
    points = gpd.read_file(folder / "drugs.shp").geometry
    pyreadstat.write_sav(
        pd.DataFrame({"east": points.x, "north": points.y, "OFFGEN": [9.0] * 7 + [1.0] * 160}),
        str(folder / "drugs.sav"),
        variable_value_labels={"OFFGEN": {1: "Drugs", 9: "Not known"}},
        missing_ranges={"OFFGEN": [9]},
    )
    loaded = job(("TYPE=MAP SOURCE=Drugs", "SOURCE='drugs.sav' XCOORDINATE=east YCOORDINATE=north"))
    assert item_counts(loaded, "OFFGEN") == {"Vehicle Theft": 552, "Drugs": 160, "Robbery": 97}
    assert counts(loaded.rules())[DENSE] == (159, 218)


@pytest.mark.parametrize(
    ("keywords", "value"),
    [
        ("", "3"),
        ("/AGGREGATION CONTINUOUS=SUM", "9"),
        ("AGGEXCEPTIONS=rent(HIGH) /AGGREGATION CONTINUOUS=SUM", "6"),
    ],
)
def test_context_data_joined_by_key_and_aggregated(job, write, keywords, value):
    write(
        "rents.csv",
        "id,rent\n3,1\n3,2\n3,6\n" + "".join(f"{n},100.5\n" for n in (1, 2, 4, 5, 6, 7, 8, 9, 10)),
    )
    loaded = job(
        (TRACT_DATA, "SOURCE='rents.csv' MAPID=Tracts DATAKEY=id MAPKEY=TRACT IDENTIFIER=Context"),
        ("POPDEN_BIN MALE_FEMAL", f"rent {keywords}"),
    )
    assert item_counts(loaded, "Context.rent")[value] == 211


def test_events_placed_by_key(job, write):
    write("calls.csv", "id,OFFGEN\n" + "4,Vehicle Theft\n" * 3 + "1,Drugs\n" * 2)
    loaded = job(
        ("TYPE=MAP SOURCE=Drugs", "SOURCE='calls.csv' MAPID=Tracts DATAKEY=id MAPKEY=TRACT"),
        ("Drug_1 Robbery_1 VehicleTheft_1", "Drug_1"),
    )
    assert counts(loaded.rules())[DENSE] == (3, 3)


def test_coordsystem_counts_only_where_there_is_no_prj(job, folder):
    (folder / "tracts.prj").unlink()
    loaded = job(
        ("=Tracts ", "=Tracts COORDSYSTEM=WKID(2285) "), ("=Streets", "=Streets COORDSYSTEM=GEOGRAPHIC")
    )
    assert [layer.get("crs") for layer in loaded.settings["layers"]] == ["EPSG:2285", None]
    assert counts(loaded.rules())[DENSE] == (159, 218)


@pytest.mark.parametrize(
    ("word", "relation"), [("INTERSECTS", "intersects"), ("TOUCH", "touches"), ("WEST", "west")]
)
def test_relations(job, word, relation):
    layer = job(("=WITHIN", f"={word} MAXRELATIONS=2")).settings["layers"][0]
    assert (layer["relation"], layer["cap"]) == (relation, 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MINLIFT", "MINLIFTS", "job.sps: line 6: .*Did you mean 'MINLIFT'"),
        ("/MAPOUTPUT", "/MAPOUT", "line 7: .*Did you mean 'MAPOUTPUT'"),
        ("/MAPOUTPUT", "/SAVE", "line 7: /SAVE is not supported"),
        ("/MAPOUTPUT DISPLAY=NO", "/RULEGENERATION", "line 7: .*already given on line 6"),
        ("DISPLAY=NO", "DISPLAY=NO.", "line 8: .*follows the full stop"),
        ("MINLIFT=1", "MINSUPPORT=5", "line 6: MINSUPPORT must be from 0 to 1"),
        ("MINLIFT=1", "MINSUPPORT=0,05", "line 6: MINSUPPORT takes one value"),
        ("MINLIFT=1", "MAXCONDITION=2.5", "line 6: .*whole number"),
        ("MINLIFT=1", "MINLIFT=1 MINLIFT=2", "line 6: .*twice"),
        ("=LIFT", "=SUPPORT", "line 8: .*Did you mean 'RULESUPPORT'"),
        ("OFFGEN(EVENT)", "OFFGEM(EVENT)", "line 6: .*'OFFGEM'"),
        ("OFFGEN(EVENT)", "OFFGEN", "line 6: .*in brackets"),
        ("OFFGEN(EVENT)", "OFFGEN(EVENT", "line 7: .*cannot read the syntax at '/MAPOUTPUT"),
        ("DATAID=Context ", "DATAID=Contxt ", "line 4: .*Did you mean 'Context'"),
        ("DATAID=Context ", "DATAID=Context Context_1 ", "line 4: .*Only event data"),
        ("STRING", "TEXT", "line 3: .*'TEXT'"),
        ("POPDEN_BIN MALE", "POPDEN_BIN TO MALE", "line 4: .*not support TO"),
        (" PREDICTIONS=OFFGEN", "", "line 1: No /DATASET has PREDICTIONS"),
        ("SPATIAL ASS", "EXECUTE\nSPATIAL ASS", "line 2: .* on line 1 runs on"),
        ("SPATIAL ASS", "* SPATIAL ASS", "no SPATIAL ASSOCIATION RULES command"),
        ("WKID=2285", "PROJECTION=CARTESIAN", "maps.sps: line 3: .*not support CARTESIAN"),
        ("TYPE=FILE", "TYPE=SERVICE", "maps.sps: line 4: .*not support TYPE=SERVICE"),
        ("TYPE=FILE", "LAYER=1", "maps.sps: line 4: .*not support LAYER"),
        ("TYPE=MAP", "TYPE=DATASET", "maps.sps: line 10: .*not support TYPE=DATASET"),
        ("TYPE=MAP", "ZCOORDINATE=z", "maps.sps: line 10: .*not support ZCOORDINATE"),
        ("ROLE=CONTEXT", "ROLE=SCORE", "maps.sps: line 13: .*not support ROLE=SCORE"),
        ("CLOSERADIUS=500", "", "maps.sps: line 5: /MAP Streets needs CLOSERADIUS"),
        ("=FOOT", "=YARD", "maps.sps: line 6: .*'YARD'"),
        ("IDENTIFIER=Drugs", "IDENTIFIER=tracts", "maps.sps: line 7: Two /MAP"),
    ],
)
def test_faults_give_their_line(job, old, new, message):
    with pytest.raises(gsar.GsarError, match=message):
        job((old, new))
