"""Sequences as ordinary rules, in which the earlier steps are one item and the last step is another."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any, NoReturn

import numpy as np

from gsar.base.arrays import Array, Ragged, Rows, RuleArrays
from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.encoding.histories import Histories
from gsar.encoding.items import Catalog, CatalogBuilder, Field
from gsar.encoding.transactions import Transactions
from gsar.evidence.ruleset import RuleSet, Search
from gsar.mining import Constraints, Thresholds
from gsar.mining.exact import compare
from gsar.mining.sequence_rules import followed, holders, items_of, split_last
from gsar.mining.sequences import Bounds, Steps
from gsar.rules.sequence_labels import LABELS, WORDS, spell


@dataclass(frozen=True, eq=False)
class Found:
    """A finished search for sequences."""

    histories: Histories
    steps: Steps
    bounds: Bounds
    nodes: Array
    total: int  # N: the histories or, per occurrence, the events
    settings: dict[str, str]
    soon: str | None  # the shorter of the gap and the window, in words

    @property
    def noun(self) -> str:
        return "event" if self.bounds.per_occurrence else "sequence"

    @property
    def span(self) -> int | None:
        """The longest that one step can come after the last, in ticks."""
        return min(
            (each for each in (self.bounds.max_gap, self.bounds.window) if each is not None), default=None
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class StepCatalog(Catalog):
    """Places, then conditions, then predictions. An item's name also selects the steps that hold it."""

    inner: Catalog
    members: Ragged  # for each item here, the items of `inner` in it

    def select(self, name: object, where: str = "") -> Array:
        try:
            return self.members.keep(self.inner.select(name, where)[self.members.values]).sizes() > 0
        except GsarError:
            return super().select(name, where)


class CountedHistories(Transactions):
    """Histories, of which the rules keep counts alone: rows of items could not say what came first."""

    def __init__(self, found: Found, catalog: Catalog) -> None:
        known = {"catalog": catalog, "account": found.histories.account, "noun": found.noun}
        vars(self).update(known, total=found.total, events=None, encode=_refuse_new_data)

    @property
    def rows(self) -> Rows:
        self.every_event("This")

    def every_event(self, purpose: str) -> NoReturn:
        raise GsarError(
            f"{purpose} needs the rows behind each rule, and rules counted per sequence keep only their "
            "counts. Use top, filter, to_frame, sentences, plot or to_file('rules.csv'), or find the "
            "sequences with per='occurrence'."
        )


def _refuse_new_data(*_: Any, **__: Any) -> NoReturn:
    raise GsarError("Sequential rules cannot be applied to new data. Run gsar.sequences on it, and compare.")


def sequence_rules(found: Found, min_confidence: Fraction, min_lift: Fraction) -> RuleSet:
    nodes, per_event = found.nodes, found.bounds.per_occurrence
    whole, before, last = split_last(nodes)
    if per_event:
        whole, before, last = (each[nodes["length"][whole] == 2] for each in (whole, before, last))
    # Every frequent step is on both sides of the catalog, so that a test knows how many rules were tried.
    singles = np.flatnonzero(nodes["length"] == 1) if per_event else before[:0]
    conditions, predictions = np.union1d(singles, before), np.union1d(singles, last)
    catalog = _catalog(found, conditions, predictions)
    first = len(catalog) - len(conditions) - len(predictions)
    left = first + np.searchsorted(conditions, before)
    predicted = np.searchsorted(predictions, last)
    right = first + len(conditions) + predicted
    counts = nodes["count"].astype(np.int64)
    data = _events(found, catalog, first, len(conditions)) if per_event else CountedHistories(found, catalog)
    if per_event:
        base = data.counts[right]
    elif found.span is None:
        base = counts[last]
    else:
        base = _soon_after_any(found, predictions)[predicted]

    sides = np.array([left, right], np.int32)[:, :, None]
    arrays = RuleArrays(sides[0], sides[1], counts[whole], counts[before], base)
    passes = compare([counts[whole]], [counts[before]], min_confidence) >= 0
    passes &= compare([counts[whole], found.total], [counts[before], base], min_lift) >= 0
    arrays = arrays.take(np.flatnonzero(passes))

    roles = np.searchsorted([first, first + len(conditions)], np.arange(len(catalog)), "right")
    constraints = replace(Constraints.free(len(catalog)), condition=roles == 1, prediction=roles == 2)
    thresholds = Thresholds(found.bounds.min_count, 0, min_confidence, min_lift, 1, 1)
    settings = found.settings | {
        "min_confidence": f"{float(min_confidence):g}",
        "min_lift": f"{float(min_lift):g}",
    }
    notes = [_threshold_note(found, thresholds), _base_rate_note(found)]
    if not arrays.length:
        reason = "reaches min_confidence and min_lift" if len(whole) else "of several steps is frequent"
        notes.append(f"No rule passes: no sequence {reason}.")
    columns = {"local_lift": _local_lift(data.rows, found.steps.history, arrays)} if per_event else {}
    search = Search(constraints, thresholds, None, settings, tuple(notes))
    return RuleSet(data, search, arrays, np.arange(1, arrays.length + 1), columns)


