"""The sizes past which gsar refuses work. Assign to `gsar.limits.<name>` to change one."""

from dataclasses import dataclass

from gsar.base.errors import LimitError


@dataclass(slots=True)
class Limits:
    rules: int = 20_000_000
    """Rules, itemsets or sequences in one result."""
    search_bytes: int = 2_000_000_000
    """Working memory of one search, beyond its input."""
    items: int = 5_000_000
    """Distinct items in one `Transactions`."""
    pairs: int = 200_000_000
    """Event-feature pairs from one layer, per batch of events."""
    matches: int = 20_000_000
    """Event-rule pairs in one GeoPackage."""
    grid_cells: int = 5_000_000
    taxonomy_depth: int = 50
    distinct_rows: int = 20_000_000
    """Distinct rows gathered from a Dask frame."""
    archive_bytes: int = 8_000_000_000
    """Unpacked size of a zip or gzip file."""
    job_bytes: int = 1_000_000

    def refusal(self, name: str, what: str, advice: str) -> LimitError:
        """The error for passing the limit `name`."""
        return LimitError(
            f"{what}: more than the limit of {getattr(self, name):,} (gsar.limits.{name}). {advice}"
        )

    def check(self, name: str, size: float, what: str, advice: str) -> None:
        if size > getattr(self, name):
            raise self.refusal(name, what, advice)


limits = Limits()
