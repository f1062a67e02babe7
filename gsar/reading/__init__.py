"""Files and frames, as people bring them, to checked tables, shapes and times."""

from gsar.reading.baskets import TableError, read_baskets
from gsar.reading.sources import read, read_all
from gsar.reading.table import Table, stack_frames
from gsar.reading.text import read_text
from gsar.reading.times import DAY, MONTH, TIME, YEAR, Times, looks_like_times, parse_times

__all__ = [
    "DAY",
    "MONTH",
    "TIME",
    "YEAR",
    "Table",
    "TableError",
    "Times",
    "looks_like_times",
    "parse_times",
    "read",
    "read_all",
    "read_baskets",
    "read_text",
    "stack_frames",
]
