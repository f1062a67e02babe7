"""The map of one rule, for print."""

from textwrap import fill
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from gsar.base.arrays import Array
from gsar.display.backdrop import Backdrop, features_meeting
from gsar.display.membership import CLASSES
from gsar.display.palette import COLOURS
from gsar.display.plane import Box, extent, paths
from gsar.display.scene import MAX_EVENTS, Scene, length_text, scene
from gsar.evidence.ruleset import RuleSet
from gsar.spatial import band

_SIDES = {"meets": "meets the conditions", "predicted": "is predicted"}
_SYMBOLS = {  # marker, relative area, opacity
    "both": ("o", 1.3, 1.0),
    "conditions": ("o", 1.3, 1.0),
    "prediction": ("D", 0.6, 0.8),
    "neither": ("o", 0.25, 0.35),
}
_POINTS = 450
_MOST_NAMES = 6


def draw_map(
    ax: Axes,
    rules: RuleSet,
    *,
    by: str,
    rule: int | None = None,
    zoom: bool = True,
    max_events: int = MAX_EVENTS,
) -> None:
    """The rule with the id `rule`, or else the best. `zoom` closes in on where its conditions hold."""
    one = rules.take(rules.ranking(by, 1) if rule is None else np.array([rules.position(rule)]))
    drawn, sides = scene(one, max_events=max_events), (one.arrays.conditions[0], one.arrays.predictions[0])
    tally = drawn.tally(*sides)
    west, south, east, north = box = _around(drawn, tally[0] + tally[1] > 0) if zoom else drawn.box
    keys = [key for layer in drawn.layers for key in _draw_layer(ax, drawn, layer, sides, box)]
    keys = _draw_events(ax, drawn, tally, box) + keys
    ax.set(xlim=(west, east), ylim=(south, north), aspect="equal", xticks=[], yticks=[])
    ax.set_facecolor(COLOURS["paper"])
    ax.spines[:].set_color("#c5cdcd")
    ax.set_title(fill(one.sentence(0), 80), size=10.5)
    notes = fill(" ".join(drawn.notes), 90) or None
    style = {"frameon": False, "fontsize": 9, "title_fontsize": 8.5}
    ax.legend(handles=keys, title=notes, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, **style)
    _draw_scale(ax, (east - west) / drawn.plane.stretch)


