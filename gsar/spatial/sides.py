"""The two sides of a join, which keep what they have worked out for the next one."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import shapely
from pyproj import CRS

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel
from gsar.base.shapes import Shapes
from gsar.spatial.crs import Box, crs_of, on_earth, same, unit
from gsar.spatial.ground import Space, true_to_scale
from gsar.spatial.outlines import POLYGONS, Outline, anchor, box_of, outline_of, repaired
from gsar.spatial.pairs import Pairs
from gsar.spatial.tree import Tree, plant

T = TypeVar("T")
MARGIN = 25_000  # metres around a layer in which a plane must be true to scale, to be used


class Segments(NamedTuple):
    """Straight pieces of shapes in a `Space`. Those of a group are together, in the order of the layer."""

    table: Array  # x, y and z of one end, and then of the step to the other
    features: Array  # int32
    groups: Array  # int32

    def grouped(self, codes: Array) -> "Segments":
        """In a group for each of the features' codes."""
        groups = codes[self.features]
        order = np.argsort(groups, kind="stable")
        return Segments(self.table.take(order, axis=0), self.features[order], groups[order])


class Side:
    """Shapes, repaired in a copy. Threads may share one: at worst, two work out the same thing."""

    def __init__(self, shapes: Shapes, name: str) -> None:
        self.crs = crs_of(shapes)
        self.shapes = repaired(shapes)
        self.name = name
        self._kept: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.shapes)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_kept": {}}

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = make()
        return cast(T, self._kept[key])

    @property
    def points(self) -> bool:
        """Whether every shape is a plain point."""
        return self.shapes.x is not None

    @property
    def areas(self) -> bool:
        """Whether every shape is a polygon, or missing."""
        return not self.points and self.kept(
            "areas", lambda: bool(np.isin(shapely.get_type_id(self.shapes.geometry), (-1, *POLYGONS)).all())
        )

    def outline(self) -> Outline:
        return self.kept("outline", lambda: outline_of(self.shapes))

    def outline_in(self, crs: CRS) -> Outline:
        if same(crs, self.crs):
            return self.outline()
        return self.kept(("outline", crs.srs), lambda: self.divided().moved(crs))

    def divided(self) -> Outline:
        return self.kept("divided", self.outline().divided)

    def box(self) -> Box:
        return self.kept("box", lambda: box_of(*self.vertices() if self.points else self.outline()[1:3]))

    def segments(self, space: Space) -> Segments:
        def make() -> Segments:
            outline = self.outline_in(space.crs) if space.flat else self.divided().moved(space.crs)
            heads, tails = outline.edges()
            placed = np.abs(outline.y) <= (np.inf if space.flat else 90.001)
            if not placed.all():
                whole = placed[heads] & placed[tails]
                heads, tails = heads[whole], tails[whole]
            table = np.empty((len(heads), 6))
            for axis, values in enumerate(space.place(outline.x, outline.y, space.crs)):
                table[:, axis] = begins = values[heads]
                table[:, axis + 3] = values[tails] - begins
            return Segments(table, *[outline.owners[heads]] * 2)

        return self.kept(("segments", space.key), make)

    def trees(self, space: Space | None = None) -> list[Tree]:
        """Trees over the `vertices`: as they are, or else in `space`."""
        if space is None or (space.flat and same(space.crs, self.crs)):
            return self.kept("trees", lambda: plant(*self.vertices()))
        return self.kept(
            ("trees", space.key),
            lambda: in_parallel(lambda tree: tree.at(*space.place(tree.x, tree.y, self.crs)), self.trees()),
        )

    def vertices(self) -> tuple[Array, Array]:
        """The points, or the vertices of the outline and more along its long edges."""
        return self.divided().x, self.divided().y

    def by_shape(self, pairs: Pairs) -> Pairs:
        """Lists by vertex as lists by shape."""
        return pairs.gathered(self.divided().owners, len(self))


class Features(Side):
    """A layer, in which some shapes may be missing."""

    def plane(self, crs: CRS) -> Box | None:
        """The box around the layer in which events in `crs` can be measured in their own plane, if any."""

        def find() -> Box | None:
            if not on_earth(crs):
                return -np.inf, -np.inf, np.inf, np.inf
            if not crs.is_projected or not len(self.outline().x):
                return None
            outline, margin = self.outline_in(crs), MARGIN / unit(crs)
            low, high = np.array([[each.min() - margin, each.max() + margin] for each in outline[1:3]]).T
            box = low[0], low[1], high[0], high[1]
            return box if true_to_scale(crs, box) else None

        return self.kept(("plane", crs.srs), find)

    def space(self, crs: CRS, metres: float) -> Space:
        """Where to find the events in `crs` that are within `metres` of the layer."""
        flat = self.plane(crs) is not None and (metres <= MARGIN or not on_earth(crs))
        return Space(crs, True) if flat else Space.globe(crs)


class Places(Side):
    """One batch of events, all of them `located`."""

    def __init__(self, shapes: Shapes) -> None:
        super().__init__(shapes, "events")

    def anchors(self) -> "Places":
        return self if self.points else self.kept("anchors", lambda: Places(anchor(self.shapes)))

    def vertices(self) -> tuple[Array, Array]:
        x, y = self.shapes.x, self.shapes.y
        return super().vertices() if x is None or y is None else (x, y)

    def by_shape(self, pairs: Pairs) -> Pairs:
        return pairs if self.points else super().by_shape(pairs)
