"""Events in a Dask frame: one pass to survey them, and one to encode and collapse them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Ragged, Rows
from gsar.base.errors import GsarError
from gsar.base.limits import Limits, limits
from gsar.base.names import fold
from gsar.encoding.encoder import Encoder, rows_of
from gsar.encoding.plan import READ, Plan
from gsar.encoding.surroundings import key_counts
from gsar.encoding.survey import Survey, survey_of
from gsar.encoding.transactions import Account, Transactions
from gsar.mining import collapse

SAMPLE_ROWS = 100_000
TOTAL = "\0events"
_FAN_IN = 4


def is_partitioned(source: Any) -> bool:
    return hasattr(source, "to_delayed") and hasattr(source, "npartitions")


def first_rows(frame: Any) -> Any:
    """The first partition that has any rows."""
    for number in range(frame.npartitions):
        if len(rows := frame.get_partition(number).compute()):
            break
    return rows


class Partitions:
    def __init__(self, frame: Any, plan: Plan, reading: Mapping[str, Any]) -> None:
        if plan.options.incident is not None:
            raise GsarError(
                "incident= needs every event, since an incident's rows may lie in several partitions. Merge "
                "them first, with groupby(...).agg(list)."
            )
        needed = set(map(fold, [*plan.columns, *plan.coordinates]))
        kept = [
            name for name, dtype in frame.dtypes.items() if fold(name) in needed or dtype.name == "geometry"
        ]
        self._parts, self._plan, self._reading = frame[kept].to_delayed(), plan, dict(reading)

    def survey(self) -> Survey:
        from dask import delayed

        plan = delayed(self._plan, traverse=False)
        surveys = [delayed(_survey)(part, plan, self._reading) for part in self._parts]
        survey: Survey = _combined(surveys, partial(reduce, add)).compute()
        return survey

    def transactions(self, encoder: Encoder, survey: Survey, account: Account) -> Transactions:
        from dask import delayed

        shared, share = delayed(encoder, traverse=False), min(SAMPLE_ROWS / survey.counters[READ], 1)
        parts = [
            delayed(_encode)(part, shared, self._reading, share, seed)
            for seed, part in enumerate(self._parts)
        ]
        rows, sampled = _combined(parts, partial(_gather, limits=replace(limits))).compute()
        batch, events = self._plan.observe(self._plan.read(sampled, self._reading))
        account.notes.append(
            f"From {len(self._parts):,} Dask partitions, as {rows.items.length:,} distinct rows. Maps show a "
            f"random sample of {batch.length:,} rows."
        )
        sample = encoder.transactions(rows_of(encoder.fitted, batch), events, account)
        return replace(encoder.transactions(rows, None, account), sample=sample)


def _combined(parts: list[Any], merge: Callable[[Any], Any]) -> Any:
    """Merged a few at a time, so that no worker holds them all."""
    from dask import delayed

    while True:
        parts = [delayed(merge)(parts[at : at + _FAN_IN]) for at in range(0, len(parts), _FAN_IN)]
        if len(parts) == 1:
            return parts[0]


def _survey(frame: Any, plan: Plan, reading: Mapping[str, Any]) -> Survey:
    if not len(frame):
        return Survey()
    batch, _ = plan.observe(plan.read(frame, reading))
    batch.counters[TOTAL] = batch.total
    return survey_of(batch, key_counts(plan.layers)) if batch.length else Survey(counters=batch.counters)


def _encode(
    frame: Any, encoder: Encoder, reading: Mapping[str, Any], share: float, seed: int
) -> tuple[Rows, Any]:
    rows = Rows(Ragged.of([]), np.empty(0, np.int64), len(encoder.fitted.catalog))
    if len(frame):
        batch, _ = encoder.plan.observe(encoder.plan.read(frame, reading))
        rows = collapse(rows_of(encoder.fitted, batch))
    return rows, frame[np.random.default_rng(seed).random(len(frame)) < share]


def _gather(parts: Sequence[tuple[Rows, Any]], limits: Limits) -> tuple[Rows, Any]:
    held = [rows for rows, _ in parts]
    weights = np.concatenate([rows.weights for rows in held])
    rows = collapse(Rows(Ragged.joined([rows.items for rows in held]), weights, held[0].width))
    advice = "Use fewer fields or bins, so that more events are alike."
    limits.check("distinct_rows", rows.items.length, "The events make too many distinct rows", advice)
    samples = [sample for _, sample in parts]
    return rows, pd.concat([sample for sample in samples if len(sample)] or samples[:1])
