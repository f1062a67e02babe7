import numpy as np
import pytest

from gsar.base.errors import GsarError
from gsar.spatial import parse_distance


@pytest.mark.parametrize(
    ("written", "metres", "text"),
    [
        ("500 ft", 152.4, "500 ft"),
        ("0.5 mi", 804.672, "0.5 mi"),
        ("150m", 150, "150 m"),
        ("  2\N{NO-BREAK SPACE}Kilometres ", 2000, "2 kilometres"),
        (".25 miles", 402.336, ".25 miles"),
        ("1,000 FEET", 304.8, "1,000 feet"),
        ("1e3 m", 1000, "1e3 m"),
        ("500 ft.", 152.4, "500 ft"),
        ("30 CENTIMETER", 0.3, "30 centimeter"),
        ("100 yds", 91.44, "100 yds"),
    ],
)
def test_spellings(written, metres, text):
    assert parse_distance(written) == (pytest.approx(metres), text)


@pytest.mark.parametrize(
    "written",
    [500, None, "", "500", "ft", "-5 m", "0 m", "nan m", "inf m", "1e999 m", "5 ms", "1,5 km", "0,500 km",
     "1,500 km", "5 m 3 cm", "2 degrees", "30000 km", "9" * 100_000 + " m", "1" * 100_000],
    ids=lambda written: str(written)[:12],
)  # fmt: skip
def test_refusals(written):
    with pytest.raises(GsarError, match="distance") as caught:
        parse_distance(written)
    assert len(str(caught.value)) < 300


def test_any_text_gives_a_distance_or_our_error():
    rng = np.random.default_rng(0)
    pieces = [*"0155,.. e-+_\0\n²٣", "00", "m", "m", "ft", "km", "mi", "s", "inf", "İ", "\ud800"]
    read = 0
    for _ in range(20_000):
        try:
            distance = parse_distance(
                "".join(pieces[each] for each in rng.integers(len(pieces), size=rng.integers(6)))
            )
        except GsarError:
            continue
        read += 1
        assert 0 < distance.metres <= 2e7
        assert parse_distance(distance.text) == distance
    assert read > 100
