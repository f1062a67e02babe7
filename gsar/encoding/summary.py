"""A few named tables that print well."""

from collections.abc import Iterator, Mapping
from html import escape

import pandas as pd

TITLES = {
    "records": "Records",
    "transformations": "Field transformations",
    "excluded": "Excluded inputs",
    "statistics": "Rule statistics",
    "items": "Most frequent items",
    "fields": "Most frequent fields",
    "sizes": "Items per row",
    "notes": "Notes",
}
SHARES = ("of records", "of conditions", "of predictions", "share")


class Summary(Mapping[str, pd.DataFrame]):
    """DataFrames by name, also as attributes: `summary["records"]` or `summary.records`."""

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._tables = {name: tables[name] for name in TITLES if name in tables}

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self._tables:
            raise AttributeError(name)
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def shown(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by title, with every cell as text."""
        return {TITLES[name]: as_text(table) for name, table in self._tables.items() if len(table)}

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{text_table(table)}" for title, table in self.shown().items())

    def _repr_html_(self) -> str:
        return "".join(f"<h4>{title}</h4>{html_table(table)}" for title, table in self.shown().items())


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Counts with separators, shares as percentages, other numbers to four figures."""

    def cell(value: object, share: bool) -> str:
        if isinstance(value, str | bool) or not isinstance(value, int | float):
            return "" if value is None or value is pd.NA else str(value)
        if value != value:
            return ""
        if share:
            return f"{value:.2%}"
        return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4g}"

    cells = {name: [cell(value, name in SHARES) for value in table[name].tolist()] for name in table.columns}
    return pd.DataFrame(cells, dtype=object)


def text_table(table: pd.DataFrame) -> str:
    """A table of text in columns, with numbers to the right."""
    columns = []
    for name in table.columns:
        cells = [str(name), *table[name]]
        numeric = not "".join(cells[1:]).strip("0123456789.,%e+-")
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "\n".join("  " + "  ".join(line).rstrip() for line in zip(*columns, strict=True))


def html_text(text: object) -> str:
    """Text for a notebook. Each $ stands in an element of its own, so that no two make a formula."""
    return escape(str(text)).replace("$", "<span>$</span>")


def html_table(table: pd.DataFrame) -> str:
    """A table of text for a notebook."""

    def row(cells: Iterator[object], tag: str) -> str:
        return "".join(f'<{tag} style="text-align:left">{html_text(cell)}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in table.itertuples(index=False))
    head = f"<thead><tr>{row(table.columns, 'th')}</tr></thead>"
    return f'<table class="tex2jax_ignore mathjax_ignore">{head}<tbody>{body}</tbody></table>'
