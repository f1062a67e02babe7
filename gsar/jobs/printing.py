"""Rules and their summary as text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from gsar.encoding.summary import Summary, text_table

if TYPE_CHECKING:
    from gsar import Rules

_WIDTH = 100
_INDENT = 7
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
        chosen = {name: summary[name] for name in tables}
        if "statistics" in chosen:
            chosen["statistics"] = _statistics(chosen["statistics"])
        if shown := repr(Summary(chosen)):
            yield shown
    if len(rules) and (top or by or sentences or not tables):
        by = rules.ruleset.measure_name(by or rules.ruleset.ranked_by or "lift")
        best = rules.top(top or 10, by=by)
        cells = _cells(best, by)
        body = _sentences(best, cells, _PERCENTAGES.get(by, by)) if sentences else text_table(cells)
        yield f"Top {len(best):,} by {by.replace('_', ' ')}\n{body}"


def _figure(measure: str, value: float) -> str:
    """A measure as SPSS prints it, with shares as percentages to two decimals."""
    if pd.isna(value):
        return ""
    if measure in _PERCENTAGES:
        return f"{100 * value:.2f}"
    if measure.startswith("p_"):
        return f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _cells(rules: "Rules", by: str) -> pd.DataFrame:
    frame = rules.to_frame(measures=[by])
    cells = frame[["id", "conditions", "predictions"]].astype(str)
    for name in ("count", *_PERCENTAGES, "lift", by, "p_adjusted"):
        if name in frame:
            cells[_PERCENTAGES.get(name, name)] = [_figure(name, value) for value in frame[name].tolist()]
    return cells


def _sentences(rules: "Rules", cells: pd.DataFrame, column: str) -> str:
    lines = []
    for rule, row in zip(rules, cells.to_dict("records"), strict=True):
        lines.append(f"{rule.id:>5}  {row['conditions']} => {row['predictions']}  ({column} {row[column]})")
        lines.append(textwrap.indent(textwrap.fill(rule.sentence, _WIDTH - _INDENT), " " * _INDENT))
    return "\n".join(lines)


def _statistics(table: pd.DataFrame) -> pd.DataFrame:
    """The summary's table of a row per measure, in the units of the rule table."""
    measures = table["measure"].tolist()
    figures = {name: list(map(_figure, measures, table[name])) for name in table.select_dtypes(float)}
    return table.assign(measure=[_PERCENTAGES.get(name, name) for name in measures], **figures)