def _soon_after_any(found: Found, predictions: Array) -> Array:
    """For each predicted step, the histories in which it comes in time after some step.

    Against all the histories that hold it, its deadline would give even a strong rule a lift below 1.
    """
    steps, itemsets = found.steps, items_of(found.nodes, predictions, last_step=True)
    histories = (steps.history[rows] for rows in followed(steps, itemsets, found.span))
    return np.array([np.count_nonzero(np.diff(each, prepend=-1)) for each in histories], np.int64)


def _threshold_note(found: Found, thresholds: Thresholds) -> str:
    return (
        f"Thresholds: count >= {thresholds.min_count:,}, confidence >= {float(thresholds.min_confidence):g}, "
        f"lift >= {float(thresholds.min_lift):g}."
    )


def _base_rate_note(found: Found) -> str:
    if not found.bounds.per_occurrence:
        when = "at any point" if found.span is None else f"at most {found.soon} after any step"
        return f"The base rate is the share of sequences that have the predicted step {when}."
    by = found.histories.by
    return (
        f"The base rate is the share of all events that are followed in the same way. Lift can come from a "
        f"busy {by} alone; local_lift takes each event's base rate from its own {by}."
    )


def _catalog(found: Found, conditions: Array, predictions: Array) -> StepCatalog:
    histories, inner, nodes = found.histories, found.histories.catalog, found.nodes
    places = histories.places.catalog if histories.places and found.bounds.per_occurrence else None
    places = places or CatalogBuilder().build()

    def texts(names: list[str], links: tuple[str, str], *, after: str = "") -> list[str]:
        ends = spell(nodes, predictions, names, links, last_step=True).to_pylist()
        return [*spell(nodes, conditions, names, links).to_pylist(), *(end + after for end in ends)]

    if found.bounds.per_occurrence:
        then = Field("then", "event", lead=f"followed within {found.soon} by", single=False)
        first, after = Field("first", "event", lead="of", single=False), f" in the same {histories.by}"
    else:
        first, then = Field("first", "basket", single=False), Field("then", "basket", single=False)
        after = " later" if found.soon is None else f" at most {found.soon} later"
        after += "" if found.bounds.window is None else ", inside the window"
    labels, sizes = texts(inner.labels, LABELS), [len(conditions), len(predictions)]
    width = len(places) + len(labels)
    members = [items_of(nodes, conditions, last_step=False), items_of(nodes, predictions, last_step=True)]
    return StepCatalog(
        (*places.fields, first, then),
        np.append(places.field_of, np.repeat(np.arange(2, dtype=np.int32) + len(places.fields), sizes)),
        places.values + labels,
        places.labels + labels[: sizes[0]] + [f"then {label}" for label in labels[sizes[0] :]],
        places.words + texts(inner.words, WORDS, after=after),
        Ragged(np.zeros(width + 1, np.int64), np.empty(0, np.int32)),
        inner=inner,
        members=Ragged.joined([Ragged.of([()] * len(places)), *members]),
    )


def _events(found: Found, catalog: StepCatalog, first: int, conditions: int) -> Transactions:
    """A row for each event, with its place, the steps that it is, and the steps that follow it in time."""
    histories, steps, span = found.histories, found.steps, found.span
    earlier, later = np.split(np.arange(first, len(catalog)), [conditions])
    lists, size = [], 0
    for rows in chain(
        holders(steps, catalog.members.take(earlier)), followed(steps, catalog.members.take(later), span)
    ):
        size += len(rows)
        limits.check("pairs", size, "The events are followed by too many steps", "Raise min_count.")
        lists.append(rows)
    items = [np.repeat(np.arange(first, len(catalog)), [len(rows) for rows in lists])]
    if histories.place is not None:
        lists.append(np.arange(found.total))
        items.append(histories.place)
    held = Ragged.grouped(np.concatenate([np.empty(0, int), *lists]), np.concatenate(items), found.total)
    table = Rows(held, np.ones(found.total, np.int64), len(catalog))
    layers = histories.places.layers if histories.places else ()
    return Transactions(
        catalog, table, histories.account, "event", _refuse_new_data, histories.events, layers
    )


def _local_lift(rows: Rows, history: Array, rules: RuleArrays) -> Array:
    """The count, over what it would be if each event were followed as often as any in its own history."""
    from scipy.sparse import csr_array

    owners, sizes = history[rows.items.owners()], np.bincount(history)
    shape = (rows.width, len(sizes))
    counts = csr_array((np.ones(len(owners)), (rows.items.values, owners)), shape)
    (left, at_left), (right, at_right) = (np.unique(side, return_inverse=True) for side in rules[:2])
    expected = (counts[left] @ counts[right].multiply(1 / np.maximum(sizes, 1)).T).tocsr()
    return (
        rules.both_count / np.asarray(expected[at_left.ravel(), at_right.ravel()])
        if rules.length
        else np.empty(0)
    )
