"""The error that a user can put right."""

import difflib
from collections.abc import Iterable


class NextwordError(Exception):
    """A mistake in the input or the settings. The message names the cause and the fix."""


def nearest(name: str, choices: Iterable[str]) -> str:
    """The choice that is spelt most like `name`."""
    return difflib.get_close_matches(name, list(choices), n=1, cutoff=0)[0]
