"""The protocols that scoring, mixing, prediction and ranking are written against."""

from abc import ABC, abstractmethod
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import Vocabulary


def largest(values: NDArray[np.floating], k: int) -> NDArray[np.int64]:
    """The indices of the `k` largest values, largest first. Ties go to the lower index."""
    k = min(k, len(values))
    candidates = np.flatnonzero(values >= np.partition(values, -k)[-k])
    return candidates[np.argsort(-values[candidates], kind="stable")[:k]]


class LanguageModel(ABC):
    """A distribution over the whole vocabulary at each position of a text."""

    vocabulary: Vocabulary

    @abstractmethod
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        """The exact natural log-probability of each token, given those before it."""

    @abstractmethod
    def next_distribution(self, context: Ids) -> NDArray[np.float64]:
        """The probability of each word after `context`: the document so far, perhaps empty."""

    def top(self, context: Ids, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The `k` likeliest next words and their probabilities, likeliest first."""
        distribution = self.next_distribution(context)
        words = largest(distribution, k)
        return words, distribution[words]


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
