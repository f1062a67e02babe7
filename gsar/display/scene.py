"""What a map shows: the events as marks, above the user's layers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from gsar.base.arrays import Array, RuleArrays
from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.display.backdrop import Backdrop, backdrops
from gsar.display.membership import CLASSES, Holders, used_items
from gsar.display.plane import STEP, Box, Plane, extent, outlines, padded, steps
from gsar.display.wording import whole
from gsar.encoding.items import listed
from gsar.encoding.transactions import Transactions
from gsar.evidence.ruleset import RuleSet

MAX_EVENTS = 100_000  # drawn one by one
MOST_ENTRIES = 12_000_000  # (event, item) pairs in a page, past which the events are sampled
MOST_CELLS, MOST_PUBLIC_CELLS = 25_000, 2_500
SMALLEST_PUBLIC_CELL = 100
_CELL_SIZES: list[float] = [
    size * 10**power for power in range(5, 0, -1) for size in (10, 5, 2.5, 2)
]  # metres


@dataclass(frozen=True)
class Scene:
    """Each event belongs to a mark: its location, its own line or polygon, or a square cell."""

    data: Transactions
    plane: Plane
    box: Box
    kind: str  # "points", "shapes" or "cells"
    marks: Array  # x and y, or shapely objects
    cell: float  # a cell's side on the ground, in metres
    events: Array  # the rows of `data` that are drawn, in order of their marks
    mark_of: Array  # beside `events`
    items: Array  # those that the rules use
    holders: Holders  # of positions in `events`
    layers: list[Backdrop]
    smallest: int | None  # the smallest count that may be shown
    notes: list[str]

    def tally(self, conditions: Array, predictions: Array) -> Array:
        """For each of `CLASSES` and each mark, the number of events."""
        slots = self.holders.classes(conditions, predictions) * np.int64(len(self.marks)) + self.mark_of
        counts = np.bincount(slots, self.data.rows.weights[self.events], len(CLASSES) * len(self.marks))
        return counts.astype(np.int64).reshape(len(CLASSES), -1)

    def packed(self, rules: RuleArrays, columns: object) -> dict[str, Any]:
        """The scene for map.js. A public page gets a range per rule and cell, and nothing per event."""
        page = {
            "kind": self.kind,
            "classNames": CLASSES,
            "step": STEP,
            "box": self.box,
            "side": self.cell * self.plane.stretch,
            "marks": outlines(self.marks) if self.kind == "shapes" else steps(self.marks),
            "layers": [layer.packed(self.data.catalog, self.items) for layer in self.layers],
            "smallest": self.smallest,
        }
        if self.smallest:
            tallies = (self.tally(*sides) for sides in zip(rules.conditions, rules.predictions, strict=True))
            # Level 0 is below the smallest count, and each level after it spans a doubling.
            return page | {"levels": [np.frexp(tally // self.smallest)[1] for tally in tallies]}
        return page | {
            "sizes": np.bincount(self.mark_of, minlength=len(self.marks)),
            "weights": self.data.rows.weights[self.events],
            "holders": self.holders.packed(),
            "columns": [self._column(name) for name in listed(columns)],
            "own": self.data.catalog.of_kind("event", "time")[self.items],
        }

    def _column(self, name: object) -> dict[str, Any]:
        frame = self.data.every_event("columns=").attributes()
        name = pick(name, frame.columns, "column", "the events")
        if self.kind == "cells":
            raise GsarError(
                f"columns= shows single events, but these {len(frame):,} are drawn as cells. "
                "Raise max_events=, or leave out columns=."
            )
        column = frame[name].iloc[self.events]
        codes, values = pd.factorize(column.astype(object).map(str).where(column.notna()))
        return {"name": name, "values": list(values), "codes": codes}


def mappable(rules: RuleSet) -> Transactions | None:
    """The located events behind the rules, or a sample of them."""
    data = rules.data if rules.data.events is not None else rules.data.sample
    located = data is not None and data.events is not None and data.events.shapes is not None
    return data if located and data else None


def scene(rules: RuleSet, *, smallest: int | None = None, max_events: int = MAX_EVENTS) -> Scene:
    data = mappable(rules)
    if data is None or data.events is None or data.events.shapes is None:
        raise GsarError(f"These {rules.data.noun}s have no locations, so there is no map. Use report().")
    items, shapes = used_items(rules.arrays, len(data.catalog)), data.events.shapes
    events, notes = np.arange(len(shapes)), []
    singly = len(events) <= whole(max_events, "max_events", 0) and not smallest
    entries = max(
        int(np.bincount(data.rows.items.values, minlength=len(data.catalog))[items].sum()), 4 * len(events)
    )
    if entries > MOST_ENTRIES and not singly and not smallest:
        size = len(events) * MOST_ENTRIES // entries
        events = np.sort(np.random.default_rng(0).choice(len(events), size, replace=False))
    if (drawn := int(data.rows.weights[events].sum())) < rules.data.total:
        notes.append(f"The map shows a sample: {drawn:,} of the {rules.data.total:,} events.")
    plane, xy = Plane.around(shapes.take(events))
    cell = 0.0
    if singly and shapes.geometry is not None and shapely.get_dimensions(shapes.geometry).any():
        kind, marks, mark_of = "shapes", plane.geometry(shapes), events
        box = extent(shapely.bounds(marks).reshape(-1, 2))
    elif singly:
        kind, (marks, mark_of), box = "points", _snapped(xy, STEP), extent(xy)
    else:
        cell = _cell_size(xy / plane.stretch, drawn, smallest)
        kind, (marks, mark_of) = "cells", _snapped(xy, cell * plane.stretch)
        notes.append(_cell_note(cell, smallest, max_events))
        if smallest:
            shown = np.bincount(mark_of, data.rows.weights[events]) >= smallest
            events, mark_of = events[shown[mark_of]], (np.cumsum(shown) - 1)[mark_of[shown[mark_of]]]
            marks = marks[shown]
        box = padded(extent(marks), 0, cell * plane.stretch / 2) if len(marks) else (0, 0, 1, 1)
    order = np.argsort(mark_of, kind="stable")
    events, mark_of = events[order], mark_of[order]
    holders = Holders(data.rows.items, items, len(data.catalog), among=events)
    layers, undrawn = backdrops(data, plane, box, items, public=bool(smallest))
    box = padded(box, 0.03, 150)
    return Scene(
        data,
        plane,
        box,
        kind,
        marks,
        cell,
        events,
        mark_of,
        items,
        holders,
        layers,
        smallest,
        notes + undrawn,
    )


def _keys(xy: Array, side: float) -> Array:
    """One integer for each point's square, in order of rows."""
    squares = np.rint(xy / side).astype(np.int64) + 2**30
    return np.asarray(squares[:, 1] << 31 | squares[:, 0])


