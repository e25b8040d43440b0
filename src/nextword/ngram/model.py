"""A back-off n-gram model, whether estimated here or read from an ARPA file."""

import math
import mmap
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, State, Top, Totals
from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.ngram import backoff
from nextword.ngram.shortlists import fill_shortlists
from nextword.ngram.trie import Packed, Trie, read_only, table_shapes, within_tables
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime

# The most tokens that are scored together, and the fewest that are worth another thread.
_BATCH, _LEAST_SHARE = 1 << 20, 1 << 10
# Words, likeliest first, and their natural log-probabilities: both (places, k).
Shortlists = tuple[NDArray[np.int32], NDArray[np.float32]]


class NgramModel(LanguageModel):
    """`sizes` counts the n-grams of each order, with `<s>` among the unigrams.

    A state holds each text's contexts, as `backoff` has them.
    """

    # True for our own export of a model of raw text, and for what is made of one. Any other folder
    # says so by its tokenizer.
    of_raw_text = False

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
        # Filled as contexts are met. Until then its pages take no memory; NumPy's would be huge.
        self._ranked = np.frombuffer(mmap.mmap(-1, 4 * sum(sizes), mmap.MAP_PRIVATE), np.int32)

    @classmethod
    @within_tables()
    def open(cls, result: Result, runtime: Runtime) -> "NgramModel":
        sizes = result.details["ngrams"]
        entries, contexts = result.array("entries"), result.array("contexts")
        found = len(result.vocabulary) + 1, entries.shape, contexts.shape
        if found != (sizes[0], *table_shapes(sizes).values()):
            raise IndexError
        model = cls(result.vocabulary, sizes, entries, contexts, runtime)
        model.of_raw_text = result.details.get("of_raw_text", False)
        return model

    def save(self, draft: Draft) -> None:
        for name, table in self._tables.items():
            draft.save_array(name, table)
        describe(self.sizes, draft)

    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        return self._score(text)[0]

    def match_lengths(self, text: Tokens) -> NDArray[np.uint8]:
        """For each token, the length of the longest stored n-gram that ends with it."""
        return self._score(text)[1]

    def read(self, context: Ids) -> State:
        recent = np.append(context[-self.order :], np.int32(END))
        return State(self._contexts(recent, len(recent) - 1, len(recent)))

    @within_tables()
    def advance(self, state: State, tokens: Ids) -> tuple[NDArray[np.float32], State]:
        ids = read_only(np.asarray(tokens, np.int32))
        scores, contexts = backoff.step(self.trie, state.columns[0], ids)
        return scores, State(contexts)

    def distribution(self, state: State) -> NDArray[np.float64]:
        total = np.zeros((len(state.columns[0]), len(self.vocabulary)))
        self.add_distribution(state, np.ones(len(total)), total)
        return total

    @within_tables()
    def add_distribution(self, state: State, weights: NDArray[np.float64], total: Totals) -> None:
        backoff.add_distributions(self.trie, self._unigrams, state.columns[0], weights, total)

    def top(self, state: State, k: int) -> Top:
        words, scores = self.shortlists_after(state, k)
        return words, np.exp(scores, dtype=np.float64)

    def shortlists(self, text: Tokens, k: int, places: slice = slice(None)) -> Shortlists:
        """The `k` likeliest words at each place of a text, or of a stretch of it."""
        start, stop, _ = places.indices(len(text))
        return self.shortlists_after(State(self._contexts(text.ids, start, stop)), k)

    @within_tables()
    def shortlists_after(self, state: State, k: int) -> Shortlists:
        (contexts,) = state.columns
        words = np.empty((len(contexts), min(k, len(self.vocabulary))), np.int32)
        scores = np.empty(words.shape, np.float32)

        def fill(rows: slice) -> None:
            fill_shortlists(self.trie, self._ranked, contexts[rows], words[rows], scores[rows])

        self._share(fill, len(contexts))
        return words, scores

    @within_tables()
    def _walk(self, ids: Ids, start: int, stop: int, remember: bool) -> list[NDArray[Any]]:
        # Tokens before `start` are there only as context.
        lead = min(start, self.order)
        found = backoff.score(self.trie, read_only(ids[start - lead : stop]), remember)
        return [column[lead:] for column in found]

    def _contexts(self, ids: Ids, start: int, stop: int) -> NDArray[np.int64]:
        firsts = range(start, stop, _BATCH) or [start]
        return np.vstack([self._walk(ids, at, min(at + _BATCH, stop), True)[2] for at in firsts])

    def _score(self, text: Tokens) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        scores, lengths = np.empty(len(text), np.float32), np.empty(len(text), np.uint8)

        def fill(rows: slice) -> None:
            scores[rows], lengths[rows], _ = self._walk(text.ids, rows.start, rows.stop, False)

        self._share(fill, len(text))
        return scores, lengths

    def _share(self, fill: Callable[[slice], None], size: int) -> None:
        """Call `fill` on equal batches of `size` things, as many for each thread."""
        threads = min(self._threads, size // _LEAST_SHARE + 1)
        batches = threads * math.ceil(size / (threads * _BATCH))
        runs = (slice(size * i // batches, size * (i + 1) // batches) for i in range(batches))
        list(map_in_threads(fill, runs, threads))

    @cached_property
    def _unigrams(self) -> NDArray[np.float64]:
        return _power(self.trie.log10_probabilities[: len(self.vocabulary)])


def _power(log10: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.exp(log10.astype(np.float64) * math.log(10))


def describe(sizes: Sequence[int], draft: Draft) -> None:
    """Record a model's size: a probability an n-gram, and a back-off weight a context."""
    draft.details |= {"ngrams": list(sizes), "parameters": sum(sizes) + sum(sizes[:-1])}
