"""The protocols that scoring, mixing, prediction and ranking are written against."""

from abc import ABC, abstractmethod
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import Vocabulary

# The likeliest next words, likeliest first, and their probabilities: both (texts, k).
Top = tuple[NDArray[np.integer], NDArray[np.float64]]
# Sums of distributions, in single or double precision: (texts, vocabulary).
Totals = NDArray[np.floating]


def largest(values: NDArray[np.floating], k: int) -> NDArray[np.int64]:
    """The indices of the `k` largest values, largest first. Ties go to the lower index."""
    k = min(k, len(values))
    candidates = np.flatnonzero(values >= np.partition(values, -k)[-k])
    return candidates[np.argsort(-values[candidates], kind="stable")[:k]]


def likeliest(distributions: NDArray[np.float64], k: int) -> Top:
    words = np.array([largest(row, k) for row in distributions])
    return words, np.take_along_axis(distributions, words, 1)


class State:
    """What a model remembers of a batch of texts: arrays, tensors or states with a row for each.

    A step never changes a state, so a search may go on from one several times.
    """

    def __init__(self, *columns: Any) -> None:
        self.columns = columns

    def __getitem__(self, rows: Any) -> "State":
        """Keep, copy or reorder texts."""
        return State(*(column[rows] for column in self.columns))


class LanguageModel(ABC):
    """A distribution over the whole vocabulary at each position of a text.

    It scores whole texts in bulk, or runs a step at a time, at a cost that does not grow with the
    text so far.
    """

    vocabulary: Vocabulary

    @abstractmethod
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        """The exact natural log-probability of each token, given those before it."""

    def start(self, n: int) -> State:
        """The state of `n` empty documents."""
        return self.read(np.empty(0, np.int32))[np.zeros(n, np.int64)]

    @abstractmethod
    def read(self, context: Ids) -> State:
        """The state of one document after its opening tokens, which are not scored."""

    @abstractmethod
    def advance(self, state: State, tokens: Ids) -> tuple[NDArray[np.float32], State]:
        """The log-probability of one more token of each text, and the state after it."""

    def after(self, state: State, tokens: Ids) -> State:
        """The state after one more token of each text, which a model may find without scoring."""
        return self.advance(state, tokens)[1]

    @abstractmethod
    def distribution(self, state: State) -> NDArray[np.float64]:
        """The probability of each next word: (texts, vocabulary)."""

    def add_distribution(self, state: State, weights: NDArray[np.float64], total: Totals) -> None:
        """Add each text's distribution, times its weight, to its row of `total`. A model may do
        that in single precision, and with no array as large as `total` of its own."""
        total += weights[:, None] * self.distribution(state)

    def top(self, state: State, k: int) -> Top:
        return likeliest(self.distribution(state), k)


@runtime_checkable
class WordVectors(Protocol):
    """A model that has learnt features for its words."""

    vocabulary: Vocabulary

    def word_vectors(self) -> NDArray[np.float32]:
        """A row for each word of the vocabulary."""


class TripleModel(ABC):
    """Scores for the tails of a triple. With R relations, `r + R` is the inverse of `r`."""

    @abstractmethod
    def score_tails(
        self, heads: NDArray[np.int64], relations: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """A (questions, entities) matrix in which higher is likelier."""
