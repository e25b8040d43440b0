"""The facts whose tails are dates or numbers: which they are, and their intervals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.names import Indices, Names, Triples
from nextword.data.graph.sources import Sources
from nextword.data.values.form import Value, parse_value
from nextword.data.values.written import spelling_of

_NEARLY_ALL = 0.9
# So many names, evenly spread, show what a longer list of them holds.
_SAMPLE = 40
# Whole numbers between these are taken for years.
_FIRST_YEAR, _LAST_YEAR = 1000, 2200
_DIGIT = re.compile("[0-9]")
_NO_VALUE = Value(np.nan, np.nan, exact=False)
_LITERAL = re.compile(r'"([^"]*)"(?:\^\^<[^<>]*>)?')


@dataclass(frozen=True)
class Values:
    """One row for each fact. `heads` are entities of the graph, and `links` index `relations`.

    A value lies from `low` to `high`, which are NaN for a text such as "unknown". Dates are in
    years. Two values can be compared only if their `scales` are equal.
    """

    relations: list[str]
    heads: Indices
    links: Indices
    texts: list[str]
    sources: Sources

    def __len__(self) -> int:
        return len(self.texts)

    def spell(self, row: int, names: Names) -> tuple[str, str, str]:
        return names.entities[self.heads[row]], self.relations[self.links[row]], self.texts[row]

    @cached_property
    def low(self) -> NDArray[np.float64]:
        return np.array([value.low for value in self._values], np.float64)

    @cached_property
    def high(self) -> NDArray[np.float64]:
        return np.array([value.high for value in self._values], np.float64)

    @cached_property
    def exact(self) -> NDArray[np.bool_]:
        """False for "about", "before", "after" and a span."""
        return np.array([value.exact for value in self._values], bool)

    @cached_property
    def scales(self) -> Indices:
        """0 for plain numbers and ordinary dates, and another number for each era or unit."""
        ids = {"": 0}
        return np.array([ids.setdefault(v.scale, len(ids)) for v in self._values], np.int64)

    @cached_property
    def dated(self) -> NDArray[np.bool_]:
        """For each relation, whether it holds dates."""
        dates = np.array([value.date for value in self._values], bool)
        size = len(self.relations)
        return 2 * np.bincount(self.links[dates], minlength=size) > np.bincount(
            self.links[np.isfinite(self.low) | np.isfinite(self.high)], minlength=size
        )

    @cached_property
    def _values(self) -> list[Value]:
        texts: list[dict[str, None]] = [{} for _ in self.relations]
        rows = [*zip(self.links.tolist(), self.texts, strict=True)]
        for link, text in rows:
            texts[link][text] = None
        read = [dict(zip(own, read_values([*own]), strict=True)) for own in texts]
        return [read[link][text] or _NO_VALUE for link, text in rows]


def plain_literal(text: str) -> str:
    """What an RDF literal holds, without its quotes and type. Other text stays as it is."""
    return match[1] if (match := _LITERAL.fullmatch(text)) else text


def read_values(texts: list[str]) -> list[Value | None]:
    """The tails of one relation, which show together whether 1941 is a year."""
    forms = _forms(texts)
    values = [*map(parse_value, forms)]
    found = [*filter(None, values)]
    years = sum(v.date or (not v.scale and (_is_year(v.low) or _is_year(v.high))) for v in found)
    if 2 * years > len(found) or 10 * sum(value.date for value in found) > len(found):
        return [parse_value(form, years=True) for form in forms]
    return values


def _is_year(number: float) -> bool:
    return _FIRST_YEAR <= number <= _LAST_YEAR and number.is_integer()


def _forms(texts: list[str]) -> list[str]:
    """Each text in the one form of values, or empty."""
    texts = [*map(plain_literal, texts)]
    spelling = spelling_of(texts)
    return [(spelling.value(text) or text) if _DIGIT.search(text) else "" for text in texts]


def find_values(names: Names, triples: Triples, chosen: Sequence[str] | None) -> NDArray[np.bool_]:
    """Which triples give values: those of the `chosen` relations, or else by this rule.

    A relation holds values if nearly all its tails are numbers or dates that are never heads, and
    the graph's heads are not numbers. Where most tails are unmistakable dates and the rest are
    entities, as in a wiki, the relation holds both.
    """
    heads, links, tails = triples.T
    if chosen is not None:
        for name in chosen:
            if names.relation_ids[name] < 0:
                known = ", ".join(names.relations[:30])
                raise NextwordError(f"'values' names '{name}', but the relations are: {known}.")
        return np.isin(links, [names.relation_ids[name] for name in chosen])
    found = np.zeros(len(triples), bool)
    is_head = np.bincount(heads, minlength=len(names.entities)) > 0
    sample = _read(names, _spread(np.flatnonzero(is_head)))
    if 2 * sum(map(bool, sample)) > len(sample):
        return found
    order = np.argsort(links, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(links[order])) + 1):
        free = rows[~is_head[tails[rows]]]
        if 2 * len(free) <= len(rows) or not any(_read(names, tails[_spread(free)])):
            continue
        own, places = np.unique(tails[free], return_inverse=True)
        values = _read(names, own)
        is_value = np.array([*map(bool, values)])[places]
        is_date = np.array([bool(value and value.date) for value in values])[places]
        if is_value.sum() >= _NEARLY_ALL * len(rows):
            found[rows] = True
        elif 2 * is_date.sum() > len(rows):
            found[free] = is_value
    return found


def _spread(items: NDArray[Any]) -> NDArray[Any]:
    return items[:: 1 + len(items) // _SAMPLE]


def _read(names: Names, entities: Indices) -> list[Value | None]:
    return [*map(parse_value, _forms([names.entities[entity] for entity in entities.tolist()]))]
