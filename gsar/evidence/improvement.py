"""How far each rule's confidence lies beyond that of all its simpler forms.

A simpler form has the same prediction, and drops conditions or puts ancestors in their place. Forms are
counted in the data, so a rule's result does not depend on which other rules are at hand.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged
from gsar.base.limits import limits
from gsar.evidence.ruleset import RuleSet
from gsar.mining import Constraints
from gsar.mining.covers import keys_of, sort_sides
from gsar.mining.matching import count_rules


def improvement(ruleset: RuleSet, order: Array | None = None) -> Array:
    """Confidence gained over the best simpler form (lost, for avoidance); infinite where there is none."""
    rules, width = ruleset.arrays, ruleset.arrays.conditions.shape[1]
    if not rules.length:
        return np.zeros(0)
    nodes = np.hstack([rules.conditions, rules.predictions])
    nodes, steps = _lattice(nodes, width, ruleset.search.constraints)
    others = nodes[rules.length :]
    counted = count_rules(ruleset.data.rows, others[:, :width], others[:, width:], order)
    merit = np.concatenate([each.both_count / each.condition_count for each in (rules, counted)])
    merit *= 1 if ruleset.search.max_lift is None else -1

    rival = np.full(len(nodes), -np.inf)  # the best merit among the simpler forms reached so far
    while True:
        before = rival.copy()
        for node, simpler in steps:
            np.maximum.at(rival, node, np.maximum(merit, rival)[simpler])
        if np.array_equal(before, rival):
            return np.asarray((merit - rival)[: rules.length])


def _lattice(nodes: Array, width: int, constraints: Constraints) -> tuple[Array, list[tuple[Array, Array]]]:
    """The distinct rules in `nodes` followed by their other forms, and pairs of (node, one step simpler)."""
    steps, done = [], 0
    while done < len(nodes):
        fresh = nodes[done:]
        sources, forms = zip(*_shorter(fresh, width), *_more_general(fresh, width, constraints), strict=True)
        known, stacked = len(nodes), np.vstack([nodes, *forms])
        numbers, distinct = pd.factorize(keys_of(stacked))  # in order of first appearance
        limits.check("rules", len(distinct), "The rules have too many simpler forms", "Lower max_conditions.")
        steps.append((done + np.concatenate(sources), numbers[known:]))
        example = np.empty(len(distinct), np.int64)
        example[numbers] = np.arange(len(numbers))
        nodes, done = np.vstack([nodes, stacked[example[known:]]]), known
    return nodes, steps


def _shorter(nodes: Array, width: int) -> Iterator[tuple[Array, Array]]:
    """The positions of the nodes that can lose a condition, and what is left, for each place in turn."""
    several = nodes[:, 1] >= 0 if width > 1 else np.zeros(len(nodes), bool)
    for place in range(width):
        sources = np.flatnonzero(several & (nodes[:, place] >= 0))
        forms = nodes.take(sources, axis=0)
        forms[:, place : width - 1] = forms[:, place + 1 : width]
        forms[:, width - 1] = -1
        yield sources, forms


def _more_general(nodes: Array, width: int, constraints: Constraints) -> Iterator[tuple[Array, Array]]:
    """Likewise with a condition replaced by an ancestor, where the search allows the result."""
    related, items = constraints.related, len(constraints.condition)
    if not len(related.values):
        return
    pairs = related.owners() * items + related.values
    mutual = np.isin(related.values.astype(np.int64) * items + related.owners(), pairs)
    wider: Ragged = related.keep(constraints.condition[related.values] & ~mutual)
    for place in range(width):
        filled = np.flatnonzero(nodes[:, place] >= 0)
        ancestors = wider.take(nodes[filled, place])
        sources, ancestor = filled[ancestors.owners()], ancestors.values[:, None]
        forms = nodes.take(sources, axis=0)
        rest = np.delete(forms, place, axis=1).astype(np.int64)
        barred = constraints.clash[constraints.group[rest], constraints.group[ancestor]]
        barred |= np.isin(rest * items + ancestor, pairs) | (rest == ancestor)
        allowed = ~(barred & (rest >= 0)).any(axis=1)
        forms[:, place] = ancestors.values
        forms[:, :width] = sort_sides(forms[:, :width])
        yield sources[allowed], forms[allowed]
