"""Runs a counting strategy over every item's family of sets, on several threads and within the limits."""

from collections.abc import Callable
from queue import Empty, SimpleQueue

import numpy as np

from gsar.base.arrays import Array, Rows
from gsar.base.errors import LimitError
from gsar.base.limits import limits
from gsar.base.names import pick
from gsar.base.runtime import threads
from gsar.mining.apriori import breadth_first
from gsar.mining.fpgrowth import HANDOVER, depth_first
from gsar.mining.prefix_tree import PrefixTree, prefix_tree
from gsar.mining.restraint import Budget, grown, stoppable, too_big
from gsar.mining.space import Space, ranks_of
from gsar.mining.trie import NODE, Trie
from gsar.mining.workspace import (
    HOPELESS,
    SHORT_OF_NODES,
    SHORT_OF_TREE,
    SHORT_OF_WORDS,
    STOPPED,
    Workspace,
    make_workspace,
    workspace_bytes,
)

ALGORITHMS = ("auto", "apriori", "eclat", "fpgrowth")
FEWER_SETS = "Raise min_count or min_support, lower max_size, or ask for closed or maximal sets."
_FIRST_CAPACITY = 1 << 19
_SMALL = 30_000
_Part = tuple[
    Array, Array, Array
]  # of the trie: its ranks, where each one's nodes end, and the nodes as bytes
_BYTES_PER_SET = 2 * NODE.itemsize  # once in a thread's part, and once in the joined trie


class _Search:
    """What the threads of one search share."""

    def __init__(self, rows: Rows, space: Space, algorithm: str, advice: str, listed: bool) -> None:
        self.space, self.algorithm, self.advice = space, algorithm, advice
        self.ranks = np.arange(len(space.items), dtype=np.int32)
        self.tree: PrefixTree = prefix_tree(rows, ranks_of(space.items, rows.width), len(space.items))
        self.spare = limits.search_bytes - self.tree.nbytes
        self.most = min(self.spare // _BYTES_PER_SET, (1 << 31) - 2 - len(space.items))
        self.refusal: Callable[[], LimitError] = lambda: too_big(advice)
        if listed and limits.rules < self.most:
            self.most = limits.rules
            self.refusal = lambda: limits.refusal("rules", "The frequent itemsets", advice)
        self.halt = np.zeros(1, np.int64)
        self.idle: SimpleQueue[tuple[dict[int, int], Workspace]] = SimpleQueue()
        self.found: list[int] = []
        self.budget = Budget(self.spare)

    def _equip(self, capacity: dict[int, int]) -> tuple[dict[int, int], Workspace]:
        return capacity, make_workspace(len(self.ranks), capacity, self.halt, self.most)

    def _first_capacity(self) -> dict[int, int]:
        start = min(_FIRST_CAPACITY, max(64, self.spare // 1000))
        tree = min(len(self.tree.paths) + 1024, 2 * start)
        return {SHORT_OF_NODES: start, SHORT_OF_TREE: tree, SHORT_OF_WORDS: start}

    def _enlarged(self, capacity: dict[int, int], short: int) -> dict[int, int]:
        wanted = 4 * capacity[short]
        if short == SHORT_OF_NODES and self.algorithm != "apriori":  # whose candidates take nodes too
            wanted = grown(capacity[short], self.most - sum(self.found) + 2 * len(self.ranks))
            if wanted <= capacity[short]:
                raise self.refusal()
        for size in wanted, min(wanted, 2 * capacity[short]):
            larger = {**capacity, short: size}
            if workspace_bytes(larger) + sum(self.found) * NODE.itemsize <= self.spare:
                return larger
        raise too_big(self.advice)

    def _count(self, work: Workspace, roots: Array, ends: Array) -> int:
        if self.algorithm == "apriori":
            return breadth_first(self.space, work, self.tree, self.ranks, roots, ends)
        return depth_first(self.space, work, self.tree, self.ranks, HANDOVER[self.algorithm], roots, ends)

    def _families(self, roots: Array) -> list[_Part]:
        try:
            capacity, work = self.idle.get_nowait()
        except Empty:
            capacity, work = self._equip(self._first_capacity())
        parts = []
        while len(roots):
            ends = np.zeros(len(roots), np.int64)
            with self.budget.holding(workspace_bytes(capacity)):
                outcome = self._count(work, roots, ends)
            if outcome == STOPPED:
                return []
            done = np.count_nonzero(ends)
            self.found.append(int(ends.max()))
            if outcome == HOPELESS or sum(self.found) > self.most:
                raise self.refusal()
            if done:
                parts.append((roots[:done], ends[:done], work.nodes[: ends[done - 1]].view(np.uint8).copy()))
                roots = roots[done:]
            if outcome < 0 and not (done and outcome == SHORT_OF_NODES):
                del work
                capacity, work = self._equip(self._enlarged(capacity, outcome))
            work.slots.fill(-1)
        if capacity == self._first_capacity():
            self.idle.put((capacity, work))
        return parts

    def run(self, size: int) -> list[_Part]:
        """Search rows that hold `size` items. A search that fits a small workspace is not worth threads."""
        roots = np.arange(len(self.ranks))[::-1].copy()
        if size < _SMALL <= min(self.most, _FIRST_CAPACITY):
            _, work = self._equip(dict.fromkeys(self._first_capacity(), _SMALL))
            ends = np.zeros(len(roots), np.int64)
            if self._count(work, roots, ends) >= 0:
                return [(roots, ends, work.nodes[: ends[-1]].view(np.uint8))]
        count = min(len(roots), threads() * min(16, 2 + size // _SMALL))
        hands = [roots[hand::count].copy() for hand in range(count)]  # dealt, so as to be of like difficulty
        return [
            part for hand in stoppable(self._families, hands, "Counting itemsets", self.halt) for part in hand
        ]


def frequent_sets(rows: Rows, space: Space, algorithm: str, advice: str, *, listed: bool = False) -> Trie:
    """Every frequent set of the space. If they are to be `listed`, `limits.rules` bounds their number."""
    algorithm, width = pick(algorithm, ALGORITHMS, "algorithm"), len(space.items)
    top, sizes = np.zeros(1 + width, NODE), np.ones(width, np.int64)
    top[0] = rows.total, -1, 0, 1, width
    singles, parts = top[1:], []
    singles["count"], singles["item"] = space.counts, np.arange(width)
    if width > 1 and space.room & 127 > 1:
        found = _Search(rows, space, algorithm, advice, listed).run(len(rows.items.values))
        offset = len(top)
        for roots, ends, part in found:
            begins = np.append(0, ends[:-1])
            sizes[roots] = ends - begins
            singles["children"][roots] = part.view(NODE)["children"][begins]
            singles["down"][roots] = offset + begins - roots
            offset += ends[-1]
            parts.append(part)
    return Trie(np.concatenate([top.view(np.uint8), *parts]).view(NODE), space, sizes)
