"""A back-off n-gram model, whether estimated here or read from an ARPA file.

    p(w | h) = the probability stored for the n-gram hw, if there is one
             = backoff(h) p(w | h without its first word), otherwise

Questions about one context are answered with NumPy alone, so that `predict` starts at once.
Whole texts go to the kernels, which are imported when first needed.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nextword.corpus.workers import map_ahead
from nextword.ngram.trie import ABSENT, Table, Trie, read_only
from nextword.store.models import LanguageModel, largest
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime
from nextword.store.tokens import Ids, Tokens
from nextword.store.vocabulary import END, Vocabulary


class NgramModel(LanguageModel):
    """`sizes` counts the n-grams of each order, with `<s>` among the unigrams."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        sizes: Sequence[int],
        entries: Table,
        contexts: Table,
        runtime: Runtime,
    ) -> None:
        self.vocabulary = vocabulary
        self.sizes = list(sizes)
        self.order = len(sizes)
        self.trie = Trie.of(sizes, entries, contexts)
        self._tables = {"entries": entries, "contexts": contexts}
        self._threads = runtime.threads

    @classmethod
    def open(cls, result: Result, runtime: Runtime) -> "NgramModel":
        tables = result.array("entries"), result.array("contexts")
        return cls(result.vocabulary, result.details["ngrams"], *tables, runtime)

    def save(self, draft: Draft) -> None:
        for name, table in self._tables.items():
            draft.save_array(name, table)
        describe(self.sizes, draft)

    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        return self._score(text)[0]

    def match_lengths(self, text: Tokens) -> NDArray[np.uint8]:
        """For each token, the length of the longest stored n-gram that ends with it."""
        return self._score(text)[1]

    def next_distribution(self, context: Ids) -> NDArray[np.float64]:
        log10 = np.empty(len(self.vocabulary))
        for span, backoff in reversed(self._levels(self._history(context))):
            words, scores = self._read(span)
            log10[words] = scores.astype(np.float64) + backoff
        return np.exp(log10 * math.log(10))

    def top(self, context: Ids, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        *longer, (_, unigram_backoff) = self._levels(self._history(context))
        # A word is scored by the longest context that it follows.
        scored = np.zeros(len(self.vocabulary), np.bool_)
        candidates = []
        for span, backoff in longer:
            words, scores = self._read(span)
            repeats = scored.take(words)
            scores[repeats] = -np.inf
            best = largest(scores, k)
            best = best[~repeats[best]]
            candidates.append((words[best], scores[best].astype(np.float64) + backoff))
            scored[words] = True
        rest = self._ranked_words[: k + np.count_nonzero(scored)]
        rest = rest[~scored.take(rest)][:k]
        unigrams = self.trie.log10_probabilities[rest].astype(np.float64)
        candidates.append((rest, unigrams + unigram_backoff))
        words, log10 = (np.concatenate(column) for column in zip(*candidates, strict=True))
        best = np.lexsort((words, -log10))[:k]
        return words[best], np.exp(log10[best] * math.log(10))

    def shortlists(
        self, text: Tokens, k: int, positions: NDArray[np.int64] | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The `k` likeliest words at each of `positions`, or everywhere, likeliest first.

        Returns their ids and natural log-probabilities, both (positions, k).
        """
        from nextword.ngram.shortlists import fill_shortlists

        places = read_only(np.arange(len(text)) if positions is None else positions)
        words = np.empty((len(places), min(k, len(self.vocabulary))), np.int32)
        scores = np.empty(words.shape, np.float32)
        model, ids = (self.trie, self._ranked_entries), read_only(text.ids)

        def fill(start: int, stop: int) -> None:
            fill_shortlists(*model, ids, places[start:stop], words[start:stop], scores[start:stop])

        self._share(fill, len(places), 1 << 11)
        return words, scores

    def _levels(self, history: Sequence[int]) -> list[tuple[slice, float]]:
        """The children of each ending of `history` that has any, longest first, down to the
        unigrams, each with the sum of the log10 back-off weights that lead there."""
        levels, backoff = [], 0.0
        for start in range(len(history)):
            if (node := self.trie.find(history[start:])) != ABSENT:
                if (span := self.trie.span(node)).start < span.stop:
                    levels.append((span, backoff))
                backoff += self.trie.backoffs.item(node)
        return [*levels, (slice(0, len(self.vocabulary)), backoff)]

    def _history(self, context: Ids) -> list[int]:
        """The words that count: at most `order - 1`, from `<s>` on."""
        recent = [END, *context[-self.order :].tolist()]
        sentence = recent[len(recent) - recent[::-1].index(END) :]
        history = [len(self.vocabulary), *sentence]
        return history[max(len(history) - self.order + 1, 0) :]

    def _read(self, span: slice) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        trie = self.trie
        return trie.words[span] & trie.word_mask, trie.log10_probabilities[span].copy()

    def _score(self, text: Tokens) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        from nextword.ngram.scores import fill_scores

        ids = read_only(text.ids)
        scores, lengths = np.empty(len(ids), np.float32), np.empty(len(ids), np.uint8)

        def fill(start: int, stop: int) -> None:
            fill_scores(self.trie, ids, start, stop, scores, lengths)

        self._share(fill, len(ids), 1 << 16)
        return scores, lengths

    def _share(self, fill: Callable[[int, int], None], size: int, step: int) -> None:
        """Call `fill(start, stop)` on each run of `step` out of `size` things, on all threads."""
        starts, threads = range(0, size, step), self._threads if size > step else 1
        list(map_ahead(lambda start: fill(start, min(start + step, size)), starts, threads))

    @cached_property
    def _ranked_words(self) -> NDArray[np.int64]:
        """The vocabulary, likeliest unigram first."""
        return np.argsort(-self.trie.log10_probabilities[: len(self.vocabulary)], kind="stable")

    @cached_property
    def _ranked_entries(self) -> NDArray[np.int32]:
        from nextword.ngram.shortlists import rank_entries

        return rank_entries(self.trie, self._ranked_words)


def describe(sizes: Sequence[int], draft: Draft) -> None:
    """Record a model's size: a probability an n-gram, and a back-off weight a context."""
    draft.details |= {"ngrams": list(sizes), "parameters": sum(sizes) + sum(sizes[:-1])}
