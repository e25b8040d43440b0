"""The error that a user can put right."""

import difflib
import errno
from collections.abc import Iterable


class NextwordError(Exception):
    """A mistake in the input or the settings. The message names the cause and the fix."""


class TooFewFacts(NextwordError):
    """A source holds too few facts to learn from."""


def nearest(name: str, choices: Iterable[str]) -> str:
    """The choice that is spelt most like `name`."""
    return difflib.get_close_matches(name, list(choices), n=1, cutoff=0)[0]


def explain(error: Exception) -> str:
    """What went wrong and what to do, for an error that is no fault of the program."""
    if isinstance(error, MemoryError):
        return "Out of memory: lower --memory, or the size of the model."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full: free some space and run again. Finished results are kept."
    if isinstance(error, OSError) and error.filename:
        return f"'{error.filename}': {error.strerror}."
    return str(error)
