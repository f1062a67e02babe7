"""The City workload from a file to a rule table, beside pandas or geopandas with pyfim.

Run as `python -m benchmarks.files [events] [format ...]`.
"""

import sys
import tempfile
from pathlib import Path

import geopandas
import pandas as pd

from benchmarks.city import CRS, FIELDS, make_city, make_events, ours, peer, totals
from benchmarks.harness import race


def with_points(frame):
    return geopandas.GeoDataFrame(frame[FIELDS], geometry=geopandas.points_from_xy(frame.x, frame.y), crs=CRS)


# By suffix: how to write the events, the peers' quickest way to read them, and the target.
FORMATS = {
    "csv": (
        lambda frame, path: frame.to_csv(path, index=False),
        lambda path: with_points(pd.read_csv(path, engine="pyarrow")),
        5,
    ),
    "parquet": (pd.DataFrame.to_parquet, lambda path: with_points(pd.read_parquet(path)), 5),
    "shp": (
        lambda frame, path: with_points(frame).to_file(path, use_arrow=True),
        lambda path: geopandas.read_file(path, use_arrow=True),
        2,
    ),
}


def compare(n, suffix, folder):
    write, peer_read, target = FORMATS[suffix]
    city, path = make_city(1), Path(folder) / f"events.{suffix}"
    write(make_events(n), path)
    race(
        f"City, {n:,} events: {path.name} to rule table",
        {
            "gsar": lambda: ours(city._replace(events=path), crs=CRS),
            "geopandas + pyfim": lambda: peer(city._replace(events=peer_read(path))),
        },
        answer={"gsar": totals, "geopandas + pyfim": totals},
        targets={"geopandas + pyfim": target} if n == 1_000_000 else {},
    )


def main(n=1_000_000, *suffixes):
    for suffix in suffixes or FORMATS:
        with tempfile.TemporaryDirectory() as folder:
            compare(int(n), suffix, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
