"""Which word fills a gap, given one or more sentences that it is missing from.

By Bayes' rule, with the sentences taken as independent given the word:
P(word | sentences) is proportional to P(word) times the product of P(word | sentence) / P(word).
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, largest
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary

# A language model reads each sentence once for every candidate, so both are cut short.
_CANDIDATES, _BEFORE, _AFTER = 2000, 8, 4


class Gap(NamedTuple):
    """Place `at` of `sentence`, which is closed by `END`."""

    sentence: Ids
    at: int


@runtime_checkable
class WindowRanker(Protocol):
    """A model that looks at both sides of a word at once."""

    vocabulary: Vocabulary
    counts: NDArray[np.int64]

    def evidence(self, sentence: Ids, gap: int) -> NDArray[np.float64]:
        """log P(word | its window) / P(word), up to a constant, for each word in place `gap`."""

    def rank_windows(self, text: Tokens) -> dict[str, float]:
        """How often the true middle word scores above a random one."""


def fill_from_windows(model: WindowRanker, gaps: Sequence[Gap]) -> NDArray[np.float64]:
    """The probability of each word. The prior is flattened: few people ask about "the"."""
    prior = 0.75 * _log_prior(model.counts)
    return _normalized(prior + sum(model.evidence(*gap) for gap in gaps))


def fill_from_language(
    model: LanguageModel, gaps: Sequence[Gap], counts: NDArray[np.int64] | None
) -> NDArray[np.float64]:
    """The probability of each word, among the candidates that best follow the words before.

    Without `counts`, P(word) is what the model expects after an unknown word.
    """

    def expected(context: Ids) -> NDArray[np.float64]:
        return np.asarray(model.distribution(model.read(context))[0])

    prior = _log_prior(expected(np.array([UNKNOWN], np.int32)) if counts is None else counts)
    after = np.zeros(len(prior))
    for sentence, at in gaps:
        after += np.log(expected(sentence[:at]) + np.finfo(np.float64).tiny)
    words = np.flatnonzero(np.isfinite(prior))
    scores = after[words] - (len(gaps) - 1) * prior[words]
    best = largest(scores, _CANDIDATES)
    posterior = np.full(len(prior), -np.inf)
    posterior[words[best]] = scores[best] + sum(_continuation(model, g, words[best]) for g in gaps)
    return _normalized(posterior)


def _continuation(
    model: LanguageModel, gap: Gap, candidates: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The log-probability of the words after the gap, with each candidate in it."""
    sentence, at = gap
    state = model.read(sentence[max(at - _BEFORE, 0) : at])[np.zeros(len(candidates), np.int64)]
    _, state = model.advance(state, candidates.astype(np.int32))
    total = np.zeros(len(candidates))
    for word in sentence[at + 1 : at + 1 + _AFTER]:
        scores, state = model.advance(state, np.full(len(candidates), word))
        total += scores
    return total


def _log_prior(weights: NDArray[np.int64] | NDArray[np.float64]) -> NDArray[np.float64]:
    """Minus infinity for unseen words, and for the two marks, which answer nothing."""
    with np.errstate(divide="ignore"):
        prior = np.log(weights, dtype=np.float64)
    prior[: END + 1] = -np.inf
    return prior


def _normalized(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp(scores - scores.max())
    return weights / float(weights.sum())
