"""Paths through a graph from many entities at once, a step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import Edges, spans
from nextword.data.graph.names import Indices

# Paths that are held at once. An entity that starts more than this has them evenly thinned.
_MOST_PATHS = 1_000_000


@dataclass(frozen=True)
class Paths:
    """Paths of one length, ordered by `sources`: the position of the entity that each left.

    A body is a path's sequence of relations, as a number with one digit for each.
    `entities` has an array for each place on the path.
    """

    sources: Indices
    bodies: Indices
    entities: list[Indices]

    def select(self, rows: Indices) -> "Paths":
        return Paths(self.sources[rows], self.bodies[rows], [at[rows] for at in self.entities])


class Walker:
    """No path visits an entity twice, so no fact is ever its own evidence.

    After its first step, a path leaves an entity by no relation that has over `fan_out` answers:
    that two people share a nationality says little, and makes most of the paths in a graph.
    """

    def __init__(self, edges: Edges, fan_out: int) -> None:
        self.edges, self.fan_out, self.base = edges, fan_out, 2 * edges.relations + 1
        # A fan is the edges of one head and one relation.
        self.starts = np.flatnonzero(np.diff(edges.questions, prepend=-1, append=-1))
        self.heads, self.relations = np.divmod(edges.questions[self.starts[:-1]], self.base - 1)
        self.first_fan = np.searchsorted(self.heads, np.arange(edges.entities + 1))
        self.by_relation = np.argsort(self.relations, kind="stable")
        self.first_by_relation = self.relations[self.by_relation].searchsorted(np.arange(self.base))
        self.sizes = np.diff(self.starts)
        self.narrow = self.sizes <= fan_out
        self.onward = np.bincount(self.heads, self.sizes * self.narrow, edges.entities)

    def counts(self, length: int) -> NDArray[np.float64]:
        """A bound on the number of paths of up to `length` steps from each entity."""
        edges = self.edges
        heads, narrow = edges.questions // (self.base - 1), np.repeat(self.narrow, self.sizes)
        further: NDArray[Any] = np.zeros(edges.entities)
        for _ in range(length - 1):
            further = np.bincount(heads, (1 + further[edges.tails]) * narrow, edges.entities)
        return np.bincount(heads, 1 + further[edges.tails], edges.entities).astype(np.float64)

    def groups(self, counts: NDArray[np.float64], length: int) -> list[slice]:
        """Runs of sources whose paths fit in memory, and whose (source, end, body) in 64 bits."""
        most = (2**63 - 1) // (self.edges.entities * self.base**length)
        load = np.cumsum(np.clip(counts / _MOST_PATHS, 2 / most, 1)).astype(np.int64)
        edges = np.flatnonzero(np.diff(load, prepend=-1, append=-1)).tolist()
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def fits(self, length: int) -> bool:
        """Whether a body of `length` steps can share 64 bits with an entity or a relation."""
        return bool(4 * max(self.edges.entities, self.base) * self.base**length < 2**63)

    def walk(self, starts: Indices, length: int, band: range | None = None) -> Iterator[Paths]:
        """The paths of 1, 2, ... `length` steps, or those whose first relation is in `band`."""
        paths = Paths(np.arange(len(starts)), np.zeros(len(starts), np.int64), [starts])
        for step in range(length):
            paths = self._thinned(paths)
            ends = paths.entities[-1]
            parents, fans = spans(self.first_fan[ends], self.first_fan[ends + 1])
            if step:
                parents, fans = parents[self.narrow[fans]], fans[self.narrow[fans]]
            elif band:
                inside = (self.relations[fans] >= band.start) & (self.relations[fans] < band.stop)
                parents, fans = parents[inside], fans[inside]
            bodies = paths.bodies[parents] * self.base + self.relations[fans] + 1
            taken, positions = spans(self.starts[fans], self.starts[fans + 1])
            parents, tails = parents[taken], self.edges.tails[positions]
            behind = [at[parents] for at in paths.entities]
            fresh = np.flatnonzero(np.logical_and.reduce([at != tails for at in behind]))
            paths = Paths(paths.sources[parents], bodies[taken], [*behind, tails]).select(fresh)
            yield paths

    def answer_rates(self, relation: int) -> NDArray[np.float32]:
        """For each entity, the share of the relation's heads that have it as an answer."""
        inverse = (relation + self.edges.relations) % (self.base - 1)
        fans = self.by_relation[slice(*self.first_by_relation[inverse : inverse + 2])]
        askers = self.first_by_relation[relation + 1] - self.first_by_relation[relation]
        rates = np.zeros(self.edges.entities, np.float32)
        rates[self.heads[fans]] = self.sizes[fans] / max(askers, 1)
        return rates

    def steps(self, body: int) -> list[int]:
        """The relations of a body, in order."""
        return [*self.steps(body // self.base), body % self.base - 1] if body else []

    def _thinned(self, paths: Paths) -> Paths:
        strides = np.bincount(paths.sources, self.onward[paths.entities[-1]]) // _MOST_PATHS + 1
        if not (strides > 1).any():
            return paths
        places = np.arange(len(paths.sources)) - np.searchsorted(paths.sources, paths.sources)
        return paths.select(np.flatnonzero(places % strides[paths.sources] == 0))
