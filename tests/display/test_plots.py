from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import gsar
from tests.display.towns import AWKWARD, quarters, town, town_rules

KINDS = ["bars", "scatter", "matrix", "graph", "word_cloud", "items", "map"]


def drawn(rules, kind, **options):
    ax = FigureCanvasAgg(Figure(figsize=(10, 6), dpi=50)).figure.subplots()
    assert rules.plot(kind, ax=ax, **options) is ax
    ax.figure.canvas.draw()
    return ax


def test_bars_have_the_lengths_of_the_best_rules(rules):
    lengths = [bar.get_width() for bar in drawn(rules, "bars", by="confidence", top=4).patches]
    assert lengths == rules.top(4, by="confidence").to_frame()["confidence"].tolist()


def test_items_have_their_support(rules, crimes):
    assert [bar.get_width() for bar in drawn(rules, "items", top=6).patches] == list(
        crimes.items()["support"][:6]
    )


def test_the_scatter_has_every_rule(rules):
    dots = drawn(rules, "scatter", by="conviction").collections[0].get_offsets()
    assert sorted(dots.tolist()) == sorted(rules.to_frame()[["support", "confidence"]].to_numpy().tolist())


def test_the_matrix_has_a_cell_for_each_rule(rules):
    cells = drawn(rules, "matrix", top=8).collections[0].get_array().compressed()
    np.testing.assert_allclose(sorted(cells), sorted(rules.top(8).to_frame()["lift"]))


def test_the_graph_has_a_line_for_each_item_of_each_rule(rules):
    lines = drawn(rules, "graph", top=6).collections[0].get_segments()
    assert len(lines) == sum(len(text.split(" & ")) for text in rules.top(6).to_frame()["conditions"])


def test_words_of_the_cloud_do_not_overlap(rules):
    boxes = [text.get_window_extent() for text in drawn(rules, "word_cloud").texts]
    assert len(boxes) > 10
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("max_events", [100, 1000])
def test_the_map_counts_the_rules_events(rules, crimes, max_events):
    rule = rules.filter(conditions=["street"]).to_frame().iloc[0]
    legend = drawn(rules, "map", rule=rule["id"], max_events=max_events).get_legend()
    texts = [text.get_text() for text in legend.texts]
    assert [int(text.rpartition(" ")[2]) for text in texts[:4]] == quarters(rule, len(crimes))
    assert "street that meets the conditions" in texts


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "scatter"])
def test_awkward_labels_are_shown_literally(kind):
    found = town_rules(*town([*AWKWARD, r"$\bad{$"]))
    options = {"top": 30}
    if kind == "map":
        options = {"rule": found.filter(predictions=["kind=$5-$10"]).to_frame()["id"].iloc[0]}
    texts = drawn(found, kind, **options).findobj(Text)
    for label in ["$5-$10"] if kind == "map" else AWKWARD:
        holding = [text for text in texts if label in text.get_text()]
        assert holding
        assert not any(text.get_parse_math() for text in holding)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "items"])
def test_no_rules_say_so(crimes, kind):
    assert (
        drawn(gsar.mine(crimes, predictions=["OFFGEN"], min_lift=50), kind).texts[0].get_text() == "No rules"
    )


def test_misspellings_get_the_nearest_name(rules):
    with pytest.raises(gsar.GsarError, match="Did you mean 'scatter'"):
        rules.plot("scater")
    with pytest.raises(gsar.GsarError, match="Did you mean 'top'"):
        rules.plot("bars", tops=3)
