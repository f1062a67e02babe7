from datetime import datetime
from decimal import Decimal

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import gsar
from tests.display.towns import AWKWARD, colours_at, hover, legend_counts, quarters, town, town_rules

BLUE, WHITE = [11, 79, 168], [255, 255, 255]


@pytest.fixture(scope="module")
def saved(rules, tmp_path_factory):
    return rules.report(tmp_path_factory.mktemp("report") / "sample.html")


def ids(page, selector):
    return page.locator(selector).evaluate_all("found => found.map(each => Number(each.dataset.rule))")


def test_it_opens_on_pruned_findings_with_the_first_one_mapped(visit, saved, rules, crimes):
    page, frame = visit(saved), rules.to_frame().set_index("id")
    found = ids(page, ".findings button")
    sentences = dict(zip(frame.index, rules.sentences(), strict=True))
    assert len(found) == 5
    assert set(found) <= set(rules.prune().to_frame()["id"])
    assert page.locator(".findings .gsar-sentence").all_inner_texts() == [sentences[each] for each in found]
    assert legend_counts(page) == quarters(frame.loc[found[0]], len(crimes))
    assert page.locator(".leaflet-control-scale").is_visible()


def test_findings_are_flagged_as_the_test_found(visit, saved, rules):
    page, tested = visit(saved), rules.test().to_frame().set_index("id")
    for card in page.locator(".findings button").all():
        rule = tested.loc[int(card.get_attribute("data-rule"))]
        assert (card.locator(".gsar-flag").first.inner_text() == "Significant") == rule["significant"]


def test_each_criterion_ranks_the_bars_and_each_bar_redraws_the_map(visit, saved, rules, crimes):
    page, frame, pruned = visit(saved), rules.to_frame().set_index("id"), rules.prune()
    for name in ["confidence", "support", "condition_support", "deployability", "lift"]:
        page.check(f"input[value={name}]")
        best = pruned.top(10, by=name).to_frame()["id"].tolist()
        assert ids(page, ".gsar-bars button:visible") == best
        page.locator(".gsar-bars button:visible").nth(2).click()
        assert legend_counts(page) == quarters(frame.loc[best[2]], len(crimes))


def test_the_table_sorts_searches_and_reaches_every_rule(visit, saved, rules, crimes):
    page, frame = visit(saved), rules.to_frame().set_index("id")
    page.click("th[data-sort=confidence]")
    seen = ids(page, "#rules tbody tr")
    while page.is_enabled("[data-turn='1']"):
        page.dispatch_event("[data-turn='1']", "click")
        seen += ids(page, "#rules tbody tr")
    assert seen == rules.top(len(rules), by="confidence").to_frame()["id"].tolist()
    page.click("th[data-sort=confidence]")
    assert frame.loc[ids(page, "#rules tbody tr")[0], "confidence"] == frame["confidence"].min()

    page.fill("[type=search]", "freya drugs")
    wanted = frame[frame["conditions"].str.contains("Freya") & (frame["predictions"] == "OFFGEN=Drugs")]
    assert page.inner_text("[role=status]").endswith(f"of {len(wanted)}" if len(wanted) else "matches.")
    page.fill("[type=search]", "Freya St")
    assert page.inner_text("[role=status]").endswith(f"of {frame['conditions'].str.contains('Freya').sum()}")
    page.fill("[type=search]", f"#{seen[-1]}")
    page.click("#rules tbody td")
    assert legend_counts(page) == quarters(frame.loc[seen[-1]], len(crimes))


def test_it_works_by_keyboard(visit, saved):
    page = visit(saved)
    page.focus(".findings button")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert ids(page, ".findings [aria-pressed=true]") == ids(page, ".findings button")[1:2]
    page.focus("input[value=lift]")
    page.keyboard.press("ArrowRight")
    assert page.is_visible("[data-chart=confidence]")
    page.focus("th[data-sort=count] button")
    page.keyboard.press("Space")
    assert page.get_attribute("th[data-sort=count]", "aria-sort") == "descending"


