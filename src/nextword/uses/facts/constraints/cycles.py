"""Chains that come back to their start, in relations whose chains otherwise never do."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nextword.data.graph.names import Indices
from nextword.uses.facts.catalogue import Catalogue, listed, share
from nextword.uses.facts.constraints.breaches import Breaches, odds_of_error, padded, runs

_LEAST_CASES = 10
_MOST_BROKEN = 0.05
# A relation with more cycles than this has them by nature, or is too costly to search.
_MOST_CYCLES = 200
# So many of the largest relations are tried in pairs, as father and mother are.
_MOST_JOINED = 12
# Relations that have no cycles alone may still have true ones together.
_JOINED = 0.25


def cycles(facts: Catalogue) -> Iterator[Breaches]:
    heads, relations, tails = facts.triples.T
    ordered, seen = [], set[int]()
    for rows in runs(relations):
        loops = rows[heads[rows] == tails[rows]]
        if len(loops) and len(rows) >= _LEAST_CASES and len(loops) <= 2 * _MOST_BROKEN * len(rows):
            # Few relations have loops at all, so the whole database is evidence too.
            rates = (
                odds_of_error(len(loops), len(rows)),
                odds_of_error((heads == tails).sum(), len(heads)),
            )
            odds = np.full(len(loops), max(rates))
            yield Breaches("cycle", loops[:, None], odds, partial(_loop, facts, loops, len(rows)))
        rows = rows[heads[rows] != tails[rows]]
        if (found := _rare_cycles(facts, rows)) is not None:
            ordered.append(rows)
            seen.update(fact for cycle in found for fact in cycle)
            yield _breaches(facts, rows, found, 1.0)

    for one, other in combinations(sorted(ordered, key=len, reverse=True)[:_MOST_JOINED], 2):
        if _alternate(facts, one, other) and _alternate(facts, other, one):
            both = np.setdiff1d(np.append(one, other), [*seen])
            if found := _rare_cycles(facts, both):
                yield _breaches(facts, both, found, _JOINED / len(found))


def _alternate(facts: Catalogue, rows: Indices, onward: Indices) -> bool:
    """Whether the facts `rows` lead on by another relation about as often as by their own."""
    leading = np.isin(facts.triples[rows, 2], facts.triples[onward, 0]).sum()
    return bool(2 * leading >= _chained(facts, rows))


def _chained(facts: Catalogue, rows: Indices) -> int:
    """How many of the facts lead on to another."""
    return int(np.isin(facts.triples[rows, 2], facts.triples[rows, 0]).sum())


def _rare_cycles(facts: Catalogue, rows: Indices) -> list[list[int]] | None:
    """Shortest cycles among the facts `rows`, whose removal leaves none. None if they are many."""
    if (cases := _chained(facts, rows)) < _LEAST_CASES:
        return None
    ends, places = np.unique(facts.triples[rows][:, ::2], return_inverse=True)
    heads, tails = places.reshape(-1, 2).T
    graph = coo_array((np.ones(len(rows)), (heads, tails)), (len(ends), len(ends)))
    parts = connected_components(graph, connection="strong")[1]
    inside = parts[heads] == parts[tails]
    links = np.c_[rows, heads, tails][inside].tolist()
    onward: dict[int, dict[int, int]] = {}
    for fact, head, tail in links:
        onward.setdefault(head, {})[fact] = tail
    found: list[list[int]] = []
    budget = 50 * len(rows) + 10_000
    for fact, head, tail in links:
        if fact in onward[head]:
            path, visited = _shortest(onward, tail, head)
            if path:
                found.append([fact, *(step for _, step in path)])
                for entity, step in [(head, fact), *path]:
                    del onward[entity][step]
            budget -= visited
            if budget < 0 or len(found) > min(max(_MOST_BROKEN * cases, 1), _MOST_CYCLES):
                return None
    return found


def _shortest(
    onward: dict[int, dict[int, int]], start: int, end: int
) -> tuple[list[tuple[int, int]], int]:
    """The (entity, fact) of each step from `start` to `end`, if any, and the entities visited."""
    before, waiting = {start: (start, -1)}, deque([start])
    while waiting and end not in before:
        entity = waiting.popleft()
        for fact, tail in onward[entity].items():
            if tail not in before:
                before[tail] = entity, fact
                waiting.append(tail)
    path = []
    while end in before and end != start:
        path.append(before[end])
        end = before[end][0]
    return path[::-1], len(before)


def _breaches(facts: Catalogue, rows: Indices, found: list[list[int]], weight: float) -> Breaches:
    cases = _chained(facts, rows)
    odds = np.full(len(found), weight * odds_of_error(len(found), cases))
    names = listed((facts.name(int(r)) for r in np.unique(facts.triples[rows, 1])), "or")

    def reason(row: int) -> str:
        steps = [facts.spell(fact) for fact in found[row]]
        chain = steps[0][0] + "".join(f" —{relation}→ {tail}" for _, relation, tail in steps)
        kept = max(cases - sum(map(len, found)), 0)
        return f"{chain} is a cycle; {names} leads on with no cycle in {share(kept, cases)}."

    return Breaches("cycle", padded(found), odds, reason)


def _loop(facts: Catalogue, loops: Indices, cases: int, row: int) -> str:
    head, relation, _ = facts.spell(int(loops[row]))
    kept = share(cases - len(loops), cases)
    return f"{head} is linked to itself; “{relation}” joins two different names in {kept}."
