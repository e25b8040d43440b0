"""From any triple model's score to the probability that a claim is true.

A logistic model is fitted to the validation split, as by Platt (1999). If that has false triples,
they stand for the false claims, in their own number. Otherwise its facts are set among all the
triples that the model was not told, with as many again taken to be true but unknown, as those of a
test split are (Elkan and Noto 2008).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import TripleModel
from nextword.data.graph.edges import Edges, inverted
from nextword.data.graph.names import Indices, Triples
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import blocks, by_question, checked_scores
from nextword.triples.room import Roles, Room

Floats = NDArray[np.float64]

# The validation triples that a fit needs, and the most that it uses.
LEAST_TRIPLES, _MOST_TRIPLES = 10, 1000
# The share of the unknown true triples that the validation split holds: as many are in the test
# split, and a few in neither.
_HELD = 0.45
# A claim is at most this many times as likely as it is that an entity has one answer more.
_MOST_FOR_ROOM = 50
# A fact of the graph is believed, but for this share of the model's doubt.
_DOUBT = 0.01
# Further questions are asked, for so many scores in all and within these bounds.
_SCORES, _QUESTIONS = 80_000_000, (300, 2000)
# Of each, about so many answers are drawn by their share of the softmax, and so many evenly.
_FAVOURITES, _OTHERS = 12, 6
# A score's slope may change at these quantiles of the validation facts.
_BENDS = (0.1, 0.4)
# The variances of the priors: of a weight, and of a relation's offset.
_WEIGHT_PRIOR, _OFFSET_PRIOR = 4.0, 0.25


@dataclass(frozen=True)
class Calibration:
    """The log-odds are linear in `_Claims.features`, with an offset for each relation.

    With no `weights`, the model has probabilities of its own at even odds, which `offsets` move.
    """

    bends: list[list[float]]
    weights: list[float]
    offsets: list[float]

    def probabilities(self, model: Any, known: Edges, triples: Triples) -> Floats:
        from scipy.special import expit, logit

        claims = _Claims(model, known)
        if self.weights:
            features = claims.features(triples, claims.scores(triples), np.array(self.bends))
            log_odds = features @ self.weights
        else:
            log_odds = logit(model.probabilities(triples))
        found = expit(log_odds + np.array(self.offsets)[triples[:, 1]])
        # The validation split seldom shows a second answer where there can be only one.
        for _, relations, answers in claims.ends(triples):
            found = np.minimum(found, _MOST_FOR_ROOM * claims.room.for_another(relations, answers))
        return np.asarray(np.where(known.holds(triples), 1 - _DOUBT * (1 - found), found))


def calibrate(model: TripleModel, facts: Facts) -> Calibration:
    random, claims = np.random.default_rng(0), _Claims(model, facts.edges())
    true, false = facts.valid, facts.valid_negatives
    if len(false) and hasattr(model, "probabilities"):
        return Calibration([], [], [float(np.log(len(true) / len(false)))] * facts.relations)
    is_labelled = len(false) >= LEAST_TRIPLES
    true, true_weights = _sample(true, random)
    if is_labelled:
        false, false_weights = _sample(false, random)
        false_scores = claims.scores(false)
    else:
        false, false_scores, false_weights = claims.unknown(facts.edges(facts.valid), random)
    true_scores = claims.scores(true)
    bends = np.quantile(true_scores, _BENDS, axis=0).T
    triples = np.concatenate([true, false])
    features = claims.features(triples, np.concatenate([true_scores, false_scores]), bends)
    weights = np.append(true_weights, false_weights) / true_weights[0]
    labels, held = np.arange(len(triples)) < len(true), 1.0 if is_labelled else _HELD
    fitted = _fit(features, triples[:, 1], facts.relations, labels, weights, held)
    return Calibration(bends.tolist(), *(part.tolist() for part in fitted))


def _sample(triples: Triples, random: np.random.Generator) -> tuple[Triples, Floats]:
    """Some of the triples, and how many each stands for."""
    some = random.permutation(triples)[:_MOST_TRIPLES]
    return some, np.full(len(some), len(triples) / len(some))


class _Claims:
    """What a model and its graph say of triples."""

    def __init__(self, model: TripleModel, known: Edges) -> None:
        self.model, self.known, self.room, self.roles = model, known, Room(known), Roles(known)

    def scores(self, triples: Triples) -> Floats:
        """(triples, 2): each tail's score, and the log of its share among the unknown answers."""
        found, order = np.empty((len(triples), 2)), by_question(triples)
        is_known = self.known.holds(triples)
        for block in blocks(len(triples), self.known.entities, "scoring"):
            rows = order[block]
            heads, relations, tails = triples[rows].T
            scores = checked_scores(self.model, heads, relations)
            own = scores[np.arange(len(rows)), tails].astype(np.float64)
            total = self._total(scores, heads, relations)
            found[rows] = np.c_[
                own, own - np.where(is_known[rows], np.logaddexp(total, own), total)
            ]
        return found

    def unknown(self, told: Edges, random: np.random.Generator) -> tuple[Triples, Floats, Floats]:
        """A sample of all triples that are not `told`: their scores, and how many each stands for.
        Each is drawn or not by its own chance, which is higher for the plausible."""
        entities, width = self.known.entities, self.known.relations
        heads = random.permutation(entities)[: max(1_000_000 // width, 100)]
        pairs = np.tile(heads, width), np.repeat(np.arange(width), len(heads))
        fits = self.roles.fits(heads)[:, :width].T.toarray().ravel() + 0.01
        wanted = np.clip(_SCORES // entities, *_QUESTIONS)
        chances = np.minimum(wanted * fits / fits.sum(), 1)
        asked = np.flatnonzero(random.random(len(chances)) < chances)
        parts = []
        for block in blocks(len(asked), entities, "calibrating"):
            own, relations = (column[asked[block]] for column in pairs)
            scores = checked_scores(self.model, own, relations)
            total = self._total(scores, own, relations)
            drawn = np.exp(scores - total[:, None].astype(np.float32))
            drawn = _FAVOURITES * drawn + np.float32(_OTHERS / entities)
            drawn[told.answers(own, relations)] = 0
            rows, tails = np.nonzero(random.random(drawn.shape, np.float32) < drawn)
            chance = np.minimum(drawn[rows, tails], 1) * chances[asked[block]][rows]
            found = np.c_[scores[rows, tails], scores[rows, tails] - total[rows]]
            weights = entities / len(heads) / chance
            parts.append((np.c_[own[rows], relations[rows], tails], found, weights))
        triples, found, weights = map(np.concatenate, zip(*parts, strict=True))
        return triples, found, weights

    def ends(self, triples: Triples) -> Iterator[tuple[Indices, Indices, Indices]]:
        """From the head and then from the tail: the entity, its relation, and its other answers."""
        itself = self.known.holds(triples)
        for heads, relations, _ in (triples.T, inverted(triples, self.known.relations).T):
            yield heads, relations, self.known.count(heads, relations) - itself

    def features(self, triples: Triples, scores: Floats, bends: Floats) -> Floats:
        """Pieces of both scores; and for each end, whether it has room for such a fact."""
        columns = []
        for score, (low, high) in zip(scores.T, bends, strict=True):
            columns += [np.minimum(score - low, 0), np.clip(score, low, high) - low]
            columns.append(np.maximum(score - high, 0))
        flags = []
        for heads, relations, answers in self.ends(triples):
            columns.append(np.log(self.room.for_another(relations, answers)))
            columns.append(np.log(self.roles.fit(heads, relations) + 0.01) * (answers == 0))
            flags.append(answers == 0)
        return np.column_stack(
            [*columns, *flags, triples[:, 0] == triples[:, 2], np.ones(len(triples))]
        )

    def _total(self, scores: NDArray[np.float32], heads: Indices, relations: Indices) -> Floats:
        """The log of the sum over each question's unknown answers. It spoils the known ones."""
        answers = self.known.answers(heads, relations)
        scores[answers] = scores.min(axis=1)[answers[0]] - 30
        top = scores.max(axis=1)
        return np.asarray(top + np.log(np.exp(scores - top[:, None]).sum(axis=1, dtype=np.float64)))


def _fit(
    features: Floats,
    relations: Indices,
    count: int,
    labels: NDArray[np.bool_],
    weights: Floats,
    held: float,
) -> tuple[Floats, Floats]:
    """Weights and offsets, where a true triple has a label with probability `held`."""
    from scipy.optimize import minimize
    from scipy.special import expit

    # Scaled by their spread among the facts, the features share one prior.
    scales, size = features[labels].std(axis=0) + 0.3, features.shape[1]
    features = features / scales
    variances = np.r_[np.full(size - 1, _WEIGHT_PRIOR), 100, np.full(count, _OFFSET_PRIOR)]
    # Before any evidence, the odds follow the answer's share, and the room at each end.
    start = np.zeros(size + count)
    start[3 : size - 4] = scales[3 : size - 4] * np.r_[1, 1, 1, np.full(size - 10, 0.5)]

    def loss(flat: Floats) -> tuple[float, Floats]:
        log_odds = features @ flat[:size] + flat[size:][relations]
        true, false = expit(log_odds), expit(-log_odds)
        unlabelled = false + (1 - held) * true + 1e-300
        surprise = np.where(labels, np.logaddexp(0, -log_odds), -np.log(unlabelled))
        slopes = weights * np.where(labels, -false, held * true * false / unlabelled)
        gradient = np.append(slopes @ features, np.bincount(relations, slopes, count))
        apart = flat - start
        return weights @ surprise + apart**2 @ (0.5 / variances), gradient + apart / variances

    # All but the flags speak for a claim, never against it.
    bounds = [(0, None)] * (size - 4) + [(None, None)] * (4 + count)
    flat = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 150}).x
    return flat[:size] / scales, flat[size:]
