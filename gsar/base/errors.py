"""The errors and warnings that gsar raises."""

import importlib
import warnings
from pathlib import Path
from sys import _getframe
from types import FrameType, ModuleType

_PACKAGE = str(Path(__file__).parents[1])


class GsarError(ValueError):
    """Input that gsar cannot use. The message says what was found and what to do."""


class LimitError(GsarError):
    """Work that would pass one of the limits in `gsar.limits`."""


class GsarWarning(UserWarning):
    """Something about the input that changes how the result should be read."""


def warn(message: str) -> None:
    """Warn at the line of the caller's own code."""
    level = 1
    frame: FrameType | None = _getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, GsarWarning, stacklevel=level)


def optional(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module that comes with one of gsar's extras."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise GsarError(
            f"{purpose} needs {module}, which is not installed. Install gsar with its '{extra}' extra."
        ) from error
