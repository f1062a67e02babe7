"""The report: one HTML file that needs no network."""

from collections.abc import Iterable, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gsar.base.errors import GsarError
from gsar.display import cloud, wording
from gsar.display.files import replacing
from gsar.display.model import Discretion, numeric_columns, page_tables, settings
from gsar.display.pages import render
from gsar.display.payload import payload
from gsar.display.publishing import smallest_shown
from gsar.display.scene import MAX_EVENTS, mappable, scene
from gsar.display.selection import Selection, select
from gsar.display.tiles import basemap
from gsar.evidence.ruleset import RuleSet


def report(
    ruleset: RuleSet,
    path: str | PathLike[str],
    *,
    title: str | None = None,
    by: str | None = None,
    top: int | None = None,
    prune: bool = True,
    test: bool = True,
    tables: bool | Iterable[str] = True,
    rule_tables: Sequence[tuple[str, int]] = (),
    word_cloud: bool | tuple[str, int] = True,
    show_map: bool = True,
    tiles: Any = None,
    attribution: str | None = None,
    columns: str | Sequence[str] = (),
    max_events: int = MAX_EVENTS,
    publish: bool | int = False,
) -> Path:
    """Write the report, and return its path. docs/reports.md describes the options."""
    path, data = Path(path), ruleset.data
    if path.suffix.lower() not in (".html", ".htm"):
        raise GsarError(
            f"A report is a web page, so {path.name!r} must end in .html. For data, use to_file()."
        )
    smallest, tiles = smallest_shown(publish, columns), basemap(tiles, attribution)
    if smallest and data.total < smallest:
        raise GsarError(f"With fewer than {smallest:,} {data.noun}s in all, there is nothing to publish.")
    ranked = [(ruleset.measure_name(name), wording.whole(n, "A table's length")) for name, n in rule_tables]
    with replacing(path, data.account.paths) as draft:
        chosen = select(ruleset, by=by, top=top, prune=prune, test=test, smallest=smallest, also=ranked)
        drawn = None
        if show_map and mappable(ruleset):
            drawn = scene(chosen.listed, smallest=smallest, max_events=max_events)
        words, discretion = _cloud(chosen, word_cloud), Discretion(ruleset)
        verdicts = chosen.listed.columns.get("significant")
        page = render(
            "report.html",
            title=title or ("Spatial association rules" if data.layers else "Association rules"),
            today=date.today(),
            noun=data.noun,
            total=data.total,
            mined=len(ruleset),
            distinct=int(np.isin(chosen.listed.ids, chosen.distinct).sum()),
            significant=None if smallest or verdicts is None else int(verdicts.sum()),
            avoiding=ruleset.search.max_lift is not None,
            chosen=chosen,
            ordered=by or ruleset.ranked_by,
            search_notes=[] if smallest else [discretion.text(note) for note in ruleset.search.notes],
            rule_tables=[_rule_table(chosen, name, n) for name, n in ranked],
            words=words,
            cloud_box=(cloud.WIDTH, 2 * cloud.half_height(words)),
            tables=page_tables(chosen.listed if smallest else ruleset, tables, smallest),
            numeric_columns=numeric_columns,
            settings=settings(ruleset),
            scene=drawn,
            tiles=tiles,
            smallest=smallest,
            payload=payload(chosen, drawn, columns) | {"tiles": tiles},
        )
        draft.write_text(page, "utf-8")
    return path


def _cloud(chosen: Selection, option: bool | tuple[str, int]) -> list[cloud.Word]:
    rules = chosen.listed
    if option is True:
        return cloud.word_cloud(
            rules.take(np.flatnonzero(np.isin(rules.ids, chosen.distinct))), chosen.by, cloud.RULES
        )
    if not option:
        return []
    return cloud.word_cloud(rules, option[0], wording.whole(option[1], "The word cloud's number of rules"))


def _rule_table(chosen: Selection, by: str, n: int) -> dict[str, Any]:
    rules, names = chosen.featured, list(dict.fromkeys([by, "count", *wording.CRITERIA]))
    measures = {name: rules.measure(name) for name in names}
    return {
        "by": wording.measure_title(by).lower(),
        "titles": [wording.measure_title(name) for name in names],
        "rows": [
            (chosen.cards[at], [wording.measure_text(name, measures[name][at]) for name in names])
            for at in rules.ranking(by, n)
        ],
    }
