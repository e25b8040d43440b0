"""A person's list of their own words: a word or a phrase a line, which a count may follow."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources.formats import plain_lines
from nextword.uses.keyboard.lexicon import has_letter

_CELLS = re.compile(r"[\t,;|]")
_COUNT = re.compile(r"[\s,;|]\"?(\d{1,15})(?:[.,]0+)?\"?[\s,;|]*$")
_HEADER = re.compile(r"\W*(?:sep=.*|(?:word|term|phrase)s?(?:[\s\"]*[\t,;|].*|\W*))", re.IGNORECASE)


def listed_phrases(given: Iterable[str] | PathLike[str]) -> list[tuple[list[str], int]]:
    """The words of each phrase as they are spelt, and its count. A path names a file."""
    if not isinstance(given, PathLike):
        return list(_phrases(given))
    lines = b"".join(plain_lines(Path(given), None)).decode().splitlines()
    lines = [line for line in lines if has_letter(line)]
    while len(lines) > 1 and _HEADER.fullmatch(lines[0]):
        del lines[0]
    if not lines:
        raise NextwordError(f"'{given}' lists no word: write one a line.")
    return list(_phrases(lines))


def _phrases(lines: Iterable[str]) -> Iterator[tuple[list[str], int]]:
    for line in lines:
        if not isinstance(line, str):
            raise NextwordError(f"{line!r} is not a word: give a list of strings, or a file.")
        counted = _COUNT.search(line[-40:])
        for cell in _CELLS.split(unicodedata.normalize("NFC", line)):
            words = (word.strip('"\ufeff') for word in cell.split())
            if phrase := list(filter(has_letter, words)):
                yield phrase, max(int(counted[1]), 1) if counted else 1
