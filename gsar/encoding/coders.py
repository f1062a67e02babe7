"""What was decided about one field: its bins or its categories, or why it is left out."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import NO, YES
from gsar.encoding.bins import MOST_BINS, RANKS, bin_names, cut_points, edges_of
from gsar.encoding.survey import Variable
from gsar.encoding.tallies import MOST_UNASKED_TEXTS, Tally
from gsar.encoding.values import Values

FEW_CODES = 24
_YES_NO = dict.fromkeys(NO, "no") | dict.fromkeys(YES, "yes")
_NAMES_A_CODE = re.compile(
    r"(^|[\W_])(?i:(object|gu|uu|geo|[fou])?id|key|no|index|zip|(zip|post)?code|fips)(_?\d*|_right|_left)$"
    r"|[a-z](ID|Id|Key|No|Code)$|(?i:^unnamed: \d+$|(case|incident|report|record).?(num|number)$)"
)


@dataclass(frozen=True, eq=False)
class Bins:
    edges: Array
    treatment: str

    @cached_property
    def values(self) -> list[str]:
        return [f"{rank} ({span})" for rank, span in bin_names(self.edges)]

    def words(self, title: str) -> list[str]:
        ranked = len(self.edges) + 1 in RANKS
        names = bin_names(self.edges)
        return [f"{rank} {title} ({span})" if ranked else f"{title} {span}" for rank, span in names]

    def code(self, values: Values) -> Array:
        """For each place in the values' table, a position in `self.values`, or -1."""
        numbers = values.table if values.numeric else _numbers(values.table)
        return np.where(np.isnan(numbers), -1, np.searchsorted(self.edges, numbers)).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Categories:
    values: list[str]
    treatment: str
    numbers: Array | None = None  # the values, where they are numbers
    spellings: dict[str, int] | None = None  # each known key, where they are text
    match_case: bool = False

    def words(self, title: str) -> list[str]:
        if not title:
            return self.values
        ranked = all(value.casefold() in RANKS[5] for value in self.values)
        flags = set(self.values) <= {"yes", "no"}
        pattern = "{1} {0}" if ranked else "{0} = {1}" if flags else "{0} {1}"
        return [pattern.format(title, value.lower() if ranked else value) for value in self.values]

    def code(self, values: Values) -> Array:
        if self.numbers is not None:
            numbers = values.table if values.numeric else _numbers(values.table)
            found: Array = pd.Index(self.numbers).get_indexer(numbers)
            return found.astype(np.int32)
        assert self.spellings is not None
        keys = values.texts() if self.match_case else map(str.casefold, values.texts())
        return np.array([self.spellings.get(key, -1) for key in keys], np.int32)


Coder = Bins | Categories


def _numbers(texts: Array) -> Array:
    return np.asarray(pd.to_numeric(texts, errors="coerce"), float)


def reason_to_drop(variable: Variable, tally: Tally) -> str | None:
    """Why a field that nobody named would only add noise."""
    if variable.asked:
        return None
    if not tally.rows:
        return "empty"
    used = tally.values[tally.counts > 0]
    distinct = len(used) if tally.numeric else len({text.casefold() for text in used})
    if tally.overflowed or (not tally.numeric and len(used) > MOST_UNASKED_TEXTS):
        return f"free text or an id: over {MOST_UNASKED_TEXTS:,} different values"
    if distinct == 1:
        return "constant"
    if variable.categorical:
        return None
    coded = tally.whole and _NAMES_A_CODE.search(variable.column)
    if coded or not tally.numeric:
        unique = distinct == tally.rows >= 8 or (distinct >= FEW_CODES and 2 * distinct > tally.rows)
        if unique or distinct > MOST_UNASKED_TEXTS or (distinct > 1000 and 20 * distinct > tally.rows):
            return f"{'an id' if coded else 'free text or an id'}: most rows, or very many, differ"
    elif tally.whole and tally.rows >= FEW_CODES:
        in_turn = tally.high - tally.low + 1 == tally.rows and (tally.dropped_bits or distinct == tally.rows)
        if in_turn:
            return "an id: it numbers the rows"
    return None


def fit_coder(variable: Variable, tally: Tally, bins: Any, scheme: str, *, chosen: bool) -> Coder:
    """Bins or categories for a field. `chosen` says that `bins` was set for this field by name."""
    name = variable.field.name
    counted = isinstance(bins, int | np.integer) and 2 <= bins <= MOST_BINS
    if bins is not None and not counted:
        edges = cut_points(bins, name)
        if (tally.numeric and not variable.categorical) or (chosen and _all_numbers(tally, name)):
            return Bins(edges, "cut points")
    if not tally.numeric:
        if chosen and counted and len(tally.values) > bins and _all_numbers(tally, name):
            numbers = _numbers(tally.values)
            tally = Tally(numbers[:0], tally.counts[:0], 0) + Tally(
                numbers, tally.counts, tally.rows, low=numbers.min(), high=numbers.max()
            )
        else:
            return _text_categories(tally, variable)
    own = variable.field.kind == "event" and tally.whole and not chosen
    codes = own and (len(tally.values) < FEW_CODES or bool(_NAMES_A_CODE.search(variable.column)))
    kept = variable.categorical or bins is None or codes or (tally.ordered and not chosen)
    if kept or np.isfinite(tally.values).sum() <= bins:
        if tally.dropped_bits:
            raise GsarError(f"Field {name!r} has too many different numbers to keep each. Give it bins.")
        texts = Values(tally.values).texts()
        if len(set(texts)) < len(texts):
            texts = [repr(number) for number in tally.values.tolist()]
        return Categories(texts, "numbers kept as categories", numbers=tally.values)
    edges = edges_of(tally, bins, scheme)
    return Bins(edges, f"{len(edges) + 1} bins, {scheme}")


def _all_numbers(tally: Tally, name: str) -> bool:
    strays = tally.values[np.isnan(_numbers(tally.values))]
    if len(strays):
        raise GsarError(f"Field {name!r} cannot be binned, because it holds text such as {strays[0]!r}.")
    return True


def _text_categories(tally: Tally, variable: Variable) -> Categories:
    """Spellings that differ only in case are one category, shown in the most frequent of them."""
    spelt: dict[str, tuple[int, str]] = {}
    match_case = variable.match_case
    for text, count in zip(tally.values.tolist(), tally.counts.tolist(), strict=True):
        if count:
            key = text if match_case else text.casefold()
            spelt[key] = min(spelt.get(key, (0, "")), (-count, text))
    if not variable.categorical and {_YES_NO.get(key) for key in spelt} == {"yes", "no"}:
        spellings = {key: int(meaning == "yes") for key, meaning in _YES_NO.items()}
        return Categories(["no", "yes"], "yes or no", spellings=spellings)
    keys = list(spelt) if tally.ordered else sorted(spelt, key=_natural)
    spellings = {key: place for place, key in enumerate(keys)}
    return Categories([spelt[key][1] for key in keys], "categories", None, spellings, match_case)


_RANK_PLACES = {rank: place for place, rank in enumerate(RANKS[5])}


def _natural(key: str) -> tuple[int, int, str]:
    """Whole numbers by size, then words of rank by rank, then the rest by spelling."""
    if key.isdecimal():
        return 0, len(key.lstrip("0")), key
    return 1, _RANK_PLACES.get(key, len(_RANK_PLACES)), key
