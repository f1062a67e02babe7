"""Matching the names that people type to the names in their data."""

import difflib
import unicodedata
from collections.abc import Iterable

from gsar.base.errors import GsarError

YES, NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")  # as `fold` gives them


def tidy(text: object) -> str:
    """The text without outer or repeated white space."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def fold(text: object) -> str:
    """A key that is equal for spellings that differ only in letter case or white space."""
    return tidy(text).casefold()


def unknown(name: object, known: Iterable[object], what: str, where: str = "") -> GsarError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = {fold(each): str(each) for each in known}
    nearest = difflib.get_close_matches(fold(name)[:200], names, n=1, cutoff=0.5)
    if nearest:
        advice = f"Did you mean {names[nearest[0]]!r}?"
    elif names:
        shown = ", ".join(repr(each) for each in list(names.values())[:12])
        advice = f"Choose from {shown}{', ...' if len(names) > 12 else '.'}"
    else:
        advice = "There are none."
    return GsarError(f"There is no {what} {name!r}{' in ' + where if where else ''}. {advice}")


def pick(name: object, known: Iterable[str], what: str, where: str = "") -> str:
    """The member of `known` that `name` means: itself, or else its one other spelling."""
    names = list(known)
    if str(name) in names:
        return str(name)
    alike = [each for each in names if fold(each) == fold(name)]
    if len(alike) > 1:
        raise GsarError(f"The {what} {name!r} could be any of {alike}. Spell it exactly.")
    if not alike:
        raise unknown(name, names, what, where)
    return alike[0]
