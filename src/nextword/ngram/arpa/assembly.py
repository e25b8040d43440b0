"""Building the trie from n-grams that are listed in any order, as an ARPA file's are."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.base.models import State
from nextword.base.parallel import map_in_threads
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.model import NgramModel
from nextword.ngram.sorting import Rows, sorting_order
from nextword.ngram.trie import ABSENT, pack, table_shapes
from nextword.store.runtime import Runtime


class Listed(NamedTuple):
    """N-grams of one order."""

    rows: Rows
    log10_probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32]

    @classmethod
    def alike(cls, rows: Rows, log10_probability: float) -> "Listed":
        size = len(rows)
        return cls(rows, np.full(size, log10_probability, np.float32), np.zeros(size, np.float32))

    @classmethod
    def join(cls, n: int, parts: Sequence["Listed"]) -> "Listed":
        none = cls.alike(np.empty((0, n), np.int32), 0)
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def sorted(self, sentence_start: int) -> "Listed":
        """In order, without those that no text can match, which have `<s>` after a word."""
        order = sorting_order(self.rows, sentence_start)
        if len(inner := np.flatnonzero(self.rows[:, 1:] == sentence_start)):
            order = order[~np.isin(order, inner // (self.rows.shape[1] - 1))]
        return Listed._make(column.take(order, axis=0) for column in self)


def assemble(
    orders: list[Listed], vocabulary: Vocabulary, runtime: Runtime, source: Path
) -> NgramModel:
    """A model of the n-grams in `orders`, which it uses up. Every word must have a unigram."""
    sentence_start = len(vocabulary)
    ordered = map_in_threads(lambda listed: listed.sorted(sentence_start), orders, runtime.threads)
    for n, listed in enumerate(ordered):
        if (repeat := _first_repeat(listed.rows)) != ABSENT:
            words = [*vocabulary.words, "<s>"]
            ngram = " ".join(words[word] for word in listed.rows[repeat])
            raise NextwordError(f"'{source}' lists '{ngram}' twice: remove one of the lines.")
        orders[n] = listed

    # A trie needs the context of each n-gram, which pruning tools may have dropped.
    families: list[NDArray[np.int64]] = []
    for n in range(len(orders) - 1, 0, -1):
        while True:
            children, orphans = _count_children(orders[n - 1].rows, orders[n].rows)
            if not orphans.any():
                break
            blanks = Listed.alike(np.unique(orders[n].rows[orphans, :-1], axis=0), np.nan)
            orders[n - 1] = Listed.join(n, [orders[n - 1], blanks]).sorted(sentence_start)
        families.insert(0, children)

    sizes = [len(listed.rows) for listed in orders]
    entries, contexts = (np.zeros(shape, np.uint8) for shape in table_shapes(sizes).values())
    backoffs = np.concatenate([*(listed.backoffs for listed in orders[:-1]), np.zeros(1, "f4")])
    pack(np.cumsum(np.concatenate([sizes[:1], *families])), backoffs, contexts)
    model = NgramModel(vocabulary, sizes, entries, contexts, runtime)
    for start, (rows, probabilities, _) in zip(model.trie.starts, orders, strict=False):
        # A context that was not listed gets the probability that backing off gave it.
        if (blank := np.isnan(probabilities)).any():
            probabilities[blank] = _backed_off(model, rows[blank])
        pack(rows[:, -1], probabilities, entries[start:])
    return model


def _backed_off(model: NgramModel, rows: Rows) -> NDArray[np.float32]:
    """The log10 probabilities of n-grams, in a model whose lower orders alone are filled in."""
    state = State(np.full((len(rows), model.order - 1), ABSENT))
    for words in rows.T[:-1]:
        _, state = model.advance(state, words)
    longest = state.columns[0][:, rows.shape[1] - 2]
    scores: NDArray[np.float32] = model.trie.backoffs[longest]
    longest[:] = ABSENT
    scores += model.advance(state, rows[:, -1])[0] / math.log(10)
    return scores.clip(max=0)


@njit(inline="always")
def _compare(a: Rows, i: int, b: Rows, j: int) -> int:
    """Below, at or above zero, as row `a[i]` is to the opening columns of row `b[j]`."""
    column = 0
    while column < a.shape[1] - 1 and a[i, column] == b[j, column]:
        column += 1
    return int(a[i, column] - b[j, column])


@kernel
def _first_repeat(rows: Rows) -> int:
    for i in range(1, len(rows)):
        if _compare(rows, i - 1, rows, i) == 0:
            return i
    return ABSENT


@kernel
def _count_children(parents: Rows, rows: Rows) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """How many of `rows` extend each parent, and which of them extend none. Both are sorted."""
    children, orphans = np.zeros(len(parents), np.int64), np.zeros(len(rows), np.bool_)
    parent = 0
    for i in range(len(rows)):
        while parent < len(parents) and _compare(parents, parent, rows, i) < 0:
            parent += 1
        if parent < len(parents) and _compare(parents, parent, rows, i) == 0:
            children[parent] += 1
        else:
            orphans[i] = True
    return children, orphans
