import re
from itertools import combinations

import numpy as np
import pandas as pd
import shapely

import gsar
from tests.display.towns import page_data, quarters, town, town_rules


def published(found, path, smallest=10):
    ids = np.cumsum(page_data(found.report(path, publish=smallest, prune=False))["idSteps"])
    return found.to_frame().set_index("id").loc[ids]


def test_the_map_is_the_same_wherever_in_their_cells_the_events_lie(tmp_path):
    events, zones = town(["Ash", "Birch"], each=300)
    events["geometry"] = shapely.set_precision(events.geometry.values, 100)
    moved = events.set_geometry(events.translate(0.3, -0.3))
    first, second = (
        page_data(town_rules(each, zones).report(tmp_path / "r.html", publish=True))["scene"]
        for each in (events, moved)
    )
    np.testing.assert_equal(first, second)
    assert not {"holders", "weights", "sizes", "columns"} & set(first)
    assert len(first["marks"]) > 4


def test_a_lone_event_leaves_no_trace_on_the_map(tmp_path):
    events, zones = town(["Ash", "Birch"], each=300)
    zones.loc[1, "geometry"] = zones.geometry[1].union(zones.translate(900, 0)[1])
    scenes = []
    for north in 0, 500:
        events.loc[599, "geometry"] = shapely.Point(
            zones.total_bounds[2] - 10, zones.total_bounds[1] + 200 + north
        )
        scenes.append(page_data(town_rules(events, zones).report(tmp_path / "r.html", publish=True))["scene"])
    np.testing.assert_equal(*scenes)


def test_each_cell_has_the_range_of_its_true_count(tmp_path):
    events, zones = town(["Ash", "Birch"], each=600)
    found = town_rules(events, zones).filter(predictions=["kind=Ash"])
    scene = page_data(found.report(tmp_path / "r.html", publish=5))["scene"]
    centres = scene["marks"].reshape(2, -1).cumsum(axis=1).T * scene["step"]
    both = shapely.get_coordinates(events[:600].query("kind == 'Ash'").to_crs(3857).geometry)
    counts = (np.abs(both - centres[:, None]).max(axis=2) < scene["side"] / 2).sum(axis=1)
    levels = scene["levels"][0][: len(centres)].astype(int)
    assert levels.max() >= 2
    assert ((np.where(levels, 5 * 2.0 ** (levels - 1), 0) <= counts) & (counts < 5 * 2**levels)).all()


def test_no_rule_gives_a_small_count_alone_or_by_subtraction(rules, crimes, tmp_path):
    frame = published(rules, tmp_path / "r.html")
    assert 3 < len(frame) < len(rules)
    told = {}
    for _, rule in frame.iterrows():
        assert not any(0 < count < 10 for count in quarters(rule, len(crimes)))
        told[frozenset(rule["conditions"].split(" & "))] = rule["condition_count"]
        told[frozenset([*rule["conditions"].split(" & "), rule["predictions"]])] = rule["count"]
    gaps = [abs(told[a] - told[b]) for a, b in combinations(told, 2) if a < b or b < a]
    assert not any(0 < gap < 10 for gap in gaps)


def test_the_values_of_a_field_do_not_add_up_to_a_small_remainder(tmp_path):
    kinds = ["Ash"] * 50 + ["Birch"] * 47 + ["Cedar"] * 3 + ["Ash", "Birch", "Cedar", "Cedar"] * 25
    data = gsar.table(pd.DataFrame({"side": np.repeat(["East", "West"], 100), "kind": kinds}))
    found = gsar.mine(data, conditions=["side=East"], predictions=["kind"], min_count=1)
    assert len(found) == 2
    assert len(published(found, tmp_path / "r.html")) == 1


def test_rare_values_point_layers_and_single_addresses_are_left_out(tmp_path):
    events, zones = town(["Ash", "Birch", "Cedar"], each=200)
    events.loc[:199, "geometry"] = events.geometry[0]
    events.loc[597:, "kind"] = "Secret"
    layers = gsar.within(zones, name="zone", label="name"), gsar.close_to(events[::50], "50 m", name="shop")
    found = gsar.mine(gsar.relate(events, *layers, fields=["kind"]), conditions=["zone"], min_count=2)
    assert "Secret" in found.report(tmp_path / "r.html").read_text("utf-8")
    frame = published(found, tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "zone=Ash" not in set(frame["conditions"])
    assert "Secret" not in text
    assert not re.search(r"\d locations", text)
    assert [layer["name"] for layer in page_data(tmp_path / "r.html")["scene"]["layers"]] == ["zone"]
