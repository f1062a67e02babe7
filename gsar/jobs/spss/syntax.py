"""SPSS syntax as commands, subcommands and keywords, each with its line."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

from gsar.base.errors import GsarError
from gsar.base.names import fold, unknown

T = TypeVar("T")

MAPSPEC = "SPATIAL MAPSPEC"
RULES = "SPATIAL ASSOCIATION RULES"

_OURS = re.compile(r"\s*SPATIAL\s+(MAPSPEC|ASSOCIATION\s+RULES)\b", re.IGNORECASE | re.ASCII)
_BLOCK = re.compile(r"\s*(?:BEGIN\s+(DATA|PROGRAM|GPL)|(DEFINE))\b", re.IGNORECASE | re.ASCII)
_BLOCK_END = re.compile(r"^\s*END\s+(DATA|PROGRAM|GPL)\b|!ENDDEFINE", re.IGNORECASE)
_COMMENT_COMMAND = re.compile(r"\s*(\*|COMMENT\b)", re.IGNORECASE)
_STRING_OR_COMMENT = re.compile(r"""('[^']*'|"[^"]*")|/\*.*?(?:\*/|$)""")
_NAME = re.compile(r"\s*([\w!-]{1,30}(?: [A-Z]{2,15}\b(?!\s*=))?)?")


def at_line(line: int, message: object) -> GsarError:
    return GsarError(f"line {line}: {message}")


