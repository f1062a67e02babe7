"""Compiled kernels, the threads that run them, and progress."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from tqdm import tqdm

from gsar.base.errors import GsarError

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

# In a kernel, an unsigned index spares the test for a negative one.
unsigned = cast(Callable[[Any], int], np.uint64)

_QUIET_SECONDS = 2
_thread_limit: int | None = None


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    try:
        return cast(F, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
    except RuntimeError:  # Numba found no folder that it may write its cache to
        return cast(F, numba.njit(nogil=True, error_model="numpy")(function))


def inline(function: F) -> F:
    """A helper of kernels, which Python never calls. It compiles faster for lacking that entry."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(forceinline=True, error_model="numpy", **options)(function))


def set_threads(count: int | None) -> None:
    """Use at most `count` threads. `None` restores the default: `GSAR_THREADS`, or else every core."""
    global _thread_limit
    if count is not None and (not isinstance(count, int) or count < 1):
        raise GsarError(f"The number of threads must be a whole number from 1 up, not {count!r}.")
    _thread_limit = count


def threads() -> int:
    """How many threads work may use."""
    if _thread_limit:
        return _thread_limit
    if setting := os.environ.get("GSAR_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise GsarError(f"GSAR_THREADS must be a whole number from 1 up, not {setting!r}.")
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def progress(title: str | None, total: int | None) -> Any:
    """A bar that shows only for long work, and only in a terminal or a notebook."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(desc=title, total=total, delay=_QUIET_SECONDS, leave=False, disable=not (title and watched))


def spans(length: int, smallest: int = 32_768, largest: int = 1_000_000) -> list[tuple[int, int]]:
    """Cut `range(length)` into (start, stop) pieces: a few per thread, unless they would be tiny."""
    pieces = max(1, min(2 * threads(), length // smallest), -(-length // largest))
    return list(pairwise(length * piece // pieces for piece in range(pieces + 1)))


def in_parallel(
    work: Callable[[T], R],
    tasks: Iterable[T],
    title: str | None = None,
    stop: Callable[[], None] | None = None,
) -> list[R]:
    """`work(task)` for each task, in order, on several threads.

    Ctrl-C or an error drops the tasks that have not begun. Keep each well under a second, or else pass a
    `stop` that makes those under way end soon.
    """
    todo = list(tasks)
    if len(todo) <= 1 and stop is None:
        return [work(task) for task in todo]
    pool = ThreadPoolExecutor(threads())
    try:
        return list(_counted(pool.map(work, todo), title, len(todo)))
    finally:
        if stop is not None:
            stop()
        pool.shutdown(cancel_futures=True)


def _counted(results: Iterator[R], title: str | None, total: int) -> Iterator[R]:
    with progress(title, total) as bar:
        for result in results:
            yield result
            bar.update()
