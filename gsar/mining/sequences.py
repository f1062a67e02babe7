"""Frequent sequences of itemsets, by PrefixSpan (Pei and others, 2001) with gaps and windows.

The items of all steps lie end to end, so a place in that array says which item, of which step, of which
history. Limits in time are turned into ranges of places beforehand, and the search itself sees no times.
"""

from collections.abc import Iterator
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.limits import limits
from gsar.base.runtime import in_parallel, kernel, threads
from gsar.mining.compiled import lean, record, step

# A way in which a sequence occurs: in `unit`, ending at `place`, and free to go on up to `limit`.
ENDING = record(unit=np.int32, place=np.int32, limit=np.int32)
# A sequence is its parent and one more item, which either opens a new step (size 1) or joins the last.
# `length` counts its steps, `size` the items of its last step, and `depth` all its items.
NODE = record(**dict.fromkeys(["parent", "root", "item", "length", "size", "depth", "count"], np.int32))
PENDING = record(node=np.int64, start=np.int64, stop=np.int64)  # a sequence to extend, and its endings
TALLY = record(units=np.int32, last_unit=np.int32, endings=np.int64)

_SLICE = 20_000_000  # places scanned between looks at the limits and at Ctrl-C
_ADVICE = "Raise min_support or min_count, or set max_length, max_gap or window."
_NEVER = 2**62


class Steps(NamedTuple):
    """Steps in order of history and then of time. Two at one time never follow each other."""

    history: Array  # int32
    time: Array  # int64
    items: Ragged  # ascending within each step
    width: int

    def following(self, span: int | None) -> Array:
        """For each step, the first that comes more than `span` later, or else belongs to the next history."""
        return _first_past(self.history, self.time, _NEVER if span is None else min(span, _NEVER))


class Bounds(NamedTuple):
    min_count: int
    max_length: int | None = None  # steps in a sequence
    max_size: int | None = None  # items in a step
    max_gap: int | None = None  # from one step to the next
    window: int | None = None  # from the first step to the last
    per_occurrence: bool = False  # count the steps at which a sequence begins, rather than the histories


class Places(NamedTuple):
    """By place: its item, where its step ends, and the range of places that may follow it."""

    item: Array
    step_end: Array
    begin: Array
    end: Array


class Work(NamedTuple):
    """One search between calls of the kernel. `used` holds how many nodes and pending sequences there are."""

    nodes: Array
    pending: Array
    endings: Array
    tallies: Array  # by extension: twice its item, plus one if it opens a step
    touched: Array
    used: Array


@kernel
def _first_past(history: Array, time: Array, span: int) -> Array:
    found, other = np.empty(len(time), np.int64), 0
    for at in range(len(time)):
        while other < len(time) and history[other] <= history[at]:
            if other > at and time[other] - time[at] > span:
                break
            other += 1
        found[at] = other
    return found


@step
def _ranges(places: Places, endings: Array, at: int, joins: bool, opens: bool) -> tuple[Any, ...]:
    """The places whose items can join an ending's step, and those that can open the next.

    A later ending of the same unit allows all that an earlier one does, so no place is met twice.
    """
    place = np.int64(endings[at].place)
    begin, end = np.int64(places.begin[place]), np.int64(min(places.end[place], endings[at].limit))
    if at + 1 < len(endings) and endings[at + 1].unit == endings[at].unit:
        end = min(end, np.int64(places.begin[endings[at + 1].place]))
    return place + 1, np.int64(places.step_end[place]) if joins else 0, begin, end if opens else 0


@lean
def _extend(places: Places, work: Work, min_count: int, max_length: int, max_size: int) -> int:
    """Extend pending sequences, depth first, for a while. Returns how many endings need room, or 0."""
    nodes, pending, tallies, touched, used = work.nodes, work.pending, work.tallies, work.touched, work.used
    scanned = 0
    while used[1] and scanned < _SLICE and used[0] + len(tallies) <= len(nodes):
        if used[1] + len(tallies) > len(pending):
            break
        parent, top = pending[used[1] - 1].node, pending[used[1] - 1].stop
        endings = work.endings[pending[used[1] - 1].start : top]
        joins, opens, seen = nodes[parent].size < max_size, nodes[parent].length < max_length, 0
        for at in range(len(endings)):
            ranges, unit = _ranges(places, endings, at, joins, opens), endings[at].unit
            for opening in range(2):
                items = places.item[ranges[2 * opening] : ranges[2 * opening + 1]]
                scanned += len(items)
                for at_item in range(len(items)):
                    extension = np.uint32(2 * items[at_item] + opening)
                    tally = tallies[extension]
                    touched[np.uint32(seen)] = extension
                    met = tally.endings
                    seen += met == 0
                    tally.units += (tally.last_unit != unit) | (met == 0)
                    tally.last_unit, tally.endings = unit, met + 1
        kept, needed = 0, top
        for extension in touched[:seen]:
            if tallies[extension].units >= min_count:
                touched[kept] = extension
                kept += 1
                needed += tallies[extension].endings
            else:
                tallies[extension].units = tallies[extension].endings = 0
        fits = needed <= len(work.endings)
        if fits:
            used[1] -= 1
            _add_children(work, parent, touched[:kept], top)
            for at in range(len(endings) if kept else 0):
                ranges = _ranges(places, endings, at, joins, opens)
                unit, limit = endings[at].unit, endings[at].limit
                for opening in range(2):
                    for place in range(ranges[2 * opening], ranges[2 * opening + 1]):
                        tally = tallies[np.uint32(2 * places.item[np.uint32(place)] + opening)]
                        if tally.units:
                            child = work.endings[np.uint64(tally.endings)]
                            child.unit, child.place, child.limit = unit, place, limit
                            tally.endings += 1
        for extension in touched[:kept]:
            tallies[extension].units = tallies[extension].endings = 0
        if not fits:
            return int(needed)
    return 0


