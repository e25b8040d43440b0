"""A weighted sum of language models, and optionally of caches of recent words.

As in Bengio et al. 2003, the weights depend on how common the context was in training: counts
are reliable after a common word, and features do better after a rare one.
"""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel, State
from nextword.base.settings import BaseSettings
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity, token_scores
from nextword.mixture.cache import CACHES, MEMORY, cache_counts, cache_followers
from nextword.mixture.gate import LEVELS, Floats, Gate, fit_gate
from nextword.store.arrays import checked_array, word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

logger = logging.getLogger(__name__)

Counts = NDArray[np.int16]
Scores = NDArray[np.float32]
# A few hundred weights need no more validation tokens than this.
_FITTING_TOKENS = 300_000
# About what the caches get together when their weights are fitted.
_CACHE_SHARE = 0.2
_SHORT_DOCUMENT = 64
_BLOCK = 1 << 18


class Settings(BaseSettings):
    # Add caches of the document's recent words, pairs and triples.
    cache: bool = False


class Components:
    """What each component says of each token, and what the gate knows of each context."""

    def __init__(self, counts: NDArray[np.int64], cache: bool) -> None:
        self.cache = cache
        self.commonness = np.minimum(np.log(counts + 1.0) / np.log(4), LEVELS - 2).astype(np.int64)
        self.commonness[END] = LEVELS - 1

    def gate_shape(self, members: int) -> tuple[int, int, int]:
        return (4, LEVELS, members + len(CACHES)) if self.cache else (1, LEVELS, members)

    def counts(self, text: Tokens) -> tuple[Counts, Counts]:
        nothing = np.empty((len(text), 0), np.int16)
        return cache_counts(text) if self.cache else (nothing, nothing)

    def context(
        self, previous: Ids, totals: NDArray[np.integer], members: int
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The gate's features, and which components can speak: an empty cache cannot."""
        features = [self.commonness[previous]]
        if self.cache:
            features.append(np.digitize(totals[:, -3], [1, 8, _SHORT_DOCUMENT, 500]))
            features += [np.digitize(totals[:, i], [1, 2, 3, 6, 20]) for i in (-2, -1)]
        able = np.hstack([np.ones((len(previous), members), bool), totals > 0])
        return np.stack(features, axis=1), able

    @staticmethod
    def probabilities(scores: Scores, hits: Counts, totals: Counts) -> Floats:
        return np.hstack([np.exp(scores, dtype=np.float64), hits / np.maximum(totals, 1)])


class Mixture(LanguageModel):
    """A state holds each text's latest tokens, and then the states of the members."""

    def __init__(
        self, members: Sequence[LanguageModel], components: Components, gate: Gate
    ) -> None:
        self.members, self.components, self.gate = members, components, gate
        self.vocabulary, self.memory = members[0].vocabulary, MEMORY if components.cache else 1

    def log_probabilities(self, text: Tokens) -> Scores:
        scores = np.stack([member.log_probabilities(text) for member in self.members], axis=1)
        hits, totals = self.components.counts(text)
        previous, mixed = _previous(text), np.empty(len(text), np.float32)
        for start in range(0, len(text), _BLOCK):
            block = slice(start, start + _BLOCK)
            mixed[block] = self._mix(scores[block], hits[block], totals[block], previous[block])
        return mixed

    def read(self, context: Ids) -> State:
        return State(context[None, -self.memory :], *(m.read(context) for m in self.members))

    def advance(self, state: State, tokens: Ids) -> tuple[Scores, State]:
        recent, *states = state.columns
        steps = [m.advance(own, tokens) for m, own in zip(self.members, states, strict=True)]
        followers, totals, previous = self._recall(recent)
        hits = np.empty_like(totals)
        for column, words in enumerate(followers):
            hits[:, column] = (words == np.asarray(tokens)[:, None]).sum(1)
        mixed = self._mix(np.column_stack([scores for scores, _ in steps]), hits, totals, previous)
        recent = np.column_stack([recent, tokens])[:, -self.memory :]
        return mixed, State(recent, *(after for _, after in steps))

    def distribution(self, state: State) -> Floats:
        recent, *states = state.columns
        followers, totals, previous = self._recall(recent)
        weights = self._weights(previous, totals)
        mixed = np.zeros((len(recent), len(self.vocabulary)))
        for weight, member, own in zip(weights.T, self.members, states, strict=False):
            mixed += weight[:, None] * member.distribution(own)
        shares = weights[:, len(self.members) :] / np.maximum(totals, 1)
        for share, words in zip(shares.T, followers, strict=True):
            rows, places = np.nonzero(words >= 0)
            np.add.at(mixed, (rows, words[rows, places]), share[rows])
        return mixed

    def _recall(self, recent: Ids) -> tuple[list[Ids], Counts, Ids]:
        """For each text: the words of each cache, their numbers, and the last token."""
        followers = cache_followers(recent) if self.components.cache else []
        totals = np.array([(words >= 0).sum(1) for words in followers], np.int16)
        previous = recent[:, -1] if recent.shape[1] else np.full(len(recent), END, np.int32)
        return followers, totals.reshape(len(followers), len(recent)).T, previous

    def _mix(self, scores: Scores, hits: Counts, totals: Counts, previous: Ids) -> Scores:
        probabilities = self.components.probabilities(scores, hits, totals)
        mixed = (self._weights(previous, totals) * probabilities).sum(axis=1)
        return np.asarray(np.log(mixed), np.float32)

    def _weights(self, previous: Ids, totals: NDArray[np.integer]) -> Floats:
        return self.gate.weights(*self.components.context(previous, totals, len(self.members)))


def train(corpus: Corpus, settings: Settings, job: Job) -> None:
    if len(job.bases) + settings.cache < 2:
        raise NextwordError("A mixture needs two models, or one model and the cache.")
    members = [job.services.load(base) for base in job.bases]
    for base, member in zip(job.bases, members, strict=True):
        if not isinstance(member, LanguageModel):
            raise NextwordError(f"'{base.path}' has no probabilities to mix: it is a {base.kind}.")
        job.draft.add_submodel(base)
    components, text = Components(corpus.counts, settings.cache), corpus.split("valid")
    if len(text):
        gate, figures = _fitted_gate(members, components, text.head(_FITTING_TOKENS))
    else:
        logger.warning("The corpus has no validation split to fit weights on, so they are equal.")
        gate, figures = _even_gate(len(members), components)
    job.draft.save_array("gate", gate.logits)
    job.draft.details["members"] = [base.kind for base in job.bases] + ["cache"] * settings.cache
    job.draft.details |= figures


def _fitted_gate(
    members: Sequence[LanguageModel], components: Components, text: Tokens
) -> tuple[Gate, dict[str, Any]]:
    scores = np.stack([token_scores(member, text) for member in members], axis=1)
    hits, totals = components.counts(text)
    if components.cache:
        # `score` starts afresh at each line, so the gate must also meet nearly empty caches.
        line_hits, line_totals = components.counts(Tokens.lines(text.ids))
        short = np.flatnonzero(line_totals[:, -3] < _SHORT_DOCUMENT)[::4]
        hits, totals = np.vstack([hits, line_hits[short]]), np.vstack([totals, line_totals[short]])
    else:
        short = np.empty(0, int)
    rows = np.concatenate([np.arange(len(text)), short])
    probabilities = components.probabilities(scores[rows], hits, totals)
    features, able = components.context(_previous(text)[rows], totals, len(members))
    gate = fit_gate(probabilities, features, able)
    weights = gate.weights(features[: len(text)], able[: len(text)])
    mixed = (weights * probabilities[: len(text)]).sum(axis=1)
    return gate, {
        "weights": _mean_weights(weights, len(members)),
        "valid_perplexity": perplexity(np.log(mixed)),
    }


def _even_gate(members: int, components: Components) -> tuple[Gate, dict[str, Any]]:
    """The members weigh alike in every context, and the caches have their usual share."""
    logits = np.zeros(components.gate_shape(members))
    logits[0, :, members:] = np.log(members * _CACHE_SHARE / (1 - _CACHE_SHARE) / len(CACHES))
    weights = np.exp(logits[0, :1])
    return Gate(logits), {"weights": _mean_weights(weights / weights.sum(), members)}


def load(result: Result, runtime: Runtime, *members: LanguageModel) -> Mixture:
    components = Components(word_counts(result), result.settings["cache"])
    shape = components.gate_shape(len(members))
    return Mixture(members, components, Gate(checked_array(result, "gate", np.float64, *shape)))


def _previous(text: Tokens) -> Ids:
    """The token before each one. A document, like any sentence, follows an end mark."""
    return np.append(np.int32(END), text.ids[:-1])


def _mean_weights(weights: Floats, members: int) -> list[float]:
    """The mean weight of each member, then of the caches together."""
    means = np.add.reduceat(weights.mean(axis=0), np.arange(min(members + 1, weights.shape[1])))
    return [round(float(mean), 4) for mean in means]
