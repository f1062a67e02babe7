"""Job files to jobs, and jobs back to TOML."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gsar.base.errors import GsarError
from gsar.base.limits import limits
from gsar.jobs.checks import Place, path
from gsar.jobs.files import check_files
from gsar.jobs.job import Job
from gsar.jobs.schema import Settings, checked
from gsar.jobs.spss.association import association_job, plan_of
from gsar.jobs.spss.mapspec import Mapspec, mapspec_of, named_mapspec
from gsar.jobs.spss.syntax import MAPSPEC, RULES, Command, parse
from gsar.reading import read_text

# tomllib takes time and memory that grow with the square of the number of parts in a dotted key.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.){0,99}+"|'[^'\n]{0,99}+')[ \t]*+){32}""")


def load(file: Path, mapspec: Path | None = None) -> list[Job]:
    """The job in a TOML file, or one job for each SPATIAL ASSOCIATION RULES command in SPSS syntax."""
    if _is_syntax(file):
        return _syntax_jobs(file, mapspec)
    if mapspec:
        raise GsarError(f"--mapspec goes with SPSS syntax (.sps). {file.name} names its own data.")
    return [Job(_toml_settings(file), file.parent, (file,))]


def to_toml(job: Job) -> str:
    """A job file that does the same. Inputs have full paths, so it can be saved anywhere."""
    import tomli_w

    notes = "".join(f"# {note}\n" for note in job.notes)
    return notes + tomli_w.dumps(_with_text_paths(job.settings))


def _with_text_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_text_paths(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_text_paths(each) for each in value]
    return value.as_posix() if isinstance(value, Path) else value


def _is_syntax(file: Path) -> bool:
    if file.suffix.lower() not in (".sps", ".toml"):
        raise GsarError(
            f"gsar cannot read {file.name} as a job or a map specification. Give a .toml file, "
            "or SPSS syntax in a .sps file."
        )
    return file.suffix.lower() == ".sps"


def _text(file: Path) -> str:
    check_files([file], [])
    size = file.stat().st_size
    limits.check("job_bytes", size, f"{file.name} has {size:,} bytes", "Keep data in files of their own.")
    return read_text(file, max_bytes=limits.job_bytes)


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except GsarError as error:
        raise type(error)(f"{file.name}: {error}") from error


def _toml_settings(file: Path) -> Settings:
    text = _text(file)
    with _naming(file):
        try:
            if _LONG_KEY.search(text):
                raise RecursionError
            return checked(_toml(text), file.parent)
        except RecursionError:
            raise GsarError("Its tables or lists nest far deeper than any job needs.") from None


def _toml(text: str) -> Settings:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = "It needs straight quotes around text, decimal points, and plain spaces."
        if "\\" in text:
            advice += " A path with backslashes goes in single quotes."
        raise GsarError(f"This is not valid TOML. {error}. {advice}") from error


def _syntax(file: Path) -> tuple[list[Command], list[str]]:
    """The commands that gsar runs, and a note on each of the others."""
    text = _text(file)
    with _naming(file):
        commands, skipped = parse(text)
    return commands, [f"Skipped {name} (line {line})." for line, name in skipped]


def _mapspec_in(file: Path) -> Mapspec:
    if not _is_syntax(file):
        settings = _toml_settings(file)
        with _naming(file):
            return named_mapspec(settings)
    found = [command for command in _syntax(file)[0] if command.name == MAPSPEC]
    with _naming(file):
        if len(found) != 1:
            raise GsarError(f"A map specification has one {MAPSPEC} command, and this has {len(found)}.")
        return mapspec_of(found[0], file.parent)


def _syntax_jobs(file: Path, mapspec_file: Path | None) -> list[Job]:
    commands, notes = _syntax(file)
    given = _mapspec_in(mapspec_file) if mapspec_file else None
    files = [file, *filter(None, [mapspec_file])]
    several = sum(command.name == RULES for command in commands) > 1
    plans: dict[str | None, Mapspec] = {}  # by the file that each would have written
    documents: list[Settings] = []
    with _naming(file):
        for command in commands:
            if command.name == MAPSPEC and not given:
                made = mapspec_of(command, file.parent)
                plans[made.plan] = made
            elif command.name == RULES:
                plan = plan_of(command)
                mapspec = given or plans.get(plan.key) or plans.get(None)
                if not mapspec and plan.key.endswith((".sps", ".toml")):
                    files.append(path(plan.text, Place(file.parent)))
                    mapspec = _mapspec_in(files[-1])
                if not mapspec:
                    raise plan.error(
                        f"gsar cannot read {plan.text}: the .mplan format is not published. Pass --mapspec "
                        f"FILE, with the {MAPSPEC} syntax that made it or a TOML file of the same data."
                    )
                stem = f"{file.stem}_{len(documents) + 1}" if several else file.stem
                documents.append(checked(association_job(command, mapspec, stem), file.parent))
        if not documents:
            raise GsarError(f"There is no {RULES} command, so there is nothing to run.")
    first, *rest = [Job(settings, Path(), tuple(files)) for settings in documents]
    return [replace(first, notes=tuple(notes)), *rest]
