"""Estimating a model, a slice of the vocabulary at a time, on all cores and in bounded memory.

1. The text's windows go to the slices of their first words.
2. Each slice sorts its windows and counts its n-grams, of every order.
3. From the unigrams up, each slice smooths its n-grams of one order and writes them in place.

Smoothing needs the probability of each n-gram's suffix, which is in another slice. Nothing is
looked up. Each n-gram sends its probability to those that extend it by one word on the left, and
these arrive in the order of their suffixes: a stable sort by first word puts them in their own.

All sums run over whole contexts, in sorted order, so no byte depends on threads or memory.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nextword.corpus.workers import map_ahead
from nextword.ngram.counting import count_ngrams, count_windows, count_words, cut_windows
from nextword.ngram.discounts import BINS, choose_discounts, tally, tally_as_lmplz
from nextword.ngram.model import NgramModel
from nextword.ngram.settings import Settings
from nextword.ngram.shelf import Exchange, Shelf
from nextword.ngram.slices import Budget, Slices, counting_sort
from nextword.ngram.smoothing import smooth
from nextword.ngram.trie import TableFile, read_only, table_shapes
from nextword.store.errors import NextwordError
from nextword.store.progress import progress
from nextword.store.runtime import Runtime
from nextword.store.tokens import Ids, Tokens
from nextword.store.vocabulary import Vocabulary

T = TypeVar("T")
R = TypeVar("R")


def estimate(
    text: Tokens, vocabulary: Vocabulary, settings: Settings, runtime: Runtime
) -> NgramModel:
    """A model of `text`, in memory."""
    with tempfile.TemporaryDirectory() as folder:
        sizes = estimate_tables(text, len(vocabulary), settings, runtime, Path(folder))
        entries, contexts = (np.load(Path(folder, f"{name}.npy")) for name in table_shapes(sizes))
    return NgramModel(vocabulary, sizes, entries, contexts, runtime)


def estimate_tables(
    text: Tokens, words: int, settings: Settings, runtime: Runtime, folder: Path
) -> list[int]:
    """Write a model's tables in `folder`, and return its number of n-grams of each order."""
    if not len(text):
        raise NextwordError("There is no text to count n-grams in.")
    budget = Budget.of(len(text), words, settings.order, runtime)
    with ExitStack() as stack:
        estimation = _Estimation(read_only(text.ids), words, settings, budget, folder, stack)
        estimation.count()
        estimation.write()
    return estimation.sizes


