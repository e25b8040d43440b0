"""Building the trie from n-grams that are listed in any order, as an ARPA file's are."""

import math
from collections.abc import Iterable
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
from nextword.ngram.scratch import Scratch, blocks
from nextword.ngram.sorting import Longs, Rows, sorting_order
from nextword.ngram.trie import ABSENT, pack, table_shapes
from nextword.store.runtime import Runtime

# A header's count is trusted up to this. Past it, room is made as the n-grams arrive.
_TRUSTED = 1 << 22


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
    def join(cls, n: int, parts: Iterable["Listed"], promised: int, scratch: Scratch) -> "Listed":
        whole, size = cls.alike(np.empty((0, n), np.int32), 0), 0
        for part in parts:
            start, size = size, size + len(part.rows)
            if size > len(whole.rows):
                room = min(promised, max(8 * size, _TRUSTED)) if size <= promised else 2 * size
                whole = cls._make(scratch.enlarged(column, room) for column in whole)
            for column, values in zip(whole, part, strict=True):
                column[start:size] = values
        return cls._make(column[:size] for column in whole)

    def sorted(self, sentence_start: int, scratch: Scratch) -> "Listed":
        """In order, without those that no text can match, which have `<s>` after a word."""
        unmatchable = _has_inner(self.rows, sentence_start)
        if not unmatchable and _first_not_rising(self.rows) == ABSENT:
            return self
        order = sorting_order(self.rows, sentence_start, scratch.zeros)
        if unmatchable:
            order = order[: _keep_matchable(self.rows, order, sentence_start)]
        return Listed._make(scratch.take(column, order) for column in self)

    def covering(self, rows: Rows, sentence_start: int, scratch: Scratch) -> "Listed":
        """With a blank for each opening of the sorted `rows` that is not listed."""
        n, orphans = self.rows.shape[1], scratch.zeros(len(rows), np.int64)
        if not (count := _find_orphans(self.rows, rows, orphans)):
            return self
        blanks = (Listed.alike(rows[orphans[block], :n], np.nan) for block in blocks(0, count))
        parts = (part for source in ([self], blanks) for part in source)
        return self.join(n, parts, len(self.rows) + count, scratch).sorted(sentence_start, scratch)


def assemble(
    orders: list[Listed],
    vocabulary: Vocabulary,
    runtime: Runtime,
    source: Path,
    scratch: Scratch,
    suffixes: bool,
) -> NgramModel:
    """A model of the n-grams in `orders`, which it uses up. Every word must have a unigram.

    Pruning tools may have dropped an n-gram's context, which a trie needs, or its suffix. Contexts
    are added, and `suffixes` if asked for, with the probabilities that backing off gave them.
    """
    start = len(vocabulary)
    ordered = map_in_threads(lambda listed: listed.sorted(start, scratch), orders, runtime.threads)
    for n, listed in enumerate(ordered):
        if (repeat := _first_not_rising(listed.rows)) != ABSENT:
            words = [*vocabulary.words, "<s>"]
            ngram = " ".join(words[word] for word in listed.rows[repeat])
            raise NextwordError(f"'{source}' lists '{ngram}' twice: remove one of the lines.")
        orders[n] = listed
    for n in range(len(orders) - 1, 1, -1):
        orders[n - 1] = orders[n - 1].covering(orders[n].rows, start, scratch)
        if suffixes:
            endings = _sorted_endings(orders[n].rows, start, scratch)
            orders[n - 1] = orders[n - 1].covering(endings, start, scratch)

    sizes = [len(listed.rows) for listed in orders]
    entries, contexts = (scratch.zeros(shape, np.uint8) for shape in table_shapes(sizes).values())
    model = NgramModel(vocabulary, sizes, entries, contexts, runtime)
    starts = model.trie.starts
    for n, listed in enumerate(orders[:-1]):
        firsts = scratch.zeros(sizes[n], np.int64)
        _find_children(listed.rows, orders[n + 1].rows, starts[n + 1], firsts)
        pack(firsts, listed.backoffs, contexts[starts[n] :])
    pack(starts[-1:], np.zeros(1), contexts[starts[-2] :])
    for first, listed in zip(starts, orders, strict=False):
        for block in blocks(0, len(listed.rows)):
            rows, probabilities = listed.rows[block], listed.log10_probabilities[block]
            if (blank := np.isnan(probabilities)).any():
                probabilities[blank] = _backed_off(model, rows[blank])
            pack(rows[:, -1], probabilities, entries[first + block.start :])
    return model


def _sorted_endings(rows: Rows, sentence_start: int, scratch: Scratch) -> Rows:
    endings = scratch.zeros((len(rows), rows.shape[1] - 1), np.int32)
    endings[:] = rows[:, 1:]
    return scratch.take(endings, sorting_order(endings, sentence_start, scratch.zeros))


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
def _keep_matchable(rows: Rows, order: Longs, sentence_start: int) -> int:
    kept = 0
    for row in order:
        order[kept], matchable = row, True
        for column in range(1, rows.shape[1]):
            matchable &= rows[row, column] != sentence_start
        kept += matchable
    return kept


@kernel
def _has_inner(rows: Rows, word: int) -> bool:
    found = False
    for i in range(len(rows)):
        for column in range(1, rows.shape[1]):
            found |= rows[i, column] == word
    return found


@kernel
def _first_not_rising(rows: Rows) -> int:
    """Among sorted rows, that is the first repeat."""
    for i in range(1, len(rows)):
        if _compare(rows, i - 1, rows, i) >= 0:
            return i
    return ABSENT


@kernel
def _find_orphans(parents: Rows, rows: Rows, orphans: Longs) -> int:
    """List the first of `rows` with each opening that is not among `parents`. Both are sorted."""
    parent, count, openings = 0, 0, rows[:, : parents.shape[1]]
    for i in range(len(rows)):
        while parent < len(parents) and _compare(parents, parent, rows, i) < 0:
            parent += 1
        if parent == len(parents) or _compare(parents, parent, rows, i):
            orphans[count] = i
            count += not count or _compare(openings, orphans[count - 1], rows, i) != 0
    return count


@kernel
def _find_children(parents: Rows, rows: Rows, offset: int, firsts: Longs) -> None:
    """Where each parent's children begin among `rows`, which are numbered from `offset`."""
    i = 0
    for parent in range(len(parents)):
        firsts[parent] = offset + i
        while i < len(rows) and _compare(parents, parent, rows, i) == 0:
            i += 1
