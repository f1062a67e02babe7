"""`Rules`: the result of a search, and everything that can be done with it."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import unknown
from gsar.encoding.items import Item, listed
from gsar.encoding.layers import whole_number
from gsar.encoding.summary import Summary
from gsar.evidence.ruleset import COLUMNS, RuleSet
from gsar.evidence.tables import model_tables
from gsar.rules.printing import as_html, as_plain_text

if TYPE_CHECKING:
    import folium
    from matplotlib.axes import Axes


class Rule(NamedTuple):
    """One rule. As text it is its sentence."""

    id: int
    conditions: tuple[Item, ...]
    predictions: tuple[Item, ...]
    count: int  # type: ignore[assignment]
    condition_count: int
    prediction_count: int
    support: float
    condition_support: float
    confidence: float
    lift: float
    deployability: float
    sentence: str

    def __str__(self) -> str:
        return self.sentence


class Rules:
    """Immutable: the methods that select or annotate give new `Rules`, in which each rule keeps its id."""

    __slots__ = ("_ruleset",)

    def __init__(self, ruleset: RuleSet) -> None:
        self._ruleset = ruleset

    @property
    def ruleset(self) -> RuleSet:
        """The arrays behind the rules, for gsar's own parts. No stable interface."""
        return self._ruleset

    def __len__(self) -> int:
        return len(self.ruleset)

    def __iter__(self) -> Iterator[Rule]:
        catalog = self.ruleset.data.catalog
        for start in range(0, len(self), 1000):
            part = self.ruleset.take(np.arange(start, min(start + 1000, len(self))))
            sides = [
                [tuple(catalog.item(item) for item in side if item >= 0) for side in column.tolist()]
                for column in part.arrays[:2]
            ]
            measures = [part.measure(name).tolist() for name in COLUMNS]
            sentences = map(part.sentence, range(len(part)))
            yield from map(Rule._make, zip(part.ids.tolist(), *sides, *measures, sentences, strict=True))

    def __repr__(self) -> str:
        return as_plain_text(self.ruleset)

    def _repr_html_(self) -> str:
        return as_html(self.ruleset)

    def top(self, n: int | None = 10, by: str = "lift") -> "Rules":
        """The best `n` rules by a measure or an added column, best first. None sorts them all."""
        return Rules(self.ruleset.top(None if n is None else whole_number(n, "n", 0), by))

    def filter(
        self,
        mask: Any = None,
        /,
        *,
        conditions: Any = None,
        predictions: Any = None,
        items: Any = None,
        **bounds: Any,
    ) -> "Rules":
        """The rules that meet everything asked.

        conditions, predictions, items: names of fields, layers or items, of which that side (for `items`,
            either side) holds at least one.
        min_<measure>, max_<measure>: inclusive bounds, such as `min_lift=2`.
        significant: True or False, after `test()`. The same goes for any other yes/no column.
        mask: a boolean for each row of `to_frame()`.
        """
        ruleset, kept = self.ruleset, np.ones(len(self), bool)
        if mask is not None:
            if np.shape(mask) != kept.shape or not pd.api.types.is_bool_dtype(pd.array(mask)):
                raise GsarError(
                    "filter takes keywords, such as items='whole milk', or a boolean for each rule."
                )
            kept &= np.asarray(mask, bool)
        left, right = ruleset.arrays[:2]
        for names, sides in (conditions, [left]), (predictions, [right]), (items, [left, right]):
            if names is not None:
                wanted = np.append(ruleset.data.catalog.select_any(names, "filter()"), False)
                kept &= np.any([wanted[side].any(axis=1) for side in sides], axis=0)
        for name, bound in bounds.items():
            kept &= True if bound is None else self._within(name, bound)
        return Rules(ruleset.take(np.flatnonzero(kept)))

    def _within(self, name: str, bound: Any) -> Array:
        end, _, measure = name.partition("_")
        if end in ("min", "max"):
            values = self.ruleset.measure(measure)
            if values.dtype.kind not in "biuf" or isinstance(bound, str):
                raise GsarError(f"{name}={bound!r} cannot be applied: a bound compares numbers.")
            return np.asarray(values >= bound if end == "min" else values <= bound)
        if name == "significant" and name not in self.ruleset.columns:
            raise GsarError("These rules have not been tested. Call test() before filter(significant=...).")
        if name not in self.ruleset.columns:
            known = ["conditions", "predictions", "items", *(f"min_{each}" for each in COLUMNS)]
            raise unknown(name, [*known, *self.ruleset.columns], "option", "filter()")
        return np.asarray(self.ruleset.columns[name] == bound)

    def to_frame(self, measures: str | Sequence[str] = ()) -> pd.DataFrame:
        """A row for each rule. `measures` adds more, such as "leverage" or "conviction"."""
        return self.ruleset.to_frame(listed(measures))

    def sentences(self) -> list[str]:
        """Each rule in plain words, with its counts and the base rate."""
        return [self.ruleset.sentence(position) for position in range(len(self))]

    def events(self, id: int) -> pd.DataFrame:
        """The source rows that meet both sides of the rule with this id, on the caller's index."""
        data, position = self.ruleset.data, self.ruleset.position(id)
        events = data.every_event("events()")
        items = np.concatenate([side[position] for side in self.ruleset.arrays[:2]])
        return events.take(np.flatnonzero(data.holding(items))).frame()

    def summary(self) -> Summary:
        """The model tables: records, transformations, excluded, statistics, items and fields; and notes."""
        return model_tables(self.ruleset)

    def predict(
        self,
        new: Any,
        *,
        n: int | None = None,
        by: str = "confidence",
        repeats: bool = False,
        present: bool | str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Score new rows with the same layers and bins, on the caller's index.

        Gives the best prediction for each target field or, with `n`, the best `n` rules, each with its
        confidence and rule id. `repeats` lets a prediction come again from another rule, and `present` says
        whether it must be in the row already. Values that were never seen match nothing.
        """
        from gsar.evidence.scoring import predict

        data = self.ruleset.data.like(new, needs=self.ruleset.arrays.conditions, scoring=True, **reading)
        return predict(self.ruleset, data, n=n, by=by, repeats=repeats, present=present)

    def evaluate(self, new: Any, **reading: Any) -> "Rules":
        """Recount the rules on other data, with the same layers and bins, and show which hold."""
        from gsar.evidence.holdout import evaluate

        data = self.ruleset.data.like(new, needs=np.hstack(self.ruleset.arrays[:2]), **reading)
        if not data.total:
            raise GsarError(f"The new data has no {data.noun}s to count.")
        return Rules(evaluate(self.ruleset, data))

    def test(self, alpha: float = 0.05, *, by: Any = None) -> "Rules":
        """Add p-values that allow for space and for the number of rules tried. `by` names clusters."""
        from gsar.evidence.significance import assess

        return Rules(assess(self.ruleset, alpha=alpha, by=by))

    def prune(self, **options: Any) -> "Rules":
        """Drop the rules that improve on no simpler one, and fold those about nearly the same events."""
        from gsar.evidence.pruning import prune

        return Rules(prune(self.ruleset, **options))

    def explore(self, **options: Any) -> "folium.Map":
        """A folium map of the top rules, which needs no network."""
        from gsar.display.map import explore

        return explore(self.ruleset, **options)

    def plot(self, kind: str = "bars", **options: Any) -> "Axes":
        """A matplotlib chart of the rules."""
        from gsar.display.plots import plot

        return plot(self.ruleset, kind, **options)

    def report(self, path: str | PathLike[str], **options: Any) -> Path:
        """Write one self-contained HTML page: findings, chart, map, rule table and model tables."""
        from gsar.display.report import report

        return report(self.ruleset, path, **options)

    def to_file(self, path: str | PathLike[str], **options: Any) -> Path:
        """Write .csv, .xlsx, .parquet, .json or .gpkg. A write that fails leaves the earlier file intact."""
        from gsar.display.export import export

        return export(self.ruleset, path, **options)
