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
from nextword.data.text.units import Split, Units

# A language model reads each sentence once for every candidate, so both are cut short.
_CANDIDATES, _BEFORE, _AFTER = 2000, 8, 4
_SPELT_CANDIDATES = 1000


class Gap(NamedTuple):
    """Place `at` of `sentence`, which is closed by `END`. It holds one id."""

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
    prior = _log_prior(
        _expected(model, np.array([UNKNOWN], np.int32)) if counts is None else counts
    )
    words = np.flatnonzero(np.isfinite(prior))
    after = sum(_log_expected(model, sentence[:at])[words] for sentence, at in gaps)
    scores = after - (len(gaps) - 1) * prior[words]
    best = largest(scores, _CANDIDATES)
    candidates = Split(words[best].astype(np.int32), np.arange(len(best) + 1))
    posterior = np.full(len(prior), -np.inf)
    posterior[words[best]] = scores[best] + sum(_continuation(model, g, candidates) for g in gaps)
    return _normalized(posterior)


def fill_from_units(
    model: LanguageModel, gaps: Sequence[Gap], words: Sequence[str], counts: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The same for a model that spells its `words`, of which the gap holds just one.

    Candidates are picked by their first unit and their share of it, and then scored whole.
    """
    units = Units(model.vocabulary)
    ids, edges = units.split(words)
    firsts, prior = ids[edges[:-1]], np.log(counts / counts.sum())
    shares = np.log(counts / np.bincount(firsts, counts)[firsts])
    scores = sum(_log_expected(model, sentence[:at])[firsts] for sentence, at in gaps)
    scores -= (len(gaps) - 1) * prior
    best = largest(scores + len(gaps) * shares, _SPELT_CANDIDATES)
    candidates = units.split([words[word] for word in best])
    posterior = np.full(len(words), -np.inf)
    posterior[best] = scores[best] + sum(_continuation(model, gap, candidates) for gap in gaps)
    return _normalized(posterior)


def _expected(model: LanguageModel, context: Ids) -> NDArray[np.float64]:
    return np.asarray(model.distribution(model.read(context))[0])


def _log_expected(model: LanguageModel, context: Ids) -> NDArray[np.float64]:
    return np.log(_expected(model, context) + np.finfo(np.float64).tiny)


def _continuation(model: LanguageModel, gap: Gap, candidates: Split) -> NDArray[np.float64]:
    """The log-probability of each candidate's later units, and of the words after the gap."""
    (sentence, at), (ids, edges) = gap, candidates
    ends = np.flatnonzero(Units(model.vocabulary).closes[sentence]) + 1
    start = np.append(0, ends[ends <= at])[-_BEFORE - 1 :][0]
    text = np.append(ids, sentence[at + 1 : ends[ends > at][: _AFTER + 1][-1]])
    sizes, total = np.diff(edges), np.zeros(len(edges) - 1)
    rows = np.arange(len(sizes))
    state = model.after(model.read(sentence[start:at])[np.zeros_like(rows)], ids[edges[:-1]])
    for step in range(1, sizes.max() + len(text) - len(ids)):
        places = np.where(step < sizes[rows], edges[rows], len(ids) - sizes[rows]) + step
        if len(going := np.flatnonzero(places < len(text))) < len(rows):
            rows, places, state = rows[going], places[going], state[going]
        scores, state = model.advance(state, text[places])
        total[rows] += scores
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
