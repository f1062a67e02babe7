"""Writing a file whole or not at all."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gsar.base.errors import GsarError


@contextmanager
def replacing(path: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once the block has ended without an error."""
    target = path.expanduser().resolve()
    if not target.parent.is_dir():
        raise GsarError(f"{path} cannot be written, because its folder does not exist. Create it first.")
    if target.is_dir():
        raise GsarError(f"{path} is a folder. Give the name of a file.")
    if target.exists() and any(source.exists() and source.samefile(target) for source in inputs):
        raise GsarError(f"{path} is one of the inputs, and writing there would destroy it. Use another name.")
    try:
        with TemporaryDirectory(prefix=".gsar-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except PermissionError as error:
        raise GsarError(
            f"{path} cannot be written: {error.strerror}. Close any program that has it open, "
            "or choose another folder."
        ) from error