def test_a_word_of_the_cloud_searches_the_table(visit, saved):
    page = visit(saved)
    word = page.locator("#cloud text").first
    word.click()
    assert all(
        word.text_content() in text for text in page.locator("#rules td .gsar-rule").all_text_contents()
    )
    assert page.input_value("[type=search]") == word.text_content()


def test_it_fits_a_phone_and_prints(visit, saved):
    page = visit(saved, width=375, height=700)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.pdf().startswith(b"%PDF")


def test_each_event_is_drawn_where_it_is_in_the_colour_of_its_class(visit, tmp_path):
    events, zones = town(["Ash", "Birch"], each=20)
    found = town_rules(events, zones).filter(predictions=["kind=Ash"])
    page = visit(found.report(tmp_path / "r.html"))
    page.click("#whole")
    colours = np.array(colours_at(page, events.geometry))
    inside, ash = np.arange(40) < 20, (events["kind"] == "Ash").to_numpy()
    assert ((colours == BLUE).all(axis=1) == (inside & ash)).all()
    assert ((colours == WHITE).all(axis=1) == (inside & ~ash)).all()
    assert ((colours[:, 0] > colours[:, 2] + 100) == (~inside & ash)).all()


def test_a_predicted_street_is_drawn_with_its_distance_band(visit, tmp_path):
    events, zones = town(["Ash", "Birch"], each=60)
    west, south = zones.total_bounds[:2]
    street = shapely.LineString([(west + 500, south - 100), (west + 500, south + 1100)])
    streets = geopandas.GeoDataFrame({"name": ["Elm St"]}, geometry=[street], crs=zones.crs)
    data = gsar.relate(
        events,
        gsar.within(zones, name="zone", label="name"),
        gsar.close_to(streets, "1000 ft", name="street", label="name"),
    )
    found = gsar.mine(data, conditions=["zone"], predictions=["street"], min_count=10)
    page = visit(found.report(tmp_path / "r.html"))
    page.click("#whole")
    assert "street that is predicted, with 1,000 ft around it" in page.inner_text(".gsar-legend")
    probes = shapely.points(west + 500 + np.array([290, 320]), south - 50)
    near, far = colours_at(page, geopandas.GeoSeries(probes, crs=zones.crs))
    assert near[2] > near[0] > near[1]  # purple
    assert far == [0, 0, 0]  # nothing drawn


@pytest.mark.parametrize("save", ["report", "explore"])
def test_awkward_labels_are_shown_literally(visit, tmp_path, save):
    events, zones = town(AWKWARD)
    found, path = town_rules(events, zones), tmp_path / "r.html"
    if save == "report":
        found.report(path, top=10, title=" ".join(AWKWARD))
    else:
        found.explore(top=10).save(path)
    page = visit(path)
    shown = page.locator("[data-chart=lift] .gsar-then").all_text_contents()
    assert sorted(shown) == sorted(f"kind={label}" for label in AWKWARD)
    for label in AWKWARD:
        page.locator("[data-chart=lift] button").nth(shown.index(f"kind={label}")).click()
        assert label in page.inner_text(".gsar-caption")
        assert f"zone: {label}" in hover(page, zones.centroid[zones["name"] == label])
    if save == "report":
        assert page.title() == page.inner_text("h1") == " ".join(AWKWARD)
        assert sorted(page.locator("#rules .gsar-then").all_text_contents()) == sorted(shown)
        assert set(shown) <= set(page.locator("#cloud text").all_text_contents())


def test_timestamp_and_decimal_columns_reach_the_tooltip(visit, tmp_path):
    when = pd.Series([datetime(2015, 3, 4, 5, 6), pd.NaT] * 30)
    events, zones = town(["Ash", "Birch"], when=when, cost=[Decimal("1.50")] * 60)
    page = visit(town_rules(events, zones).report(tmp_path / "r.html", columns=["when", "cost"]))
    page.click("#whole")
    assert "when: 2015-03-04 05:06:00 · cost: 1.50" in hover(page, events.geometry[:1])
    assert "when: none" in hover(page, events.geometry[1:2])


