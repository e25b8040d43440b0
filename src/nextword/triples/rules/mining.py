"""Counting how often each kind of path joins two entities that a relation joins too."""

from collections.abc import Iterator

import numpy as np

from nextword.base.progress import progress
from nextword.data.graph.edges import matches, sorted_once
from nextword.data.graph.names import Indices
from nextword.triples.rules.paths import Walker

Tally = tuple[Indices, Indices]


def mine(walker: Walker, sources: Indices, length: int) -> tuple[Indices, Indices, Indices]:
    """(rules, support, pairs) over the paths that start at `sources`.

    A rule is body * 2R + relation, and they come sorted. `pairs` counts the pairs of entities
    that its body joins, and `support` those of them that its relation joins too.
    """
    width = 2 * walker.edges.relations
    pairs, support = _Counter(), _Counter()
    with progress("mining rules", len(sources), "entities") as bar:
        for group in walker.groups(walker.counts(length)[sources], length):
            for bodies, rules in _instances(walker, sources[group], length):
                pairs.add(bodies)
                support.add(rules)
            bar.update(len(sources[group]))
    (rules, supports), (bodies, joined) = support.total(), pairs.total()
    return rules, supports, joined[np.searchsorted(bodies, rules // width)]


def _instances(walker: Walker, sources: Indices, length: int) -> Iterator[Tally]:
    """For each length, a body for each pair that it joins, and a rule for each that it explains."""
    entities, width = walker.edges.entities, 2 * walker.edges.relations
    for steps, paths in enumerate(walker.walk(sources, length), 1):
        joined, kinds = paths.sources * entities + paths.entities[-1], walker.base**steps
        ends, bodies = np.divmod(sorted_once(joined * kinds + paths.bodies), kinds)
        if steps == 1:
            facts, relations = joined, paths.bodies - 1
        explained, reasons = matches(ends, facts)
        yield bodies, bodies[reasons] * width + relations[explained]


class _Counter:
    """How often each number was added. Numbers wait until they outnumber those in the tally."""

    def __init__(self) -> None:
        self._keys = self._counts = np.empty(0, np.int64)
        self._waiting = [self._keys]
        self._size = 0

    def add(self, keys: Indices) -> None:
        self._waiting.append(keys)
        self._size += len(keys)
        if self._size > max(len(self._keys), 4_000_000):
            self.total()

    def total(self) -> Tally:
        keys, counts = np.unique(np.concatenate(self._waiting), return_counts=True)
        places = self._keys.searchsorted(keys)
        known = np.append(self._keys, -1)[places] == keys
        self._counts[places[known]] += counts[known]
        self._keys = np.insert(self._keys, places[~known], keys[~known])
        self._counts = np.insert(self._counts, places[~known], counts[~known])
        self._waiting, self._size = [np.empty(0, np.int64)], 0
        return self._keys, self._counts
