import numpy as np
import pandas as pd
import pytest

import gsar
from tests.worlds import counts, pairs, placed, rows, squares

FRAME = pd.DataFrame({"offense": ["prowl", "shoplifting", "assault", "fraud"]})


@pytest.mark.parametrize(
    "taxonomy",
    [
        {"prowl": "theft", "Shoplifting": "theft", "theft": "property", "assault": "violent"},
        {"theft": ["prowl", "shoplifting"], "property": ["theft"], "violent": ["assault", "murder"]},
        {"property": {"theft": ["prowl", "shoplifting"]}, "violent": ["assault"]},
        pd.DataFrame(
            {
                "parent": ["theft", "theft", "property", "violent"],
                "child": ["prowl", "shoplifting", "theft", "assault"],
            }
        ),
    ],
)
def test_every_way_to_write_one(taxonomy):
    data = gsar.table(FRAME, taxonomy={"offense": taxonomy})
    assert [{label.removeprefix("offense=") for label in row} for row in rows(data)] == [
        {"prowl", "theft", "property"},
        {"shoplifting", "theft", "property"},
        {"assault", "violent"},
        {"fraud"},
    ]
    assert len(gsar.mine(data, min_count=1, min_lift=0)) == 0


def test_a_table_of_levels(tmp_path):
    (tmp_path / "t.csv").write_text("class;group;offense\nproperty;other;prowl\nperson;other;assault\n")
    data = gsar.table(FRAME, taxonomy={"offense": tmp_path / "t.csv"})
    assert rows(data)[0] == {"offense=prowl", "group=other", "class=property"}
    assert rows(data)[2] == {"offense=assault", "group=other", "class=person"}


def test_cycles_and_great_depth_are_refused():
    with pytest.raises(gsar.GsarError, match=r"cycle: .*theft"):
        gsar.table(FRAME, taxonomy={"offense": {"prowl": "theft", "theft": "crime", "crime": "prowl"}})
    chain = {"prowl": "0"} | {str(at): str(at + 1) for at in range(1000)}
    with pytest.raises(gsar.LimitError, match="taxonomy_depth"):
        gsar.table(FRAME, taxonomy={"offense": chain})
    with pytest.raises(gsar.GsarError, match="holds none of its values"):
        gsar.table(FRAME, taxonomy={"offense": {"x": "y"}})


def nested_frame():
    rng = np.random.default_rng(0)
    code = rng.integers(0, 6, 300)
    names = np.array(["prowl", "shoplifting", "purse", "assault", "murder", "fraud"])
    groups = np.array(["theft", "theft", "theft", "violent", "violent", "other"])
    return pd.DataFrame(
        {"code": code, "offense": names[code], "group": groups[code], "day": rng.choice(["a", "b"], 300)}
    )


def test_columns_that_nest_are_found_and_make_no_rule():
    data = gsar.table(nested_frame())
    listed = data.summary().transformations.query("treatment == 'taxonomy'")
    assert set(listed["field"] + " " + listed["values"]) == {
        "code nests in offense",
        "code nests in group",
        "offense nests in group",
    }
    found = gsar.mine(data, min_count=1, min_lift=0)
    assert {len(rule.conditions) for rule in found} == {1}
    assert {"code", "offense", "group"} == {
        rule.conditions[0].field for rule in found.filter(predictions="day")
    }
    assert ("offense=prowl", "group=theft") in pairs(gsar.mine(gsar.table(nested_frame(), taxonomy=False)))


def test_a_declared_nest_is_checked():
    frame = nested_frame().head(5)
    assert gsar.table(frame, taxonomy={"offense": "group"}).catalog.nested[0] == ("offense", "group")
    with pytest.raises(gsar.GsarError, match="'offense' does not nest in 'day'"):
        gsar.table(nested_frame(), taxonomy={"offense": "day"})


def test_a_rare_value_is_no_nest():
    frame = pd.DataFrame({"kind": [*"ab" * 50, "c"], "fatal": ["no"] * 100 + ["yes"]})
    assert gsar.table(frame).catalog.nested == ()


def test_on_a_layers_identity_and_attributes():
    tracts = squares(2, name=["Logan", "Bemiss"], use=["flats", "shops"])
    levels = pd.DataFrame({"name": ["Logan", "Bemiss"], "district": ["North", "North"]})
    data = gsar.relate(
        placed([(50, 50), (150, 50)]),
        gsar.within(tracts, name="tract", label="name", fields="use"),
        taxonomy={"tract": levels, "tract.use": {"flats": "homes"}},
    )
    assert rows(data)[0] == {"tract=Logan", "tract.district=North", "tract.use=flats", "tract.use=homes"}
    assert counts(data)["tract.district=North"] == 2
    assert not gsar.mine(data, min_count=1, min_lift=0).filter(items="tract.name")
