"""A back-off n-gram model, whether estimated here or read from an ARPA file.

    p(w | h) = the probability stored for the n-gram hw, if there is one
             = backoff(h) p(w | h without its first word), otherwise

Questions about one context are answered with NumPy alone, so that `predict` starts at once.
Whole texts go to the kernels, which are imported when first needed.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, largest
from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.ngram.trie import ABSENT, Packed, Trie, read_only
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime

# The most tokens that are scored together, and the fewest that are worth another thread.
_BATCH, _LEAST_SHARE = 1 << 18, 1 << 10


class NgramModel(LanguageModel):
    """`sizes` counts the n-grams of each order, with `<s>` among the unigrams."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        sizes: Sequence[int],
        entries: Packed,
        contexts: Packed,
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
        *longer, (_, backoff) = self._levels(self._history(context))
        distribution: NDArray[np.float64] = self._unigrams * 10.0**backoff
        for span, backoff in reversed(longer):
            log10 = self.trie.log10_probabilities[span] + np.float64(backoff)
            distribution[self._words(span)] = _power(log10)
        return distribution

    def top(self, context: Ids, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        words, log10 = np.empty(0, np.int64), np.empty(0)
        followers: list[NDArray[np.int64]] = []
        for span, backoff in self._levels(self._history(context)):
            # The best k of a level are enough for an interpolated model. Others may need more.
            for depth in (k * 4**attempt for attempt in count()):
                offered, scores = self._likeliest(span, depth)
                scores += backoff
                # A word is scored by the longest context that it follows.
                new = np.ones(len(offered), np.bool_)
                for listed in followers:
                    new &= listed.take(listed.searchsorted(offered), mode="clip") != offered
                pool, pool_log10 = np.append(words, offered[new]), np.append(log10, scores[new])
                best = np.lexsort((pool, -pool_log10))[:k]
                if len(offered) < depth or (len(best) == k and pool_log10[best[-1]] >= scores[-1]):
                    break
            words, log10 = pool[best], pool_log10[best]
            if span.start:
                followers.append(self._words(span))
        return words, _power(log10)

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

        self._share(fill, len(places))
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

    def _words(self, span: slice) -> NDArray[np.int64]:
        return self.trie.words[span] & self.trie.word_mask

    def _likeliest(self, span: slice, k: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The last words and log10 probabilities of the `k` likeliest n-grams of `span`."""
        trie = self.trie
        if span.start:
            entries = span.start + largest(trie.log10_probabilities[span].copy(), k)
        else:
            entries = self._ranked_words[:k]
        scores = trie.log10_probabilities[entries].astype(np.float64)
        return trie.words[entries] & trie.word_mask, scores

    def _score(self, text: Tokens) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        from nextword.ngram.scores import score

        ids = read_only(text.ids)
        scores, lengths = np.empty(len(ids), np.float32), np.empty(len(ids), np.uint8)

        def fill(start: int, stop: int) -> None:
            # Tokens before `start` are there only as context.
            lead = min(start, self.order)
            batch = score(self.trie, ids[start - lead : stop])
            scores[start:stop], lengths[start:stop] = batch[0][lead:], batch[1][lead:]

        self._share(fill, len(ids))
        return scores, lengths

    def _share(self, fill: Callable[[int, int], None], size: int) -> None:
        """Call `fill(start, stop)` on equal batches of `size` things, as many for each thread."""
        threads = min(self._threads, size // _LEAST_SHARE + 1)
        batches = threads * math.ceil(size / (threads * _BATCH))
        runs = ((size * i // batches, size * (i + 1) // batches) for i in range(batches))
        list(map_in_threads(lambda run: fill(*run), runs, threads))

    @cached_property
    def _unigrams(self) -> NDArray[np.float64]:
        return _power(self.trie.log10_probabilities[: len(self.vocabulary)].astype(np.float64))

    @cached_property
    def _ranked_words(self) -> NDArray[np.int64]:
        """The vocabulary, likeliest unigram first."""
        return np.argsort(-self.trie.log10_probabilities[: len(self.vocabulary)], kind="stable")

    @cached_property
    def _ranked_entries(self) -> NDArray[np.int32]:
        from nextword.ngram.shortlists import rank_entries

        return rank_entries(self.trie, self._ranked_words)


def _power(log10: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(log10 * math.log(10))


def describe(sizes: Sequence[int], draft: Draft) -> None:
    """Record a model's size: a probability an n-gram, and a back-off weight a context."""
    draft.details |= {"ngrams": list(sizes), "parameters": sum(sizes) + sum(sizes[:-1])}
