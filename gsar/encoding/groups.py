"""Rows that belong together: a basket, an incident, the shapes of one feature."""

import numpy as np
import pandas as pd

from gsar.base.arrays import Array, Ragged, starts_of
from gsar.base.runtime import kernel


def group_codes(frame: pd.DataFrame, names: list[str], *, match_case: bool = True) -> tuple[Array, int]:
    """Each row's group, numbered in order of first appearance or -1 for a blank id, and how many."""
    codes: Array | None = None
    for name in names:
        own, distinct = pd.factorize(frame[name])
        if not pd.api.types.is_numeric_dtype(distinct):
            texts = distinct.astype(str).str.strip()
            texts = texts if match_case else texts.str.lower()
            merged, distinct = pd.factorize(texts.where(texts != ""))
            own = own if len(distinct) == len(texts) else np.append(merged, -1)[own]
        if codes is not None:
            both = (codes >= 0) & (own >= 0)
            pairs, own = codes[both] * len(distinct) + own[both], np.full(len(own), -1)
            own[both], distinct = pd.factorize(pairs)
        codes = own
    assert codes is not None
    return codes, len(distinct)


@kernel
def _deal(owners: Array, cursor: Array, out: Array) -> None:
    for position in range(len(owners)):
        owner = owners[position]
        if owner >= 0:
            out[cursor[owner]] = position
            cursor[owner] += 1


def grouped(owners: Array, length: int) -> Ragged:
    """For each owner, the positions that name it, by a counting sort. A -1 names none."""
    owners = np.require(owners, np.int64, ["C", "W"])
    starts = starts_of(
        np.bincount(owners if owners.min(initial=0) >= 0 else owners[owners >= 0], None, length)
    )
    positions = np.empty(starts[-1], np.int32)
    _deal(owners, starts[:-1].copy(), positions)
    return Ragged(starts, positions)


def groups_or_alone(codes: Array) -> Ragged:
    """The rows that share each code, in order of first appearance. A row with a -1 stands alone."""
    rows = np.arange(len(codes))
    first = np.empty(codes.max(initial=0) + 1, np.int64)
    first[codes[codes >= 0][::-1]] = rows[codes >= 0][::-1]
    leader = np.where(codes < 0, rows, first[codes])
    number = np.cumsum(leader == rows) - 1
    return grouped(number[leader], int(np.count_nonzero(leader == rows)))
