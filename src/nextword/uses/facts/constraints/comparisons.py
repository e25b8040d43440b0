"""The pairs of values that can be compared: of one entity, or of two that a short path joins."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import matches
from nextword.data.graph.names import Indices
from nextword.triples.rules.paths import Paths, Walker
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.constraints.breaches import NO_FACT, runs

LEAST_CASES = 15
# More values of one relation than this are a series. Of an entity's others, so many are compared.
_MOST_REPEATS, _MOST_VALUES = 5, 30
# The second step of a path takes no relation with more answers than this. The first of these is
# used with which the pairs stay few enough.
_FAN_OUTS = (20, 5, 1, 0)
_PAIRS_FOR_A_FACT = 60


class Comparisons(NamedTuple):
    """Rows of `Values` with the same two relations and path, and the links of each path."""

    first: Indices
    second: Indices
    links: Indices


def comparisons(facts: Catalogue) -> Iterator[Comparisons]:
    values, rows = facts.values, _comparable(facts)
    if not len(rows):
        return
    holders, held = np.unique(values.heads[rows], return_counts=True)
    for fan_out in _FAN_OUTS:
        walker = Walker(facts.edges, fan_out)
        counts = walker.counts(2)[holders] * held * len(rows) / facts.entities
        if counts.sum() <= _PAIRS_FOR_A_FACT * len(facts) + 1e6:
            break
    parts = [_along(facts, rows, Paths(holders, 0 * holders, [holders]), walker.base)]
    for group in walker.groups(counts + walker.counts(2)[holders], 2):
        parts += [
            _along(facts, rows, paths, walker.base) for paths in walker.walk(holders[group], 2)
        ]
    kinds, *columns = (np.concatenate(column) for column in zip(*parts, strict=True))
    del parts
    for own in runs(kinds):
        if len(own) >= LEAST_CASES:
            yield Comparisons(*(column[own].astype(np.int64) for column in columns))


def _comparable(facts: Catalogue) -> Indices:
    values = facts.values
    rows = np.flatnonzero(~np.isnan(values.low))
    uses = np.bincount(values.links[rows], minlength=len(values.relations))
    asked = values.heads[rows] * len(uses) + values.links[rows]
    repeats = asked.searchsorted(asked, side="right") - asked.searchsorted(asked)
    rows = rows[(repeats <= _MOST_REPEATS) & (uses[values.links[rows]] >= 3)]
    rows = rows[np.lexsort((-uses[values.links[rows]], values.heads[rows]))]
    heads = values.heads[rows]
    return rows[np.arange(len(rows)) - heads.searchsorted(heads) < _MOST_VALUES]


def _along(facts: Catalogue, rows: Indices, paths: Paths, base: int) -> tuple[NDArray[Any], ...]:
    """The kind of each pair, its two values, and its links. A pair is taken from one end only."""
    values, fields = facts.values, len(facts.values.relations)
    path, first = matches(values.heads[rows], paths.entities[0])
    pair, second = matches(values.heads[rows], paths.entities[-1][path])
    path, first, second = path[pair], rows[first[pair]], rows[second]
    length, width = len(paths.entities) - 1, base - 1
    steps = [paths.bodies[path] // base**place % base - 1 for place in reversed(range(length))]
    back = sum(((step + facts.relations) % width + 1) * base**n for n, step in enumerate(steps))
    one, other = values.links[first], values.links[second]
    kinds = (paths.bodies[path] * fields + one) * fields + other
    reverse = (back * fields + other) * fields + one
    keep = (kinds <= reverse) if length else (one < other)
    keep &= (values.scales[first] == values.scales[second]) & (
        values.dated[one] == values.dated[other]
    )
    # The dates of any era are pooled, but not numbers with different units.
    kinds = kinds * (values.scales.max() + 1) + values.scales[first] * ~values.dated[one]
    links = np.full((keep.sum(), 2), NO_FACT, np.int32)
    for place, step in enumerate(steps):
        heads, tails = (paths.entities[place + end][path[keep]] for end in (0, 1))
        links[:, place] = facts.numbers(np.c_[heads, step[keep], tails])
    return kinds[keep], first[keep].astype(np.int32), second[keep].astype(np.int32), links
