"""Times several ways of doing one job, side by side, and prints the ratios."""

import gc
import os
import threading
import time
from contextlib import contextmanager

import psutil


def best_time(run, repeats=3, budget=4.0):
    """The shortest of a few runs. Slow work is run fewer times, and very quick work more."""
    times = []
    while not times or (sum(times) < budget and (len(times) < repeats or sum(times) < 0.2)):
        gc.collect()
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


@contextmanager
def peak_memory():
    """Yields a list whose one value becomes the peak growth of resident memory, in MB."""
    release_memory()
    process, done, peak = psutil.Process(), threading.Event(), [0.0]
    before = process.memory_info().rss

    def look():
        peak[0] = max(peak[0], (process.memory_info().rss - before) / 1e6)

    def watch():
        while not done.wait(0.002):
            look()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()
        look()


def release_memory():
    """Hand freed memory back, so that the next run's growth is its own."""
    import ctypes
    import platform

    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def race(title, runs, *, answer=None, same=None, targets=None, repeats=3):
    """Warm up and time each of `runs` (name -> function), gsar first. Returns the seconds by name.

    `answer` maps a name to a function that puts its result in a common form (`len` for the names that it
    lacks), and `same` compares two of those (== by default). `targets` maps a peer to the wanted ratio.
    """
    first, answers, memory, seconds = next(iter(runs)), {}, {}, {}
    runs[first]()  # loads the compiled kernels, which is no part of the job's memory
    for name, run in runs.items():
        with peak_memory() as peak:
            result = run()
        memory[name], answers[name] = peak[0], (answer or {}).get(name, len)(result)
        del result
        agree = same(answers[first], answers[name]) if same else answers[first] == answers[name]
        if not agree:
            raise AssertionError(f"{title}: {name} and {first} give different results")
    for name, run in runs.items():
        seconds[name] = best_time(run, repeats)
    print(title)
    for name in runs:
        line = f"  {name:<22}{seconds[name]:9.4f} s {memory[name]:7.0f} MB"
        if name != first:
            ratio, target = seconds[name] / seconds[first], (targets or {}).get(name)
            line += f" {ratio:7.1f}x"
            line += f"  (target {target}x{'' if ratio >= target else ', MISSED'})" if target else ""
        print(line, flush=True)
    return seconds


def hardware():
    return f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"
