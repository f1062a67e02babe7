import os
import signal

import dask
import dask.dataframe
import dask_geopandas
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import gsar
from gsar.encoding import partitions
from tests.worlds import CRS, town

EVENTS, TRACTS, STREETS = town(events=4000)
EVENTS = EVENTS.sort_values("when").assign(
    group=lambda frame: frame.kind.replace({"Drugs": "other", "Robbery": "other"})
)
PLAIN = pd.DataFrame(EVENTS.drop(columns="geometry")).assign(x=EVENTS.geometry.x, y=EVENTS.geometry.y)


def related(events, **options):
    return gsar.relate(
        events,
        gsar.within(TRACTS, name="tract", fields="density"),
        gsar.close_to(
            STREETS, ["50 m", "200 m"], name="street", label="name", fields="traffic", aggregate="max"
        ),
        gsar.nearest(STREETS, name="road"),
        times="when",
        **options,
    )


def table_of(data):
    return gsar.mine(data, max_conditions=2).to_frame()


@pytest.fixture(scope="module")
def expected():
    return table_of(related(EVENTS))


def test_the_rules_are_those_in_memory(expected):
    frame = dask_geopandas.from_geopandas(EVENTS, npartitions=7, sort=False)
    data = related(frame)
    pd.testing.assert_frame_equal(table_of(data), expected)
    pd.testing.assert_frame_equal(data.summary().transformations, related(EVENTS).summary().transformations)
    assert data.catalog.nested == related(EVENTS).catalog.nested


def test_from_parquet_with_empty_and_unlocated_partitions(tmp_path, expected):
    lost = PLAIN.head(3).assign(x=np.nan)
    for number, part in enumerate([PLAIN.head(0), lost, PLAIN[:10], PLAIN.head(0), PLAIN[10:]]):
        part.to_parquet(tmp_path / f"{number}.parquet", index=False)
    with pytest.warns(gsar.GsarWarning, match="3 of 4,003 events"):
        data = related(dask.dataframe.read_parquet(tmp_path), crs=CRS)
    pd.testing.assert_frame_equal(table_of(data), expected)


def test_what_needs_every_event_says_so(monkeypatch):
    monkeypatch.setattr(partitions, "SAMPLE_ROWS", 500)
    data = related(dask.dataframe.from_pandas(PLAIN, npartitions=3, sort=False), crs=CRS)
    found = gsar.mine(data.where(kind=["Drugs", "Theft"]), max_conditions=1)
    assert 400 < len(data.sample) < 600
    assert f"random sample of {len(data.sample)} rows" in str(found.summary())
    assert len(found.predict(EVENTS.head())) == 5
    assert found.explore() is not None
    for call in found.test, lambda: found.events(1):
        with pytest.raises(gsar.GsarError, match="needs every event"):
            call()


def test_too_many_distinct_rows(monkeypatch):
    monkeypatch.setattr(gsar.limits, "distinct_rows", 100)
    with pytest.raises(gsar.LimitError, match="distinct_rows"):
        related(dask.dataframe.from_pandas(PLAIN, npartitions=3, sort=False), crs=CRS)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_on_a_cluster_that_loses_a_worker(tmp_path, expected):
    marker = tmp_path / "killed"

    def kill_once(part, partition_info=None):
        if partition_info["number"] == 4 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    frame = dask.dataframe.from_pandas(PLAIN, npartitions=6, sort=False)
    frame = frame.map_partitions(kill_once, meta=frame._meta)
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path,
        "silence_logs": 50,
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster),
    ):
        data = related(frame, crs=CRS)
    assert int(marker.read_text()) != os.getpid()
    pd.testing.assert_frame_equal(table_of(data), expected)
