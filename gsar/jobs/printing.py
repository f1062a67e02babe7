"""Rules and their summary as text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from gsar.encoding.summary import Summary, text_table

if TYPE_CHECKING:
    from gsar import Rules

_WIDTH = 100
_PERCENTAGES = {
    "condition_support": "condition %",
    "support": "support %",
    "confidence": "confidence %",
    "deployability": "deployability %",
}


def outcome(rules: "Rules") -> str:
    """How many rules there are, under which thresholds, and what was done to them."""
    ruleset = rules.ruleset
    found = f"{len(rules):,} rule{'s' * (len(rules) != 1)} from {len(ruleset.data):,} {ruleset.data.noun}s."
    return "\n".join(textwrap.fill(line, _WIDTH) for line in (found, *ruleset.search.notes, *ruleset.notes))


def blocks(
    rules: "Rules",
    *,
    tables: Sequence[str] = (),
    top: int | None = None,
    by: str | None = None,
    sentences: bool = False,
) -> Iterator[str]:
    """One [print] section: the summary's `tables`, and the best rules unless it asks for tables alone."""
    if tables:
        summary = rules.summary()
        if shown := repr(Summary({name: summary[name] for name in tables if name in summary})):
            yield shown
    if len(rules) and (top or by or sentences or not tables):
        by = rules.ruleset.measure_name(by or rules.ruleset.ranked_by or "lift")
        best = rules.top(top or 10, by=by)
        yield f"Top {len(best):,} by {by.replace('_', ' ')}\n{_table(best, by)}"
        if sentences:
            yield "\n".join(
                textwrap.fill(
                    rule.sentence, _WIDTH, initial_indent=f"{rule.id:>4}  ", subsequent_indent=" " * 6
                )
                for rule in best
            )


def _table(rules: "Rules", by: str) -> str:
    """The five measures as SPSS prints them, with shares as percentages to two decimals."""
    frame = rules.to_frame(measures=[by])
    cells = {
        "id": frame["id"].map(str),
        "conditions": frame["conditions"],
        "predictions": frame["predictions"],
        "count": frame["count"].map("{:,}".format),
        **{title: (100 * frame[name]).map("{:.2f}".format) for name, title in _PERCENTAGES.items()},
        "lift": frame["lift"].map("{:.3f}".format),
    }
    for name in (by, "p_adjusted"):
        if name in frame and name not in cells and name not in _PERCENTAGES:
            style = "{:.3g}" if name.startswith("p_") else "{:,.2f}"
            cells[name] = frame[name].map(style.format, na_action="ignore").fillna("")
    return text_table(pd.DataFrame(cells))
