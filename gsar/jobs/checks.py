"""Checks of the values in a job. Each returns its value in the form that the rest of the package uses."""

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gsar.base.errors import GsarError
from gsar.base.names import fold, unknown


class Place(NamedTuple):
    """Where in a job a value stands."""

    folder: Path  # what paths are relative to
    key: str = ""  # "layers[2].distance"

    def at(self, key: str) -> "Place":
        return Place(self.folder, f"{self.key}.{key}" if self.key else key)

    def wrong(self, value: object, wanted: str) -> GsarError:
        return GsarError(f"{self.key} must be {wanted}, not {reprlib.repr(value)}.")


Check = Callable[[Any, Place], Any]


def plain(wanted: str, fits: Callable[[Any], bool]) -> Check:
    def check(value: Any, place: Place) -> Any:
        if not fits(value):
            raise place.wrong(value, wanted)
        return value

    return check


def _is_number(value: object) -> bool:
    return (type(value) is int and abs(value) < 2**63) or (type(value) is float and math.isfinite(value))


text = plain("text in quotes", lambda value: isinstance(value, str) and "\0" not in value)
flag = plain("true or false", lambda value: isinstance(value, bool))
number = plain("a number, without quotes", _is_number)
whole = plain("a whole number from 1 up", lambda value: type(value) is int and 0 < value < 2**63)
scalar = plain("text, a number, true or false", lambda value: isinstance(value, str | int | float))


def choice(*words: str) -> Check:
    def check(value: Any, place: Place) -> str:
        if fold(text(value, place)) not in words:
            raise unknown(value, words, "choice", place.key)
        return fold(value)

    return check


def written_path(value: Any, place: Place) -> Path:
    """A path as written, with either kind of slash."""
    if isinstance(value, Path):
        return value
    if not text(value, place).strip():
        raise place.wrong(value, "the name of a file")
    return Path(value.replace("\\", "/"))


def path(value: Any, place: Place) -> Path:
    return place.folder / written_path(value, place)


def many(each: Check) -> Check:
    """A list. A lone value counts as a list of one."""

    def check(value: Any, place: Place) -> list[Any]:
        if not isinstance(value, list | tuple):
            return [each(value, place)]
        return [each(one, Place(place.folder, f"{place.key}[{n}]")) for n, one in enumerate(value, 1)]

    return check


def pair(each: Check) -> Check:
    def check(value: Any, place: Place) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise place.wrong(value, "a list of two: [start, end]")
        return tuple(many(each)(value, place))

    return check


def either(otherwise: Check, *, listed: Check | None = None, table: Check | None = None) -> Check:
    """The check that suits the value's form."""

    def check(value: Any, place: Place) -> Any:
        special = table if isinstance(value, dict) else listed if isinstance(value, list | tuple) else None
        return (special or otherwise)(value, place)

    return check


def mapping(each: Check, *, dotted: bool = True) -> Check:
    """A table whose keys are the user's names. TOML nests `tract.income = 3`; `dotted` undoes that."""

    def entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            if dotted and isinstance(value, dict):
                yield from ((f"{key}.{inner}", held) for inner, held in entries(value))
            else:
                yield key, value

    def check(value: Any, place: Place) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise place.wrong(value, "a table such as { name = value }")
        return {key: each(held, place.at(key)) for key, held in entries(value)}

    return check


def section(keys: Mapping[str, Check], required: Iterable[str] = ()) -> Check:
    """A table with these keys and no others."""

    def check(value: Any, place: Place) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise place.wrong(value, "a table of keys and values")
        for key in value:
            if key not in keys:
                raise unknown(key, keys, "key", place.key or "a job")
        for key in required:
            if value.get(key, []) == []:
                raise GsarError(f"{place.key} needs the key {key!r}.")
        return {key: keys[key](held, place.at(key)) for key, held in value.items()}

    return check
