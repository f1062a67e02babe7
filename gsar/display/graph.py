"""Rules as a graph in three columns: conditions, rules and predictions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gsar.base.arrays import Array
from gsar.display import wording
from gsar.display.cloud import shortened
from gsar.display.palette import COLOURS
from gsar.evidence.ruleset import RuleSet


def draw_graph(ax: Axes, rules: RuleSet, *, by: str, top: int = 15) -> None:
    """Each rule is a disc, whose area follows its count, joined to its items."""
    best = rules.top(top, by)
    sides = best.arrays.conditions, best.arrays.predictions
    heights = _spread(np.arange(len(best)))
    for _ in range(4):  # moving each node towards its neighbours untangles the lines
        items = [_item_heights(side, heights) for side in sides]
        pulls = [
            np.mean([items[0][item] for item in left[left >= 0]]) + 2 * items[1][right[0]]
            for left, right in zip(*sides, strict=True)
        ]
        heights = _spread(np.array(pulls))
    bend = np.linspace(0, 1, 24)
    for side, x, colour in (sides[0], -1, COLOURS["meets"]), (sides[1], 1, COLOURS["both"]):
        places = _item_heights(side, heights)
        ends = [(heights[rule], places[side[rule, at]]) for rule, at in np.argwhere(side >= 0)]
        curves = [np.column_stack([x * bend, a + (b - a) * bend**2 * (3 - 2 * bend)]) for a, b in ends]
        ax.add_collection(LineCollection(curves, colors=colour, linewidths=1, alpha=0.4))
        ax.scatter(np.full(len(places), x), list(places.values()), s=18, color=colour, zorder=2)
        for item, y in places.items():
            label = shortened(rules.data.catalog.labels[item], 48)
            ax.text(x * 1.05, y, label, ha="left" if x > 0 else "right", va="center", size=9, color=colour)
    counts = best.arrays.both_count
    sizes = 25 + 260 * counts / max(counts.max(), 1)
    ax.scatter(np.zeros(len(best)), heights, s=sizes, color=COLOURS["ink"], edgecolors="white", zorder=3)
    for y, value in zip(heights, best.measure(by), strict=True):
        text = wording.measure_text(by, value)
        ax.annotate(text, (0, y), (10, 3), textcoords="offset points", size=8, color=COLOURS["ink"])
    for x, title in (
        (-1, "Conditions"),
        (0, f"Rules, with {wording.measure_title(by).lower()}"),
        (1, "Predictions"),
    ):
        ax.text(x, -0.03, title, ha="center", weight="bold", size=10)
    ax.set(xlim=(-1.1, 1.1), ylim=(1, -0.06))
    ax.set_axis_off()


def _spread(keys: Array) -> Array:
    """Evenly spaced heights between 0 and 1, in the order of the keys."""
    return np.asarray((np.argsort(np.argsort(keys, kind="stable")) + 0.5) / len(keys))


def _item_heights(side: Array, heights: Array) -> dict[int, float]:
    items = np.unique(side[side >= 0])
    means = np.array([heights[(side == item).any(axis=1)].mean() for item in items])
    return dict(zip(items.tolist(), _spread(means).tolist(), strict=True))
