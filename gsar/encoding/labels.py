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
def _write(lists: Ragged, texts: Ragged, offsets: Array, out: Array) -> None:
    """Write each list at its offset. With an empty `out`, put its length in `offsets` instead.

    Each text begins with the separator, which the first item of a list skips.
    """
    for row in range(len(lists.starts) - 1):
        end, skip = offsets[row], _SEPARATOR_BYTES
        for entry in range(lists.starts[row], lists.starts[row + 1]):
            item = lists.values[entry]
            if item < 0:
                break
            begin = texts.starts[item] + skip
            size, skip = texts.starts[item + 1] - begin, 0
            if len(out):
                for step in range(size):
                    out[np.uint64(end + step)] = texts.values[np.uint64(begin + step)]
            end += size
        if not len(out):
            offsets[row] = end


def join_labels(sides: Array | Ragged, labels: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    """For each list of item numbers, or row of them padded with -1, the labels joined by " & "."""
    encoded = [(SEPARATOR + label).encode(errors="replace") for label in labels]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    texts = Ragged(starts_of(lengths), np.frombuffer(b"".join(encoded), np.uint8))
    if not isinstance(sides, Ragged):
        sides = Ragged(np.arange(len(sides) + 1) * sides.shape[1], np.ravel(sides))
    items = np.require(sides.values, np.int32, ["C", "W"])

    def work(span: tuple[int, int]) -> pa.Array:
        part = Ragged(sides.starts[span[0] : span[1] + 1], items)
        sizes = np.zeros(part.length, np.int64)
        _write(part, texts, sizes, np.empty(0, np.uint8))
        offsets = starts_of(sizes)
        out = np.empty(offsets[-1], np.uint8)
        _write(part, texts, offsets, out)
        return pa.LargeStringArray.from_buffers(part.length, pa.py_buffer(offsets), pa.py_buffer(out))

    chunks = pa.chunked_array(in_parallel(work, spans(sides.length)))
    return pd.StringDtype("pyarrow", na_value=np.nan).__from_arrow__(chunks)
