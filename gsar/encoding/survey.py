"""What a batch of rows holds, and what must be known of all the batches before any is encoded."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from gsar.base.arrays import Array, Ragged
from gsar.encoding.items import Field
from gsar.encoding.nesting import Nests, add_nests, nests_among
from gsar.encoding.tallies import Tally, tally_of
from gsar.encoding.values import Values


@dataclass(frozen=True)
class Variable:
    """A field whose items are not settled yet."""

    field: Field
    column: str = ""  # its name in the source, and in sentences unless it is given a title
    asked: bool = True  # False for a default field, which may be left out
    categorical: bool = False  # never binned
    match_case: bool = False
    wording: str | None = None  # a pattern for a value's words, in place of its title
    prefix: str = ""  # what comes before its title: "mean "

    @property
    def names(self) -> list[str]:
        """What an option may call it, the most exact first."""
        field = self.field
        return [name for name in (field.name, field.alias, self.column, *field.covered_by) if name]


@dataclass
class Batch:
    """Rows (events, baskets, or a layer's features) with their raw values and their matches."""

    length: int
    weights: Array | None = None  # None: each row counts once
    values: dict[Variable, Values] = field(default_factory=dict)
    matches: dict[str, Ragged] = field(default_factory=dict)  # by layer: feature + band * features
    rows_before_merging: dict[Variable, Values] | None = None
    counters: Counter[str] = field(default_factory=Counter)
    lacking: dict[str, str] = field(default_factory=dict)  # by field or time: the column that was not there

    @property
    def total(self) -> int:
        return self.length if self.weights is None else int(self.weights.sum())

    def merge(self, groups: Ragged) -> None:
        """Make each group of rows one row, which has the values of them all."""
        self.length, self.rows_before_merging = groups.length, self.values
        self.values = {variable: values.merged(groups) for variable, values in self.values.items()}


@dataclass
class Survey:
    """Surveys of batches add up to the survey of all their rows."""

    tallies: dict[Variable, Tally] = field(default_factory=dict)
    matched: dict[str, Array] = field(default_factory=dict)  # by layer: a mask of its keys that were used
    several: set[Variable | str] = field(default_factory=set)  # variables and layers with two in some row
    nests: Nests = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Survey") -> "Survey":
        tallies, matched, counters = dict(self.tallies), dict(self.matched), self.counters.copy()
        for variable, tally in other.tallies.items():
            tallies[variable] = tallies[variable] + tally if variable in tallies else tally
        for name, mask in other.matched.items():
            matched[name] = matched[name] | mask if name in matched else mask
        counters.update(other.counters)
        nests = add_nests(self.nests, other.nests)
        return Survey(tallies, matched, self.several | other.several, nests, counters)


def unmatched(layer: str) -> str:
    """The counter of the rows that a layer missed."""
    return f"matched by no feature of {layer}"


def survey_of(batch: Batch, keys: dict[str, int], *, nests: bool = True) -> Survey:
    """`keys` gives, by layer, how many keys its matches draw on."""
    survey = Survey(counters=batch.counters.copy())
    for variable, values in batch.values.items():
        survey.tallies[variable] = tally_of(values, batch.weights, asked=variable.asked)
        if np.diff(values.starts).max(initial=0) > 1:
            survey.several.add(variable)
    for name, matches in batch.matches.items():
        sizes, used = matches.sizes(), matches.values
        missed = np.count_nonzero(sizes == 0) if batch.weights is None else batch.weights[sizes == 0].sum()
        survey.counters[unmatched(name)] = int(missed)
        if batch.weights is not None:
            used = used[np.repeat(batch.weights > 0, sizes)]
        survey.matched[name] = np.zeros(keys[name], bool)
        survey.matched[name][used] = True
        if sizes.max(initial=0) > 1:
            survey.several.add(name)
    if nests:
        own = {
            variable.field.name: (values, survey.tallies[variable])
            for variable, values in (batch.rows_before_merging or batch.values).items()
            if variable.field.kind in ("event", "time") and not len(values.starts)
        }
        survey.nests = nests_among(own)
    return survey
