"""Keeping a search within its memory, and stopping it early."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Condition
from typing import Any

from gsar.base.arrays import Array
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.base.runtime import R, T, in_parallel

FEWER_RULES = "Raise min_count or min_support, lower max_conditions, or name the predictions."


class Budget:
    """Bytes that threads share. A thread waits until its need fits, or until it is alone."""

    def __init__(self, size: int) -> None:
        self.size, self.taken, self.changed = size, 0, Condition()

    @contextmanager
    def holding(self, need: int) -> Iterator[None]:
        with self.changed:
            self.changed.wait_for(lambda: not self.taken or self.taken + need <= self.size)
            self.taken += need
        try:
            yield
        finally:
            with self.changed:
                self.taken -= need
                self.changed.notify_all()


def grown(size: int, most: int) -> int:
    """The next size for a buffer that was too small. Each try repeats work, so near `most` it goes there."""
    return most if 8 * size > most else 4 * size


@contextmanager
def within_memory(advice: str) -> Iterator[None]:
    """Turn a failed allocation into an error with advice."""
    try:
        yield
    except MemoryError as error:
        raise LimitError(
            f"The search ran out of memory before it reached gsar.limits.search_bytes "
            f"({limits.search_bytes:,}) or gsar.limits.rules ({limits.rules:,}). {advice}"
        ) from error


def too_big(advice: str) -> LimitError:
    return limits.refusal("search_bytes", "The bytes that this search needs", advice)


def stoppable(work: Callable[[T], R], tasks: Iterable[T], title: str | None, halt: Array) -> list[R]:
    """`in_parallel` for long tasks whose kernels watch `halt[0]`. Ctrl-C or an error in any task sets it."""

    def halting(run: Callable[..., Any], *arguments: object) -> Any:
        try:
            return run(*arguments)
        except BaseException:
            halt[0] = 1
            raise

    with ThreadPoolExecutor(1) as pool:  # the caller's thread only waits, so it hears Ctrl-C at once
        results: list[R] = halting(
            lambda: pool.submit(in_parallel, partial(halting, work), tasks, title).result()
        )
    return results
