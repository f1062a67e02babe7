"""Telling the user what became of their rows: counts for the summary, warnings, and refusals."""

from collections import Counter

import numpy as np

from gsar import spatial
from gsar.base.errors import GsarError, warn
from gsar.base.shapes import Shapes
from gsar.encoding.plan import READ, UNKEYED, UNLOCATED, Plan
from gsar.encoding.surroundings import Surroundings
from gsar.encoding.survey import unmatched
from gsar.encoding.times import clock_times, midnights
from gsar.encoding.transactions import Account

_MISSED_SHARE = 0.05
_PILE_UP = 0.03  # even times rounded to the half hour put only 2% at 00:00
_APART_METRES = 1_000
_NEAREST_METRES = 1_000_000


def open_account(plan: Plan, counters: Counter[str], total: int, shapes: Shapes | None) -> Account:
    """`total` is N, and `shapes` are those of some of the events."""
    if not total:
        raise GsarError(_nothing_left(plan, counters))
    account = Account(excluded=list(plan.own.excluded), records=records(counters))
    for layer in plan.every_layer():
        account.records.extend(records(layer.table.counters))
        account.excluded.extend(layer.table.excluded)
        account.paths.extend(layer.table.paths)
    account.paths.extend([plan.map.path] if plan.map and plan.map.path else [])
    for layer in plan.layers:
        _check_matches(layer, counters[unmatched(layer.name)], total, shapes, plan.noun)
    for name in plan.own.times:
        piled, timed = counters[midnights(name)], counters[clock_times(name)]
        if piled >= max(_PILE_UP * timed, 5):
            account.notes.append(
                f"{name}: {piled:,} of {timed:,} times ({piled / timed:.0%}) are exactly 00:00, which often "
                "stands for an unknown time. Read the rules about its hour band with care."
            )
    warn_of_unlocated(counters)
    return account


def records(counters: Counter[str]) -> list[tuple[str, int]]:
    return [(what, count) for what, count in counters.items() if count and not what.startswith("\0")]


def warn_of_unlocated(counters: Counter[str]) -> None:
    if lost := counters[UNLOCATED] + counters[UNKEYED]:
        why = "no key that is in the map, or no shape" if counters[UNKEYED] else "no location"
        warn(f"{lost:,} of {counters[READ]:,} events have {why}, and are left out.")


def _nothing_left(plan: Plan, counters: Counter[str]) -> str:
    if not counters[READ]:
        return f"There are no rows in {plan.where}."
    if plan.map and counters[UNKEYED] == counters[READ]:
        examples = [" ".join(key) for key in plan.map.keys[:3]]
        return f"No {' and '.join(plan.map.key)} of the events is a key of the map, such as {examples}."
    reasons = ", ".join(f"{count:,} {what}" for what, count in records(counters))
    return f"No row of {plan.where} is left to use: {reasons}."


def _check_matches(layer: Surroundings, missed: int, total: int, shapes: Shapes | None, noun: str) -> None:
    relation = layer.layer.relation
    if shapes is not None and len(shapes) and (missed == total or not layer.bounded):
        reach = max((distance.metres for distance in layer.layer.distances), default=0)
        allowed = _NEAREST_METRES if relation == "nearest" else _APART_METRES + reach
        if not _gap(shapes, layer) <= allowed:
            raise spatial.apart_error(shapes, layer.table.shapes, layer.name)
    if missed == total:
        warn(f"No {noun} matches any feature of layer {layer.name!r}, though they lie in the same area.")
    elif relation == "within" and layer.table.attributes and missed > _MISSED_SHARE * total:
        warn(
            f"{missed:,} of {total:,} {noun}s ({missed / total:.0%}) lie outside layer {layer.name!r}, so "
            f"base rates are drawn partly from outside it. data.where({layer.name!r}) compares within it."
        )


def _gap(shapes: Shapes, layer: Surroundings) -> float:
    """The metres from the layer to the nearest of a few thousand events."""
    some = shapes.take(np.arange(0, len(shapes), max(len(shapes) // 2000, 1)))
    distances = spatial.nearest(spatial.Places(some), layer.features, 1).distances
    return float(np.min(np.asarray(distances), initial=np.inf))
