"""A weighted sum of triple models' scores, with weights for each relation and direction.

Vectors generalise and rules are exact, and which matters more depends on the relation (Meilicke
et al. 2021). The weights are fitted on the validation split, and drawn towards shared ones.
"""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import TripleModel
from nextword.base.settings import BaseSettings, Count, Positive
from nextword.data.graph.edges import Edges, both_ways
from nextword.data.graph.names import Indices, Triples
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores, blocks, by_question, checked_scores
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

Weights = NDArray[np.float64]

# The true answer competes with this many of each member's favourites.
_RIVALS = 30
# The fit maximises the mean of p(answer) to this power. Like MRR, and unlike the likelihood,
# that gives up on answers that no weights could bring near the top.
_POWER = 0.25


class Settings(BaseSettings):
    # How strongly a relation's log-weights are drawn to the shared ones.
    shrinkage: Positive = 1.0
    # The most validation triples to fit on.
    max_triples: Count = 20_000


class Mixture(TripleModel):
    """`weights` is (2R, members)."""

    def __init__(self, members: Sequence[Any], weights: Weights) -> None:
        self.members, self.weights = members, weights.astype(np.float32)

    def on(self, edges: Edges) -> "Mixture":
        """The same mixture over other facts, if each member can be given them."""
        return Mixture([member.on(edges) for member in self.members], self.weights.astype(float))

    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        total = None
        for member, weights in zip(self.members, self.weights[relations].T, strict=True):
            scores = member.score_tails(heads, relations)
            scores *= weights[:, None]
            total = scores if total is None else np.add(total, scores, out=total)
        assert total is not None
        return np.asarray(total)


def margins(members: Sequence[TripleModel], facts: Facts, triples: Triples) -> Scores:
    """(questions, rivals, members): how far each rival is ahead of the answer. NaN pads a row."""
    known, size = facts.edges(facts.valid), min(_RIVALS, facts.entities)
    found = []
    for block in blocks(len(triples), facts.entities * len(members), "fitting the mixture"):
        heads, relations, tails = triples[block].T
        rows, answers = np.arange(len(heads))[:, None], known.answers(heads, relations)
        scores = [checked_scores(member, heads, relations) for member in members]
        true = np.stack([own[rows, tails[:, None]] for own in scores], axis=2)
        for own in scores:
            own[answers] = -np.inf
        rivals = np.sort(np.hstack([_favourites(own, size) for own in scores]))
        ahead = np.stack([own[rows, rivals] for own in scores], axis=2) - true
        ahead[(np.diff(rivals, prepend=-1) == 0) | np.isinf(ahead[..., 0])] = np.nan
        found.append(ahead)
    return np.concatenate(found)


def _favourites(scores: Scores, size: int) -> Indices:
    return np.argpartition(scores, -size)[:, -size:]


def fit_weights(ahead: Scores, relations: Indices, width: int, shrinkage: float) -> Weights:
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    members, absent = ahead.shape[2], np.where(np.isnan(ahead[..., 0]), -np.inf, 0)
    ahead = np.nan_to_num(ahead)

    def objective(flat: Weights) -> tuple[float, Weights]:
        """Row 0 holds the shared log-weights, and the others each relation's difference."""
        logs = flat.reshape(1 + width, members)
        weights = np.exp(logs[0] + logs[1:])[relations]
        logits = np.einsum("qrm,qm->qr", ahead, weights) + absent
        surprise = np.logaddexp(0, logsumexp(logits, axis=1))
        gain = np.exp(-_POWER * surprise)
        slopes = np.einsum("qr,qrm->qm", np.exp(logits - surprise[:, None]), ahead)
        gradient = np.zeros_like(logs)
        np.add.at(gradient, 1 + relations, gain[:, None] * slopes * weights)
        gradient[0] = gradient.sum(axis=0)
        loss = shrinkage * np.square(logs).sum() / 2 - gain.sum() / _POWER
        return loss, (gradient + shrinkage * logs).ravel()

    start = np.zeros((1 + width) * members)
    limits = [(-8, 4)] * len(start)
    best = minimize(objective, start, jac=True, bounds=limits, options={"maxiter": 60})
    logs = best.x.reshape(1 + width, members)
    return np.asarray(np.exp(logs[0] + logs[1:]))


def train(facts: Facts, settings: Settings, job: Job) -> None:
    if len(job.bases) < 2:
        raise NextwordError("A mixture needs two or more models.")
    for base in job.bases:
        job.draft.add_submodel(base)
    width = 2 * facts.relations
    if len(facts.valid):
        sample = np.random.default_rng(0).permutation(facts.valid)[: settings.max_triples]
        triples = both_ways(sample, facts.relations)
        triples = triples[by_question(triples)]
        ahead = margins([job.services.load(base) for base in job.bases], facts, triples)
        weights = fit_weights(ahead, triples[:, 1], width, settings.shrinkage)
    else:
        if "splits" in job.draft.details:  # only the first of many splits says so
            logging.getLogger(__name__).warning("With no validation split, the weights are equal.")
        weights = np.full((width, len(job.bases)), 1 / len(job.bases))
    job.draft.save_array("weights", weights)


def load(result: Result, runtime: Runtime, *members: TripleModel) -> Mixture:
    return Mixture(members, result.array("weights"))
