"""Dropping rules that add nothing to a simpler one, and folding those that restate a better one."""

from numbers import Integral, Real

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.encoding.labels import join_labels
from gsar.evidence.improvement import improvement
from gsar.evidence.ruleset import RuleSet
from gsar.mining.covers import keys_of
from gsar.mining.matching import count_sets, whole_rules

_PAIRS_AT_ONCE = 500_000


def prune(
    ruleset: RuleSet,
    *,
    min_improvement: float = 0.0,
    overlap: float = 0.5,
    fold: int = 1000,
    by: str | None = None,
) -> RuleSet:
    """The rules that say something of their own, in the order that they had.

    A rule goes unless its confidence beats that of every shorter or more general form by more than
    `min_improvement`. Of the rest, the best `fold` by the measure `by` (the present ranking, or else lift)
    are compared: a rule is folded into a better one with the same prediction when the rows that both cover
    are more than `overlap` of those that either covers. The column `alternatives` lists the conditions of
    the rules folded into each. After `test`, the best `fold` significant rules come before all others, so
    that no finding is folded into a rule that may be chance.
    """
    for name, share in ("min_improvement", min_improvement), ("overlap", overlap):
        if not isinstance(share, Real) or not 0 <= float(share) <= 1:
            raise GsarError(f"{name} is a share between 0 and 1, not {share!r}.")
    if not isinstance(fold, Integral) or int(fold) < 0:
        raise GsarError(f"fold is how many of the best rules to compare, a whole number; not {fold!r}.")
    by = ruleset.measure_name(by or ruleset.ranked_by or "lift")
    improves = ruleset.columns.get("improves") if min_improvement == 0 else None
    kept = ruleset.take(
        np.flatnonzero(improvement(ruleset) > min_improvement if improves is None else improves)
    )

    best = kept.ranking(by, int(fold))
    if "significant" in kept.columns:
        sound = np.flatnonzero(kept.columns["significant"])
        sound = sound[kept.take(sound).ranking(by, int(fold))]
        best = np.concatenate([sound, best[~np.isin(best, sound)]])
    compared = kept.take(best)
    leaders = _leaders(compared, overlap)
    folded = np.flatnonzero(leaders != np.arange(len(best)))
    alternatives = np.array(kept.columns.get("alternatives", np.full(len(kept), "", object)))
    labels = join_labels(compared.arrays.conditions[folded], kept.data.catalog.labels)
    for rule, leader, label in zip(best[folded], best[leaders[folded]], labels, strict=True):
        alternatives[leader] = "; ".join(filter(None, [alternatives[leader], label, alternatives[rule]]))
    note = (
        f"Pruned {len(ruleset):,} rules to {len(kept) - len(folded):,}: {len(ruleset) - len(kept):,} did not "
        f"improve on a simpler form, and {len(folded):,} of the best {len(best):,} were folded "
        "into a better rule on nearly the same rows."
    )
    return kept.annotated({"alternatives": alternatives}, note).take(
        np.delete(np.arange(len(kept)), best[folded])
    )


def covered(ruleset: RuleSet) -> tuple[Array, Array]:
    """The items of the rows that each rule rests on, and their count: for avoidance, the conditions alone."""
    rules = ruleset.arrays
    if ruleset.search.max_lift is None:
        return whole_rules(rules), rules.both_count
    return rules.conditions, rules.condition_count


def _leaders(ruleset: RuleSet, overlap: float) -> Array:
    """For each rule, best first, the best rule that stands for it: itself, or else one that is not folded."""
    rules, (sets, size) = ruleset.arrays, covered(ruleset)
    limits.check("rules", rules.length**2 / 2, "Folding would compare too many pairs of rules", "Lower fold.")
    prediction = keys_of(rules.predictions)
    possible = (prediction[:, None] == prediction) & (size[:, None] > overlap * size)
    better, worse = np.nonzero(np.triu(possible & possible.T, 1))
    shared = np.empty(len(better), np.int64)
    for start in range(0, len(better), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        shared[part] = count_sets(ruleset.data.rows, np.hstack([sets[better[part]], sets[worse[part]]]))
    alike = shared > overlap * (size[better] + size[worse] - shared)
    leaders = np.arange(rules.length)
    for first, second in zip(better[alike].tolist(), worse[alike].tolist(), strict=True):
        if leaders[first] == first and leaders[second] == second:
            leaders[second] = first
    return leaders
