"""N-Triples, the line-based form of RDF (https://www.w3.org/TR/n-triples/)."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nextword.base.errors import NextwordError

_IRI = r"<[^<>\s]+>"
_BLANK = r"_:[^\s<>\"]*[^\s<>\".]"
_LITERAL = rf'"(?:[^"\\]|\\.)*+"(?:\^\^{_IRI}|@[A-Za-z0-9-]+)?'
_STATEMENT = re.compile(
    rf"\s*({_IRI}|{_BLANK})\s*({_IRI})\s*({_IRI}|{_BLANK}|{_LITERAL})\s*\.\s*(?:#.*\s*)?"
)
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U(00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})|.)")


def is_ntriples(lines: Iterable[str]) -> bool:
    """Whether the first line that says anything is a statement."""
    return bool(_STATEMENT.fullmatch(next((line for line in lines if not _is_empty(line)), "")))


def parse_ntriples(lines: Iterable[str], path: Path) -> Iterator[list[str]]:
    """An IRI loses its angle brackets. A literal keeps its quotes, so it never equals an IRI."""
    for number, line in enumerate(lines, 1):
        if statement := _STATEMENT.fullmatch(line):
            yield [_name(term) for term in statement.groups()]
        elif not _is_empty(line):
            raise NextwordError(
                f"'{path}', line {number}: {line.strip()[:60]!r} is not an N-Triples statement, "
                "such as '<subject> <predicate> <object> .'"
            )


def _is_empty(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _name(term: str) -> str:
    term = term[1:-1] if term[0] == "<" else term
    return _ESCAPE.sub(_character, term) if "\\" in term else term


def _character(escape: re.Match[str]) -> str:
    """What a numeric escape stands for. Those of tabs, line ends and the like stay as written."""
    character = chr(int(escape[1] or escape[2] or "0", 16))
    return character if character.isprintable() else escape[0]
