"""Lists of items as text, built in Arrow without a Python object for each."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import in_parallel, kernel, spans, unsigned

SEPARATOR = " & "
_SEPARATOR_BYTES = len(SEPARATOR)
_STRIDE = 32  # bytes


@kernel
def _write(
    lists: Ragged, text_starts: Array, texts: Array, offsets: Array, out: Array, writing: bool
) -> None:
    """Write each list at its offset. Unless `writing`, put its length in `offsets` instead.

    Each text begins with the separator, which the first item of a list skips. Texts are copied in whole
    strides, and what runs over is overwritten by the next.
    """
    for row in range(len(lists.starts) - 1):
        end, skip = offsets[row], _SEPARATOR_BYTES
        for entry in range(lists.starts[row], lists.starts[row + 1]):
            item = lists.values[unsigned(entry)]
            if item < 0:
                break
            begin = text_starts[unsigned(item)] + skip
            size, skip = text_starts[unsigned(item + 1)] - begin, 0
            done = 0
            while writing and done < size:
                for step in range(0, _STRIDE, 8):
                    out[unsigned(end + done + step)] = texts[unsigned(begin + done + step)]
                done += _STRIDE
            end += size
        if not writing:
            offsets[row] = end


def _words(buffer: Array) -> Array:
    """The eight bytes that begin at each byte."""
    return np.ndarray(len(buffer) - 7, np.uint64, buffer, strides=(1,))


def join_labels(sides: Array | Ragged, labels: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    """For each list of item numbers, or row of them padded with -1, the labels joined by " & "."""
    encoded = [(SEPARATOR + label).encode(errors="replace") for label in labels]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    texts = starts_of(lengths), _words(np.frombuffer(b"".join(encoded) + bytes(2 * _STRIDE), np.uint8))
    if not isinstance(sides, Ragged):
        sides = Ragged(np.arange(len(sides) + 1) * sides.shape[1], np.ravel(sides))
    items = np.require(sides.values, np.int32, ["C", "W"])

    def work(span: tuple[int, int]) -> pa.Array:
        part = Ragged(sides.starts[span[0] : span[1] + 1], items)
        sizes = np.zeros(part.length, np.int64)
        _write(part, *texts, sizes, _words(np.empty(_STRIDE, np.uint8)), False)
        offsets = starts_of(sizes)
        out = np.empty(offsets[-1] + 2 * _STRIDE, np.uint8)
        _write(part, *texts, offsets, _words(out), True)
        return pa.LargeStringArray.from_buffers(part.length, pa.py_buffer(offsets), pa.py_buffer(out))

    chunks = pa.chunked_array(in_parallel(work, spans(sides.length)))
    return pd.StringDtype("pyarrow", na_value=np.nan).__from_arrow__(chunks)
