"""The `gsar` command. It imports the rest of the package only once it has work to do."""

import argparse
import atexit
import dataclasses
import gc
import io
import os
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gsar import __version__
from gsar.base.errors import GsarError, GsarWarning, LimitError
from gsar.base.limits import limits
from gsar.base.names import pick

if TYPE_CHECKING:
    from gsar.jobs.job import Job

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a label, these would command the terminal

# The options of `gsar baskets`: the section and key of a job that each one sets, its type and its help.
_BASKET_OPTIONS: list[tuple[str, str, type, str]] = [
    ("baskets", "basket", str, "in a table with a row per item: the column that names the basket"),
    ("baskets", "item", str, "in such a table: the column that names the item"),
    ("baskets", "value", str, "in such a table: a column of prices or quantities"),
    ("baskets", "taxonomy", str, "a file of items and their groups"),
    ("baskets", "separator", str, "what stands between items (default: found from the file)"),
    ("baskets", "encoding", str, "the file's text encoding (default: found from the file)"),
    ("rules", "min_support", float, "the least share of baskets, such as 0.01"),
    ("rules", "min_count", int, "the least number of baskets (default: a thousandth, and at least 20)"),
    ("rules", "min_confidence", float, "default: 0"),
    ("rules", "min_lift", float, "default: 1"),
    ("rules", "max_conditions", int, "default: 3"),
    ("print", "top", int, "how many rules to print (default: 10)"),
    ("print", "by", str, "the measure to rank them by (default: lift)"),
]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    options = _parser().parse_args(arguments)
    atexit.register(gc.freeze)  # spares the exit a sweep over all that Numba and pandas have loaded
    if isinstance(sys.stdout, io.TextIOWrapper):  # TOML is UTF-8, whatever the terminal uses
        sys.stdout.reconfigure(encoding="utf-8" if options.command == "convert" else None, errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", GsarWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            _set_limits(options.limit)
            for number, block in enumerate(_blocks(options)):
                print("\n" * bool(number) + _CONTROL.sub("?", block), flush=True)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has gone, as with `| head`; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if options.traceback:
            raise
        _tell(f"error: {_explained(error)}")
        return 1
    return 0


def _tell(message: str) -> None:
    print(f"gsar: {_CONTROL.sub('?', message)}", file=sys.stderr, flush=True)


def _explained(error: Exception) -> str:
    if isinstance(error, LimitError):
        return f"{error} To raise a limit, pass --limit NAME=NUMBER."
    if isinstance(error, GsarError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror}: {error.filename}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Raise the least support, or allow fewer conditions."
    return f"Unexpected {type(error).__name__}: {error}. Pass --traceback to see where it arose."


def _set_limits(settings: list[str]) -> None:
    for setting in settings:
        name, _, size = setting.partition("=")
        if not size.isdecimal():
            raise GsarError(
                f"--limit takes a name and a whole number, as in rules=50000000, not {setting!r}."
            )
        setattr(limits, pick(name, [each.name for each in dataclasses.fields(limits)], "limit"), int(size))


def _blocks(options: argparse.Namespace) -> Iterator[str]:
    """The text that a command prints."""
    from gsar.jobs.loading import load, to_toml

    if options.command == "baskets":
        jobs = [_baskets_job(options)]
    elif options.command == "demo":
        jobs = load(sample_folder() / "demo.toml")
    else:
        jobs = load(options.job, options.mapspec)
    if options.command == "convert":
        if len(jobs) > 1:
            raise GsarError(
                f"{options.job.name} holds {len(jobs)} jobs, and a TOML file holds one. Split it."
            )
        yield to_toml(jobs[0]).rstrip()
        return
    with _compile_notice():
        for job in jobs:
            yield from dataclasses.replace(job, folder=options.output or job.folder).run()


def sample_folder() -> Path:
    """The synthetic sample: inside the package where that is installed, or else in the checkout."""
    here = Path(__file__).resolve().parent
    return next(filter(Path.is_dir, [here / "spokane_sample"]), here.parents[1] / "data" / "spokane_sample")


def _baskets_job(options: argparse.Namespace) -> "Job":
    from gsar.jobs.job import Job
    from gsar.jobs.schema import checked

    document: dict[str, Any] = {"baskets": {"source": options.file}, "rules": {}, "print": {}}
    for section, key in [*(each[:2] for each in _BASKET_OPTIONS), ("rules", "predictions")]:
        if getattr(options, key) is not None:
            document[section][key] = getattr(options, key)
    for section in ("report", "export"):
        document[section] = [{"path": each} for each in getattr(options, section)]
    return Job(checked(document, Path()), Path())


def _compile_notice() -> AbstractContextManager[Any]:
    """Say so when Numba first compiles a kernel, which it does only where none is cached."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        def __init__(self) -> None:
            self.lines = ["compiling the parts that this machine has not run before, once only..."]

        def on_start(self, _: object) -> None:
            while self.lines:
                _tell(self.lines.pop())

        def on_end(self, _: object) -> None:
            """Nothing is said at the end."""

    notice: AbstractContextManager[Any] = event.install_listener("numba:compile", Notice())
    return notice


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gsar", description="Generalized Spatial Association Rules.")
    parser.add_argument("--version", action="version", version=f"gsar {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")

    demo = command("demo", "mine a synthetic sample of crimes, and write a report with a map")
    run = command("run", "run a job: a TOML file or SPSS syntax")
    convert = command("convert", "print SPSS syntax as a TOML job")
    baskets = command("baskets", "mine a file of market baskets")

    demo.add_argument(
        "--output", type=Path, default=Path(), metavar="FOLDER", help="default: the current one"
    )
    for each in (run, convert):
        each.add_argument("job", type=Path, metavar="JOB", help="a .toml or .sps file")
        each.add_argument(
            "--mapspec",
            type=Path,
            metavar="FILE",
            help="SPATIAL MAPSPEC syntax or TOML, in place of a .mplan",
        )
    run.add_argument("--output", type=Path, metavar="FOLDER", help="the folder that outputs are relative to")

    baskets.set_defaults(output=None)
    baskets.add_argument("file", type=Path, metavar="FILE", help="a basket on each line, or a table")
    for _, key, kind, purpose in _BASKET_OPTIONS:
        baskets.add_argument(f"--{key.replace('_', '-')}", type=kind, metavar=_metavar(kind), help=purpose)
    baskets.add_argument(
        "--predict", dest="predictions", action="append", metavar="ITEM", help="only rules that lead to ITEM"
    )
    baskets.add_argument("--report", action="append", default=[], metavar="FILE", help="write an HTML report")
    baskets.add_argument("--export", action="append", default=[], metavar="FILE", help="write every rule")

    for each in (demo, run, convert, baskets):
        each.add_argument(
            "--limit", action="append", default=[], metavar="NAME=N", help="change a size limit"
        )
        each.add_argument("--traceback", action="store_true", help="show where in gsar an error arose")
    return parser


def _metavar(kind: type) -> str:
    return "TEXT" if kind is str else "N"
