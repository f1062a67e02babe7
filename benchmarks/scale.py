"""City past a million events: in memory, and from Parquet through Dask.

Run as `python -m benchmarks.scale [millions from Parquet]`. A hundred million take 2 GB of temporary files.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe
import psutil

from benchmarks.city import CRS, make_city, make_events, mined, ours, related
from benchmarks.harness import best_time, peak_memory


def in_memory():
    print("City in memory, end to end")
    seconds = []
    for n in 1_000_000, 10_000_000:
        city = make_city(n)
        ours(make_city(1000))
        with peak_memory() as peak:
            ours(city)
        seconds.append(best_time(lambda city=city: ours(city), budget=15))
        print(f"  {n:>11,} events{seconds[-1]:9.2f} s {peak[0]:7.0f} MB above the input", flush=True)
    print(f"  ten times the events take {seconds[1] / seconds[0]:.1f}x the time (target: 11x at most)")


def from_parquet(folder, millions):
    city = make_city(1000)
    ours(city)
    files = [str(Path(folder) / f"{number}.parquet") for number in range(millions)]
    with peak_memory() as peak:
        held, start = psutil.Process().memory_info().rss / 1e6, time.perf_counter()
        data = related(city._replace(events=dask.dataframe.read_parquet(files)), crs=CRS)
        rules = mined(data).to_frame()
        seconds = time.perf_counter() - start
    print(
        f"  {len(data):>11,} events{seconds:9.2f} s {held + peak[0]:7.0f} MB in all, "
        f"{seconds / millions:.3f} s a million, {len(rules):,} rules"
    )


def main(millions):
    in_memory()
    print("City from Parquet through Dask, end to end (target: under 4,000 MB, linear time)", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(millions):
            make_events(1_000_000, seed=number).to_parquet(Path(folder) / f"{number}.parquet")
        for size in max(millions // 10, 1), millions:  # each in a new process, whose memory is its own
            code = f"from benchmarks.scale import from_parquet; from_parquet({folder!r}, {size})"
            subprocess.run([sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
