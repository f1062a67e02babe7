"""Matching the rows of one table to those of another by key."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gsar.base.arrays import Array
from gsar.base.errors import GsarError
from gsar.base.names import fold, pick
from gsar.encoding.values import Values, values_of

ROW = "row"


class Keys(NamedTuple):
    codes: Array  # for each row, a position in `distinct`, or -1 where any part of its key is missing
    distinct: list[tuple[str, ...]]  # in order of first appearance


def column_values(frame: pd.DataFrame, name: str, where: str, known: Sequence[str] = ()) -> Values:
    """A column's values, where "row" means the row number from 0 unless a column has that name."""
    if fold(name) == ROW and ROW not in map(fold, frame.columns):
        return Values(np.arange(len(frame), dtype=float))
    return values_of(frame[pick(name, dict.fromkeys([*frame.columns, *known]), "column", where)])


def keys_of(frame: pd.DataFrame, names: Sequence[str], where: str, known: Sequence[str] = ()) -> Keys:
    keys = Keys(np.zeros(len(frame), np.int64), [()])
    for name in names:
        part = column_values(frame, name, where, known).ranked
        if len(part.starts) or part.codes is None:
            raise GsarError(f"Column {name!r} of {where} holds lists, so it cannot be a key.")
        texts, width = [text.casefold() for text in part.texts()], len(part.table)
        whole = (keys.codes >= 0) & (part.codes >= 0)
        codes = np.full(len(frame), -1, np.int64)
        codes[whole], pairs = pd.factorize(keys.codes[whole] * width + part.codes[whole])
        keys = Keys(codes, [(*keys.distinct[pair // width], texts[pair % width]) for pair in pairs.tolist()])
    return keys


def match_keys(keys: Keys, known: list[tuple[str, ...]], what: str) -> Array:
    """For each row, the position of its key in `known`, or -1.

    A code that lost its leading zeros on one side still matches, unless that makes it ambiguous.
    """
    if keys.distinct and known and len(keys.distinct[0]) != len(known[0]):
        raise GsarError(f"The two keys of {what} have different numbers of columns.")
    exact = {key: place for place, key in enumerate(known)}
    places = [exact.get(key, -1) for key in keys.distinct]
    if -1 in places:
        bare = [_bare(key) for key in known]
        uses = Counter(bare)
        loose = {key: place for place, key in enumerate(bare) if uses[key] == 1}
        places = [exact.get(key, loose.get(_bare(key), -1)) for key in keys.distinct]
    return np.array([*places, -1], np.int64)[keys.codes]


def no_match(keys: Keys, known: list[tuple[str, ...]], what: str) -> GsarError:
    ours, theirs = ([" ".join(key) for key in each[:3]] for each in (keys.distinct, known))
    return GsarError(f"No key of {what} is in the map: it has {ours}, and the map has {theirs}.")


def _bare(key: tuple[str, ...]) -> tuple[str, ...]:
    parts = (part.removesuffix(".0") for part in key)
    return tuple(part.lstrip("0") or "0" if part.isdecimal() else part for part in parts)
