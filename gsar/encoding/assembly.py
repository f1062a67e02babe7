"""Putting rows of items together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, kernel, spans, unsigned

ONE_EACH = np.empty(0, np.int64)
_CACHED_ROWS = 65_536  # few enough rows that each part finds them still in the processor's cache


class Part(NamedTuple):
    """One source of items: each row has keys, and each key stands for some items. A key of -1 has none."""

    starts: Array  # where each row's keys begin, or ONE_EACH
    keys: Array  # int32
    items: Ragged  # by key


@kernel
def _spread(part: Part, first: int, last: int, width: int, cursor: Array, out: Array) -> None:
    """Append the part's items to each row, once each. With an empty `out`, only move the cursors."""
    starts, keys, (key_starts, key_items) = part
    writing = len(out) > 0
    if len(starts) == 0:
        for row in range(unsigned(first), unsigned(last)):
            if keys[row] >= 0:
                begin, end = key_starts[unsigned(keys[row])], cursor[row]
                size = key_starts[unsigned(keys[row] + 1)] - begin
                step = 0
                while writing and step < size:  # a for loop would be vectorised, which slows short lists
                    out[unsigned(end + step)] = key_items[unsigned(begin + step)]
                    step += 1
                cursor[row] = end + size
        return
    seen_in = np.zeros(width, np.int32)  # for each item, 1 + the last row of this span that had it
    for row in range(first, last):
        end, mark = cursor[unsigned(row)], row - first + 1
        for entry in range(unsigned(starts[unsigned(row)]), unsigned(starts[unsigned(row + 1)])):
            key = keys[entry]
            if key >= 0:
                for position in range(key_starts[unsigned(key)], key_starts[unsigned(key + 1)]):
                    item = key_items[unsigned(position)]
                    if seen_in[unsigned(item)] != mark:
                        seen_in[unsigned(item)] = mark
                        if writing:
                            out[unsigned(end)] = item
                        end += 1
        cursor[unsigned(row)] = end


def assemble(parts: Sequence[Part], length: int, width: int) -> Ragged:
    """For each of `length` rows, the items of all the parts. No two parts may share an item."""
    parts = [Part(_plain(starts, np.int64), _plain(keys, np.int32), items) for starts, keys, items in parts]

    def sweep(cursor: Array, out: Array) -> None:
        def work(span: tuple[int, int]) -> None:
            for part in parts:
                _spread(part, *span, width, cursor, out)

        in_parallel(work, spans(length, largest=max(_CACHED_ROWS, width)))

    cursor = np.zeros(length, np.int64)
    sweep(cursor, np.empty(0, np.int32))
    starts = starts_of(cursor)
    rows = Ragged(starts, np.empty(starts[-1], np.int32))
    cursor[:] = starts[:-1]
    sweep(cursor, rows.values)
    return rows


def _plain(array: Array, dtype: type) -> Array:
    """Contiguous and writable, since Numba compiles again for any other kind of array."""
    return np.require(array, dtype, ["C", "W"])


def each_alone(items: Array) -> Ragged:
    """A table in which key i stands for `items[i]`, or for nothing where that is -1."""
    return Ragged(starts_of(items >= 0), items[items >= 0].astype(np.int32))


def without_repeats(rows: Ragged, width: int) -> Ragged:
    return assemble([Part(*rows, each_alone(np.arange(width)))], rows.length, width)


def holds_any(rows: Ragged, wanted: Array) -> Array:
    """A mask of the rows that hold one of the items in the mask `wanted`."""
    table = each_alone(np.where(wanted, 0, -1))
    return assemble([Part(*rows, table)], rows.length, 1).sizes() > 0