def _width(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def _around(drawn: Scene, wanted: Array) -> Box:
    """A square around some marks, with enough about them to tell where they are."""
    if not wanted.any():
        return drawn.box
    marks = drawn.marks[wanted]
    box = extent(shapely.bounds(marks).reshape(-1, 2) if drawn.kind == "shapes" else marks)
    half = max(0.65 * _width(box), min(_width(drawn.box) / 6, 2500))
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return drawn.box if half > 0.4 * _width(drawn.box) else (x - half, y - half, x + half, y + half)


def _draw_shapes(ax: Axes, geometry: Array, area: str, line: str, width: float, **style: Any) -> None:
    dimensions = shapely.get_dimensions(geometry)
    rings, lines = (paths(shapely.orient_polygons(geometry[dimensions == each]))[0] for each in (2, 1))
    if len(rings):
        path = Path.make_compound_path(*(Path(shapely.get_coordinates(ring), closed=True) for ring in rings))
        ax.add_artist(PathPatch(path, facecolor=area, edgecolor=line, linewidth=width / 2, **style))
    segments = [shapely.get_coordinates(each) for each in lines]
    ax.add_collection(LineCollection(segments, colors=line, linewidths=width, **style))
    x, y = shapely.get_coordinates(geometry[dimensions == 0]).T
    ax.scatter(x, y, s=16 * width, c=line, marker="s", **style)


def _draw_layer(
    ax: Axes, drawn: Scene, layer: Backdrop, sides: tuple[Array, Array], box: Box
) -> list[Artist]:
    view, areas = layer.view, shapely.get_dimensions(layer.geometry).max() == 2
    depth = 1 if areas else 3
    _draw_shapes(
        ax, layer.geometry, COLOURS["region"], COLOURS["border" if areas else "street"], 1, zorder=depth
    )
    keys: list[Artist] = []
    for (role, words), side in zip(_SIDES.items(), sides, strict=True):
        found = features_meeting(layer.holders, drawn.data.catalog, side)
        if not len(found):
            continue
        inside, edge = COLOURS[f"{role}Fill"], COLOURS[role]
        for item in side[side >= 0]:
            near = layer.positions[np.intersect1d(found, layer.holders.of(item))]
            if len(near) and view.reach.get(item):
                around = drawn.plane.geometry(band(view.shapes.take(near), view.reach[item]))
                _draw_shapes(ax, around, inside, inside, 0, alpha=0.5, zorder=2)
        _draw_shapes(ax, layer.geometry[found], inside + "99", edge, 1.8, zorder=depth + 0.5)
        _draw_names(ax, layer, found, edge, box)
        label = f"{view.name} that {words}"
        patch = Patch(facecolor=inside + "99", edgecolor=edge, label=label)
        keys.append(patch if areas else Line2D([], [], color=edge, linewidth=1.8, label=label))
    return keys


def _draw_names(ax: Axes, layer: Backdrop, found: Array, colour: str, box: Box) -> None:
    if layer.view.labels is None:
        return
    labels = np.array(layer.view.labels, object)[layer.positions[found]]
    names = {label for label in labels if label is not None}
    for name in sorted(names) if len(names) <= _MOST_NAMES else []:
        seen = shapely.clip_by_rect(
            shapely.GeometryCollection(list(layer.geometry[found[labels == name]])), *box
        )
        for x, y in shapely.get_coordinates(seen.representative_point()):
            style: dict[str, Any] = {
                "size": 9,
                "weight": "bold",
                "path_effects": [withStroke(linewidth=3, foreground="white")],
            }
            ax.annotate(name, (x, y), (8, 8), textcoords="offset points", color=colour, zorder=9, **style)


def _draw_events(ax: Axes, drawn: Scene, tally: Array, box: Box) -> list[Artist]:
    keys: list[Artist] = []
    for at, (kind, name) in enumerate(CLASSES.items()):
        marker, scale, alpha = _SYMBOLS[kind]
        edge, found = COLOURS["ink"] if kind == "conditions" else "white", np.flatnonzero(tally[at])
        if drawn.kind == "shapes":
            marker, line = "s", COLOURS["ink" if kind == "conditions" else kind]
            _draw_shapes(ax, drawn.marks[found], COLOURS[kind], line, 1, zorder=8 - at, alpha=0.9 * alpha**2)
        else:
            # The white disc stands for all that meet the conditions, and the blue one for its share of them.
            whole = (tally[0] + tally[1] if at < 2 else tally[at])[found]
            areas = scale * _areas(drawn, whole, box) * (tally[0][found] / whole if kind == "both" else 1)
            style: dict[str, Any] = {"marker": marker, "edgecolors": edge, "alpha": alpha, "zorder": 8 - at}
            x, y = drawn.marks[found].T
            style["linewidths"] = (areas**0.5 / 10).clip(max=0.6)
            ax.scatter(x, y, areas, COLOURS[kind], **style)
        look: dict[str, Any] = {"marker": marker, "mfc": COLOURS[kind], "mec": edge, "ms": 4 + 3 * scale}
        keys.append(Line2D([], [], linestyle="", label=f"{name}: {tally[at].sum():,}", **look))
    return keys


def _areas(drawn: Scene, counts: Array, box: Box) -> Array:
    """The areas of symbols in square points, on a map of about `_POINTS` across."""
    if drawn.kind == "cells":
        side = min(_POINTS * drawn.cell * drawn.plane.stretch / _width(box), 30)
        full = np.quantile(np.bincount(drawn.mark_of, drawn.data.rows.weights[drawn.events]), 0.9)
        return np.asarray(0.7 * side**2 * (counts / full).clip(max=1))
    in_view = len(drawn.marks) * (_width(box) / _width(drawn.box)) ** 2
    return np.asarray(np.clip(20_000 / in_view, 3, 22) * (counts**0.6).clip(max=16))


def _draw_scale(ax: Axes, width: float) -> None:
    """A bar of a round length, up to a quarter of the map's `width` on the ground."""
    power = 10 ** np.floor(np.log10(width / 4))
    metres = max(power * step for step in (1, 2, 5) if power * step <= width / 4)
    style: dict[str, Any] = {"transform": ax.transAxes, "color": COLOURS["ink"], "zorder": 10}
    style["path_effects"] = [withStroke(linewidth=4, foreground="white")]
    ax.plot([0.03, 0.03 + metres / width], [0.025, 0.025], linewidth=2, solid_capstyle="butt", **style)
    ax.text(0.03, 0.037, length_text(metres), size=8.5, **style)
