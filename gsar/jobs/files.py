"""The checks on a job's files that come before any work."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gsar.base.errors import GsarError

_SHAPEFILE = {".shp", ".shx", ".dbf", ".prj", ".cpg"}


def paths_in(value: object) -> Iterator[Path]:
    """Every path in nested lists and tables."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from paths_in(each)


def check_files(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Every input exists, and each output has a folder and replaces no input and no other output."""
    for source in inputs:
        if not source.exists():
            raise GsarError(f"There is no file {source}. Paths are relative to the file that names them.")
    read = {identity: source for source in inputs for identity in _identities(source)}
    written: set[object] = set()
    for output in outputs:
        if not output.parent.is_dir():
            raise GsarError(f"There is no folder {output.parent} to write {output.name} in. Create it first.")
        for place in (output, *output.resolve().parents):  # an input can be a folder: a geodatabase
            if clash := _identities(place) & read.keys():
                raise GsarError(
                    f"Writing {output} would overwrite the input {read[clash.pop()]}. Choose another name."
                )
        if _identities(output) & written:
            raise GsarError(f"Two outputs are called {output}, so one would be lost. Rename one.")
        written |= _identities(output)


def _identities(path: Path) -> set[object]:
    """What two names of one file share, through links and letter case. A shapefile's parts count as one."""
    real = path.resolve()
    found: set[object] = {real.with_suffix(".shp") if real.suffix.lower() in _SHAPEFILE else real}
    if real.exists() and (status := real.stat()).st_ino:
        found.add((status.st_dev, status.st_ino))
    return found
