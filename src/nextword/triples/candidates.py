"""Batches of triples, each with the entities that its softmax runs over."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nextword.data.graph.edges import both_ways, sorted_once
from nextword.data.graph.names import Indices
from nextword.data.graph.stored import Facts
from nextword.triples.schedule import Epochs


class Questions(NamedTuple):
    """Q questions over C distinct candidates. Heads and tails are positions among these."""

    candidates: Indices
    # The log of each candidate's chance of being one. Taken off its score, it makes the sum over
    # the candidates an estimate of the sum over all entities.
    log_chance: NDArray[np.float32]
    heads: Indices
    relations: Indices
    tails: Indices


def corrections(log_chance: Tensor, heads: Tensor, tails: Tensor) -> Tensor:
    """What to take off the (Q, C) scores. A question's own head and tail are always candidates."""
    return log_chance.expand(len(heads), -1).scatter(1, torch.stack([heads, tails], dim=1), 0)


class TripleSampler(Epochs):
    """The candidates are the batch's own entities, filled up with random ones to a fixed number.

    A graph that is not much larger than that number gets the full softmax.
    """

    def __init__(self, facts: Facts, batch_size: int, negatives: int, seed: int) -> None:
        super().__init__(len(facts.train), batch_size, seed)
        self.triples, self.entities, self.relations = facts.train, facts.entities, facts.relations
        self.width = 2 * self.size + negatives
        self.everyone = self.entities <= 1.25 * self.width
        self.unchanging = self.everyone and self.per_epoch == 1
        self.shares = np.bincount(facts.train[:, ::2].ravel(), minlength=self.entities) / (
            2 * len(facts.train)
        )

    def cut(self, step: int, rank: int, world: int) -> Questions:
        triples = self.triples[self.take(step, rank, world)]
        heads, relations, tails = both_ways(triples, self.relations).T.copy()
        if self.everyone:
            candidates = np.arange(self.entities)
            return Questions(
                candidates, np.zeros(self.entities, np.float32), heads, relations, tails
            )
        own = sorted_once(heads)
        random = np.random.default_rng([self.seed, step, rank, 1])
        drawn = random.choice(self.entities, self.width, replace=False)
        others = np.setdiff1d(drawn, own, assume_unique=True)[: self.width - len(own)]
        candidates = np.sort(np.concatenate([own, others]))
        not_own = (1 - self.shares[candidates]) ** len(heads)
        not_drawn = 1 - len(others) / (self.entities - len(own))
        log_chance = np.log1p(-not_own * not_drawn).astype(np.float32)
        places = candidates.searchsorted
        return Questions(candidates, log_chance, places(heads), relations, places(tails))
