"""Rules as text in a terminal, and as a table in a notebook."""

import textwrap

import numpy as np
import pandas as pd

from gsar.encoding.sentences import percent
from gsar.encoding.summary import html_table, html_text
from gsar.evidence.ruleset import RuleSet

_SHOWN = 10
_SHOWN_IF_CHOSEN = 30
_WIDTH = 100


def _shown(ruleset: RuleSet) -> tuple[str, RuleSet]:
    """A heading, and the rules to show."""
    data, count = ruleset.data, len(ruleset)
    heading = f"{count:,} rule{'s' * (count != 1)} from {data.total:,} {data.noun}s"
    if ruleset.ranked_by is not None and count <= _SHOWN_IF_CHOSEN:
        return f"{heading}, by {ruleset.ranked_by}." if count > 1 else f"{heading}.", ruleset
    by = ruleset.ranked_by or "lift"
    best = ruleset.take(np.arange(_SHOWN)) if ruleset.ranked_by else ruleset.top(_SHOWN, by)
    if count > _SHOWN:
        return f"{heading}. The best {_SHOWN} by {by}:", best
    return f"{heading}, by {by}." if count > 1 else f"{heading}.", best


def _evidence(ruleset: RuleSet, position: int) -> str:
    added = {name: column[position] for name, column in ruleset.columns.items()}
    parts = []
    if "significant" in added and np.isnan(added["p_adjusted"]):
        parts.append("too few places to test")
    elif "significant" in added:
        parts.append(f"{'' if added['significant'] else 'not '}significant (p {added['p_adjusted']:.2g})")
    if added.get("locations") == 1:
        parts.append("rests on one location")
    elif added.get("top_location_share", 0) >= 0.5:
        parts.append(f"{added['top_location_share']:.0%} at one location")
    if "holds" in added:
        parts.append("holds on the new data" if added["holds"] else "does not hold on the new data")
    return "; ".join(parts)


def as_plain_text(ruleset: RuleSet) -> str:
    heading, best = _shown(ruleset)
    lines = [heading]
    for position, rule in enumerate(best.to_frame().itertuples()):
        evidence = _evidence(best, position)
        measures = f"lift {rule.lift:.2f}, support {percent(rule.support)}{'; ' * bool(evidence)}{evidence}"
        lines += ["", f"{f'#{rule.id}':>7}  {rule.conditions} => {rule.predictions}"]
        lines += [" " * 9 + line for line in [*textwrap.wrap(best.sentence(position), _WIDTH - 9), measures]]
    notes = [*ruleset.search.notes, *ruleset.notes]
    return "\n".join([*lines, "", *(textwrap.fill(note, _WIDTH, break_on_hyphens=False) for note in notes)])


def as_html(ruleset: RuleSet) -> str:
    heading, best = _shown(ruleset)
    frame = best.to_frame()
    table = pd.DataFrame(
        {
            "id": frame["id"],
            "rule": frame["conditions"] + " => " + frame["predictions"],
            "in words": [best.sentence(position) for position in range(len(best))],
            "support": frame["support"].map(percent),
            "confidence": frame["confidence"].map(percent),
            "lift": frame["lift"].map("{:.2f}".format),
        }
    )
    if any(evidence := [_evidence(best, position) for position in range(len(best))]):
        table["evidence"] = evidence
    notes = "<br>".join(html_text(note) for note in [*ruleset.search.notes, *ruleset.notes])
    return f"<p><b>{heading}</b></p>{html_table(table) if len(best) else ''}<p><small>{notes}</small></p>"
