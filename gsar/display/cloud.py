"""The layout of the word cloud, for the report and for plots."""

from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from gsar.evidence.ruleset import RuleSet

RULES = 30
MOST_WORDS = 40
WIDTH = 900
_LONGEST = 48  # characters


class Word(NamedTuple):
    label: str
    text: str
    predicted: bool  # more often a prediction than a condition
    size: float
    x: float  # of the centre, with the cloud's own centre at 0, 0
    y: float
    width: float


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "\N{HORIZONTAL ELLIPSIS}"


def word_cloud(rules: RuleSet, by: str, n: int) -> list[Word]:
    """The items of the best `n` rules. Of n rules, the best adds n to the weight of its items, the last 1."""
    best, catalog = rules.arrays.take(rules.ranking(by, n)), rules.data.catalog
    weights = np.zeros((2, len(catalog) + 1))
    for side, items in enumerate([best.conditions, best.predictions]):
        np.add.at(weights[side], items, np.arange(best.length, 0, -1)[:, None])
    totals = weights[:, :-1].sum(axis=0)
    turns = np.arange(0, 260, 0.05)
    spiral = np.column_stack([5.5 * turns * np.cos(turns), 1.5 * turns * np.sin(turns)])
    words: list[Word] = []
    for item in np.argsort(-totals, kind="stable")[: min(MOST_WORDS, np.count_nonzero(totals))]:
        text = shortened(catalog.labels[item], _LONGEST)
        ems = sum(map(_ems, text))
        size = min(12 + 26 * float(totals[item] / totals.max()) ** 0.7, 0.7 * WIDTH / ems)
        free = np.abs(spiral[:, 0]) + ems * size / 2 < WIDTH / 2
        for other in words:
            room = (ems * size + other.width) / 2 + 14, (size + other.size) * 0.62
            free &= (np.abs(spiral - [other.x, other.y]) > room).any(axis=1)
        if free.any():
            x, y = spiral[free.argmax()].tolist()
            predicted = bool(weights[1, item] > weights[0, item])
            words.append(Word(catalog.labels[item], text, predicted, size, x, y, ems * size))
    return words


def half_height(words: list[Word]) -> float:
    return max((abs(word.y) + word.size for word in words), default=1)


def _ems(character: str) -> float:
    """About the width of a character in a sans-serif font."""
    if east_asian_width(character) in "WF":
        return 1
    if character in " .,:;'!|()fijlrtI-":
        return 0.32
    return 0.85 if character in "mwMW" else 0.69 if character.isupper() else 0.57