class Term(NamedTuple):
    """A word or a string, with what follows it in brackets."""

    text: str
    line: int
    arguments: tuple["Term", ...] = ()

    @property
    def key(self) -> str:
        return fold(self.text)

    def error(self, message: object) -> GsarError:
        return at_line(self.line, message)

    def among(self, known: Mapping[str, T], what: str) -> T:
        """What this word stands for, whatever its letter case."""
        for name, meaning in known.items():
            if fold(name) == self.key:
                return meaning
        raise self.error(unknown(self.text, known, what))

    def number(self) -> float:
        try:
            value = float(self.text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{self.text!r} stands where a number should.")
        return int(value) if value.is_integer() and abs(value) < 2**53 else value


@dataclass(frozen=True)
class Subcommand:
    name: str
    line: int
    settings: dict[str, Term]  # by keyword; the arguments of each are its values, with any ";" among them

    def error(self, message: str) -> GsarError:
        return at_line(self.line, f"/{self.name} {message}")

    def allow(self, *keywords: str) -> "Subcommand":
        for keyword, setting in self.settings.items():
            if keyword not in keywords:
                raise setting.error(unknown(keyword, keywords, "keyword", f"/{self.name}"))
        return self

    def refuse(self, keyword: str, reason: str) -> None:
        if keyword in self.settings:
            raise self.settings[keyword].error(f"gsar does not support {keyword}: {reason}")

    def groups(self, keyword: str) -> list[list[Term]]:
        """A keyword's values, split at semicolons."""
        groups: list[list[Term]] = [[]]
        for term in self.settings[keyword].arguments if keyword in self.settings else ():
            if term.text == ";":
                groups.append([])
            else:
                groups[-1].append(term)
        return [group for group in groups if group]

    def terms(self, keyword: str) -> list[Term]:
        return [term for group in self.groups(keyword) for term in group]

    def one(self, keyword: str, default: str | None = None, *, brackets: bool = False) -> Term:
        """The only value of a keyword, which is required unless it has a default."""
        if keyword not in self.settings:
            if default is None:
                raise self.error(f"needs {keyword}=.")
            return Term(default, self.line)
        terms = self.terms(keyword)
        if len(terms) != 1 or (terms[0].arguments and not brackets):
            found = " ".join(term.text + "(...)" * bool(term.arguments) for term in terms[:5])
            raise self.settings[keyword].error(f"{keyword} takes one value, and has: {found or 'none'}")
        return terms[0]

    def choice(self, keyword: str, meanings: Mapping[str, T]) -> T:
        """What the keyword's value stands for. The first is the default."""
        return self.one(keyword, next(iter(meanings))).among(meanings, f"{keyword} called")

    def yes(self, keyword: str, default: bool) -> bool:
        return self.one(keyword, "YES" if default else "NO").among(
            {"YES": True, "NO": False}, f"{keyword} called"
        )

    def number(self, keyword: str, default: float | None, low: float, high: float = math.inf) -> float:
        term = self.one(keyword, None if default is None else str(default))
        if not low <= term.number() <= high:
            span = f"from {low} to {high}" if math.isfinite(high) else f"at least {low}"
            raise term.error(f"{keyword} must be {span}, not {term.text}.")
        return term.number()

    def whole(self, keyword: str, default: int | None, high: int = 1_000_000) -> int:
        value = self.number(keyword, default, 1, high)
        if not isinstance(value, int):
            raise self.one(keyword).error(f"{keyword} must be a whole number, not {value}.")
        return value


@dataclass(frozen=True)
class Command:
    name: str
    line: int
    subcommands: list[Subcommand]

    def allow(self, names: Collection[str]) -> None:
        for each in self.subcommands:
            if each.name not in names:
                raise at_line(each.line, unknown(each.name, names, "subcommand", self.name))

    def every(self, name: str) -> list[Subcommand]:
        return [each for each in self.subcommands if each.name == name]

    def only(self, name: str) -> Subcommand:
        """A subcommand that may appear once. One that is left out has no keywords."""
        first, *others = self.every(name) or [Subcommand(name, self.line, {})]
        if others:
            raise others[0].error(f"is already given on line {first.line}. Join the two.")
        return first


def parse(text: str) -> tuple[list[Command], list[tuple[int, str]]]:
    """The two commands that gsar runs, and the line and name of every other."""
    commands: list[Command] = []
    skipped: list[tuple[int, str]] = []
    for line, body in _split(text):
        if ours := _OURS.match(body):
            rest = "\n" * ours[0].count("\n") + body[ours.end() :].rstrip().removesuffix(".")
            name = MAPSPEC if ours[1].upper() == "MAPSPEC" else RULES
            commands.append(Command(name, line, _subcommands(rest, line - 1)))
        elif (
            body.lstrip().startswith("/")
            and commands
            and not (skipped and skipped[-1][0] > commands[-1].line)
        ):
            raise at_line(
                line, "This subcommand follows the full stop that ends its command. Remove that stop."
            )
        elif not _COMMENT_COMMAND.match(body) and (named := _NAME.match(body)):
            skipped.append((line, (named[1] or "a line").upper()))
    return commands, skipped


def _split(text: str) -> Iterator[tuple[int, str]]:
    """Each command's first line and text, less comments.

    A full stop at the end of a line ends a command. So does a blank line, except in the two commands
    that gsar runs: there it would silently cut off keywords.
    """
    held: list[str] = []
    start, ours, block = 0, False, False
    for number, line in enumerate(text.split("\n"), 1):
        code = _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", line).rstrip()
        if not held:
            if not code:
                continue
            start, block = number, bool(_BLOCK.match(code))
            ours = code.upper().split()[0] == "SPATIAL"
        elif not block and _OURS.match(code):
            raise at_line(
                number,
                f"The command or comment on line {start} runs on into this one. End it with a full stop.",
            )
        held.append(code)
        if _BLOCK_END.search(code) if block else code.endswith(".") or not (ours or line.strip()):
            yield start, "\n".join(held)
            held = []
    if held:
        yield start, "\n".join(held)


@cache
def _parser() -> Any:
    import lark

    return lark.Lark.open("syntax.lark", rel_to=__file__, parser="lalr")


def _subcommands(body: str, lines_before: int) -> list[Subcommand]:
    import lark

    def term(value: Any, *arguments: Any) -> Term:
        tokens = value.children
        texts = [each if each.type == "WORD" else each[1:-1].replace(each[0] * 2, each[0]) for each in tokens]
        return Term("".join(texts), lines_before + tokens[0].line, tuple(map(term, arguments)))

    def word(token: Any) -> Term:
        return Term(token.rstrip("=").strip().upper(), lines_before + token.line)

    try:
        tree = _parser().parse(body)
    except lark.UnexpectedInput as error:
        found = body[error.pos_in_stream or 0 :].strip().split("\n")[0][:30]
        raise at_line(
            lines_before + max(error.line, 1),
            f"gsar cannot read the syntax at {found!r}. It expects /SUBCOMMAND KEYWORD=value, with quotes "
            "and brackets closed and a full stop at the end of the command.",
        ) from error
    subcommands = []
    for name, *settings in (each.children for each in tree.children):
        subcommands.append(Subcommand(word(name).text, word(name).line, {}))
        for token, *values in (each.children for each in settings):
            keyword = word(token)
            if keyword.text in subcommands[-1].settings:
                raise keyword.error(f"{keyword.text} is given twice in one subcommand. Is a slash missing?")
            terms = tuple(
                word(each) if isinstance(each, lark.Token) else term(*each.children) for each in values
            )
            subcommands[-1].settings[keyword.text] = keyword._replace(arguments=terms)
    return subcommands
