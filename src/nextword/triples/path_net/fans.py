"""A graph as the search reads it. A fan is the edges of one entity and one relation."""

from typing import Any, NamedTuple

import numpy as np

from nextword.data.graph.names import Indices

_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Fans(NamedTuple):
    """Arrays, or tensors. Every fact is there twice, once from each end."""

    # Where each entity's fans start, and where each fan's tails do.
    first: Any
    starts: Any
    tails: Any
    # Of each fan.
    heads: Any
    relations: Any
    log_sizes: Any
    # Of each entity. A priority is multiplied by `tie_break`, which is a little over 1.
    log_degrees: Any
    tie_break: Any
    # The fans in the order of their relations, and each one's share of its relation's edges.
    first_by_relation: Any
    by_relation: Any
    shares: Any

    @classmethod
    def of(cls, questions: Indices, tails: Indices, entities: int, relations: int) -> "Fans":
        """From the sorted columns of `Edges`, or from some of their rows."""
        width = 2 * relations
        starts = np.flatnonzero(np.diff(questions, prepend=-1, append=-2))
        heads, links = np.divmod(questions[starts[:-1]], width)
        first, sizes = heads.searchsorted(np.arange(entities + 1)), np.diff(starts)
        # NumPy sorts 16-bit numbers in linear time.
        by_relation = np.argsort(links.astype(np.min_scalar_type(width)), kind="stable")
        return cls(
            first.astype(np.uint32),
            starts.astype(np.uint32),
            tails.astype(np.uint32),
            heads.astype(np.uint32),
            links.astype(np.uint32),
            np.log1p(sizes, dtype=np.float32),
            np.log1p(np.diff(starts[first]), dtype=np.float32),
            (1 + np.arange(entities) * _GOLDEN_RATIO % 1 / 100).astype(np.float32),
            links[by_relation].searchsorted(np.arange(width + 1)).astype(np.uint32),
            by_relation.astype(np.uint32),
            (sizes / np.bincount(links, sizes)[links])[by_relation].astype(np.float32),
        )

    @property
    def entities(self) -> int:
        return len(self.first) - 1

    def most_edges(self, count: int) -> int:
        """The most edges that any `count` entities have."""
        degrees = np.diff(self.starts[self.first])
        count = min(count, len(degrees))
        return int(np.partition(degrees, -count)[-count:].sum())
