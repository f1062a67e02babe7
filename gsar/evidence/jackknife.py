"""The difference in a rate between the rows that hold a set and the rest, with clusters left out in turn.

The *exposed* rows hold one side of a rule, and the *outcome* is its other side.
"""

from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.mining.compiled import lean, step
from gsar.mining.covers import (
    Columns,
    Trail,
    below,
    descend,
    distinct_sets,
    first_set,
    in_batches,
    new_trail,
    sort_sides,
    weight_of,
)

_HEAVY = 64


class Clusters(NamedTuple):
    """Runs of the bits of some `Columns`."""

    of_bit: Array  # int64, ascending
    ends: Array  # int64: the bit after each cluster's last
    sizes: Array  # float64: each cluster's events
    worth: Array  # float64: what one of a cluster's events counts for
    heavy: Array  # int64: the largest clusters
    totals: Array  # the sums of worth x size, of its square, and of worth squared x size

    @staticmethod
    def of(labels: Array, weights: Array, likeness: float = 0.0) -> "Clusters":
        """From each bit's label and weight. Equal labels must be adjacent.

        Events count for what they would if those of one cluster had the correlation `likeness`.
        """
        of_bit = np.concatenate([[0], np.cumsum(labels[1:] != labels[:-1])])
        sizes = np.bincount(of_bit, weights)
        heavy = np.argpartition(-sizes, min(_HEAVY, len(sizes) - 1))[:_HEAVY]
        worth = 1 / (1 + likeness * (sizes - 1))
        counted = worth * sizes
        totals = np.array([counted.sum(), (counted**2).sum(), (counted * worth).sum()])
        return Clusters(of_bit, np.bincount(of_bit).cumsum(), sizes, worth, heavy, totals)


class Contrast(NamedTuple):
    """By rule. The values mean nothing where `clusters` is below 2."""

    difference: Array  # the outcome's rate among the exposed, less its rate among the rest
    variance: Array  # of that difference, by the jackknife
    null_variance: Array  # what it would be for independent events with one rate
    clusters: Array  # the effective number (Kish's) that the comparison rests on


class _Tally(NamedTuple):
    """Clusters that a cover touches, with the events of the cover in each, and those that are marked."""

    cluster: Array
    events: Array
    marked: Array


class _Scratch(NamedTuple):
    marks: Array  # the outcome's whole bitset
    hits: Array  # its events in each cluster
    hit_clusters: Array  # the clusters that have any
    seen: Array  # for `_add_heavy`
    sums: Array  # over the clusters: of worth x hits, of its square, and of it times worth x size


@step
def _by_cluster(
    trail: Trail, level: int, marks: Array, weights: Array, clusters: Clusters, tally: _Tally
) -> int:
    """Fill the tally from a cover, in ascending order of cluster. Returns its length."""
    last, end, events, marked = -1, 0, 0, 0
    for at in range(trail.sizes[level]):
        place, word = trail.places[level, at], trail.words[level, at]
        first_bit = 64 * place
        while word:
            if first_bit + 64 > end and first_set(word, first_bit) >= end:
                last, events, marked = last + 1, 0, 0
                tally.cluster[last] = clusters.of_bit[first_set(word, first_bit)]
                end = clusters.ends[tally.cluster[last]]
            run = below(word, end - first_bit)
            events += weight_of(run, first_bit, weights)
            marked += weight_of(run & marks[place], first_bit, weights)
            tally.events[np.uint64(last)], tally.marked[np.uint64(last)] = events, marked
            word ^= run
    return last + 1


@step
def _add_heavy(heavy: Array, tally: _Tally, length: int, seen: Array) -> int:
    """Append the heavy clusters that the tally lacks. `seen` is all false, before and after."""
    for entry in range(length):
        seen[tally.cluster[entry]] = True
    extended = length
    for cluster in heavy:
        if not seen[cluster]:
            tally.cluster[extended], tally.events[extended], tally.marked[extended] = cluster, 0, 0
            extended += 1
    for entry in range(length):
        seen[tally.cluster[entry]] = False
    return extended


