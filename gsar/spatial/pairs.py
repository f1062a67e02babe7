"""The result of a join, and ways to combine and thin it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.base.runtime import in_parallel, inline, kernel, spans


class Pairs(NamedTuple):
    features: Ragged  # for each event, positions in the layer
    distances: Array | None = None  # metres, beside `features.values`

    def keep(self, wanted: Array) -> "Pairs":
        return Pairs(self.features.keep(wanted), None if self.distances is None else self.distances[wanted])

    def pick(self, starts: Array, entries: Array) -> "Pairs":
        """New lists, made of the pairs at `entries`."""
        distances = None if self.distances is None else self.distances[entries]
        return Pairs(Ragged(starts, self.features.values[entries]), distances)

    def at_zero(self, measured: bool = True) -> "Pairs":
        """These pairs as shapes that meet, with distances if they are to be `measured`."""
        return Pairs(self.features, np.zeros(len(self.features.values)) if measured else None)

    def gathered(self, owners: Array, length: int) -> "Pairs":
        """The lists of each of `length` owners end to end, where `owners` ascends and names one per list."""
        if len(owners) == length and (owners == np.arange(length)).all():
            return self
        starts = self.features.starts[starts_of(np.bincount(owners, minlength=length))]
        return Pairs(Ragged(starts, self.features.values), self.distances)

    def transposed(self, length: int) -> "Pairs":
        """For each of `length` features, its events in ascending order."""
        starts, values = self.features
        entries = values.astype(np.int64) << 32 | np.arange(len(values))
        entries.sort()
        events = Pairs(Ragged(starts, self.features.owners().astype(np.int32)), self.distances)
        return events.pick(starts_of(np.bincount(values, minlength=length)), entries & 0xFFFFFFFF)

    @staticmethod
    def none(length: int, measured: bool = False) -> "Pairs":
        return Pairs(Ragged(np.zeros(length + 1, np.int64), np.empty(0, np.int32))).at_zero(measured)

    @staticmethod
    def joined(parts: Sequence["Pairs"]) -> "Pairs":
        """The events of each part in turn."""
        if len(parts) == 1:
            return parts[0]
        starts, done = np.zeros(sum(part.features.length for part in parts) + 1, np.int64), 0
        for (part_starts, _), _ in parts:
            np.add(part_starts[1:], starts[done], out=starts[done + 1 : done + len(part_starts)])
            done += len(part_starts) - 1
        features = Ragged(starts, np.concatenate([part.features.values for part in parts]))
        distances = [part.distances for part in parts if part.distances is not None]
        return Pairs(features, np.concatenate(distances) if distances else None)


def check_size(pairs: int, name: str) -> None:
    what = f"Layer {name!r} gives at least {pairs:,} event-feature pairs"
    limits.check("pairs", pairs, what, "Use a shorter distance, fewer features, or nearest or count instead.")


def merged(parts: Sequence[Pairs], codes: Array) -> Pairs:
    """For each event, one feature per code from all the parts: the nearest, then the first in the layer."""
    filled = [part for part in parts if len(part.features.values)] or parts[:1]
    whole, length = Pairs.joined(filled), parts[0].features.length
    starts = np.sum([part.features.starts for part in filled], axis=0)
    entries = np.empty(starts[-1], np.int64)
    distances = np.empty(0) if whole.distances is None else whole.distances
    sizes, width = np.empty(length, np.int64), int(codes.max(initial=0)) + 1

    def work(span: tuple[int, int]) -> Array:
        own, slots = entries[starts[span[0]] : starts[span[1]]], np.full(width, -1, np.int64)
        return own[: _best_by_code(whole.features, distances, codes, *span, slots, sizes, own)]

    kept = np.concatenate(in_parallel(work, spans(length)))
    return whole.pick(starts_of(sizes), kept)


@kernel
def _best_by_code(
    lists: Ragged,
    distances: Array,
    codes: Array,
    first: int,
    last: int,
    slots: Array,
    sizes: Array,
    out: Array,
) -> int:
    """Event e owns every `len(sizes)`th list from e. `slots` tells where in `out` each code was last put."""
    starts, features = lists
    used = 0
    for event in range(first, last):
        begin = used
        for own in range(event, len(starts) - 1, len(sizes)):
            for entry in range(starts[own], starts[own + 1]):
                code = codes[features[entry]]
                if slots[code] < begin:
                    slots[code], out[used] = used, entry
                    used += 1
                else:
                    held = out[slots[code]]
                    gain = distances[held] - distances[entry] if len(distances) else 0.0
                    if gain > 0 or (gain == 0 and features[entry] < features[held]):
                        out[slots[code]] = entry
        sizes[event] = used - begin
    return used


def checked_count(count: object, what: str) -> int:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
        raise GsarError(f"{what} must be a whole number from 1 up, not {count!r}.")
    return min(int(count), 2**31)


def keep_nearest(pairs: Pairs, cap: int) -> Pairs:
    """The `cap` nearest features of each event, nearest first. Ties go to the first in the layer."""
    given, gaps = pairs
    assert gaps is not None
    starts = starts_of(np.minimum(pairs.features.sizes(), checked_count(cap, "cap")))
    kept, distances = Ragged(starts, np.empty(starts[-1], np.int32)), np.empty(starts[-1])
    in_parallel(lambda span: _keep_least(given, gaps, *span, kept, distances), spans(kept.length))
    return Pairs(kept, distances)


@inline
def enter(
    features: Array, distances: Array, begin: int, end: int, stop: int, feature: int, gap: float
) -> int:
    """Insert into the ranking from `begin` to `end`, which may grow as far as `stop`. Gives its new end."""
    place = end
    while place > begin and (
        gap < distances[place - 1] or (gap == distances[place - 1] and feature < features[place - 1])
    ):
        if place < stop:
            features[place], distances[place] = features[place - 1], distances[place - 1]
        place -= 1
    if place < stop:
        features[place], distances[place] = feature, gap
    return end + (end < stop)


@kernel
def _keep_least(given: Ragged, gaps: Array, first: int, last: int, kept: Ragged, distances: Array) -> None:
    (starts, features), (kept_starts, kept_features) = given, kept
    for event in range(first, last):
        begin = end = kept_starts[event]
        for entry in range(starts[event], starts[event + 1]):
            end = enter(
                kept_features, distances, begin, end, kept_starts[event + 1], features[entry], gaps[entry]
            )
