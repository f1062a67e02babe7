"""Measures, sides and evidence in the words that pages and plots use."""

from enum import IntEnum
from math import isfinite
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.encoding.items import Catalog
from gsar.encoding.labels import SEPARATOR
from gsar.encoding.sentences import percent
from gsar.evidence.ruleset import RuleSet

CRITERIA = {
    "lift": "How many times as common the prediction is under the conditions as it is overall.",
    "confidence": "Of the {noun}s that meet the conditions, the share that meet the prediction.",
    "support": "The share of all {noun}s that meet both sides.",
    "condition_support": "The share of all {noun}s that meet the conditions.",
    "deployability": "The share of all {noun}s that meet the conditions but not the prediction.",
}
SHARES = frozenset(CRITERIA) - {"lift"}
ONE_ADDRESS = 0.5  # the busiest location's share of a rule's events from which the rule is flagged


class Verdict(IntEnum):
    UNTESTED = 0
    UNTESTABLE = 1
    NOT_SIGNIFICANT = 2
    SIGNIFICANT = 3


class Flag(NamedTuple):
    text: str
    tone: str  # "good", "caution" or "plain"


VERDICTS = (
    Flag("Not tested", "plain"),
    Flag("Too little to test", "caution"),
    Flag("Not significant", "caution"),
    Flag("Significant", "good"),
)
ADDRESS_FLAG = Flag("Rests on one address", "caution")


def whole(value: object, name: str, least: int = 1) -> int:
    """An option that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise GsarError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return int(value)


def criterion(rules: RuleSet, by: str | None) -> str:
    """The measure to rank by: the one asked for, or the one that the rules are in order of, or lift."""
    return rules.measure_name(by or rules.ranked_by or "lift")


def measure_title(name: str) -> str:
    return "Rule support" if name == "support" else name.replace("_", " ").capitalize()


def measure_text(name: str, value: float) -> str:
    if not isfinite(value):
        return "\N{INFINITY}" if value > 0 else "n/a"
    if name in SHARES:
        return percent(value)
    if name == "lift":
        return f"{value:,.2f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def side_text(catalog: Catalog, items: Array) -> str:
    return SEPARATOR.join(catalog.labels[item] for item in items if item >= 0)


def sides_text(rules: RuleSet, position: int) -> tuple[str, str]:
    catalog, arrays = rules.data.catalog, rules.arrays
    return side_text(catalog, arrays.conditions[position]), side_text(catalog, arrays.predictions[position])


def verdicts(rules: RuleSet) -> Array:
    if "significant" not in rules.columns:
        return np.full(len(rules), Verdict.UNTESTED)
    tested = np.where(np.isnan(rules.columns["p_value"]), Verdict.UNTESTABLE, Verdict.NOT_SIGNIFICANT)
    return np.where(rules.columns["significant"], Verdict.SIGNIFICANT, tested)


def on_one_address(rules: RuleSet) -> Array:
    """A mask of the rules that have at least half of their events at one location."""
    return np.asarray(rules.columns.get("top_location_share", np.zeros(len(rules))) >= ONE_ADDRESS)


def evidence(rules: RuleSet, position: int, lift: float) -> list[str]:
    """A rule's lift and what `test` found out about it, as short phrases."""
    found = {name: column[position] for name, column in rules.columns.items()}
    numbers = {name: float(value) for name, value in found.items() if np.issubdtype(type(value), np.number)}
    known = {name: value for name, value in numbers.items() if isfinite(value)}
    phrases = [f"lift {lift:,.2f}"]
    if "lift_low" in known and "lift_high" in known:
        phrases[0] += f" ({known['lift_low']:,.2f} to {known['lift_high']:,.2f})"
    if "p_adjusted" in known:
        p = known["p_adjusted"]
        phrases.append("adjusted p < 0.001" if p < 0.001 else f"adjusted p = {p:.2g}")
    if known.get("locations") == 1:
        phrases.append("all at one location")
    elif known.get("locations"):
        share = known.get("top_location_share", 0)
        busiest = f", {share:.0%} at the busiest" if share >= 0.1 else ""
        phrases.append(f"{known['locations']:,.0f} locations{busiest}")
    if "improves" in found and found["improves"] in (False, 0):
        phrases.append("not clearly better than a shorter rule")
    return phrases
