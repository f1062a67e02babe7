import numpy as np
import pandas as pd
import pytest

import gsar
from tests.worlds import placed, rows

# Other values for every part, so that none is left out as constant.
OTHERS = ["1999-04-06 07:00", "2001-10-13 13:00"]


def parts(*times, **options):
    frame = pd.DataFrame({name: [time, *OTHERS] for name, time in zip("ab", times, strict=False)})
    data = gsar.table(frame, times={"t": list(frame)}, **options)
    return dict(label.removeprefix("t.").split("=") for label in rows(data)[0])


def test_every_part_against_pandas():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("1960-01-01") + pd.to_timedelta(rng.integers(0, 80 * 365 * 1440, 500), "min")
    bands = ["night"] * 6 + ["morning"] * 6 + ["afternoon"] * 6 + ["evening"] * 4 + ["night"] * 2
    expected = [
        {
            f"t.hour={bands[time.hour]}",
            f"t.weekday={time.day_name()}",
            f"t.weekend={'yes' if time.weekday() >= 5 else 'no'}",
            f"t.month={time.month_name()}",
            f"t.season={['winter', 'spring', 'summer', 'autumn'][time.month % 12 // 3]}",
            f"t.year={time.year}",
        }
        for time in when
    ]
    assert rows(gsar.table(pd.DataFrame({"t": when}), times="t")) == expected


def test_only_as_precise_as_written():
    assert parts("2019-01") == {"month": "January", "season": "winter", "year": "2019"}
    assert "hour" not in parts("2019-01-04")
    assert parts(None) == {}


def test_the_clock_is_taken_as_written_unless_a_zone_is_given():
    frame = pd.DataFrame(
        {"t": ["2015-01-09T23:30-08:00", "2015-07-10T23:30-07:00", "2015-07-12T09:00-07:00"]}
    )
    for row in rows(gsar.table(frame, times="t"))[:2]:
        assert {"t.weekday=Friday", "t.hour=night"} <= row
    assert {"t.weekday=Saturday", "t.hour=morning"} <= rows(gsar.table(frame, times="t", timezone="UTC"))[0]


@pytest.mark.parametrize(
    ("start", "end", "kept"),
    [
        ("2015-01-09 23:00", "2015-01-10 05:00", "hour month season year"),  # Friday night
        (
            "2015-01-10 22:00",
            "2015-01-11 06:00",
            "hour weekend month season year",
        ),  # the end is no part of it
        ("2015-01-10 22:00", "2015-01-11 06:01", "weekend month season year"),
        ("2015-01-05 08:00", "2015-01-06 09:00", "weekend month season year"),  # morning at both ends only
        ("2015-01-05 08:00", "2015-01-12 08:00", "month season year"),
        ("2014-12-31 23:00", "2015-01-01 01:00", "hour weekend season"),
        ("2015-01-05 08:00", None, "hour weekday weekend month season year"),
        ("2015-01-05 08:00", "2015-01-05", "weekday weekend month season year"),
        ("2015-01-05 08:00", "2015-01-04 08:00", ""),
    ],
)
def test_a_window_gives_what_holds_throughout(start, end, kept):
    assert set(parts(start, end)) == set(kept.split())


def test_own_hour_bands_may_wrap_midnight():
    hours = {"closing time": ("23:30", 2), "rush": (7, 9), "lunch": (12, 14)}
    assert parts("2015-01-05 01:59", hours=hours)["hour"] == "closing time"
    assert "hour" not in parts("2015-01-05 23:29", hours=hours)
    with pytest.raises(gsar.GsarError, match="overlap"):
        parts("2015-01-05 01:59", hours={"a": (22, 6), "b": (5, 9)})
    with pytest.raises(gsar.GsarError, match="from 0 to 24"):
        parts("2015-01-05 01:59", hours={"a": (22, 30)})


def test_seasons_follow_the_hemisphere():
    events = placed([(0, 0), (0, -9_000_000)], t=["2015-01-05", "2015-01-06"])
    north, south = rows(gsar.relate(events, times="t"))
    assert "t.season=winter" in north
    assert "t.season=summer" in south


def test_a_pile_up_at_midnight_is_noted():
    when = pd.date_range("2015-01-01 00:07", periods=100, freq="101min").to_series()
    assert "00:00" not in str(gsar.table(when.to_frame("t"), times="t").summary())
    when.iloc[:20] = when.iloc[:20].dt.normalize()
    assert "20 of 100 times (20%) are exactly 00:00" in str(
        gsar.table(when.to_frame("t"), times="t").summary()
    )


def test_ambiguous_dates_ask_for_the_order():
    frame = pd.DataFrame({"t": ["03/04/2015", "05/06/2015"]})
    with pytest.raises(gsar.GsarError, match="order"):
        gsar.table(frame, times="t")
    assert "t.month=April" in rows(gsar.table(frame, times="t", date_order="DMY"))[0]


def test_no_rule_restates_the_calendar():
    when = pd.date_range("2015-01-01", periods=730)
    frame = pd.DataFrame({"t": when, "day": when.strftime("%a")})
    found = gsar.mine(gsar.table(frame, fields=["day", "t"]), min_confidence=1)
    assert len(found) == 0