@step
def _add_children(work: Work, parent: int, extensions: Array, top: int) -> None:
    """Record the frequent extensions, and point each one's tally at where its endings are to go."""
    above = work.nodes[parent]
    for extension in extensions:
        tally, node, todo = work.tallies[extension], work.nodes[work.used[0]], work.pending[work.used[1]]
        opening = extension & 1
        node.parent, node.root, node.item, node.count = parent, above.root, extension >> 1, tally.units
        node.length, node.size = above.length + opening, 1 if opening else above.size + 1
        node.depth = above.depth + 1
        todo.node, todo.start, todo.stop = work.used[0], top, top + tally.endings
        tally.endings, top = top, todo.stop
        work.used[0] += 1
        work.used[1] += 1


def find_sequences(steps: Steps, bounds: Bounds) -> Array:
    """Every frequent sequence as a NODE, parents first, in an order that no number of threads changes."""
    places, firsts, counts = _prepare(steps, bounds)
    roots = np.flatnonzero(counts >= bounds.min_count)
    by_item = Ragged.grouped(
        places.item.astype(np.min_scalar_type(steps.width)), np.arange(len(firsts)), steps.width
    )
    tasks = min(len(roots), 1 if len(firsts) < 2000 else 8 * threads())
    found, halted = [0] * tasks, Event()

    def search(task: int) -> Array:
        mine = roots[task::tasks]
        for nodes in _search(places, firsts, by_item.take(mine), mine, counts, bounds):
            found[task] = len(nodes)
            limits.check("rules", sum(found), "There are too many frequent sequences", _ADVICE)
            if halted.is_set():
                break
        return nodes

    parts = in_parallel(search, range(tasks), "Finding sequences", stop=halted.set)
    nodes = np.concatenate([np.empty(0, NODE), *parts])
    parents = nodes["parent"] + np.repeat(starts_of(np.array(found, int))[:-1], found)
    order = np.argsort(nodes["root"].astype(np.min_scalar_type(steps.width)), kind="stable")
    moved_to = np.empty(len(nodes), np.int32)
    moved_to[order] = np.arange(len(nodes))
    nodes["parent"] = np.where(nodes["parent"] < 0, -1, moved_to[parents])
    return nodes.take(order)


def _prepare(steps: Steps, bounds: Bounds) -> tuple[Places, Array, Array]:
    """The places; for each, the ending of its item alone; and each item's count."""
    starts, owner = steps.items.starts.astype(np.int32), steps.items.owners()
    places = Places(
        steps.items.values,
        starts[1:][owner],
        starts[steps.following(0)][owner],
        starts[steps.following(bounds.max_gap)][owner],
    )
    firsts = np.empty(len(owner), ENDING)
    firsts["unit"] = owner if bounds.per_occurrence else steps.history[owner]
    firsts["place"], firsts["limit"] = np.arange(len(owner)), starts[steps.following(bounds.window)][owner]
    return places, firsts, _count_units(places.item, np.ascontiguousarray(firsts["unit"]), steps.width)


@kernel
def _count_units(items: Array, units: Array, width: int) -> Array:
    counts, last_unit = np.zeros(width, np.int64), np.zeros(width, np.int64)
    for place in range(len(items)):
        counts[items[place]] += last_unit[items[place]] != units[place] + 1
        last_unit[items[place]] = units[place] + 1
    return counts


def _search(
    places: Places, firsts: Array, occurrences: Ragged, roots: Array, counts: Array, bounds: Bounds
) -> Iterator[Array]:
    """The sequences that begin with the items `roots`: all found so far, after each slice of work."""
    extensions = 2 * len(counts)
    nodes, pending = np.ones(len(roots), NODE), np.empty(len(roots), PENDING)
    nodes["parent"], nodes["root"], nodes["item"], nodes["count"] = -1, roots, roots, counts[roots]
    pending["node"], pending["start"] = np.arange(len(roots)), occurrences.starts[:-1]
    pending["stop"] = occurrences.starts[1:]
    endings, tallies = firsts.take(occurrences.values), np.zeros(extensions, TALLY)
    touched, used = np.empty(extensions + 1, np.uint32), np.full(2, len(roots), np.int64)
    sizes, needed = (
        [min(most or _NEVER, _NEVER) for most in (bounds.max_length, bounds.max_size)],
        2 * len(endings),
    )
    while used[1]:
        memory = needed * ENDING.itemsize * threads()
        limits.check("search_bytes", memory, "The search for sequences needs too much memory", _ADVICE)
        nodes, pending = _grown(nodes, used[0] + extensions), _grown(pending, used[1] + extensions)
        endings = _grown(endings, needed)
        needed = _extend(
            places, Work(nodes, pending, endings, tallies, touched, used), bounds.min_count, *sizes
        )
        yield nodes[: used[0]]


def _grown(array: Array, needed: int) -> Array:
    if needed <= len(array):
        return array
    larger = np.empty(2 * needed, array.dtype)
    larger[: len(array)] = array
    return larger
