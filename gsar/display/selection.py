"""Which rules a page opens on, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gsar.base.arrays import Array
from gsar.display import wording
from gsar.display.publishing import publishable
from gsar.display.wording import CRITERIA, Flag, Verdict
from gsar.evidence import pruning, significance
from gsar.evidence.ruleset import RuleSet

MOST_LISTED = 1_000_000  # rules in a page's table
MOST_FEATURED = 1_000  # rules that are written out, beyond those in the charts
MOST_PUBLISHED = 200
MOST_TESTED = 1_000_000_000  # rules times rows, past which only the featured rules are tested
FINDINGS, BARS = 5, 10
_UNTESTABLE = "Significance was not tested: that needs every event, and these came from a Dask frame."


class Card(NamedTuple):
    """A rule as the templates show it."""

    id: int
    conditions: str
    predictions: str
    sentence: str
    confidence: float
    base_rate: float
    lift: float
    flags: list[Flag]
    evidence: list[str]
    test: str

    @property
    def doubts(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.tone == "caution"]


class Bar(NamedTuple):
    card: Card
    text: str
    length: float  # from 0 to 1


class Chart(NamedTuple):
    name: str
    title: str
    meaning: str
    bars: list[Bar]


@dataclass(frozen=True)
class Selection:
    listed: RuleSet  # every rule in the page
    featured: RuleSet  # those of them that have a sentence and their evidence
    distinct: Array  # the ids that pruning left
    by: str
    findings: list[Card]
    cards: list[Card]  # beside `featured`
    charts: list[Chart]
    notes: list[str]

    def charted(self) -> "Selection":
        """Only the rules that have a bar, with the first bar as the one finding."""
        ids = [bar.card.id for chart in self.charts for bar in chart.bars]
        rules = _with_ids(self.featured, np.array(ids, np.int64))
        cards = [card for card in self.cards if card.id in ids]
        findings = [bar.card for bar in self.charts[0].bars[:1]]
        return replace(self, listed=rules, featured=rules, cards=cards, findings=findings)


def select(
    rules: RuleSet,
    *,
    by: str | None,
    top: int | None,
    prune: bool,
    test: bool,
    smallest: int | None,
    also: Sequence[tuple[str, int]] = (),
) -> Selection:
    """Prune, test and rank. `also` names further (measure, number) rankings over all the rules."""
    chosen = by or rules.ranked_by
    by = wording.criterion(rules, by)
    findings, bars = (FINDINGS, BARS) if top is None else (wording.whole(top, "top"),) * 2
    criteria = list(dict.fromkeys([by, *CRITERIA]))
    test = test and len(rules) > 0 and "significant" not in rules.columns
    untestable = test and rules.data.events is None
    if test and not untestable and len(rules) * rules.data.rows.items.length <= MOST_TESTED:
        rules, test = significance.assess(rules), False
    prune = prune and len(rules) > 0 and "alternatives" not in rules.columns
    pool = pruning.prune(rules, by=by) if prune else rules
    if not len(pool):  # every rule restates a shorter one that was filtered out
        pool = rules
    leading = MOST_PUBLISHED if smallest else MOST_FEATURED // 2
    wanted = [pool.ids[pool.ranking(name, bars)] for name in criteria]
    wanted += [rules.ids[rules.ranking(name, n)] for name, n in also]
    wanted.append(pool.ids[_standing(pool, by, strictly=bool(chosen))[: max(leading, findings)]])
    if not smallest:
        wanted.append(rules.ids[rules.ranking(by, leading if len(rules) > MOST_FEATURED else None)])
    featured = replace(_with_ids(rules, np.concatenate(wanted)), notes=pool.notes)
    if test and not untestable:
        featured = significance.assess(featured)
    notes = [*featured.notes, *([_UNTESTABLE] if untestable else [])]
    if smallest:
        listed = featured = publishable(featured, by, smallest)
        notes = []
    elif len(rules) > MOST_LISTED:
        listed = _with_ids(rules, np.concatenate([featured.ids, rules.ids[rules.ranking(by, MOST_LISTED)]]))
    else:
        listed = rules
    cards = _cards(featured)
    among = np.flatnonzero(np.isin(featured.ids, pool.ids))
    best = featured.take(among)
    order = among[_standing(best, by, strictly=bool(chosen))]
    charts = [_chart(best, [cards[position] for position in among], name, bars) for name in criteria]
    return Selection(
        listed, featured, pool.ids, by, [cards[at] for at in order[:findings]], cards, charts, notes
    )


def _standing(rules: RuleSet, by: str, *, strictly: bool) -> Array:
    """Positions, best first. Unless `strictly` by the measure, those with the fewest flags come first."""
    order = rules.ranking(by)
    doubts = 2 * wording.on_one_address(rules) + (wording.verdicts(rules) != Verdict.SIGNIFICANT)
    return order if strictly else order[np.argsort(doubts[order], kind="stable")]


def _with_ids(rules: RuleSet, ids: Array) -> RuleSet:
    return rules.take(np.flatnonzero(np.isin(rules.ids, ids)))


def _cards(rules: RuleSet) -> list[Card]:
    verdicts, one_address = wording.verdicts(rules), wording.on_one_address(rules)
    confidence, lift = rules.measure("confidence"), rules.measure("lift")
    cards = []
    for position in range(len(rules)):
        flags = [wording.VERDICTS[verdicts[position]]] if verdicts[position] else []
        cards.append(
            Card(
                int(rules.ids[position]),
                *wording.sides_text(rules, position),
                rules.sentence(position),
                float(confidence[position]),
                float(rules.arrays.prediction_count[position] / rules.data.total),
                float(lift[position]),
                [*flags, wording.ADDRESS_FLAG] if one_address[position] else flags,
                wording.evidence(rules, position, lift[position]),
                str(rules.columns["test"][position]) if "test" in rules.columns else "",
            )
        )
    return cards


def _chart(rules: RuleSet, cards: list[Card], name: str, n: int) -> Chart:
    best = rules.ranking(name, n)
    values = rules.measure(name)[best].astype(float)
    longest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    lengths = np.nan_to_num(np.abs(values) / longest).clip(0, 1)
    bars = [
        Bar(cards[position], wording.measure_text(name, value), float(length))
        for position, value, length in zip(best, values, lengths, strict=True)
    ]
    return Chart(name, wording.measure_title(name), CRITERIA.get(name, "").format(noun=rules.data.noun), bars)
