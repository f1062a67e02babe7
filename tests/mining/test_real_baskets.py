"""Counts on public basket data, on which pyfim 6.28 and R arules 1.7.13 agree."""

import gzip
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from gsar.mining import ALGORITHMS, Constraints, Thresholds, find_rules
from tests.mining.oracle import rows_of


@cache
def read(path):
    if path.suffix == ".gz":
        baskets = [line.split() for line in gzip.decompress(path.read_bytes()).splitlines()]
    else:
        baskets = [map(str.strip, line.split(",")) for line in path.read_text().splitlines()]
    numbers = {}
    rows = rows_of(
        [[numbers.setdefault(item, len(numbers)) for item in dict.fromkeys(each)] for each in baskets]
    )
    return rows, Constraints.free(rows.width)


@pytest.mark.parametrize(
    ("name", "min_count", "confidence", "max_conditions", "expected"),
    [
        ("groceries.csv", 60, "0.25", 9, 463),
        ("groceries.csv", 3, "0.1", 5, 604_352),
        ("chess.dat.gz", 1598, "0.9", 6, 1_971_603),
        ("mushroom.dat.gz", 813, "0.8", 6, 1_078_898),
        ("retail.dat.gz", 9, "0.5", 5, 304_903),
        ("T10I4D100K.dat.gz", 50, "0.5", 5, 121_600),
    ],
)
def test_every_strategy_finds_the_known_number_of_rules(
    real, name, min_count, confidence, max_conditions, expected
):
    thresholds = Thresholds(min_count, 0, Fraction(confidence), Fraction(0), max_conditions)
    first, *others = (
        find_rules(*read(real / "baskets" / name), thresholds, algorithm=each) for each in ALGORITHMS
    )
    assert first.length == expected
    for other in others:
        assert all(map(np.array_equal, first, other))
