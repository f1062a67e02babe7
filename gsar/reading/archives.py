"""Local paths, and what zip and gzip files hold."""

import gzip
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from gsar.base.errors import GsarError
from gsar.base.limits import limits

_BLOCK = 1 << 20
_FAIR_SAMPLE = 64 * _BLOCK
_DEEPEST = 4  # archives within archives
_MOST_MEMBERS = 100_000


def local_path(source: Any) -> Path:
    """The absolute path of a file or folder that exists on this computer."""
    written = os.fsdecode(source)
    if "://" in written or written.startswith("/vsi"):
        raise GsarError(f"{written!r} is not a local file. Download it, and pass the path of the copy.")
    path = Path(os.path.expanduser(written)).absolute()  # noqa: PTH111 (Path.expanduser raises on `~$a.xlsx`)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise GsarError(f"There is no file {written[:300]!r} (looked in {str(path.parent)[:300]}).")
    return path


@contextmanager
def reporting(name: str, *faults: type[BaseException]) -> Iterator[None]:
    """Turn the system's errors, and a library's `faults`, into one that names the file."""
    caught: tuple[type[BaseException], ...] = (OSError, *faults)
    try:
        yield
    except GsarError:
        raise
    except caught as error:
        raise GsarError(
            f"{name} cannot be read: {str(error).rstrip('.')}. "
            "Check that the file is whole and is what its name says, or export it again."
        ) from error


def starts_with(path: Path, signature: bytes | tuple[bytes, ...]) -> bool:
    with reporting(path.name), path.open("rb") as file:
        return file.read(16).startswith(signature)


def is_gzip(path: Path) -> bool:
    return starts_with(path, b"\x1f\x8b")


def check_unpacked(name: str, size: int) -> None:
    limits.check(
        "archive_bytes",
        size,
        f"{name} would unpack to {size:,} bytes or so",
        "Unpack the file that you need yourself, or raise the limit.",
    )


def blocks(path: Path, already: int = 0) -> Iterator[bytes]:
    """The file's bytes, piece by piece, unpacked if it is gzipped."""
    packed, size = is_gzip(path), 0
    with reporting(path.name, EOFError, zlib.error), path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if packed else raw
        while block := file.read(_BLOCK):
            size += len(block)
            if packed:
                # A gzip file does not state its size, so a long one is judged by its rate so far.
                likely = size * path.stat().st_size // raw.tell() if size > _FAIR_SAMPLE else size
                check_unpacked(path.name, already + likely)
            yield block


class Scratch(ExitStack):
    """Temporary files for one read, which together stay under the limit on unpacked bytes."""

    unpacked = 0

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="gsar-")))

    def unpack(self, path: Path, depth: int) -> Path:
        """A folder that holds what the zip or gzip file holds."""
        if depth >= _DEEPEST:
            raise GsarError(f"{path.name} lies inside {depth} other archives. Unpack it yourself.")
        folder = self.folder()
        if is_gzip(path):
            with (folder / (path.stem if path.suffix.lower() == ".gz" else path.name)).open("wb") as file:
                for block in blocks(path, self.unpacked):
                    self.unpacked += file.write(block)
            return folder
        faults = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
        with reporting(path.name, *faults), zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if len(members) > _MOST_MEMBERS:
                raise GsarError(f"{path.name} holds {len(members):,} files. Unpack the one that you need.")
            self.unpacked += sum(member.file_size for member in members)  # zipfile reads no further
            check_unpacked(path.name, self.unpacked)
            for member in members:
                with archive.open(member) as stream:
                    _save(stream, folder, member.filename)
        return folder


def _save(stream: IO[bytes], folder: Path, name: str) -> None:
    """Write a member under `folder`, wherever its name points. Old Windows tools write backslashes."""
    parts = PurePosixPath(name.replace("\\", "/").replace(":", "_").lstrip("/")).parts
    target = folder.joinpath(*(part for part in parts if part.strip(". ")))
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        shutil.copyfileobj(stream, file, _BLOCK)
