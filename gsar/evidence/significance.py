"""Testing rules in a way that allows for nearby events being alike."""

from numbers import Real
from typing import Any

import numpy as np

from gsar.base.arrays import Array, RuleArrays
from gsar.base.errors import GsarError
from gsar.encoding.items import Catalog
from gsar.encoding.transactions import Transactions
from gsar.evidence.designs import Design, default_designs, has_any, of_places, own_clusters
from gsar.evidence.improvement import improvement
from gsar.evidence.jackknife import Clusters, Contrast, contrast
from gsar.evidence.measures import Counts, ratio
from gsar.evidence.places import Layout, lay_out
from gsar.evidence.pruning import covered
from gsar.evidence.ruleset import RuleSet
from gsar.evidence.verdicts import Verdicts
from gsar.mining import count_hypotheses
from gsar.mining.covers import Columns, columns_of, widened
from gsar.mining.matching import spread_of, whole_rules


def assess(ruleset: RuleSet, alpha: float = 0.05, by: Any = None) -> RuleSet:
    """The rules with p-values, intervals for the lift, and what they rest on. See docs/evidence.md."""
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise GsarError(f"alpha is the chance of any false alarm, between 0 and 1 (0.05); not {alpha!r}.")
    data, search, rules = ruleset.data, ruleset.search, ruleset.arrays
    events, sets = data.every_event("test()"), whole_rules(rules)
    own = None if by is None else own_clusters(data, events, by)
    less = search.max_lift is not None
    verdicts = Verdicts(Counts(*rules[2:], data.total), float(alpha), less)
    locations, top_share = np.full(len(sets), np.nan), np.full(len(sets), np.nan)
    order, columns = np.arange(data.rows.items.length), None
    designs = [Design("as asked", own[0], np.ones(len(sets), bool), own[1])] if own else []
    if len(sets) and events.shapes is not None:
        layout = lay_out(events.shapes, data.rows.weights)
        order, columns = layout.order, columns_of(data.rows, sets, layout.order)
        locations, top_share = _locations(columns, layout, covered(ruleset)[0])
        designs = designs or list(default_designs(data, events, layout, sets))
    for design in designs:
        among = np.flatnonzero(design.rules & ~np.isnan(verdicts.p_value))
        if len(among):
            pooled, decisive = _contrasts(data, rules.take(among), design, order, columns)
            verdicts.widen(among, pooled)
            verdicts.weigh(among, decisive, design)

    hypotheses = max(count_hypotheses(data.rows, search.constraints, search.thresholds), 1)
    adjusted, (low, high) = np.minimum(verdicts.p_value * hypotheses, 1), verdicts.interval()
    added = {
        "p_value": verdicts.p_value,
        "p_adjusted": adjusted,
        "significant": adjusted <= alpha,
        "lift_low": low,
        "lift_high": high,
        "locations": locations,
        "top_location_share": top_share,
        "test": verdicts.words(),
        "improves": improvement(ruleset, order) > 0,
    }
    note = (
        f"Tested for {'less' if less else 'more'} than expected at alpha {float(alpha):g}, corrected for the "
        f"{hypotheses:,} rules that could have been found: {added['significant'].sum():,} of {len(sets):,} "
        f"are significant, and {np.isnan(adjusted).sum():,} rest on too little to be tested."
    )
    return ruleset.annotated(added, note)


def _locations(columns: Columns, layout: Layout, sets: Array) -> tuple[Array, Array]:
    fresh = np.flatnonzero(np.diff(layout.addresses[layout.order], prepend=-1, append=-1))
    spread = spread_of(columns, sets, np.repeat(fresh[1:], np.diff(fresh)))
    return spread.groups, ratio(spread.count_in_largest, spread.count_in_all)


def _contrasts(
    data: Transactions, rules: RuleArrays, design: Design, order: Array, columns: Columns | None
) -> tuple[Contrast, Contrast]:
    """The contrast that counts all events alike, as the lift does, and the one that the design tests."""
    if columns is None or not design.laid_out:
        order = order[np.argsort(design.labels[order], kind="stable")]
        columns = columns_of(data.rows, whole_rules(rules), order)
    labels, weights, sides = design.labels[order], data.rows.weights[order], _sides(data.catalog, rules)
    clusters = Clusters.of(labels, weights)
    found = contrast(columns, clusters, *sides, local=design.local)
    if design.likeness and clusters.sizes.max() > 1:
        found += contrast(columns, Clusters.of(labels, weights, design.likeness), *sides)
    return found[0], found[-1]


def _sides(catalog: Catalog, rules: RuleArrays) -> tuple[Array, Array]:
    """The exposed side and the outcome. The side that says more about place is the exposed one."""
    width = max(rules.conditions.shape[1], rules.predictions.shape[1])
    sides = widened(rules.conditions, width), widened(rules.predictions, width)
    named, placed = catalog.of_kind("identity"), of_places(catalog)
    first, second = (2 * has_any(side, named) + has_any(side, placed) for side in sides)
    swap = (second > first)[:, None]
    return np.where(swap, sides[1], sides[0]), np.where(swap, sides[0], sides[1])
