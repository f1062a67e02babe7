"""Lists of items as text, built in Arrow without a Python object for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, kernel, spans

SEPARATOR = " & "
_SEPARATOR_BYTES = len(SEPARATOR)


@kernel
def _write(sides: Array, texts: Ragged, offsets: Array, out: Array) -> None:
    """Write each side at its offset. With an empty `out`, put its length in `offsets` instead.

    Each text begins with the separator, which the first item of a side skips.
    """
    for side in range(sides.shape[0]):
        end = offsets[side]
        for place in range(sides.shape[1]):
            item = sides[side, place]
            if item < 0:
                break
            begin = texts.starts[item] + (_SEPARATOR_BYTES if place == 0 else 0)
            size = texts.starts[item + 1] - begin
            if len(out):
                for step in range(size):
                    out[np.uint64(end + step)] = texts.values[np.uint64(begin + step)]
            end += size
        if not len(out):
            offsets[side] = end


def join_labels(sides: Array, labels: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    """For each row of item numbers (padded with -1), the items' labels joined by " & "."""
    encoded = [(SEPARATOR + label).encode() for label in labels]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    texts = Ragged(starts_of(lengths), np.frombuffer(b"".join(encoded), np.uint8))
    sides = np.ascontiguousarray(sides, np.int32)

    def work(span: tuple[int, int]) -> pa.Array:
        part = sides[span[0] : span[1]]
        sizes = np.zeros(len(part), np.int64)
        _write(part, texts, sizes, np.empty(0, np.uint8))
        offsets = starts_of(sizes)
        out = np.empty(offsets[-1], np.uint8)
        _write(part, texts, offsets, out)
        return pa.LargeStringArray.from_buffers(len(part), pa.py_buffer(offsets), pa.py_buffer(out))

    chunks = pa.chunked_array(in_parallel(work, spans(len(sides))))
    return pd.StringDtype("pyarrow", na_value=np.nan).__from_arrow__(chunks)
