"""What was fitted, kept apart so that any later batch of events takes the same path."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gsar.base.arrays import Rows
from gsar.base.names import unknown
from gsar.encoding.accounting import records, warn_of_unlocated
from gsar.encoding.events import Events
from gsar.encoding.fitting import Fitted
from gsar.encoding.layers import ReadOptions
from gsar.encoding.plan import Plan
from gsar.encoding.survey import Batch
from gsar.encoding.transactions import Account, Transactions


def rows_of(fitted: Fitted, batch: Batch) -> Rows:
    weights = np.ones(batch.length, np.int64) if batch.weights is None else batch.weights
    return Rows(fitted.codebook.encode(batch), weights, len(fitted.catalog))


@dataclass(frozen=True)
class Encoder:
    plan: Plan
    fitted: Fitted
    coordinates: dict[str, Any]  # x= and y=, as they were first given

    def __call__(self, new: Any, *, scoring: bool = False, **reading: Any) -> Transactions:
        for option in reading.keys() - ReadOptions.__annotations__.keys():
            raise unknown(option, ReadOptions.__annotations__, "option")
        inherited = {} if hasattr(new, "crs") else self.coordinates
        source = self.plan.read(new, inherited | reading)
        batch, events = self.plan.observe(source, scoring=scoring)
        if not scoring:
            warn_of_unlocated(batch.counters)
        paths = [table.path for table in source.tables if table.path]
        account = Account(records(batch.counters), paths=paths, lacking=batch.lacking)
        return self.transactions(rows_of(self.fitted, batch), events, account)

    def transactions(self, rows: Rows, events: Events | None, account: Account) -> Transactions:
        fitted = self.fitted
        return Transactions(fitted.catalog, rows, account, self.plan.noun, self, events, fitted.views)
