"""Charts of rules, as matplotlib axes."""

from collections.abc import Callable
from inspect import signature
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from gsar.base.arrays import Array
from gsar.base.names import pick
from gsar.display import cloud, wording
from gsar.display.graph import draw_graph
from gsar.display.palette import COLOURS
from gsar.display.static_map import draw_map
from gsar.evidence.ruleset import RuleSet

RAMP = LinearSegmentedColormap.from_list("gsar", ["#bfe0d6", "#3d95b8", COLOURS["both"], "#0a1f4d"])


def plot(ruleset: RuleSet, kind: str = "bars", *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw on `ax`, or on a new figure. docs/reports.md lists the kinds and their options."""
    kind = pick(kind, _KINDS, "kind of plot")
    draw, size = _KINDS[kind]
    for name in options:
        pick(name, list(signature(draw).parameters)[2:], "option", f"a plot of kind {kind!r}")
    if "top" in options:
        wording.whole(options["top"], "top")
    if kind != "items":
        options["by"] = wording.criterion(ruleset, options.get("by"))
    if ax is None:
        from matplotlib import pyplot

        height = 1.2 + 0.5 * min(options.get("top", 10), 100) if kind == "bars" else size[1]
        layout = "compressed" if kind == "map" else "constrained"  # the first suits a fixed aspect
        ax = pyplot.subplots(figsize=(size[0], height), layout=layout)[1]
    if len(ruleset) or kind == "items":
        draw(ax, ruleset, **options)
    else:
        ax.text(0.5, 0.5, "No rules", ha="center", va="center", transform=ax.transAxes)
        ax.set_axis_off()
    for text in [*ax.get_xticklabels(), *ax.get_yticklabels(), *ax.findobj(Text)]:
        if "mathdefault" not in text.get_text():
            text.set_parse_math(False)  # "$5-$10" is a label, not a formula
    return ax


def _wrapped(side: str) -> str:
    return fill(cloud.shortened(side, 180), 68)


def _horizontal_bars(ax: Axes, names: list[str], values: Array, measure: str, colours: list[str]) -> None:
    longest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    bars = ax.barh(range(len(names)), np.nan_to_num(values, posinf=longest), height=0.62, color=colours)
    ax.bar_label(bars, [wording.measure_text(measure, value) for value in values], padding=4, fontsize=9)
    ax.set_yticks(range(len(names)), names, fontsize=9)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.margins(x=0.14)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)
    if measure in wording.SHARES:
        ax.xaxis.set_major_formatter(PercentFormatter(1))


def _bars(ax: Axes, rules: RuleSet, *, by: str, top: int = 10) -> None:
    best = rules.top(top, by)
    sides = [wording.sides_text(best, at) for at in range(len(best))]
    names = [f"{_wrapped(left)}\n\N{RIGHTWARDS ARROW} {_wrapped(right)}" for left, right in sides]
    doubtful = np.isin(wording.verdicts(best), [wording.Verdict.UNTESTABLE, wording.Verdict.NOT_SIGNIFICANT])
    colours = [COLOURS["caution" if each else "both"] for each in doubtful]
    _horizontal_bars(ax, names, best.measure(by).astype(float), by, colours)
    ax.set_xlabel(wording.measure_title(by) + (" (pale: not significant)" if doubtful.any() else ""))


def _items(ax: Axes, rules: RuleSet, *, top: int = 20) -> None:
    items = rules.data.items().head(top)
    names = [cloud.shortened(label, 60) for label in items["item"]]
    _horizontal_bars(ax, names, items["support"].to_numpy(), "support", [COLOURS["meetsFill"]])
    ax.set_xlabel(f"Share of the {rules.data.total:,} {rules.data.noun}s")


def _finite(values: Array) -> Array:
    """Infinite values as the extreme finite ones, so that they get a colour."""
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.ones(1)
    return np.asarray(values.astype(float).clip(finite.min(), finite.max()))


def _scatter(ax: Axes, rules: RuleSet, *, by: str, top: int | None = None) -> None:
    shown = rules.take(rules.ranking(by, top)[::-1])  # the best are drawn last, on top
    support, many = shown.measure("support"), len(shown) > 2000
    dots = ax.scatter(
        support,
        shown.measure("confidence"),
        c=_finite(shown.measure(by)),
        s=5 if many else 22,
        cmap=RAMP,
        linewidths=0,
        rasterized=many,
    )
    if 0 < 30 * support.min() < support.max():
        ax.set_xscale("log")
    ax.xaxis.set_major_formatter(lambda value, _: f"{value * 100:g}%")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Rule support", ylabel="Confidence", title=f"{len(shown):,} rules")
    ax.spines[["top", "right"]].set_visible(False)
    ax.figure.colorbar(dots, ax=ax, label=wording.measure_title(by))


def _matrix(ax: Axes, rules: RuleSet, *, by: str, top: int = 20) -> None:
    best = rules.top(top, by)
    sides = [wording.sides_text(best, at) for at in range(len(best))]
    rows, columns = (list(dict.fromkeys(side)) for side in zip(*sides, strict=True))
    values, shades = best.measure(by).astype(float), np.full((len(rows), len(columns)), np.nan)
    places = [(rows.index(left), columns.index(right)) for left, right in sides]
    shades[tuple(np.transpose(places))] = _finite(values)
    mesh = ax.pcolormesh(shades, cmap=RAMP, edgecolors="#e6eaea", linewidth=0.5)
    for (row, column), value in zip(places, values, strict=True):
        colour = "white" if sum(mesh.to_rgba(shades)[row, column][:3]) < 1.7 else COLOURS["ink"]
        text = wording.measure_text(by, value)
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", fontsize=8, color=colour)
    ax.set_yticks(np.arange(len(rows)) + 0.5, [_wrapped(row) for row in rows], fontsize=8)
    headings = [cloud.shortened(column, 40) for column in columns]
    ax.set_xticks(np.arange(len(columns)) + 0.5, headings, fontsize=8, rotation=35, ha="right")
    ax.set(xlabel="Predictions", ylabel="Conditions", ylim=(len(rows), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(mesh, ax=ax, label=wording.measure_title(by), shrink=0.6)


def _word_cloud(ax: Axes, rules: RuleSet, *, by: str, top: int = cloud.RULES) -> None:
    words = cloud.word_cloud(rules, by, top)
    half = cloud.half_height(words)
    across = max(cloud.WIDTH / 4, *(abs(word.x) + word.width / 2 for word in words))
    ax.set(xlim=(-across, across), ylim=(half, -half), aspect="equal")
    ax.set_axis_off()
    ax.apply_aspect()
    points = 0.9 * ax.get_window_extent().width * 72 / ax.figure.dpi / (2 * across)  # per unit of the layout
    for word in words:
        colour = COLOURS["both" if word.predicted else "meets"]
        ax.text(word.x, word.y, word.text, size=word.size * points, color=colour, ha="center", va="center")


_KINDS: dict[str, tuple[Callable[..., None], tuple[float, float]]] = {
    "bars": (_bars, (10, 5)),
    "scatter": (_scatter, (7.5, 5)),
    "matrix": (_matrix, (10, 7.5)),
    "graph": (draw_graph, (10, 6.5)),
    "word_cloud": (_word_cloud, (10, 4)),
    "items": (_items, (8, 6)),
    "map": (draw_map, (8, 8.5)),
}
