"""Rules together with the data and the search that gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, RuleArrays
from gsar.base.errors import GsarError
from gsar.base.names import pick
from gsar.encoding.labels import join_labels
from gsar.encoding.sentences import sentence
from gsar.encoding.transactions import Transactions
from gsar.evidence.measures import MEASURES, Counts
from gsar.mining import Constraints, Thresholds, rule_values

COLUMNS = (
    "count",
    "condition_count",
    "prediction_count",
    "support",
    "condition_support",
    "confidence",
    "lift",
    "deployability",
)


@dataclass(frozen=True)
class Search:
    """What `mine` was asked, which no later selection changes."""

    constraints: Constraints
    thresholds: Thresholds
    max_lift: Fraction | None  # set in a search for avoidance
    settings: dict[str, str]  # the call's options in words, enough to repeat it
    notes: tuple[str, ...]  # the thresholds; predictions too rare to reach them; why nothing passed


@dataclass(frozen=True, eq=False)
class RuleSet:
    """What `Rules` holds, and what the evidence and display parts work on."""

    data: Transactions
    search: Search
    arrays: RuleArrays
    ids: Array  # int64, from 1
    columns: Mapping[str, Array] = field(default_factory=dict)  # from test, prune and evaluate, by rule
    notes: tuple[str, ...] = ()  # what those steps did, in words
    ranked_by: str | None = None  # the measure that the rules are in order of, best first

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: Array) -> "RuleSet":
        columns = {name: column[positions] for name, column in self.columns.items()}
        return replace(self, arrays=self.arrays.take(positions), ids=self.ids[positions], columns=columns)

    def annotated(self, columns: Mapping[str, Array], note: str) -> "RuleSet":
        return replace(self, columns={**self.columns, **columns}, notes=(*self.notes, note))

    def position(self, rule_id: int) -> int:
        found = np.flatnonzero(self.ids == rule_id)
        if not len(found):
            raise GsarError(
                f"None of these {len(self):,} rules has the id {rule_id!r}. See to_frame()['id']."
            )
        return int(found[0])

    def measure_name(self, name: str) -> str:
        valued = ["value"] if self.data.amounts is not None else []
        return pick(name, [*MEASURES, *self.columns, *valued], "measure")

    def measure(self, name: str) -> Array:
        """A count, a measure or an added column, for each rule."""
        name = self.measure_name(name)
        if name in self.columns:
            return self.columns[name]
        if name == "value" and self.data.amounts is not None:
            return rule_values(self.data.rows, self.data.amounts, self.arrays)
        return MEASURES[name](Counts(*self.arrays[2:], self.data.total))

    def ranking(self, by: str, n: int | None = None) -> Array:
        """The positions of the best `n` rules. Ties go to the larger count, and then the lower id.

        Best is highest, but lowest for p-values, and for lift and confidence among rules of avoidance,
        whose ties go to the larger expected count.
        """
        by, avoiding = self.measure_name(by), self.search.max_lift is not None
        values = self.measure(by)
        if values.dtype.kind not in "biuf":
            raise GsarError(f"Rules cannot be ranked by {by!r}, which is not a number.")
        lowest = by.startswith("p_") or (avoiding and by in ("lift", "confidence", "leverage"))
        key = values.astype(float) if lowest else -values.astype(float)
        among = np.arange(len(self))
        if n is not None and 0 < n < len(self):
            among = np.flatnonzero(~(key > np.partition(key, n - 1)[n - 1]))
        size = self.measure("expected_count") if avoiding else self.arrays.both_count
        return among[np.lexsort((self.ids[among], -size[among], key[among]))][:n]

    def top(self, n: int | None, by: str) -> "RuleSet":
        return replace(self.take(self.ranking(by, n)), ranked_by=self.measure_name(by))

    def sentence(self, position: int) -> str:
        conditions, predictions, *counts = (column[position] for column in self.arrays)
        data = self.data
        return sentence(data.catalog, (conditions, predictions), counts, data.total, data.noun)

    def to_frame(self, measures: Sequence[str] = ()) -> pd.DataFrame:
        labels = self.data.catalog.labels
        names = [*COLUMNS]
        names += ["expected_count"] if self.search.max_lift is not None else []
        names += ["value"] if self.data.amounts is not None else []
        names += [*map(self.measure_name, measures), *self.columns]
        table = {
            "id": self.ids.copy(),
            "conditions": join_labels(self.arrays.conditions, labels),
            "predictions": join_labels(self.arrays.predictions, labels),
        }
        for name in dict.fromkeys(names):
            column = self.measure(name)
            stored = name in self.columns or any(column is held for held in self.arrays)
            table[name] = column.copy() if stored else column
        return pd.DataFrame(table, copy=False)
