import datetime
import random

import numpy as np
import pandas as pd
import pytest

from gsar.base.errors import GsarError, GsarWarning
from gsar.reading import DAY, MONTH, TIME, YEAR, looks_like_times, parse_times


def parsed(values, dtype=None, **options):
    return parse_times(pd.Series(values, name="when", dtype=dtype), **options).values.astype(str).tolist()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y/%m/%d %H:%M:%S+00",
        "%m/%d/%Y %I:%M:%S %p",
        "%d/%m/%Y %H:%M:%S",
        "%d.%m.%Y, %H:%M:%S",
        "%d %b %Y %H:%M:%S",
        "%d%b%Y:%H:%M:%S",
        "%A, %B %d, %Y at %I:%M:%S%p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y%m%dT%H%M%S",
        "%Y年%m月%d日 %H:%M:%S",
    ],
)
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_spellings_against_strftime(form, dtype):
    rng = random.Random(0)
    moments = [
        datetime.datetime(1960, 1, 1) + datetime.timedelta(0, rng.randrange(2**31)) for _ in range(200)
    ]
    texts = [moment.strftime(form) for moment in moments]
    assert parsed([None, *texts, " "], dtype) == ["NaT", *(moment.isoformat() for moment in moments), "NaT"]
    assert looks_like_times(pd.Series(texts, dtype=dtype))


def test_long_columns_are_parsed_in_pieces():
    moments = np.datetime64("2015-01-01T00:00:00") + np.arange(150_000) * 997
    assert (parse_times(pd.Series(moments.astype(str))).values == moments).all()


def test_the_clock_time_is_taken_as_written():
    fridays = ["2015-01-02T23:30-08:00", "2015-07-03T23:30-07:00"]
    local = ["2015-01-02T23:30:00", "2015-07-03T23:30:00"]
    assert parsed(fridays) == parsed([pd.Timestamp(each) for each in fridays]) == local
    assert parsed(fridays, timezone="UTC") == ["2015-01-03T07:30:00", "2015-07-04T06:30:00"]
    stamps = pd.to_datetime(fridays, utc=True)
    assert parsed(stamps, timezone="America/Los_Angeles") == local
    assert parsed(stamps.tz_convert("America/Los_Angeles")) == local
    with pytest.warns(GsarWarning, match="no UTC offset"):
        assert parsed(local, timezone="Asia/Tokyo") == local
    with pytest.raises(GsarError, match="no time zone 'Spokane'"):
        parsed(fridays, timezone="Spokane")


def test_an_open_order_is_asked_for():
    with pytest.raises(GsarError, match=r"'03/04/2015'.*date_order="):
        parsed(["01/01/2015", "03/04/2015"])
    assert parsed(["03/04/2015"], order="dmy") == ["2015-04-03T00:00:00"]
    assert parsed(["03/04/2015"], order="MDY") == ["2015-03-04T00:00:00"]
    assert parsed(["3/4/2015", "3/13/2015"])[0] == "2015-03-04T00:00:00"
    assert parsed(["03/04/15", "13/04/15", "25/12/15"])[0] == "2015-04-03T00:00:00"
    assert parsed(["15/04/03", "15/04/13"], order="YMD")[0] == "2015-04-03T00:00:00"


def test_precision_is_as_written():
    times = parse_times(pd.Series(["2019", "2019-01", "Jan 2019", "2019-01-05", "2019-01-05 00:00"]))
    assert times.precision.tolist() == [YEAR, MONTH, MONTH, DAY, TIME]
    assert parse_times(pd.Series(pd.to_datetime(["2019-01-05"]))).precision.tolist() == [DAY]
    assert parse_times(pd.Series([datetime.date(2019, 1, 5)])).precision.tolist() == [DAY]
    assert parse_times(pd.Series([2019, 2020])).precision.tolist() == [YEAR, YEAR]


@pytest.mark.parametrize(
    "values",
    [
        ["23:30", "0:00"],
        ["11:30 PM", "12 am"],
        ["23:30-08:00", "24:00"],
        ["2330", "0000"],
        [2330, 0],
        [23.5, 0],
        pd.to_timedelta(["23:30:00", "00:00:00"]),
        [datetime.time(23, 30), datetime.time(0)],
    ],
)
def test_clock_times_have_no_date(values):
    assert parsed(values) == ["1970-01-01T23:30:00", "1970-01-01T00:00:00"]
    assert not parse_times(pd.Series(values)).dated


def test_numbers_as_dates():
    assert parsed([42035.5, None]) == ["2015-01-31T12:00:00", "NaT"]
    assert parsed([20150131]) == ["2015-01-31T00:00:00"]
    assert parsed([1422705600000], timezone="UTC") == ["2015-01-31T12:00:00"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["2015-01-31", "soon"], "'soon'"),
        (["2015-02-29"], "no real date"),
        (["2015-01-01 25:00"], "no real date"),
        (["13/01/2015", "01/13/2015"], "no real date"),
        (["2015-01-31", "23:30"], "no date"),
        ([1422705600], "timezone="),
        ([-5, 900_000], "no dates or times"),
    ],
)
def test_faults_are_named(values, message):
    with pytest.raises(GsarError, match=message):
        parsed(values)


@pytest.mark.parametrize("values", [[], [None], ["Theft"], ["2015-47"], ["2015"], [2015], ["May"], ["1.2.3"]])
def test_what_is_no_time(values):
    assert not looks_like_times(pd.Series(values))


def test_any_text_gives_times_or_our_error():
    rng, found = random.Random(0), 0
    pieces = ["2015", "1", "12", "31", "00", "99", "-", "-", "/", ":", " ", "T", "Z", "pm", "Jan", "+", "é"]
    for _ in range(600):
        try:
            found += len(parsed(["".join(rng.choices(pieces, k=rng.randrange(6)))]))
        except GsarError:
            continue
    assert found > 50
