"""Counting how often each kind of path joins two entities that a relation joins too."""

from collections.abc import Iterator

import numpy as np

from nextword.base.progress import progress
from nextword.data.graph.edges import sorted_once, spans
from nextword.data.graph.names import Indices
from nextword.triples.rules.paths import Walker

Tally = tuple[Indices, Indices]

# The most bodies and rules that are counted at once. With thousands of relations nearly every path
# is of its own kind, and only when all are counted is it known which are too rare to keep.
_MOST_KEYS = 2_000_000
_BATCH = 1_000_000


def mine(walker: Walker, sources: Indices, length: int, min_support: int) -> tuple[Indices, ...]:
    """(rules, support, pairs) over the paths that start at `sources`.

    A rule is body * 2R + relation, and they come sorted. `pairs` counts the pairs of entities
    that its body joins, and `support` those of them that its relation joins too.

    Bodies are counted for a band of first steps at a time, which is narrowed until they fit.
    """
    width = 2 * walker.edges.relations
    groups = [sources[rows] for rows in walker.groups(walker.counts(length)[sources], length)]
    found, first, span = [], 0, width
    with progress("mining rules", len(sources), "entities") as bar:
        while first < width:
            band = range(first, min(first + span, width))
            pairs, support = _Counter(), _Counter()
            for done, bodies, rules in _instances(walker, groups, length, band):
                pairs.add(bodies)
                support.add(rules)
                share = done / len(sources)
                reached = int(len(sources) * (first + share * len(band)) / width)
                bar.update(max(reached - bar.done, 0))
                if len(pairs) + len(support) > _MOST_KEYS and len(band) > 1:
                    span = max(int(len(band) * share / 2), 1)
                    break
            else:
                found.append(_supported(support.total(), pairs.total(), min_support, width))
                first = band.stop
                span *= 2 if 4 * (len(pairs) + len(support)) < _MOST_KEYS else 1
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return tuple(column[order] for column in columns)


def _supported(support: Tally, pairs: Tally, min_support: int, width: int) -> tuple[Indices, ...]:
    (rules, supports), (bodies, joined) = support, pairs
    rules, supports = rules[supports >= min_support], supports[supports >= min_support]
    return rules, supports, joined[np.searchsorted(bodies, rules // width)]


def _instances(
    walker: Walker, groups: list[Indices], length: int, band: range
) -> Iterator[tuple[int, Indices, Indices]]:
    """Batches of a body for each pair that it joins, and of a rule for each that it explains.

    Before each stands the number of sources that were reached.
    """
    entities, width, done = walker.edges.entities, 2 * walker.edges.relations, 0
    for sources in groups:
        done += len(sources)
        direct = next(walker.walk(sources, 1))
        facts, relations = direct.sources * entities + direct.entities[-1], direct.bodies - 1
        for steps, paths in enumerate(walker.walk(sources, length, band), 1):
            joined, kinds = paths.sources * entities + paths.entities[-1], walker.base**steps
            ends, bodies = np.divmod(sorted_once(joined * kinds + paths.bodies), kinds)
            yield done, bodies, bodies[:0]
            # Where many relations join one pair, there are many more instances than paths.
            starts, stops = ends.searchsorted(facts), ends.searchsorted(facts, side="right")
            cuts = np.flatnonzero(np.diff(np.cumsum(stops - starts) // _BATCH)) + 1
            for rows in np.split(np.arange(len(facts)), cuts):
                explained, reasons = spans(starts[rows], stops[rows])
                yield done, bodies[:0], bodies[reasons] * width + relations[rows[explained]]


class _Counter:
    """How often each number was added. Numbers wait until they outnumber those in the tally."""

    def __init__(self) -> None:
        self._keys = self._counts = np.empty(0, np.int64)
        self._waiting = [self._keys]
        self._size = 0

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, keys: Indices) -> None:
        self._waiting.append(keys)
        self._size += len(keys)
        if self._size > max(len(self._keys), _BATCH):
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
