"""Frequent sequences, beside rusket's PrefixSpan.

Run as `python -m benchmarks.sequences`. BMS1, a real click stream, is read from the folder GSAR_DATA.
"""

import gzip
import os
from pathlib import Path

import numpy as np

import gsar
from benchmarks.harness import race


def bms1():
    with gzip.open(Path(os.environ["GSAR_DATA"]) / "sequences" / "BMS1.txt.gz", "rt") as file:
        return [[int(item) for item in line.split()] for line in file if line.strip()]


def synthetic(histories, length, width):
    """Clicks on pages of very unequal popularity, with repeats."""
    rng, shares = np.random.default_rng(0), 1 / np.arange(5, width + 5)
    return rng.choice(width, (histories, length), p=shares / shares.sum()).tolist()


def compare(title, lists, min_count, target=None):
    from rusket import PrefixSpan

    def theirs(frame):
        return dict(
            zip((" -> ".join(map(str, each)) for each in frame["sequence"]), frame["support"], strict=True)
        )

    found = len(gsar.sequences(lists, min_count=min_count))
    race(
        f"{title}, count {min_count}: lists to a table of {found:,} sequences",
        {
            "gsar": lambda: gsar.sequences(lists, min_count=min_count).to_frame(),
            "rusket": lambda: PrefixSpan(lists, min_count).mine(),
        },
        answer={
            "gsar": lambda frame: dict(zip(frame["sequence"], frame["count"], strict=True)),
            "rusket": theirs,
        },
        targets={"rusket": target},
    )


def main():
    if os.environ.get("GSAR_DATA"):
        clicks = bms1()
        for min_count in (60, 40, 38):
            compare("BMS1", clicks, min_count, 2)
    compare("Synthetic, 1,000 histories of 10", synthetic(1_000, 10, 100), 5)
    compare("Synthetic, 100,000 histories of 10", synthetic(100_000, 10, 1_000), 100)


if __name__ == "__main__":
    main()
