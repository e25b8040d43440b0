"""A weighted sum of language models, and optionally of caches of recent words.

As in Bengio et al. 2003, the weights depend on how common the context was in training: counts
are reliable after a common word, and features do better after a rare one.
"""

import logging
from typing import Any, NamedTuple

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel, State, Totals
from nextword.base.settings import BaseSettings
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity, token_scores
from nextword.mixture.cache import MEMORY, cache_followers
from nextword.mixture.components import SHORT_DOCUMENT, WHOLE, Components, Evidence, Scores
from nextword.mixture.gate import LEVELS, Floats, Gate, fit_gate
from nextword.store.arrays import checked_array, word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime

logger = logging.getLogger(__name__)

# The gate needs no more validation tokens than this.
_FITTING_TOKENS = 300_000
# About what the caches get together when their weights are fitted.
_CACHE_SHARE = 0.2
_LINES_APART = 4
_BLOCK = 1 << 18


class Settings(BaseSettings):
    # Add caches of the document's recent words, pairs, triples and hidden states.
    cache: bool = False


class _Recall(NamedTuple):
    """What the caches and the gate make of each text so far."""

    # For each cache, the words that it holds, and what each of them adds to the mixture.
    words: list[Ids]
    shares: list[Floats]
    # The members' weights: (texts, members).
    weights: Floats


class Mixture(LanguageModel):
    """A state holds each text's latest tokens and hidden states, then the states of the members."""

    def __init__(self, components: Components, gate: Gate) -> None:
        self.members, self.components, self.gate = components.members, components, gate
        self.vocabulary, self.memory = self.members[0].vocabulary, MEMORY if components.cache else 1

    def log_probabilities(self, text: Tokens) -> Scores:
        scores = [member.log_probabilities(text) for member in self.members]
        evidence = self.components.evidence(text, scores, self.gate.slopes)
        mixed = np.empty(len(text), np.float32)
        for start in range(0, len(text), _BLOCK):
            block = evidence.rows(slice(start, start + _BLOCK))
            context = self.components.context(block.previous, block.totals)
            weights = self.gate.weights(*context, block.signals)
            mixed[start : start + _BLOCK] = np.log((weights * block.probabilities).sum(axis=1))
        return mixed

    def read(self, context: Ids) -> State:
        hidden = self.components.hidden.read(context) if self.components.hidden else State()
        states = (member.read(context) for member in self.members)
        return State(context[None, -self.memory :], hidden, *states)

    def advance(self, state: State, tokens: Ids) -> tuple[Scores, State]:
        steps = [m.advance(s, tokens) for m, s in zip(self.members, state.columns[2:], strict=True)]
        recall, scores = self._recall(state), np.column_stack([scores for scores, _ in steps])
        mixed = (recall.weights * np.exp(scores, dtype=np.float64)).sum(axis=1)
        for words, shares in zip(recall.words, recall.shares, strict=True):
            mixed += (shares * (words == np.asarray(tokens)[:, None])).sum(axis=1)
        after = State(*self._remember(state, tokens), *(after for _, after in steps))
        return np.log(mixed).astype(np.float32), after

    def after(self, state: State, tokens: Ids) -> State:
        states = (m.after(s, tokens) for m, s in zip(self.members, state.columns[2:], strict=True))
        return State(*self._remember(state, tokens), *states)

    def distribution(self, state: State) -> Floats:
        mixed = np.zeros((len(state.columns[0]), len(self.vocabulary)))
        self.add_distribution(state, np.ones(len(mixed)), mixed)
        return mixed

    def add_distribution(self, state: State, weights: Floats, total: Totals) -> None:
        recall = self._recall(state)
        for own, member, memory in zip(
            recall.weights.T, self.members, state.columns[2:], strict=True
        ):
            member.add_distribution(memory, weights * own, total)
        for words, shares in zip(recall.words, recall.shares, strict=True):
            rows, places = np.nonzero(words >= 0)
            added = (weights[rows] * shares[rows, places]).astype(total.dtype)
            np.add.at(total.reshape(-1), rows * total.shape[1] + words[rows, places], added)

    def _remember(self, state: State, tokens: Ids) -> tuple[Ids, State]:
        recent, hidden, *states = state.columns
        if self.components.hidden:
            hidden = self.components.hidden.advance(hidden, states[self.components.lender])
        return np.column_stack([recent, tokens])[:, -self.memory :], hidden

    def _recall(self, state: State) -> _Recall:
        components, (recent, hidden, *states) = self.components, state.columns
        words = cache_followers(recent) if components.cache else []
        totals = np.array([(own >= 0).sum(1) for own in words], np.int16)
        totals = totals.reshape(len(words), len(recent)).T
        shares: list[Any] = [
            np.broadcast_to(1 / np.maximum(total, 1)[:, None], own.shape)
            for own, total in zip(words, totals.T, strict=True)
        ]
        signals = np.empty((len(recent), 0), np.float32)
        if components.hidden:
            recalled, signals = components.hidden.recall(hidden, states[components.lender])
            words, shares = words + [words[WHOLE]] * len(recalled), shares + recalled
        previous = recent[:, -1] if recent.shape[1] else np.full(len(recent), END, np.int32)
        context = components.context(previous, totals)
        weights = self.gate.weights(*context, signals @ self.gate.slopes)
        own, caches = np.hsplit(weights, [len(self.members)])
        return _Recall(words, [w[:, None] * s for w, s in zip(caches.T, shares, strict=True)], own)


