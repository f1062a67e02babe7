"""Sequences as text, built in Arrow without a Python object for each."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gsar.base.arrays import Array
from gsar.base.runtime import in_parallel, spans
from gsar.encoding.labels import SEPARATOR
from gsar.mining.sequence_rules import paths_to

# What comes before an item that joins a step, and before one that opens a step.
LABELS = (SEPARATOR, " -> ")
WORDS = (" and ", ", then ")


def spell(
    nodes: Array, chosen: Array, names: Sequence[str], links: tuple[str, str], *, last_step: bool = False
) -> Any:
    """The chosen sequences, or only their last steps, with each item called by its entry in `names`."""
    pieces = pa.array([link + name for link in (*links, "") for name in names], pa.large_string())
    piece_of = nodes["item"] + len(names) * (nodes["size"] == 1)

    def work(span: tuple[int, int]) -> Any:
        paths = paths_to(nodes, chosen[slice(*span)], last_step=last_step)
        codes = piece_of[paths.values]
        codes[paths.starts[:-1]] += len(names)  # nothing comes before the first item
        lists = pa.LargeListArray.from_arrays(paths.starts, pieces.take(codes))
        return pc.binary_join(lists, pa.scalar("", pa.large_string()))

    return pa.chunked_array(in_parallel(work, spans(len(chosen), largest=65_536)))
