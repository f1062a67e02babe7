"""The options that say how columns become items."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from gsar.base.errors import GsarError
from gsar.base.names import fold, unknown
from gsar.encoding.items import listed
from gsar.encoding.layers import Names, source_name

T = TypeVar("T")
EVERY_OTHER = "*"


@dataclass(frozen=True)
class Options:
    """`relate` describes these."""

    fields: Names | None = None
    bins: Any = 5
    scheme: str | Mapping[str, str] = "quantiles"
    times: Names | Mapping[str, Names] = ()
    timezone: str | None = None
    date_order: str | None = None
    hours: Mapping[str, Any] | None = None
    taxonomy: Any = None
    same: Mapping[str, Sequence[str]] | Sequence[Sequence[str]] | None = None
    incident: Names | None = None
    weights: str | None = None
    separators: Mapping[str, str] | None = None
    titles: Mapping[str, str] | None = None

    def settings(self) -> dict[str, str]:
        """The options that shape the result, as text."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        texts = {name: repr(value) for name, value in given.items() if repr(value) not in ("()", "[]", "{}")}
        if "taxonomy" in texts:
            texts["taxonomy"] = _briefly(self.taxonomy)
        return texts


def _briefly(taxonomy: Any) -> str:
    if not isinstance(taxonomy, Mapping):
        return repr(taxonomy) if isinstance(taxonomy, bool) else source_name(taxonomy)
    if len(taxonomy) > 50:
        return f"<a mapping of {len(taxonomy):,} values>"
    shown = (repr(each) if isinstance(each, list | tuple) else _briefly(each) for each in taxonomy.values())
    return "{" + ", ".join(f"{key!r}: {text}" for key, text in zip(taxonomy, shown, strict=True)) + "}"


def names_in(names: Any) -> list[str]:
    return [str(name) for name in listed(names)]


class ByField(Generic[T]):
    """An option given once for all fields, or as a mapping by field in which "*" means every other."""

    def __init__(self, option: str, given: Any, default: T, known: Iterable[str]) -> None:
        if not isinstance(given, Mapping):
            given = {EVERY_OTHER: given}
        self.default: T = given.get(EVERY_OTHER, default)
        self._chosen: dict[str, T] = {fold(name): given[name] for name in given if name != EVERY_OTHER}
        names = list(known)
        for name in given:
            if name != EVERY_OTHER and fold(name) not in map(fold, names):
                raise unknown(name, names, "field", f"{option}=")

    def get(self, names: Iterable[str]) -> tuple[T, bool]:
        """The value for a field with these names, the most exact first, and whether it was chosen by name."""
        for name in map(fold, names):
            if name in self._chosen:
                return self._chosen[name], True
        return self.default, False


def mapping_of(given: Any, option: str) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise GsarError(f"{option}= must be a mapping by field, not {given!r}.")
    return given or {}
