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
from gsar.display.plane import padded, paths
from gsar.display.scene import MAX_EVENTS, Scene, length_text, scene
from gsar.evidence.ruleset import RuleSet
from gsar.spatial import band

_SIDES = {"meets": "meets the conditions", "predicted": "is predicted"}
_SYMBOLS = {"both": ("o", 1.3), "conditions": ("o", 1.2), "prediction": ("D", 0.5), "neither": ("o", 0.3)}
_MOST_NAMES = 6


def draw_map(
    ax: Axes, rules: RuleSet, *, by: str, rule: int | None = None, max_events: int = MAX_EVENTS
) -> None:
    """The rule with the id `rule`, or else the best."""
    one = rules.take(rules.ranking(by, 1) if rule is None else np.array([rules.position(rule)]))
    drawn, sides = scene(one, max_events=max_events), (one.arrays.conditions[0], one.arrays.predictions[0])
    keys = [key for layer in drawn.layers for key in _draw_layer(ax, drawn, layer, sides)]
    keys = _draw_events(ax, drawn, drawn.tally(*sides)) + keys
    west, south, east, north = padded(drawn.box, 0.02, 0)
    ax.set(xlim=(west, east), ylim=(south, north), aspect="equal", xticks=[], yticks=[])
    ax.set_facecolor(COLOURS["paper"])
    ax.spines[:].set_color("#c5cdcd")
    ax.set_title(fill(one.sentence(0), 80), size=10.5)
    notes = fill(" ".join(drawn.notes), 90) or None
    style = {"frameon": False, "fontsize": 9, "title_fontsize": 8.5}
    ax.legend(handles=keys, title=notes, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, **style)
    _draw_scale(ax, (east - west) / drawn.plane.stretch)


def _draw_shapes(ax: Axes, geometry: Array, area: str, line: str, width: float, **style: Any) -> None:
    dimensions = shapely.get_dimensions(geometry)
    rings, lines = (paths(shapely.orient_polygons(geometry[dimensions == each]))[0] for each in (2, 1))
    if len(rings):
        path = Path.make_compound_path(*(Path(shapely.get_coordinates(ring), closed=True) for ring in rings))
        ax.add_artist(PathPatch(path, facecolor=area, edgecolor=line, linewidth=width / 2, **style))
    segments = [shapely.get_coordinates(each) for each in lines]
    ax.add_collection(LineCollection(segments, colors=line, linewidths=width, **style))
    ax.scatter(
        *shapely.get_coordinates(geometry[dimensions == 0]).T, s=16 * width, c=line, marker="s", **style
    )


def _draw_layer(ax: Axes, drawn: Scene, layer: Backdrop, sides: tuple[Array, Array]) -> list[Artist]:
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
        _draw_names(ax, drawn, layer, found, edge)
        label = f"{view.name} that {words}"
        patch = Patch(facecolor=inside + "99", edgecolor=edge, label=label)
        keys.append(patch if areas else Line2D([], [], color=edge, linewidth=1.8, label=label))
    return keys


def _draw_names(ax: Axes, drawn: Scene, layer: Backdrop, found: Array, colour: str) -> None:
    if layer.view.labels is None:
        return
    labels = np.array(layer.view.labels, object)[layer.positions[found]]
    names = {label for label in labels if label is not None}
    for name in sorted(names) if len(names) <= _MOST_NAMES else []:
        seen = shapely.clip_by_rect(
            shapely.GeometryCollection(list(layer.geometry[found[labels == name]])), *drawn.box
        )
        for x, y in shapely.get_coordinates(seen.representative_point()):
            style = {
                "size": 9,
                "weight": "bold",
                "path_effects": [withStroke(linewidth=3, foreground="white")],
            }
            ax.annotate(name, (x, y), (8, 8), textcoords="offset points", color=colour, zorder=9, **style)


def _draw_events(ax: Axes, drawn: Scene, tally: Array) -> list[Artist]:
    keys: list[Artist] = []
    full = np.quantile(np.maximum(tally[0] + tally[1], tally[2]), 0.98) or 1
    for at, (kind, name) in enumerate(CLASSES.items()):
        marker, scale = _SYMBOLS[kind]
        edge, marks = COLOURS["ink"] if kind == "conditions" else "white", np.flatnonzero(tally[at])
        style = {"zorder": 8 - at, "alpha": [1, 1, 0.8, 0.4][at]}
        if drawn.kind == "shapes":
            line = COLOURS["ink" if kind == "conditions" else kind]
            _draw_shapes(
                ax, drawn.marks[marks], COLOURS[kind], line, 1, zorder=8 - at, alpha=[0.9, 0.8, 0.6, 0.1][at]
            )
        else:
            # As in the report, the blue disc lies inside a white one for all that meet the conditions.
            whole = (tally[0] + tally[1] if at < 2 else tally[at])[marks]
            if drawn.kind == "cells":
                side = (
                    430
                    * drawn.cell
                    * drawn.plane.stretch
                    / max(np.ptp(np.reshape(drawn.box, (2, 2)), axis=0))
                )
                areas = min(side, 30) ** 2 * (whole / full).clip(max=1) * (0 if kind == "neither" else 1)
            else:
                areas = np.clip(20_000 / len(drawn.marks), 3, 22) * (whole**0.6).clip(max=16)
            areas = scale * areas * (tally[0][marks] / whole if kind == "both" else 1)
            widths = (np.sqrt(areas) / 10).clip(max=0.6) * (at < 2)
            ax.scatter(
                *drawn.marks[marks].T,
                areas,
                COLOURS[kind],
                marker=marker,
                edgecolors=edge,
                linewidths=widths,
                **style,
            )
        label = f"{name}: {tally[at].sum():,}"
        look = {"marker": "s" if drawn.kind == "shapes" else marker, "mfc": COLOURS[kind], "mec": edge}
        keys.append(Line2D([], [], linestyle="", markersize=4 + 3 * scale, label=label, **look))
    return keys


def _draw_scale(ax: Axes, width: float) -> None:
    """A bar of a round length, up to a quarter of the map's `width` on the ground."""
    power = 10 ** np.floor(np.log10(width / 4))
    metres = max(power * step for step in (1, 2, 5) if power * step <= width / 4)
    style = {"transform": ax.transAxes, "color": COLOURS["ink"], "zorder": 10}
    style["path_effects"] = [withStroke(linewidth=4, foreground="white")]
    ax.plot([0.03, 0.03 + metres / width], [0.025, 0.025], linewidth=2, solid_capstyle="butt", **style)
    ax.text(0.03, 0.037, length_text(metres), size=8.5, **style)
