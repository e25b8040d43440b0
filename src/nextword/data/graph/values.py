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
from nextword.data.values.written import Spelling, puts_month_first

_NEARLY_ALL = 0.9
# So many names, evenly spread, show what a longer list of them holds.
_SAMPLE = 200
# Whole numbers around these are taken for years.
_YEARS = range(1000, 2200)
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
    """The tails of one relation, which show together whether 1941 is a year, and what 3/4 is."""
    texts = [*map(plain_literal, texts)]
    spelling = Spelling(month_first=puts_month_first(texts))
    forms = [
        (text if parse_value(text) else spelling.value(text) or "") if _DIGIT.search(text) else ""
        for text in texts
    ]
    values = [*map(parse_value, forms)]
    found = [*filter(None, values)]
    years = sum(v.date or (not v.scale and (v.low in _YEARS or v.high in _YEARS)) for v in found)
    if 2 * years > len(found) or 10 * sum(value.date for value in found) > len(found):
        return [parse_value(form, years=True) for form in forms]
    return values


def find_values(names: Names, triples: Triples, chosen: Sequence[str] | None) -> NDArray[np.bool_]:
    """Which triples give values: those of the `chosen` relations, or else by this rule.

    A relation holds values if nearly all its tails are numbers or dates that are never heads, and
    the graph's heads are not numbers. In any other relation, only the dates are values.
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
        if not any(_read(names, tails[_spread(free)])):
            continue
        own, places = np.unique(tails[free], return_inverse=True)
        values = _read(names, own)
        if np.array([*map(bool, values)])[places].sum() >= _NEARLY_ALL * len(rows):
            found[rows] = True
        else:
            found[free] = np.array([bool(value and value.date) for value in values])[places]
    return found


def _spread(items: NDArray[Any]) -> NDArray[Any]:
    return items[:: 1 + len(items) // _SAMPLE]


def _read(names: Names, entities: Indices) -> list[Value | None]:
    return read_values([names.entities[entity] for entity in entities.tolist()])