def _snapped(xy: Array, side: float) -> tuple[Array, Array]:
    """The centres of the squares that hold points, and each point's square. No point moves the lattice."""
    codes, keys = pd.factorize(_keys(xy, side), sort=True)
    return (np.column_stack(np.divmod(keys, 2**31)[::-1]) - 2**30) * side, codes


def _cell_size(ground: Array, total: int, smallest: int | None) -> float:
    """The finest round size that gives few enough cells. Public cells must also be well filled."""
    most = min(MOST_PUBLIC_CELLS, total // (2 * smallest)) if smallest else MOST_CELLS
    sizes = [size for size in _CELL_SIZES if not smallest or size >= SMALLEST_PUBLIC_CELL]
    chosen = sizes[0]
    some = ground[:: len(ground) // 200_000 + 1]
    for size in sizes:
        if len(pd.unique(_keys(some, size))) > max(most, 4):
            break
        chosen = size
    return chosen


def length_text(metres: float) -> str:
    return f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres:g} m"


def _cell_note(cell: float, smallest: int | None, max_events: int) -> str:
    cells = f"square cells about {length_text(cell)} wide"
    if smallest:
        return f"Events are counted in {cells}. Counts are ranges, and those below {smallest:,} are hidden."
    return f"With more than {max_events:,} events, the map counts them in {cells}."