def test_a_rule_on_one_address_is_flagged(visit, tmp_path):
    events, zones = town(["Ash", "Birch"], each=41)
    events.loc[:40, "geometry"] = events.geometry[0]
    page = visit(town_rules(events, zones).report(tmp_path / "r.html"))
    flagged = page.locator(".findings button", has_text="Rests on one address")
    assert flagged.count() == 1
    assert "Ash" in flagged.inner_text()


def test_many_events_become_cells_that_keep_the_counts(visit, rules, crimes, tmp_path):
    page, frame = visit(rules.report(tmp_path / "r.html", max_events=500)), rules.to_frame().set_index("id")
    assert "With more than 500 events, the map counts them in square cells" in page.inner_text("#chosen")
    page.locator("#rules tbody tr").nth(9).click()
    assert legend_counts(page) == quarters(frame.loc[ids(page, "#rules tbody tr")[9]], len(crimes))


def test_weighted_areas_are_counted_by_weight(visit, tmp_path):
    events, zones = town(["Ash", "Birch"], people=np.arange(60) % 7 + 1)
    events["geometry"] = events.buffer(15)
    data = gsar.relate(
        events, gsar.within(zones, name="zone", label="name"), fields=["kind"], weights="people"
    )
    found = gsar.mine(data, min_count=10).top(1)
    page = visit(found.report(tmp_path / "r.html"))
    assert legend_counts(page) == quarters(found.to_frame().iloc[0], events["people"].sum())


def test_rules_of_avoidance_put_the_lowest_lift_first(visit, tmp_path):
    found = town_rules(*town(["Ash", "Birch", "Cedar"], each=60), avoid=True)
    page, best = visit(found.report(tmp_path / "r.html")), found.top(1).to_frame().iloc[0]
    assert best["count"] == 0
    assert ids(page, "#rules tbody tr")[0] == best["id"]
    assert legend_counts(page)[0] == 0


def test_events_on_both_sides_of_180_degrees_stay_together(visit, tmp_path):
    points = shapely.points(np.repeat([179.99, -179.99], 20), np.linspace(-17, -16.99, 40))
    events = geopandas.GeoDataFrame({"kind": np.repeat(["Ash", "Birch"], 20)}, geometry=points, crs=4326)
    zones = [shapely.box(179.9, -17.1, 180, -16.9), shapely.box(-180, -17.1, -179.9, -16.9)]
    zones = geopandas.GeoDataFrame({"name": ["East", "West"]}, geometry=zones, crs=4326)
    page = visit(town_rules(events, zones).report(tmp_path / "r.html"))
    page.click("#whole")
    assert page.evaluate("document.getElementById('map').ruleMap.map.getZoom()") > 12


def test_no_rules_still_give_a_map_and_the_reason(visit, crimes, tmp_path):
    none = gsar.mine(crimes, predictions=["OFFGEN"], min_lift=50)
    page = visit(none.report(tmp_path / "r.html"))
    assert "min_lift" in page.inner_text("#findings")
    assert legend_counts(page) == [816]
    none.explore().save(tmp_path / "m.html")
    assert legend_counts(visit(tmp_path / "m.html")) == [816]


def test_baskets_get_the_report_without_the_map(visit, tmp_path):
    found = gsar.mine(gsar.baskets([["tea", "milk"]] * 30 + [["beer"]] * 20), min_count=5)
    page = visit(found.report(tmp_path / "r.html"))
    assert page.locator("#map").count() == 0
    page.click("#rules tbody tr")
    assert page.inner_text(".gsar-caption .gsar-sentence") in found.sentences()


def test_a_published_map_gives_ranges(visit, tmp_path):
    events, zones = town(["Ash", "Birch"], each=300)
    page = visit(town_rules(events, zones).report(tmp_path / "r.html", publish=True))
    page.click("#whole")
    lines = hover(page, zones.centroid[:1]).splitlines()[:4]
    assert all(" to " in line or line.endswith("fewer than 10") for line in lines)
    assert any(" to " in line for line in lines)
