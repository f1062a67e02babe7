"""`sequences`, and its result."""

import textwrap
from typing import Any, Unpack

import numpy as np
import pandas as pd

from gsar.base.errors import GsarError
from gsar.base.names import pick, unknown
from gsar.encoding.durations import in_words
from gsar.encoding.histories import Log, from_lists, from_log
from gsar.encoding.layers import Names, ReadOptions, source_name, whole_number
from gsar.encoding.summary import html_table, html_text
from gsar.mining.sequences import Bounds, Steps, find_sequences
from gsar.rules.rules import Rules
from gsar.rules.sequence_labels import LABELS, spell
from gsar.rules.sequence_rules import Found, sequence_rules
from gsar.rules.thresholds import exact, minimum_count

_SHOWN = 10


class Sequences:
    """Frequent sequences, from `sequences`."""

    __slots__ = ("_found",)

    def __init__(self, found: Found) -> None:
        self._found = found

    def __len__(self) -> int:
        return len(self._found.nodes)

    def to_frame(self) -> pd.DataFrame:
        """A row for each sequence, most frequent first: `sequence`, `length` (steps), `count` and `support`.

        " & " joins the items of a step, and " -> " the steps.
        """
        return self._frame(None)

    def _frame(self, n: int | None) -> pd.DataFrame:
        found, counts = self._found, self._found.nodes["count"].astype(np.int64)
        behind = counts.max(initial=0) - counts  # in a narrow type, for which NumPy sorts by radix
        order = np.argsort(behind.astype(np.min_scalar_type(behind.max(initial=0))), kind="stable")[:n]
        texts = spell(found.nodes, order, found.histories.catalog.labels, LABELS)
        columns = {
            "sequence": pd.StringDtype("pyarrow", np.nan).__from_arrow__(texts),
            "length": found.nodes["length"][order].astype(np.int64),
            "count": counts[order],
            "support": counts[order] / found.total,
        }
        return pd.DataFrame(columns, copy=False)

    def rules(self, *, min_confidence: float = 0, min_lift: float = 1) -> Rules:
        """Each sequence of several steps as a rule that predicts its last step from those before.

        Counted per occurrence, the rules are those of two steps: only they have a like base rate.
        """
        confidence = exact(min_confidence, "min_confidence", 1)
        return Rules(sequence_rules(self._found, confidence, exact(min_lift, "min_lift")))

    def _heading(self) -> str:
        found, count = self._found, len(self)
        return (
            f"{count:,} frequent sequence{'s' * (count != 1)}, with a count of at least "
            f"{found.bounds.min_count:,} of {found.total:,} {found.noun}s."
        )

    def __repr__(self) -> str:
        table = self._frame(_SHOWN).to_string(index=False) if len(self) else "Lower min_support or min_count."
        return f"{textwrap.fill(self._heading(), 100)}\n{table}"

    def _repr_html_(self) -> str:
        return f"<p><b>{html_text(self._heading())}</b></p>{html_table(self._frame(_SHOWN))}"


def sequences(
    source: Any,
    *,
    by: Any = None,
    time: str | None = None,
    item: Names | None = None,
    min_support: float | None = None,
    min_count: int | None = None,
    max_gap: Any = None,
    window: Any = None,
    max_length: int | None = None,
    max_size: int | None = None,
    per: str | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    **reading: Unpack[ReadOptions],
) -> Sequences:
    """What often follows what, in the history of one customer, visitor or place.

    source: a table of events (paths or frames). Or, with no `by`, `time` and `item`: lists of steps, each an
        item or a list of items; or a file with one history on each line.
    by: whose history a row belongs to: columns, a layer such as `within(...)`, or a `grid`.
    time: a column of dates or numbers. Without it the rows are in order. A step comes strictly later.
    item: the column, or columns, of what happened.
    max_gap, window: the most time from one step to the next, and from the first to the last, inclusive:
        "7 days" or a timedelta for dates, and a number for numbers.
    max_length, max_size: the most steps in a sequence, and items in a step.
    per: "sequence" counts the histories that hold a sequence. "occurrence" counts the events that begin
        it, which suits long histories: every tract has every sequence sooner or later. It is the default
        where `by` is a layer or a grid, needs `max_gap` or `window`, and stops at 2 steps unless told.
    """
    given = {name: value for name, value in locals().items() if name not in ("source", "reading")} | reading
    for option in reading.keys() - ReadOptions.__annotations__.keys():
        raise unknown(option, [*given.keys() - reading.keys(), *ReadOptions.__annotations__], "option")
    log = Log(by, time, item, [max_gap, window], timezone, date_order)
    per = pick(per or ("occurrence" if log.layer else "sequence"), ("sequence", "occurrence"), "per=")
    if per == "occurrence" and max_gap is None and window is None:
        raise GsarError(
            "In a long history everything follows everything sooner or later. Say how soon, as in "
            "max_gap='7 days', or count whole histories with per='sequence'."
        )
    if per == "occurrence" and max_length is None:
        max_length = 2
    longest = None if max_length is None else whole_number(max_length, "max_length")
    largest = None if max_size is None else whole_number(max_size, "max_size")
    listed = by is None and time is None and item is None and not isinstance(source, pd.DataFrame)
    histories = from_lists(source, reading) if listed else from_log(source, log, reading)
    if per == "sequence":
        histories = histories.merged()
    total = histories.count if per == "sequence" else len(histories.ticks)
    spans = histories.clock.span(max_gap, "max_gap"), histories.clock.span(window, "window")
    bounds = Bounds(minimum_count(total, min_support, min_count), longest, largest, *spans, per != "sequence")
    steps = Steps(histories.history, histories.ticks, histories.items, len(histories.catalog))

    given |= {"per": per, "max_length": longest}
    settings = {name: repr(value) for name, value in given.items() if value is not None and name != "by"}
    owners = [source_name(each) if isinstance(each, pd.DataFrame) else repr(each) for each in log.owners]
    settings |= {"by": ", ".join(owners)} if owners else {}
    limited = [(span, length) for span, length in zip(spans, log.lengths, strict=True) if span is not None]
    soon = in_words(min(limited, key=lambda pair: pair[0])[1]) if limited else None
    return Sequences(Found(histories, steps, bounds, find_sequences(steps, bounds), total, settings, soon))