@step
def _compare_pooled(
    clusters: Clusters, tally: _Tally, length: int, hits: Array, sums: Array, out: Array
) -> None:
    """The `Contrast` of all exposed rows with all others. `hits` is the outcome's count by cluster.

    The tallied clusters are left out exactly. Each other one is light and holds no exposed row, so its
    effect is taken to first order, and their total comes from the sums over all clusters.
    """
    exposed = exposed_hits = exposed_squares = exposed_worth = 0.0
    for entry in range(length):
        worth = clusters.worth[tally.cluster[entry]]
        exposed += worth * tally.events[entry]
        exposed_hits += worth * tally.marked[entry]
        exposed_squares += (worth * tally.events[entry]) ** 2
        exposed_worth += worth**2 * tally.events[entry]
    total, rest_squares, total_worth = clusters.totals[0], clusters.totals[1], clusters.totals[2]
    rest = total - exposed
    rate, rest_rate = exposed_hits / exposed, (sums[0] - exposed_hits) / rest
    light, variance = sums[1] - 2 * rest_rate * sums[2] + rest_rate**2 * rest_squares, 0.0
    for entry in range(length):
        cluster = tally.cluster[entry]
        worth = clusters.worth[cluster]
        size, size_hits = worth * clusters.sizes[cluster], worth * hits[cluster]
        inside, inside_hits = worth * tally.events[entry], worth * tally.marked[entry]
        outside, outside_hits = size - inside, size_hits - inside_hits
        change = (inside_hits - rate * inside) / (exposed - inside)
        variance += (change - (outside_hits - rest_rate * outside) / (rest - outside)) ** 2
        light -= (size_hits - rest_rate * size) ** 2
        rest_squares += outside**2 - size**2
    base = sums[0] / total
    out[0] = rate - rest_rate
    out[1] = variance + max(light, 0.0) / rest**2
    out[2] = base * (1 - base) * (exposed_worth / exposed**2 + (total_worth - exposed_worth) / rest**2)
    out[3] = min(exposed**2 / exposed_squares, rest**2 / rest_squares) if min(exposed, rest) > 0.5 else 0.0


@step
def _compare_within(clusters: Clusters, tally: _Tally, length: int, hits: Array, out: Array) -> None:
    """The `Contrast` of exposed rows with the rest of their own cluster: Mantel and Haenszel's difference."""
    excess = weight = squares = null_variance = variance = 0.0
    for leaving_out in range(2):
        for entry in range(length):
            size, inside = clusters.sizes[tally.cluster[entry]], tally.events[entry]
            rate, own_weight = hits[tally.cluster[entry]] / size, inside * (size - inside) / size
            own_excess = tally.marked[entry] - inside * rate
            if leaving_out:
                variance += ((own_excess - own_weight * excess / weight) / (weight - own_weight)) ** 2
            else:
                excess, weight, squares = excess + own_excess, weight + own_weight, squares + own_weight**2
                null_variance += own_weight * rate * (1 - rate)
    out[0], out[1], out[2], out[3] = excess / weight, variance, null_variance / weight**2, weight**2 / squares


@lean
def _leave_out(
    columns: Columns,
    sets: Array,
    clusters: Clusters,
    trail: Trail,
    tally: _Tally,
    scratch: _Scratch,
    out: Array,
) -> None:
    """`sets` holds each rule's outcome and then its exposed side. An empty outcome repeats the last."""
    marks, hits, hit_clusters, seen, sums = scratch
    hit_length = 0
    for position in range(len(sets)):
        if sets[position, 0] < 0:
            continue
        level = descend(columns, sets, position, trail)
        length = _by_cluster(trail, level, marks, columns.weights, clusters, tally)
        if position % 2:
            if out.shape[1] > 1:
                _compare_within(clusters, tally, length, hits, out[position // 2, 1])
            length = _add_heavy(clusters.heavy, tally, length, seen)
            _compare_pooled(clusters, tally, length, hits, sums, out[position // 2, 0])
            continue
        for place in range(len(marks)):
            marks[place] = 0
        for at in range(trail.sizes[level]):
            marks[trail.places[level, at]] = trail.words[level, at]
        for entry in range(hit_length):
            hits[hit_clusters[entry]] = 0
        hit_length, sums[0], sums[1], sums[2] = length, 0.0, 0.0, 0.0
        for entry in range(length):
            cluster = hit_clusters[entry] = tally.cluster[entry]
            hits[cluster] = tally.events[entry]
            counted = clusters.worth[cluster] * hits[cluster]
            sums[0] += counted
            sums[1] += counted**2
            sums[2] += counted * clusters.worth[cluster] * clusters.sizes[cluster]


def contrast(
    columns: Columns, clusters: Clusters, exposed: Array, outcomes: Array, *, local: bool = False
) -> list[Contrast]:
    """The pooled contrast and, if `local`, that within clusters. The sides are matrices of one shape."""
    pairs = sort_sides(columns.rank[np.hstack([outcomes, exposed])].reshape(-1, exposed.shape[1]))
    pairs, inverse = distinct_sets(pairs.reshape(len(exposed), -1))
    pairs, out = pairs.reshape(len(pairs), 2, -1), np.empty((len(pairs), 1 + local, 4))

    def work(part: slice) -> None:
        sets, count = pairs[part].copy(), len(clusters.sizes)
        sets[1:, 0][(sets[1:, 0] == sets[:-1, 0]).all(axis=1)] = -1
        sets = sets.reshape(-1, exposed.shape[1])
        marks, tally = np.zeros(columns.dense.shape[1], np.uint64), _Tally(*np.empty((3, count), np.int64))
        hits, hit_clusters = np.zeros(count, np.int64), np.empty(count, np.int64)
        scratch = _Scratch(marks, hits, hit_clusters, np.zeros(count, bool), np.zeros(3))
        _leave_out(columns, sets, clusters, new_trail(columns, sets), tally, scratch, out[part])

    in_batches(work, len(pairs), "Testing")
    return [Contrast(*each) for each in out[inverse].transpose(1, 2, 0)]