class _Estimation:
    def __init__(
        self,
        ids: Ids,
        words: int,
        settings: Settings,
        budget: Budget,
        folder: Path,
        stack: ExitStack,
    ) -> None:
        self.ids, self.sentence_start, self.settings, self.budget = ids, words, settings, budget
        self.folder, self.stack = folder, stack
        self.order, self.kneser_ney = settings.order, settings.smoothing == "kneser-ney"
        self.orders = range(2, self.order + 1)
        self.slices = Slices(ids, words, budget.size)
        self.bar = stack.enter_context(progress("N-grams", self.order + 1, " passes"))
        # By order: the n-grams of each slice, and their first words and suffixes' probabilities.
        self.shelves = {n: self._open(Shelf) for n in self.orders}
        self.first_words = {n: self._open(Exchange) for n in self.orders[1:]}
        self.lower = {n: self._open(Exchange) for n in self.orders[1:]}
        # kept[n][s] is the number of n-grams that the model keeps from slice s.
        self.kept = {n: np.zeros(len(self.slices), np.int64) for n in self.orders}

    def count(self) -> None:
        """Set `sizes`, `unigram_counts` and `discounts`, and fill the shelves."""
        self.unigram_counts, first_places = count_words(self.ids, self.sentence_start)
        tallies = np.zeros((self.order, BINS), np.int64)
        if self.order > 1:
            windows = self._open(Exchange)
            starts = range(0, len(self.ids), self.budget.size)
            self._run(partial(self._send_windows, windows), starts)
            tallies += sum(self._each(partial(self._count_slice, windows), range(len(self.slices))))
            windows.close()
        if self.order > 1 and self.kneser_ney:
            self.unigram_counts[:] = 0
            for s in range(len(self.slices)):
                words = self.shelves[2].get(("words", s))
                self.unigram_counts += np.bincount(words, minlength=self.sentence_start)
        tallies[0] = tally(self.unigram_counts)
        if self.kneser_ney:
            tally_as_lmplz(tallies, self.ids, first_places)
        self.discounts = choose_discounts(tallies, self.settings.smoothing)
        self.sizes = [self.sentence_start + 1, *(int(self.kept[n].sum()) for n in self.orders)]

    def write(self) -> None:
        self.entries, self.contexts = (
            self.stack.enter_context(closing(TableFile(self.folder / f"{name}.npy", shape)))
            for name, shape in table_shapes(self.sizes).items()
        )
        self._write_unigrams()
        for n in self.orders:
            self._run(partial(self._write_ngrams, n), self.slices.groups(n))
            for spent in self.shelves.get(n - 1), self.first_words.get(n), self.lower.get(n):
                if spent:
                    spent.close()
        self.contexts.write(sum(self.sizes[:-1]), np.array([sum(self.sizes)]), np.zeros(1))

    def _send_windows(self, windows: Exchange, start: int) -> None:
        stop = min(start + self.budget.size, len(self.ids))
        rows, edges = cut_windows(
            self.ids, start, stop, self.order, self.sentence_start, self.slices
        )
        windows.send(start // self.budget.size, rows, edges)

    def _count_slice(self, exchange: Exchange, s: int) -> NDArray[np.int64]:
        """Shelve the n-grams of slice `s`, and return a tally of their counts for each order."""
        pieces = exchange.receive(s)
        windows = count_windows(pieces, self.order, self.sentence_start, 2 * self.budget.size)
        tallies = np.zeros((self.order, BINS), np.int64)
        for n in self.orders:
            ngrams, extensions = count_ngrams(windows, n, self.sentence_start)
            counts = ngrams.continuations if self.kneser_ney else ngrams.occurrences
            kept = ngrams.occurrences > self.settings.threshold(n)
            tallies[n - 1], self.kept[n][s] = tally(counts), np.count_nonzero(kept)
            arrays = {"contexts": ngrams.contexts, "words": ngrams.words}
            arrays |= {"counts": counts, "kept": kept}
            if n < self.order:
                places, edges = self.slices.route(extensions.firsts, extensions.seconds)
                self.first_words[n + 1].send(s, extensions.firsts.take(places), edges)
                arrays |= {"suffixes": extensions.suffixes.take(places), "edges": edges}
            for name, array in arrays.items():
                self.shelves[n].put((name, s), array)
        return tallies

    def _write_unigrams(self) -> None:
        """Unigrams are interpolated with a uniform distribution, so unseen words have a share."""
        size = self.sentence_start
        contexts, kept = np.zeros(size, np.int32), np.ones(size, np.bool_)
        counts, uniform = self.unigram_counts.astype(np.float64), np.full(size, 1 / size)
        self.unigrams = smooth(contexts, 1, counts, kept, uniform, self.discounts[0], True)[0]
        self.entries.write(0, np.arange(size + 1), np.log10(np.append(self.unigrams, 1)))

    def _write_ngrams(self, n: int, group: range) -> None:
        """Write the n-grams of some slices and their contexts, and send probabilities upward."""
        shelf, first = self.shelves[n], group[0]
        contexts, words, counts, kept = (
            _joined(shelf.get((name, s)) for s in group)
            for name in ("contexts", "words", "counts", "kept")
        )
        first_words = self.slices.words(first, group[-1])
        if n == 2:
            contexts, lower = contexts - first_words.start, self.unigrams.take(words)
            context_start, context_kept = first_words.start, np.ones(len(first_words), np.bool_)
        else:
            keys = _joined(self.first_words[n].receive(first)) - first_words.start
            lower = _joined(self.lower[n].receive(first))
            lower = lower.take(counting_sort(keys, len(first_words))[0])
            context_start = self._start(n - 1, first)
            context_kept = self.shelves[n - 1].get(("kept", first))

        probabilities, backoffs, children = smooth(
            contexts,
            len(context_kept),
            counts.astype(np.float64),
            kept,
            lower,
            self.discounts[n - 1],
            self.kneser_ney,
        )
        start, children = self._start(n, first), children[context_kept]
        self.entries.write(start, words[kept], np.minimum(np.log10(probabilities[kept]), 0))
        first_children = start + np.cumsum(children) - children
        self.contexts.write(context_start, first_children, np.log10(backoffs[context_kept]))

        if n < self.order:
            for s in group:
                sent = probabilities.take(shelf.get(("suffixes", s)))
                self.lower[n + 1].send(s, sent, shelf.get(("edges", s)))
                probabilities = probabilities[shelf.length(("words", s)) :]

    def _start(self, n: int, s: int) -> int:
        """The number, in the trie, of slice `s`'s first n-gram."""
        return sum(self.sizes[: n - 1]) + int(self.kept[n][:s].sum())

    def _open(self, kind: Callable[[Path | None], Any]) -> Any:
        return self.stack.enter_context(closing(kind(self.folder if self.budget.spill else None)))

    def _each(self, work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
        for result in map_ahead(work, items, self.budget.threads):
            self.bar.update(1 / len(items))
            yield result

    def _run(self, work: Callable[[T], None], items: Sequence[T]) -> None:
        list(self._each(work, items))


def _joined(arrays: Iterable[NDArray[Any]]) -> NDArray[Any]:
    pieces = list(arrays)
    return np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
