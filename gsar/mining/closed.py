"""Closed and maximal itemsets, found without visiting the other frequent sets.

The search takes some rows and some barred items, and finds the closed sets of those rows that hold
no barred item. Items that all the rows hold join the set at once. The rest are put in order, and
each in turn narrows the rows and bars those after it, so that no set is reached twice. Large
databases are narrowed as lists of rows, and small ones as bit vectors.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows, starts_of
from gsar.base.limits import limits
from gsar.base.runtime import threads
from gsar.mining.bit_vectors import fill, lay_out
from gsar.mining.compiled import intersect, lean, prefetch, record, signed, sort, step
from gsar.mining.prefix_tree import BRANCH
from gsar.mining.restraint import Budget, grown, stoppable, too_big
from gsar.mining.rows import collapse, holders, item_counts
from gsar.mining.space import ranked
from gsar.mining.workspace import SHORT_OF_NODES, SHORT_OF_WORDS, STOPPED

ADVICE = "Raise min_count or min_support, or lower max_size."
_TOO_LARGE = -10  # for bit vectors
_MOST_WORDS = 1 << 21
_FIRST_CAPACITY = 1 << 15
_SET_BYTES, _WORD_BYTES = 40, 28  # of a workspace: for each set of six items, and each word of vectors
_VECTOR = 0xFFFFFFFF  # the part of a key that numbers a vector; the part above puts frequent items first

# Vectors `first` to `stop` belong to the level; their keys list the open items, and from `barred` the barred.
_LEVEL = record(first=np.int64, barred=np.int64, stop=np.int64, next=np.int64, length=np.int64)


class _Goal(NamedTuple):
    min_count: int
    max_size: int
    maximal: bool
    most_words: int
    halt: Array


class _Work(NamedTuple):
    totals: Array  # by item; 0 between uses
    slots: Array  # by item; -1 between uses
    seen: Array
    path: Array  # the set in hand
    levels: Array
    base: Array
    planes: Array
    words: Array
    items: Array  # by vector
    counts: Array
    keys: Array
    found: Array  # the sets, end to end
    ends: Array  # by set, from 1; ends[0] is 0
    found_counts: Array


@step
def _report(work: _Work, names: Array, sets: int, length: int, count: int) -> int:
    start = work.ends[sets]
    if start + length > len(work.found) or sets == len(work.found_counts):
        return SHORT_OF_NODES
    for place in range(length):
        work.found[start + place] = names[work.path[place]]
    sort(work.found[start : start + length])
    work.ends[sets + 1], work.found_counts[sets] = start + length, count
    return sets + 1


@step
def _look_ahead(work: _Work, goal: _Goal, level: Array, size: int) -> int:
    """The count of the set with all its open items if that is maximal, 0 if only frequent, and else -1."""
    words, spare, count = work.words, work.words[size:], 0
    shared = words[(work.keys[level["barred"] - 1] & _VECTOR) * size :]
    for place in range(level["barred"] - 1, level["first"] - 1, -1):
        count = intersect(shared, words[(work.keys[place] & _VECTOR) * size :], words[:size], spare)
        if count < goal.min_count:
            return -1
        shared = spare
    for vector in range(level["barred"], level["stop"]):
        other = words[(work.keys[vector] & _VECTOR) * size :]
        if intersect(shared, other, words[:size], words[level["stop"] * size :]) >= goal.min_count:
            return 0
    return count


@step
def _narrow(work: _Work, goal: _Goal, above: Array, level: Array, size: int) -> int:
    """Make `level` from the next open item of the level above. Returns its count, or 0 if it has no set."""
    words, keys, chosen = work.words, work.keys, above["next"]
    own = keys[chosen] & _VECTOR
    count, length, top, opened = signed(work.counts[own]), above["length"] + 1, above["stop"], 0
    work.path[length - 1] = work.items[own]
    for turn in range(above["stop"] - above["first"] - 1):  # the barred items first, which may end it
        place = chosen + 1 + turn
        barred = place < above["stop"]
        other = keys[place if barred else place - above["stop"] + above["first"]] & _VECTOR
        shared = intersect(words[own * size :], words[other * size :], words[:size], words[top * size :])
        if shared == count:
            if barred:
                return 0
            work.path[length] = work.items[other]
            length += 1
        elif shared >= goal.min_count:
            work.items[top], work.counts[top] = work.items[other], shared
            keys[top] = _key(shared, count, barred, signed(top))
            opened += not barred
            top += 1
    level["first"], level["barred"], level["stop"] = above["stop"], above["stop"] + opened, top
    level["length"] = length
    return count


@step
def _key(count: int, total: int, barred: bool, vector: int) -> int:
    return (1 << 30 if barred else int((1 - count / total) * 1e9)) << 32 | vector


@step
def _descend(work: _Work, goal: _Goal, names: Array, sets: int, count: int, size: int) -> int:
    """Report the set of level 0, which has this count, and those below it."""
    levels, depth = work.levels, 0
    while True:
        level = levels[depth]
        if goal.halt[0]:
            return STOPPED
        if (2 * level.stop - level.first + 1) * size > len(work.words):
            return SHORT_OF_WORDS
        level.next, length = level.barred, level.length
        if length < goal.max_size and level.barred > level.first:
            sort(work.keys[level.first : level.stop])
            level.next = level.first
        if goal.maximal and level.stop > level.first:
            count = _look_ahead(work, goal, level, size) if level.next < level.barred else 0
            if count >= 0:
                for place in range(level.next, level.barred):
                    work.path[length] = work.items[work.keys[place] & _VECTOR]
                    length += 1
                level.next = level.barred
        if count > 0 and length <= goal.max_size:
            sets = _report(work, names, sets, length, count)
            if sets < 0:
                return sets
        count = 0
        while not count:
            while levels[depth].next == levels[depth].barred:
                depth -= 1
                if depth < 0:
                    return sets
            count = _narrow(work, goal, levels[depth], levels[depth + 1], size)
            levels[depth].next += 1
        depth += 1


@step
def _family(work: _Work, goal: _Goal, rows: Rows, holding: Array, names: Array, root: int, sets: int) -> int:
    """Add the sets of the rows `holding` the root, with later items barred. Returns how many there are."""
    starts, source = rows.items
    base, totals, total, length, seen = work.base[: len(holding)], work.totals, signed(0), 0, 0
    for number in range(len(base)):
        row, run = holding[number], base[number]
        run.start, run.stop, run.weight = starts[row], starts[row + 1], rows.weights[row]
    for number in range(len(base)):
        prefetch(source, base[min(number + 12, len(base) - 1)].start)
        run = base[number]
        total += run.weight
        length += signed(run.stop) - run.start
        for item in source[run.start : run.stop]:
            work.seen[seen] = item
            seen += totals[item] == 0
            totals[item] += run.weight
    level, top, opened, covered = work.levels[0], 2, 0, False
    level.length = 0
    for item in work.seen[:seen]:
        if totals[item] == total:
            covered |= item > root
            work.path[level.length] = item
            level.length += 1
        elif totals[item] >= goal.min_count:
            work.items[top], work.counts[top] = item, totals[item]
            work.keys[top] = _key(totals[item], total, item > root, signed(top))
            opened += item < root
            top += 1
        totals[item] = 0
    if covered:
        return sets
    level.first, level.barred, level.stop = 2, 2 + opened, top
    size = lay_out(base, work.planes) if opened else 0
    if size > 16 and (top * size > goal.most_words or opened * top * size > goal.most_words + 50 * length):
        return _TOO_LARGE
    if top * size > len(work.words):
        return SHORT_OF_WORDS
    if opened:
        for vector in range(2, top):
            work.slots[work.items[vector]] = vector - 2
        fill(source, base, work.slots, work.planes, size, work.words[: top * size])
        for vector in range(2, top):
            work.slots[work.items[vector]] = -1
    return _descend(work, goal, names, sets, total, size)


@lean
def _families(
    work: _Work, goal: _Goal, rows: Rows, holding: Ragged, names: Array, roots: Array, large: Array
) -> tuple[int, int, int]:
    """Returns the number of roots finished, the number of sets that they gave, and why it ended."""
    sets = signed(0)
    for number in range(len(roots)):
        root = roots[number]
        held = holding.values[holding.starts[root] : holding.starts[root + 1]]
        outcome = _family(work, goal, rows, held, names, root, sets)
        if outcome == _TOO_LARGE:
            large[root] = True
        elif outcome < 0:
            return number, sets, outcome
        else:
            sets = outcome
    return len(roots), sets, 0


def _equip(width: int, longest: int, room: int, words: int) -> _Work:
    vectors, sets = words + width + 2, min(room, limits.rules + 1)
    return _Work(
        np.zeros(width, np.int64),
        np.full(width, -1, np.int32),
        np.empty(width + 1, np.int32),
        np.empty(width, np.int32),
        np.empty(width + 2, _LEVEL),
        np.empty(longest, BRANCH),
        np.empty(64, np.int64),
        np.empty(words, np.int64),
        np.empty(vectors, np.int32),
        np.empty(vectors, np.int64),
        np.empty(vectors, np.int64),
        np.empty(6 * room, np.int32),
        np.zeros(sets + 1, np.int64),
        np.empty(sets, np.int64),
    )


class _Search:
    def __init__(self, goal: _Goal) -> None:
        self.goal, self.budget = goal, Budget(limits.search_bytes)
        self.sizes: list[tuple[int, int]] = []  # of each part so far: its sets and its items

    def _check(self, sets: int, items: int, words: int = 0) -> None:
        """Refuse if so many more sets and items, with so many words of vectors, would pass a limit."""
        sets, items = map(sum, zip((sets, items), *self.sizes, strict=True))
        limits.check("rules", sets, "The itemsets", ADVICE)
        if _SET_BYTES * max(sets, items // 6) + _WORD_BYTES * words > limits.search_bytes:
            raise too_big(ADVICE)

    def _run(
        self, rows: Rows, holding: Ragged, names: Array, roots: Array, large: Array
    ) -> list[tuple[Ragged, Array]]:
        parts, room, words = [], _FIRST_CAPACITY, _FIRST_CAPACITY
        longest = int((holding.starts[roots + 1] - holding.starts[roots]).max())
        while len(roots):
            work = _equip(rows.width, longest, room, words)
            with self.budget.holding(_SET_BYTES * room + _WORD_BYTES * words):
                done, sets, outcome = _families(work, self.goal, rows, holding, names, roots, large)
            if outcome == STOPPED:
                break
            ends, roots = work.ends[: sets + 1].copy(), roots[done:]
            written = int(work.ends.argmax())  # with those of the root that was cut short
            words *= 4 if outcome == SHORT_OF_WORDS else 1
            self._check(written, int(work.ends[written]), words if outcome == SHORT_OF_WORDS else 0)
            self.sizes.append((sets, int(ends[-1])))
            parts.append((Ragged(ends, work.found[: ends[-1]].copy()), work.found_counts[:sets].copy()))
            if outcome == SHORT_OF_NODES and not done:
                room = grown(room, limits.search_bytes // _SET_BYTES + rows.width + 2)
        return parts

    def within(
        self, rows: Rows, names: Array, opened: Array, title: str | None
    ) -> list[tuple[Ragged, Array]]:
        """The sets of these rows that hold only items of the mask `opened`, in parts."""
        counts, goal, parts = item_counts(rows), self.goal, []
        items = np.flatnonzero(counts >= goal.min_count)
        items = items[np.lexsort((-counts[items], ~opened[items]))]
        everywhere = items[counts[items] == rows.total]
        if 0 < len(everywhere) <= goal.max_size and (len(everywhere) == len(items) or not goal.maximal):
            self._check(1, len(everywhere))
            self.sizes.append((1, len(everywhere)))
            parts.append((Ragged.of([sorted(names[everywhere])]), np.array([rows.total])))
        roots = np.arange(len(everywhere), np.count_nonzero(opened[items]))
        if not len(roots):
            return parts
        rows = collapse(Rows(ranked(rows.items, items, rows.width), rows.weights, len(items)))
        holding, names, large = holders(rows.items, rows.width), names[items], np.zeros(len(items), bool)
        tasks = np.array_split(
            roots, min(len(roots), threads() * min(16, 1 + len(rows.items.values) // 5_000))
        )
        found = stoppable(lambda task: self._run(rows, holding, names, task, large), tasks, title, goal.halt)
        parts += [part for each in found for part in each]
        for root in np.flatnonzero(large).tolist():
            parts += self.within(rows.take(holding.at(root)), names, np.arange(rows.width) <= root, None)
        return parts


def closed_sets(rows: Rows, min_count: int, max_size: int, *, maximal: bool) -> tuple[Ragged, Array]:
    """The closed or maximal sets that have at most `max_size` items, and their counts."""
    search = _Search(_Goal(int(min_count), int(max_size), maximal, _MOST_WORDS, np.zeros(1, np.int64)))
    everything = np.arange(rows.width, dtype=np.int32)
    parts = search.within(rows, everything, np.ones(rows.width, bool), "Finding itemsets")
    parts.append((Ragged(starts_of(everything[:0]), everything[:0]), np.zeros(0, np.int64)))
    return Ragged.joined([sets for sets, _ in parts]), np.concatenate([counts for _, counts in parts])
