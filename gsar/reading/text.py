"""Bytes to text."""

import codecs
from pathlib import Path
from typing import Any

import charset_normalizer

from gsar.base.errors import GsarError, LimitError
from gsar.reading.archives import blocks, is_gzip, local_path, reporting

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # any bytes pass for the last, so the first that fits is right


def read_text(path: Any, *, encoding: str | None = None, max_bytes: int | None = None) -> str:
    """The text of a local file, which may be gzipped, with `\\n` for every line end."""
    file = local_path(path)
    text = decode(read_bytes(file, max_bytes), file.name, encoding)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, max_bytes: int | None = None) -> bytes:
    if max_bytes is None and not is_gzip(path):
        with reporting(path.name):
            return path.read_bytes()
    data = bytearray()
    for block in blocks(path):
        data += block
        if max_bytes is not None and len(data) > max_bytes:
            raise LimitError(
                f"{path.name} is larger than the limit of {max_bytes:,} bytes. Is it the right file?"
            )
    return bytes(data)


def detect(data: bytes, name: str) -> charset_normalizer.CharsetMatch:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    if not matches:
        raise GsarError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. "
            "Name its encoding, as in encoding='shift_jis', or save it as UTF-8."
        )
    return min(matches, key=lambda match: _ENCODINGS.index(match.encoding))


def decode(data: bytes, name: str, encoding: str | None) -> str:
    try:
        text = str(detect(data, name)) if encoding is None else data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise GsarError(f"{name} is not {encoding} text ({error}). Pass another encoding=.") from error
    if text.count("\0", 0, 400) > len(text[:400]) / 5:
        raise GsarError(
            f"{name} is not plain text. If it is UTF-16 with no byte-order mark, pass encoding='utf-16-le'."
        )
    return text.removeprefix("\ufeff").replace("\0", "").removesuffix("\x1a")


def check_encoding(encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except (LookupError, TypeError) as error:
        raise GsarError(f"There is no encoding {encoding!r}. Try 'utf-8', 'cp1252' or 'latin-1'.") from error
