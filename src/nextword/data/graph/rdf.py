"""Triples from RDF: Turtle, N-Triples and N-Quads."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from nextword.base.errors import NextwordError
from nextword.data.sources.files import plain_suffix

_SYNTAXES = {".nt": "N-Triples", ".nq": "N-Quads", ".ttl": "Turtle"}
_NODE = rb"(?:<[^<>\s]*>|_:\S+)"
_COMMENTS = rb"(?:\s*#[^\r\n]*)*+\s*"
_QUAD = re.compile(rb'%b%b\s*%b\s*(?:%b|".*"\S*)\s*%b\s*\.' % (_COMMENTS, *[_NODE] * 4))
_TURTLE = re.compile(
    rb"%b(?:(?i:@?prefix\s+\S*:|@?base)\s*<|%b\s*<[^<>\s]+>\s*[<_\"\[].*[\s>\"][.;]\s)"
    % (_COMMENTS, _NODE)
)
# The parser gives a node that has no label a random one, of 128 bits.
_UNLABELLED = re.compile(r"_:[0-9a-f]{24,32}")


def rdf_syntax(path: Path, opening: bytes) -> str | None:
    """The suffix of the file's form of RDF, if it is in one. N-Triples is a part of Turtle."""
    suffix = plain_suffix(path)
    if suffix in _SYNTAXES:
        return suffix
    return ".nq" if _QUAD.match(opening) else ".ttl" if _TURTLE.match(opening + b"\n") else None


def parse_rdf(file: BinaryIO, path: Path, syntax: str) -> Iterator[tuple[str, str, str]]:
    """An IRI loses its angle brackets, and a quad its graph.

    A literal is spelt as in canonical N-Triples: it has one spelling, and never equals an IRI.
    """
    from pyoxigraph import NamedNode, RdfFormat, parse

    labels: dict[str, str] = {}

    def name(term: Any) -> str:
        text = str(term)
        if syntax == ".ttl" and _UNLABELLED.fullmatch(text):
            return labels.setdefault(text, f"_:{path.name.partition('.')[0]}-{len(labels) + 1}")
        return text

    try:
        for quad in parse(file, RdfFormat.from_extension(syntax[1:]), lenient=True):
            head, tail = quad.subject, quad.object
            yield (
                head.value if type(head) is NamedNode else name(head),
                quad.predicate.value,
                tail.value if type(tail) is NamedNode else name(tail),
            )
    except SyntaxError as error:
        problem = error.msg.partition(": ")[2] or error.msg
        raise NextwordError(
            f"'{path}', line {error.lineno}: this is not {_SYNTAXES[syntax]}: {problem}."
        ) from None