def train(corpus: Corpus, settings: Settings, job: Job) -> None:
    if len(job.bases) + settings.cache < 2:
        raise NextwordError("A mixture needs two models, or one model and the cache.")
    members = [job.services.load(base) for base in job.bases]
    for base, member in zip(job.bases, members, strict=True):
        if not isinstance(member, LanguageModel):
            raise NextwordError(f"'{base.path}' has no probabilities to mix: it is a {base.kind}.")
        job.draft.add_submodel(base)
    components, text = Components(members, corpus.counts, settings.cache), corpus.split("valid")
    if len(text):
        gate, figures = _fitted_gate(components, text.head(_FITTING_TOKENS))
    else:
        logger.warning("The corpus has no validation split to fit weights on, so they are equal.")
        gate, figures = _even_gate(components)
    job.draft.save_array("gate", gate.logits)
    if components.signals:
        job.draft.save_array("slopes", gate.slopes)
    job.draft.details["members"] = [base.kind for base in job.bases] + ["cache"] * settings.cache
    job.draft.details |= figures


def _fitted_gate(components: Components, text: Tokens) -> tuple[Gate, dict[str, Any]]:
    def evidence_of(text: Tokens) -> Evidence:
        scores = [token_scores(member, text) for member in components.members]
        return components.evidence(text, scores, np.eye(components.signals, dtype=np.float32))

    evidence = evidence_of(text)
    if components.cache:
        # `score` starts afresh at each line, so the gate must also meet nearly empty caches.
        line = np.cumsum(evidence.previous == END)
        lines = evidence_of(Tokens.lines(text.ids[line % _LINES_APART == 1]))
        lines = lines.rows(np.flatnonzero(lines.totals[:, WHOLE] < SHORT_DOCUMENT))
        pairs: Any = zip(evidence, lines, strict=True)
        evidence = Evidence._make(map(np.concatenate, pairs))
    features, able = components.context(evidence.previous, evidence.totals)
    probabilities = evidence.probabilities
    gate = fit_gate(probabilities, features, able, evidence.signals)
    weights = gate.weights(features, able, evidence.signals @ gate.slopes)[: len(text)]
    return gate, {
        "weights": _mean_weights(weights, len(components.members)),
        "valid_perplexity": perplexity(np.log((weights * probabilities[: len(text)]).sum(axis=1))),
    }


def _even_gate(components: Components) -> tuple[Gate, dict[str, Any]]:
    """The members weigh alike in every context, and the caches have their usual share."""
    members, size = len(components.members), components.size
    logits = np.zeros((components.features, LEVELS, size))
    odds = members * _CACHE_SHARE / (1 - _CACHE_SHARE)
    logits[0, :, members:] = np.log(odds / max(size - members, 1))
    weights = np.exp(logits[0, :1])
    gate = Gate(logits, np.zeros((components.signals, size), np.float32))
    return gate, {"weights": _mean_weights(weights / weights.sum(), members)}


def load(result: Result, runtime: Runtime, *members: LanguageModel) -> Mixture:
    components = Components(members, word_counts(result), result.settings["cache"])
    logits = checked_array(result, "gate", np.float64, components.features, LEVELS, components.size)
    slopes = np.zeros((components.signals, components.size), np.float32)
    if components.signals:
        slopes = checked_array(result, "slopes", np.float32, *slopes.shape)
    return Mixture(components, Gate(logits, slopes))


def _mean_weights(weights: Floats, members: int) -> list[float]:
    """The mean weight of each member, then of the caches together."""
    means = np.add.reduceat(weights.mean(axis=0), np.arange(min(members + 1, weights.shape[1])))
    return [round(float(mean), 4) for mean in means]
