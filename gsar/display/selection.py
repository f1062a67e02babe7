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
MOST_FEATURED = 1_000  # rules that are tested and written out, beyond those in the charts
MOST_PUBLISHED = 200
FINDINGS, BARS = 5, 10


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
    findings: list[int]  # positions in `featured`
    cards: list[Card]  # beside `featured`
    charts: list[Chart]
    notes: list[str]

    def charted(self) -> "Selection":
        """Only the rules that have a bar, with the first bar as the one finding."""
        ids = [bar.card.id for chart in self.charts for bar in chart.bars]
        rules = _with_ids(self.featured, np.array(ids, np.int64))
        cards = [card for card in self.cards if card.id in ids]
        findings = [rules.position(ids[0])] if ids else []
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
    prune = prune and len(rules) > 0 and "alternatives" not in rules.columns
    pool = pruning.prune(rules, by=by) if prune else rules
    if not len(pool):  # every rule restates a shorter one that was filtered out
        pool = rules
    wanted = [pool.ids[pool.ranking(name, bars)] for name in criteria]
    wanted += [rules.ids[rules.ranking(name, n)] for name, n in also]
    wanted.append(pool.ids[pool.ranking(by, MOST_PUBLISHED if smallest else MOST_FEATURED // 2)])
    if not smallest:
        wanted.append(rules.ids[rules.ranking(by, MOST_FEATURED // (2 if len(rules) > MOST_FEATURED else 1))])
    featured = replace(_with_ids(rules, np.concatenate(wanted)), notes=pool.notes)
    if test and len(featured) and "significant" not in rules.columns and rules.data.events is not None:
        featured = significance.assess(featured)
    notes = list(featured.notes)
    if test and rules.data.events is None:
        notes.append("Significance was not tested: that needs every event, and these came from a Dask frame.")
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
    order = among[best.ranking(by)]
    if not chosen:
        sound = (wording.verdicts(featured) == Verdict.SIGNIFICANT) & ~wording.on_one_address(featured)
        order = order[np.argsort(~sound[order], kind="stable")]
    charts = [_chart(best, [cards[position] for position in among], name, bars) for name in criteria]
    return Selection(listed, featured, pool.ids, by, order[:findings].tolist(), cards, charts, notes)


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
                wording.evidence(rules, position),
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
