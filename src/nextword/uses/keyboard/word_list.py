"""A person's list of their own words: a word or a phrase a line, which a count may follow."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources.formats import plain_lines
from nextword.data.sources.tables.layout import named, plain
from nextword.data.sources.tables.numbers import parse_number
from nextword.data.sources.tables.table import normal_form
from nextword.uses.keyboard.lexicon import has_letter

Phrase = tuple[list[str], int]
_SEPARATORS = re.compile(r"[\t,;|]")
_WORDS, _COUNTS = "(word|term|phrase)s?", "counts?|freq(uency)?"
# A header may stand below so many rows of titles.
_TITLES = 5


def listed_phrases(given: Iterable[str] | PathLike[str]) -> list[Phrase]:
    """The words of each phrase as they are spelt, and its count. A path names a file."""
    if not isinstance(given, PathLike):
        return [phrase for line in given for phrase in _phrases(_cells(line))]
    lines = b"".join(plain_lines(Path(given), None)).decode().splitlines()
    rows = _below_header([_cells(line) for line in lines if has_letter(line)])
    if not (phrases := [phrase for row in rows for phrase in _phrases(row)]):
        raise NextwordError(f"'{given}' lists no word: write one a line.")
    return phrases


def _cells(line: object) -> list[str]:
    if not isinstance(line, str):
        raise NextwordError(f"{line!r} is not a word: give a list of strings, or a file.")
    return [normal_form(cell).strip('"') for cell in _SEPARATORS.split(line)]


def _below_header(rows: list[list[str]]) -> list[list[str]]:
    """Of a table that names its columns, only the words and their counts."""
    for at, row in enumerate(rows[: _TITLES + 1]):
        names = [plain(cell) for cell in row]
        words, counts = named(names, _WORDS)[:1], named(names, _COUNTS)[:1]
        if words and (counts or not at):
            return [
                [own[i] for i in words if i < len(own)]
                + [own[i] for i in counts if i < len(own) and parse_number(own[i])]
                for own in rows[at + 1 :]
            ]
    return rows


def _phrases(cells: list[str]) -> Iterator[Phrase]:
    count = parse_number("".join(" ".join(cells).split()[-1:]))
    for cell in cells:
        if phrase := [word for word in cell.split() if has_letter(word) and not parse_number(word)]:
            yield phrase, max(round(count or 1), 1)
