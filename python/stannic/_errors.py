"""The package's exceptions and warnings. The native half raises these by name."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._fit import Fit


class StanError(Exception):
    """A fault in a program, its data or a run."""

    __module__ = "stannic"


class CompileError(StanError, ValueError):
    """The program is not valid Stan."""

    __module__ = "stannic"


class DataError(StanError, ValueError):
    """The data or the initial values do not suit the program."""

    __module__ = "stannic"


class FileError(StanError, OSError):
    """A file or a pickle cannot be read or written."""

    __module__ = "stannic"


class FitError(StanError, RuntimeError):
    """The program or the method failed while running."""

    __module__ = "stannic"

    fit: Fit | None = None
    """What was drawn, if the fault showed only at the end, as an improper posterior does."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `sample`, once it has draws, or during `fit_many`."""

    __module__ = "stannic"

    fit: Fit
    """From `sample`: the draws so far."""

    results: list[Fit | Exception]
    """From `fit_many`: the results so far, for `fit_many(..., resume=results)`."""


class StanWarning(UserWarning):
    """A reason to distrust a fit or a program."""

    __module__ = "stannic"


def warn(messages: Iterable[str], depth: int = 1) -> None:
    """Issues warnings against the user's line, which is `depth` calls above the caller."""
    for message in messages:
        warnings.warn(message, StanWarning, stacklevel=depth + 2)
