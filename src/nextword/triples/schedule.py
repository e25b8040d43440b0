"""Epochs, the learning rate and validation, as every trained triple model has them."""

import math

import numpy as np

from nextword.base.learner import Plan
from nextword.base.models import TripleModel
from nextword.data.graph.edges import both_ways
from nextword.data.graph.names import Indices
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import tail_ranks

_CURVE_POINTS = 8


class Epochs:
    """Equal batches of examples, in an order that depends only on the seed and the epoch."""

    def __init__(self, examples: int, batch_size: int, seed: int) -> None:
        self.examples, self.seed = examples, seed
        self.per_epoch = math.ceil(examples / batch_size)
        self.size = math.ceil(examples / self.per_epoch)
        self._epoch = -1

    def take(self, step: int, rank: int, world: int) -> Indices:
        """Process `rank`'s share of the examples of `step`."""
        share = np.arange(rank, max(self.size, world), world)
        if self.per_epoch == 1:
            return share % self.examples
        epoch, index = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([self.seed, epoch])
            self._epoch, self._order = epoch, random.permutation(self.examples)
        return self._order.take(index * self.size + share, mode="wrap")


class Validation:
    """The MRR of a fixed sample of the validation split, which is smaller if entities are many.

    Test triples are not filtered out, since training may not see them. So in a dense graph the
    figure is lower than what `evaluate` gives for the same split.
    """

    def __init__(self, facts: Facts) -> None:
        size = np.clip(20_000_000 // facts.entities, 200, 1000)
        sample = np.random.default_rng(0).permutation(facts.valid)[:size]
        self.triples = both_ways(sample, facts.relations)
        self.known = facts.edges(facts.valid) if len(sample) else None

    def __call__(self, model: TripleModel) -> dict[str, float]:
        if not (known := self.known):
            return {}
        ranks = tail_ranks(model, self.triples, known, known.entities, known.relations)
        return {"valid_mrr": float(np.mean(1 / ranks))}


def epoch_plan(
    seed: int, epochs: int, batches: Epochs, validation: Validation, patience: int | None
) -> Plan:
    """The rate falls to zero, so the last weights are kept unless `patience` asks otherwise."""
    stops_early = bool(patience and validation.known)
    return Plan(
        seed=seed,
        steps=epochs * batches.per_epoch,
        steps_per_epoch=batches.per_epoch,
        validate_every=math.ceil(epochs / _CURVE_POINTS) * batches.per_epoch,
        monitor="valid_mrr" if stops_early else None,
        maximize=True,
        patience=patience if stops_early else None,
    )


def falling_rate(step: int, plan: Plan) -> float:
    """The full rate for half of the steps, and then a straight line down to zero."""
    return min(1.0, 2 * (1 - step / plan.steps))
