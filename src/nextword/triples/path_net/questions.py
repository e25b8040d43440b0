"""Questions to learn from, each with a graph from which its answers have been taken."""

import math
from typing import NamedTuple

import numpy as np

from nextword.data.graph.edges import Edges, inverted, pack, spans
from nextword.data.graph.names import Indices, Triples
from nextword.triples.path_net.fans import Fans


class Questions(NamedTuple):
    """`tails` answer the questions `owners`, which come in order."""

    heads: Indices
    relations: Indices
    owners: Indices
    tails: Indices


class Rounds:
    """An epoch has several rounds. Each hides its share of the triples, and asks for them.

    A triple is hidden together with its inverse, or with `pairs` with all that joins its two ends.
    Hidden triples that have a head and a relation in common are one question, and one search.
    """

    def __init__(self, edges: Edges, rounds: int, batch_size: int, pairs: bool, seed: int) -> None:
        self.edges, self.seed = edges, seed
        triples = np.stack([*np.divmod(edges.questions, 2 * edges.relations), edges.tails], 1)
        mirrors = pack(inverted(triples, edges.relations), edges.entities, edges.relations)
        keys = pair_keys(triples, edges.entities) if pairs else np.minimum(edges.keys, mirrors)
        distinct, self.units = np.unique(keys, return_inverse=True)
        self.count, self.rounds = len(distinct), min(rounds, len(distinct))
        sizes = np.unique(edges.questions, return_counts=True)[1]
        expected = float((1 - (1 - 1 / self.rounds) ** sizes).sum())
        self.per_round = math.ceil(expected / batch_size)
        self.per_epoch, self.size = self.rounds * self.per_round, expected / self.per_round
        self._epoch = self._round = -1

    def take(self, step: int, rank: int, world: int) -> Questions:
        """Process `rank`'s share of the questions of `step`. `fans` is then their graph."""
        round_, index = divmod(step, self.per_round)
        if round_ != self._round:
            self._hide(round_)
        count = len(self._order)
        start, stop = index * count // self.per_round, (index + 1) * count // self.per_round
        places = np.arange(start, max(stop, start + world))[rank::world]
        chosen = self._order.take(places, mode="wrap")
        owners, rows = spans(self._starts[chosen], self._starts[chosen + 1])
        asked = self.edges.questions[self._hidden[self._starts[chosen]]]
        heads, relations = np.divmod(asked, 2 * self.edges.relations)
        return Questions(heads, relations, owners, self.edges.tails[self._hidden[rows]])

    def _hide(self, round_: int) -> None:
        edges, (epoch, turn) = self.edges, divmod(round_, self.rounds)
        if epoch != self._epoch:
            turns = np.random.default_rng([self.seed, epoch]).permutation(self.count) % self.rounds
            self._epoch, self._turns = epoch, turns[self.units]
        self._round, self._hidden = round_, np.flatnonzero(self._turns == turn)
        shown = self._turns != turn
        self.fans = Fans.of(
            edges.questions[shown], edges.tails[shown], edges.entities, edges.relations
        )
        self._starts = np.flatnonzero(np.diff(edges.questions[self._hidden], prepend=-1, append=-1))
        random = np.random.default_rng([self.seed, round_, 1])
        self._order = random.permutation(len(self._starts) - 1)


def pair_keys(triples: Triples, entities: int) -> Indices:
    """One number for each two entities, in either order."""
    ends = triples[:, 0], triples[:, 2]
    return np.asarray(np.minimum(*ends) * entities + np.maximum(*ends))
