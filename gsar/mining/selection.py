"""Gathering the rules that threads find: all of them up to the limit, or only the best."""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock

import numpy as np

from gsar.base.arrays import Array
from gsar.base.limits import limits
from gsar.base.names import pick
from gsar.base.runtime import T
from gsar.mining.restraint import stoppable

Merit = Callable[[Array], tuple[Array, Array]]  # of a batch: its measure and its tie-break, highest best

# From n(A,C), n(A), n(C) and N as floats.
_MEASURES: dict[str, Callable[[Array, Array, Array, float], Array]] = {
    "lift": lambda both, given, predicted, total: both * total / (given * predicted),
    "confidence": lambda both, given, predicted, total: both / given,
    "support": lambda both, given, predicted, total: both,
    "count": lambda both, given, predicted, total: both,
    "condition_support": lambda both, given, predicted, total: given,
    "condition_count": lambda both, given, predicted, total: given,
    "deployability": lambda both, given, predicted, total: given - both,
}


def merit_by(by: str, total: int, counts: Callable[[Array], Array], *, avoiding: bool = False) -> Merit:
    """Ranks by a measure and then by count. Avoidance prefers low lift or confidence, then expected count."""
    by = pick(by, _MEASURES, "measure", "those that a search can rank by")

    def merit(batch: Array) -> tuple[Array, Array]:
        both, given, predicted = counts(batch).astype(float)
        values = _MEASURES[by](both, given, predicted, float(total))
        if avoiding:
            return -values if by in ("lift", "confidence") else values, given * predicted
        return values, both

    return merit


class _Best:
    """The best `top` columns of the batches offered. Ties go to the earlier task, then the earlier column."""

    def __init__(self, top: int, merit: Merit) -> None:
        self.top, self.merit, self.lock = top, merit, Lock()
        self.held: list[tuple[Array, Array, Array, Array]] = []
        self.size, self.floor = 0, (-np.inf, -np.inf)

    def offer(self, task: int, batch: Array) -> None:
        (values, ties), floor = self.merit(batch), self.floor
        kept = np.flatnonzero((values > floor[0]) | ((values == floor[0]) & (ties >= floor[1])))
        with self.lock:
            self.held.append((batch[:, kept], values[kept], ties[kept], np.full(len(kept), task)))
            self.size += len(kept)
            if self.size > 2 * self.top:
                self.settle()

    def settle(self) -> Array:
        batch, values, ties, tasks = (np.concatenate(each, axis=-1) for each in zip(*self.held, strict=True))
        among = np.arange(len(values))
        if self.top < len(values):
            among = np.flatnonzero(values >= np.partition(values, -self.top)[-self.top])
        order = among[np.lexsort((tasks[among], -ties[among], -values[among]))][: self.top]
        self.held, self.size = [(batch[:, order], values[order], ties[order], tasks[order])], len(order)
        if 0 < len(order) == self.top:
            self.floor = values[order[-1]], ties[order[-1]]
        return self.held[0][0]


def gather(
    batches: Callable[[T], Iterable[Array]],
    tasks: Sequence[T],
    empty: Array,
    advice: str,
    top: int | None = None,
    merit: Merit | None = None,
) -> Array:
    """Join the tasks' batches, which hold a rule in each column: all in order, or the `top` best."""
    best = _Best(top, merit) if top is not None and merit else None
    sizes: list[int] = []
    halt = np.zeros(1, np.int64)

    def work(task: int) -> list[Array]:
        held = []
        for batch in batches(tasks[task]):
            sizes.append(batch.shape[1])
            if top is None or top > limits.rules:
                limits.check("rules", sum(sizes), "The rules that pass", advice)
            if halt[0]:
                break
            if best:
                best.offer(task, batch)
            else:
                held.append(batch)
        return held

    parts = [work(0)] if len(tasks) == 1 else stoppable(work, range(len(tasks)), "Finding rules", halt)
    if best:
        best.offer(0, empty)
        return best.settle()
    return np.concatenate([empty, *(batch for part in parts for batch in part)], axis=1)
