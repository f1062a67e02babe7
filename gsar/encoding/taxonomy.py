"""Groups of values, of any depth, from a mapping or a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.base.names import fold
from gsar.encoding.items import closure
from gsar.encoding.values import LISTS, as_text
from gsar.reading import read

Node = tuple[str, str]  # a level's name ("" for the field itself), and a value
_TOO_DEEP = "taxonomy_depth", "Merge some of its levels."


@dataclass(frozen=True)
class Taxonomy:
    nodes: list[Node]
    above: Ragged  # for each node, all its ancestors
    path: Path | None

    def find(self, values: list[str]) -> Array:
        """Each of the field's values as a node, or -1."""
        own = {fold(value): place for place, (level, value) in enumerate(self.nodes) if not level}
        return np.array([own.get(value.casefold(), -1) for value in values], np.int32)


def read_taxonomy(source: Any, name: str) -> Taxonomy:
    """The taxonomy of the field `name`.

    A mapping gives a value's parent, or a group's members as a list or a further mapping. A table has two
    columns of which one is called "parent", or else one column for each level.
    """
    path = None
    if isinstance(source, pd.Series):
        source = dict(source.items())
    if isinstance(source, Mapping):
        edges = list(_mapped(source, 1))
    else:
        table = read(source, geometry="none")
        edges, path = list(_tabled(table.frame, name)), table.path
    places: dict[Node, int] = {}
    nodes: list[Node] = []

    def place(node: Node) -> int:
        if places.setdefault((node[0], fold(node[1])), len(nodes)) == len(nodes):
            nodes.append(node)
        return places[node[0], fold(node[1])]

    pairs = [(place(child), place(parent)) for child, parent in edges if child[1] and parent[1]]
    pairs = [(child, parent) for child, parent in pairs if child != parent]
    _check_shape(pairs, nodes, name)
    children, parents = np.array(pairs, np.int64).reshape(-1, 2).T
    return Taxonomy(nodes, closure(children, parents, len(nodes)), path)


def _mapped(mapping: Mapping[Any, Any], depth: int) -> Iterator[tuple[Node, Node]]:
    limits.check(_TOO_DEEP[0], depth, "The taxonomy has too many levels", _TOO_DEEP[1])
    for key, value in mapping.items():
        if isinstance(value, (*LISTS, Mapping)):
            yield from ((("", as_text(member)), ("", as_text(key))) for member in value)
            yield from _mapped(value, depth + 1) if isinstance(value, Mapping) else ()
        else:
            yield ("", as_text(key)), ("", as_text(value))


def _tabled(frame: pd.DataFrame, name: str) -> Iterator[tuple[Node, Node]]:
    if len(frame.columns) < 2:
        raise GsarError(f"The taxonomy of {name!r} needs a column of values and a column of their groups.")
    texts = {column: [as_text(value) for value in frame[column].tolist()] for column in frame.columns}
    parents = [column for column in texts if "parent" in fold(column)]
    if len(texts) == 2 and len(parents) == 1:
        above = texts.pop(parents[0])
        yield from ((("", a), ("", b)) for a, b in zip(*texts.values(), above, strict=True))
        return
    own = {fold(name), fold(name.rpartition(".")[2])}
    levels = sorted(texts, key=lambda column: (fold(column) not in own, -len(set(map(fold, texts[column])))))
    for narrow, wide in combinations(levels, 2):
        groups: dict[str, set[str]] = {}
        for value, group in zip(texts[narrow], texts[wide], strict=True):
            groups.setdefault(fold(value), set()).add(fold(group))
        for value, group in dict.fromkeys(zip(texts[narrow], texts[wide], strict=True)):
            if narrow == levels[0]:
                yield ("", value), (wide, group)
            elif len(groups[fold(value)]) == 1:  # "other" may stand under several groups, and implies none
                yield (narrow, value), (wide, group)


def _check_shape(pairs: list[tuple[int, int]], nodes: list[Node], name: str) -> None:
    parents: dict[int, list[int]] = {}
    for child, parent in pairs:
        parents.setdefault(child, []).append(parent)
    depth: dict[int, int] = {}
    try:
        for node in TopologicalSorter(parents).static_order():
            depth[node] = 1 + max((depth[parent] for parent in parents.get(node, ())), default=0)
    except CycleError as error:
        cycle = " -> ".join(nodes[node][1] for node in reversed(error.args[1][-10:]))
        raise GsarError(
            f"The taxonomy of {name!r} has a cycle: {cycle}. Remove one of these links."
        ) from None
    deepest = max(depth.values(), default=0)
    limits.check(_TOO_DEEP[0], deepest, f"The taxonomy of {name!r} has {deepest:,} levels", _TOO_DEEP[1])
