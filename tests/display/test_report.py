import html
import re
import subprocess
import sys

import numpy as np
import pytest

import gsar
from gsar.display import scene, selection
from tests.display.towns import page_data, town, town_rules


def findings(path):
    section = re.search(r'<ol class="findings">.*?</ol>', path.read_text("utf-8"), re.S)[0]
    return [int(each) for each in re.findall(r'data-rule="(\d+)"', section)]


def test_a_jobs_own_choices_take_precedence(rules, tmp_path):
    path = rules.report(
        tmp_path / "r.html",
        by="support",
        top=3,
        prune=False,
        test=False,
        tables=["records"],
        rule_tables=[("confidence", 7)],
        word_cloud=False,
        show_map=False,
    )
    text = path.read_text("utf-8")
    assert findings(path) == rules.top(3, by="support").to_frame()["id"].tolist()
    ranked = [int(each) for each in re.findall(r'<tr data-rule="(\d+)"', text)]
    assert ranked == rules.top(7, by="confidence").to_frame()["id"].tolist()
    assert "<h3>Records" in text
    assert not any(part in text for part in ["<h3>Rule statistics", "Word cloud", 'id="map"', "adjusted p"])
    assert page_data(path)["scene"] is None


def test_any_measure_can_rank(rules, tmp_path):
    for by in "conviction", "p_value":
        tested = rules.test()
        path = tested.report(tmp_path / "r.html", by=by, prune=False)
        assert findings(path) == tested.top(5, by=by).to_frame()["id"].tolist()


def test_the_settings_name_the_inputs_but_no_folder(rules, sample, tmp_path):
    text = html.unescape(rules.report(tmp_path / "r.html").read_text("utf-8"))
    assert all(part in text for part in ["drugs.shp", "streets.shp", "500 ft", "min_count"])
    assert str(sample) not in text


@pytest.mark.parametrize("fields", [["kind"], ["kind", "officer"]])
@pytest.mark.parametrize("predictions", [["kind"], None])
def test_a_column_that_no_rule_uses_is_not_in_the_page(tmp_path, fields, predictions):
    officers = [f"Secret {'ABCDEFGHIJKL'[each % 12]}" for each in range(60)]
    events, zones = town(["Ash", "Birch"], officer=officers, case=[f"Secret-{each}" for each in range(60)])
    found = town_rules(events, zones, fields, predictions=predictions)
    assert len(found) == 2
    assert "Secret" not in found.report(tmp_path / "r.html").read_text("utf-8")
    assert "Secret" not in found.explore().get_root().render()
    assert "Secret-59" in found.report(tmp_path / "r.html", columns="case").read_text("utf-8")


def test_past_the_limits_the_page_says_what_it_holds(rules, tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MOST_LISTED", 20)
    monkeypatch.setattr(selection, "MOST_FEATURED", 10)
    monkeypatch.setattr(scene, "MOST_ENTRIES", 2000)
    path = rules.report(tmp_path / "r.html", max_events=100)
    data, text = page_data(path), path.read_text("utf-8")
    assert set(rules.top(20).to_frame()["id"]) <= set(np.cumsum(data["idSteps"]))
    assert f"the best {len(data['idSteps'])} of the {len(rules)} rules" in text
    assert f"a sample: {data['scene']['sizes'].sum()} of the 816 events" in text


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("r.dbf", {}, "must end in .html"),
        ("missing/r.html", {}, "folder does not exist"),
        ("r.html", {"top": 0}, "top must be a whole number"),
        ("r.html", {"by": "lfit"}, "Did you mean 'lift'"),
        ("r.html", {"tables": ["recrods"]}, "Did you mean 'records'"),
        ("r.html", {"columns": ["OFGEN"]}, "Did you mean 'OFFGEN'"),
        ("r.html", {"columns": ["OFFGEN"], "max_events": 10}, "drawn as cells"),
        ("r.html", {"columns": ["OFFGEN"], "publish": True}, "publish= hides"),
    ],
)
def test_bad_options_write_nothing(rules, tmp_path, name, options, message):
    with pytest.raises(gsar.GsarError, match=message):
        rules.report(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_report_loads_no_plotting_library():
    code = "import sys, gsar.display.report; sys.exit('matplotlib' in sys.modules or 'folium' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
