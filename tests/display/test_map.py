import folium
import pytest

import gsar
from tests.display.towns import legend_counts, quarters


def test_users_can_add_layers_and_the_map_still_needs_no_network(visit, rules, crimes, tmp_path):
    explored = rules.explore()
    assert isinstance(explored, folium.Map)
    centre = crimes.events.frame().to_crs(4326).geometry.iloc[0]
    folium.Marker([centre.y, centre.x], popup=folium.Popup("Station", show=True)).add_to(explored)
    folium.GeoJson(centre.buffer(0.002), name="Mine").add_to(explored)
    folium.LayerControl(position="topleft").add_to(explored)
    explored.save(tmp_path / "m.html")
    page, best = visit(tmp_path / "m.html"), rules.top(5).to_frame()
    assert page.inner_text(".leaflet-popup-content") == "Station"
    assert page.locator(".leaflet-marker-icon").evaluate("image => image.naturalWidth") == 25
    assert page.locator(".leaflet-overlay-pane path").count() == 1
    page.locator(".gsar-bars button:visible").nth(3).click()
    assert legend_counts(page) == quarters(best.iloc[3], len(crimes))


def test_a_view_set_in_python_is_kept(visit, rules, tmp_path):
    rules.explore(location=[47.7, -117.4], zoom_start=9).save(tmp_path / "m.html")
    page = visit(tmp_path / "m.html")
    assert page.evaluate("document.querySelector('.folium-map').ruleMap.map.getZoom()") == 9


def test_it_shows_in_a_notebook_cell(visit, rules, tmp_path):
    explored = rules.explore()
    assert explored._repr_html_() == explored._repr_html_()
    (tmp_path / "cell.html").write_text(f"<body data-ready>{explored._repr_html_()}</body>", "utf-8")
    visit(tmp_path / "cell.html").frame_locator("iframe").locator(".gsar-key-both").wait_for()


def test_icon_fonts_are_linked_only_for_markers_that_need_them(rules):
    explored = rules.explore()
    assert "<script src" not in explored.get_root().render()
    folium.Marker([47.7, -117.4], icon=folium.Icon(color="red")).add_to(explored)
    assert "awesome-markers.js" in explored.get_root().render()


def test_tiles_are_opt_in(rules, tmp_path):
    assert "openstreetmap.org" not in rules.explore().get_root().render()
    assert "tile.openstreetmap.org" in rules.explore(tiles="OpenStreetMap").get_root().render()
    assert "tile.openstreetmap.org" in rules.report(tmp_path / "r.html", tiles="OpenStreetMap").read_text(
        "utf-8"
    )
    with pytest.raises(gsar.GsarError, match="attribution="):
        rules.explore(tiles="tiles/{z}/{x}/{y}.png")
    with pytest.raises(gsar.GsarError, match="Did you mean 'OpenTopoMap'"):
        rules.explore(tiles="OpenTopMap")


def test_baskets_have_no_map():
    with pytest.raises(gsar.GsarError, match="no locations"):
        gsar.mine(gsar.baskets([["a", "b"]] * 5 + [["c"]]), min_count=2).explore()
