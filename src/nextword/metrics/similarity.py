"""Word vectors against people's ratings of word pairs, and against analogies.

The figures are those of gensim's `evaluate_word_pairs` and `evaluate_word_analogies`: case is
ignored, and an item with an unknown word is left out. `coverage` is the share that is left in.
"""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import WordVectors, largest
from nextword.base.vocabulary import END
from nextword.data.text.units import WORD_END
from nextword.metrics.word_sets import WordSet

# Cells in one block of the (questions, words) matrix of cosines.
_CELLS = 1 << 22


class Space:
    """The words that have vectors, in the vocabulary's order. The two marks are not words.

    Of subwords, those count that are whole words.
    """

    def __init__(self, model: object) -> None:
        if not isinstance(model, WordVectors):
            raise NextwordError(
                "This model has no word vectors: nplm, lbl, hlbl, serial, window and skipgram do."
            )
        vectors, words = model.word_vectors(), model.vocabulary.words
        self.ids = END + 1 + np.flatnonzero(vectors[END + 1 :].any(axis=1))
        if model.vocabulary.is_open:
            known = model.vocabulary.whole_words
            whole = [i for i in self.ids if words[i].endswith(WORD_END) and words[i][:-1] in known]
            if len(whole) > 1:
                self.ids, words = np.array(whole), [word[:-1] for word in words]
        self.words = [words[i] for i in self.ids]
        self.vectors = vectors[self.ids]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def units(self) -> NDArray[np.float32]:
        units: NDArray[np.float32] = self.vectors / np.linalg.norm(self.vectors, axis=1)[:, None]
        return units

    def neighbours(self, row: int, k: int) -> list[tuple[str, float]]:
        """The `k` other words with the largest cosines."""
        cosines = self.units @ self.units[row]
        nearest = [other for other in largest(cosines, k + 1) if other != row]
        return [(self.words[other], float(cosines[other])) for other in nearest[:k]]

    def score(self, word_set: WordSet) -> dict[str, float]:
        if word_set.ratings is None:
            return self._solve_analogies(word_set.items)
        return self._rate_pairs(word_set.items, word_set.ratings)

    def _rate_pairs(
        self, pairs: Sequence[tuple[str, ...]], ratings: Sequence[float]
    ) -> dict[str, float]:
        """`spearman` is missing where it has no value: with fewer than two distinct figures."""
        from scipy.stats import spearmanr

        rows, known = self._look_up(pairs)
        cosines = [self.units[a] @ self.units[b] for a, b in rows]
        people = np.asarray(ratings)[known]
        scores = {"coverage": float(known.mean()), "pairs": len(pairs)}
        if min(len(set(cosines)), len(set(people))) < 2:
            return scores
        return {"spearman": float(spearmanr(people, cosines).statistic), **scores}

    def _solve_analogies(self, questions: Sequence[tuple[str, ...]]) -> dict[str, float]:
        """a is to b as c is to the word nearest b - a + c, other than those three.

        gensim asks one question at a time; a matrix of them is many times faster.
        """
        rows, known = self._look_up(questions)
        scores = {"coverage": float(known.mean()), "questions": len(questions)}
        if not len(rows):
            return scores
        units, right = self.units, 0
        commonest = np.array([self._commonest[_fold(word)] for word in self.words])
        variants = np.flatnonzero(commonest != np.arange(len(commonest)))
        for block in np.array_split(rows, min(len(rows), 1 + len(rows) * len(units) // _CELLS)):
            a, b, c, answers = block.T
            cosines = (units[b] - units[a] + units[c]) @ units.T
            for given in (a, b, c):
                cosines[np.arange(len(block)), given] = -np.inf
                question, variant = np.nonzero(commonest[variants] == given[:, None])
                cosines[question, variants[variant]] = -np.inf
            right += int(np.count_nonzero(commonest[cosines.argmax(axis=1)] == answers))
        return {"accuracy": right / len(rows), **scores}

    @cached_property
    def _commonest(self) -> dict[str, int]:
        """The first row of each word, whatever its case."""
        return {_fold(self.words[row]): row for row in reversed(range(len(self.words)))}

    def _look_up(
        self, items: Sequence[tuple[str, ...]]
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The rows of the items whose words are all known, and which items those are."""
        rows = np.array([[self._commonest.get(_fold(word), -1) for word in item] for item in items])
        known = np.asarray((rows >= 0).all(axis=1))
        return rows[known], known


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).upper()
