"""Recounting rules on data that they were not found in."""

from gsar.encoding.transactions import Transactions
from gsar.evidence.measures import MEASURES, Counts
from gsar.evidence.ruleset import RuleSet
from gsar.mining.matching import count_rules

_RECOUNTED = ("count", "condition_count", "prediction_count", "support", "confidence", "lift")


def evaluate(ruleset: RuleSet, new: Transactions) -> RuleSet:
    """The rules with their counts and measures in `new`, which has the same items, and whether each holds.

    A rule holds where it meets the search's thresholds on confidence and lift again, and a lift above 1
    stays above 1. The thresholds on counts do not apply, since the new data may be smaller.
    """
    search, rules = ruleset.search, ruleset.arrays
    counts = Counts(*count_rules(new.rows, rules.conditions, rules.predictions)[2:], new.total)
    added = {f"new_{name}": MEASURES[name](counts) for name in _RECOUNTED}
    lift, before = added["new_lift"], ruleset.measure("lift")
    if search.max_lift is None:
        holds = (lift >= float(search.thresholds.min_lift)) & ((lift > 1) | (before <= 1)) & (counts.both > 0)
        holds &= added["new_confidence"] >= float(search.thresholds.min_confidence)
    else:
        holds = (lift <= float(search.max_lift)) & ((lift < 1) | (before >= 1))
    note = f"Recounted on {new.total:,} other {new.noun}s: {holds.sum():,} of {len(ruleset):,} rules hold."
    return ruleset.annotated({**added, "holds": holds}, note)
