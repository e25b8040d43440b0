"""Triples from RDF: Turtle, N-Triples and N-Quads."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.names import Addresses, Names, Triples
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
# The properties that name a thing, the best first.
_LABELS = (
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
)
_TEXT = re.compile(r"""("(?:[^"\\]|\\["\\bfnrt]|\\u[0-9A-F]{4})*+")(?:@([\w-]+))?""")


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


def labelled(names: Names, triples: Triples) -> tuple[Names, NDArray[np.bool_]]:
    """The names with each address replaced by its label, and which triples give no label.

    English is preferred, and then the commonest language. Namesakes keep their addresses too.
    """
    ranks = {id_: _LABELS.index(r) for id_, r in enumerate(names.relations) if r in _LABELS}
    is_label = np.isin(triples[:, 1], [*ranks])
    offers = []
    for row in np.flatnonzero(is_label).tolist():
        head, relation, tail = triples[row].tolist()
        if match := _TEXT.fullmatch(names.entities[tail]):
            text = " ".join(json.loads(match[1], strict=False).split())
            offers.append((names.entities[head], ranks[relation], match[2] or "en", text))
        else:
            is_label[row] = False
    if not offers:
        return names, ~is_label
    uses = Counter(language for _, _, language, _ in offers)
    offers.sort(key=lambda o: (o[2].partition("-")[0] != "en", -uses[o[2]], *o[1:]), reverse=True)
    labels = {address: text for address, _, _, text in offers if text}

    def shown(addresses: list[str]) -> list[str]:
        own = [labels.get(address, address) for address in addresses]
        shared = Counter(own)
        return [
            label if shared[label] == 1 or label == address else f"{label} ({address})"
            for label, address in zip(own, addresses, strict=True)
        ]

    entities, relations = shown(names.entities), shown(names.relations)
    entity_addresses, relation_addresses = (
        {name: address for name, address in zip(new, old, strict=True) if name != address}
        for new, old in ((entities, names.entities), (relations, names.relations))
    )
    return Names(entities, relations, Addresses(entity_addresses, relation_addresses)), ~is_label
