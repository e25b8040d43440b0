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
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.estimation.counting import count_ngrams, count_windows, count_words, cut_windows
from nextword.ngram.estimation.discounts import BINS, choose_discounts, tally, tally_as_lmplz
from nextword.ngram.estimation.slices import Budget, counting_sort
from nextword.ngram.estimation.smoothing import smooth
from nextword.ngram.estimation.workspace import Workspace
from nextword.ngram.model import NgramModel
from nextword.ngram.settings import Settings
from nextword.ngram.trie import PackedFile, read_only, table_shapes
from nextword.store.runtime import Runtime


def estimate(
    text: Tokens,
    vocabulary: Vocabulary,
    settings: Settings,
    runtime: Runtime,
    quiet: bool = False,
    disk: Path | None = None,
) -> NgramModel:
    """A model of `text`, in memory, or in nameless files in the folder `disk`. With `quiet`,
    discounts fall back without a warning."""
    with tempfile.TemporaryDirectory(dir=disk, ignore_cleanup_errors=True) as folder:
        sizes = estimate_tables(text, len(vocabulary), settings, runtime, Path(folder), quiet)
        paths = (Path(folder, f"{name}.npy") for name in table_shapes(sizes))
        entries, contexts = (np.load(path, "r" if disk else None) for path in paths)
    return NgramModel(vocabulary, sizes, entries, contexts, runtime)


def estimate_tables(
    text: Tokens, words: int, settings: Settings, runtime: Runtime, folder: Path, quiet: bool
) -> list[int]:
    """Write a model's tables in `folder`, and return its number of n-grams of each order."""
    if not len(text):
        raise NextwordError("There is no text to count n-grams in.")
    budget = Budget.of(len(text), words, settings.order, runtime)
    with Workspace(read_only(text.ids), words, settings, budget, folder) as work:
        unigram_counts, tallies = _count(work)
        discounts, sizes = choose_discounts(tallies, settings.smoothing, quiet), work.sizes
        entries, contexts = (
            work.enter_context(closing(PackedFile(folder / f"{name}.npy", shape)))
            for name, shape in table_shapes(sizes).items()
        )
        unigrams = _smooth_unigrams(unigram_counts, discounts[0])
        entries.write(0, np.arange(words + 1), np.log10(np.append(unigrams, 1)))
        for n in work.orders:
            write = partial(_write_ngrams, work, n, discounts[n - 1], unigrams, entries, contexts)
            work.each(write, work.slices.groups(n))
            if n > 2:
                for spent in work.counted[n - 1], work.first_words[n], work.lower[n]:
                    spent.close()
        contexts.write(sum(sizes[:-1]), np.array([sum(sizes)]), np.zeros(1))
    return sizes


def _count(work: Workspace) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Fill `work`. Returns the unigrams' counts, and a tally of the counts of each order."""
    counts, first_places = count_words(work.ids, work.sentence_start)
    tallies = np.zeros((work.settings.order, BINS), np.int64)
    if work.orders:
        work.each(partial(_send_windows, work), range(0, len(work.ids), work.budget.size))
        tallies[1:] = sum(work.each(partial(_count_slice, work), range(len(work.slices))))
        work.windows.close()
    if work.orders and work.settings.kneser_ney:
        last_words = (work.counted[2].get(("words", s)) for s in range(len(work.slices)))
        counts[:] = sum(np.bincount(words, minlength=len(counts)) for words in last_words)
        tally_as_lmplz(tallies, work.ids, first_places)
    tallies[0] += tally(counts)  # on top of what `tally_as_lmplz` moved
    return counts, tallies


def _send_windows(work: Workspace, start: int) -> None:
    stop, order = min(start + work.budget.size, len(work.ids)), work.settings.order
    rows, edges = cut_windows(work.ids, start, stop, order, work.sentence_start, work.slices)
    work.windows.send(start // work.budget.size, rows, edges)


def _count_slice(work: Workspace, s: int) -> NDArray[np.int64]:
    """Store the n-grams of slice `s`, and tally their counts, for each order from 2."""
    settings, start, tallies = work.settings, work.sentence_start, []
    windows = count_windows(work.windows.receive(s), settings.order, start, 2 * work.budget.size)
    for n in work.orders:
        ngrams, extensions = count_ngrams(windows, n, start)
        counts = ngrams.continuations if settings.kneser_ney else ngrams.occurrences
        kept = ngrams.occurrences > settings.threshold(n)
        work.kept[n][s] = np.count_nonzero(kept)
        tallies.append(tally(counts))
        arrays = {
            "contexts": ngrams.contexts,
            "words": ngrams.words,
            "counts": counts,
            "kept": kept,
        }
        if n < settings.order:
            places, edges = work.slices.route(extensions.firsts, extensions.seconds)
            work.first_words[n + 1].send(s, extensions.firsts.take(places), edges)
            arrays |= {"suffixes": extensions.suffixes.take(places), "edges": edges}
        for name, array in arrays.items():
            work.counted[n].put((name, s), array)
    return np.array(tallies)


def _smooth_unigrams(
    counts: NDArray[np.int64], discounts: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Unigrams are interpolated with a uniform distribution, so that unseen words have a share."""
    size = len(counts)
    contexts, kept, uniform = np.zeros(size, np.int32), np.ones(size, bool), np.full(size, 1 / size)
    return smooth(contexts, 1, counts.astype(np.float64), kept, uniform, discounts, True)[0]


def _write_ngrams(
    work: Workspace,
    n: int,
    discounts: NDArray[np.float64],
    unigrams: NDArray[np.float64],
    entry_file: PackedFile,
    context_file: PackedFile,
    group: range,
) -> None:
    """Write the n-grams of some slices and their contexts, and send their probabilities upward."""
    store, first = work.counted[n], group[0]
    contexts, words, counts, kept = (
        _joined(store.get((name, s)) for s in group)
        for name in ("contexts", "words", "counts", "kept")
    )
    first_words = work.slices.words(first, group[-1])
    if n == 2:
        contexts, lower = contexts - first_words.start, unigrams.take(words)
        context_start, context_kept = first_words.start, np.ones(len(first_words), bool)
    else:
        keys = _joined(work.first_words[n].receive(first)) - first_words.start
        lower = _joined(work.lower[n].receive(first)).take(counting_sort(keys, len(first_words))[0])
        context_start = work.start(n - 1, first)
        context_kept = work.counted[n - 1].get(("kept", first))

    counts, interpolate = counts.astype(np.float64), work.settings.kneser_ney
    probabilities, backoffs, children = smooth(
        contexts, len(context_kept), counts, kept, lower, discounts, interpolate
    )
    start, children = work.start(n, first), children[context_kept]
    entry_file.write(start, words[kept], np.minimum(np.log10(probabilities[kept]), 0))
    first_children = start + np.cumsum(children) - children
    context_file.write(context_start, first_children, np.log10(backoffs[context_kept]))

    if n < work.settings.order:
        for s in group:
            sent = probabilities.take(store.get(("suffixes", s)))
            work.lower[n + 1].send(s, sent, store.get(("edges", s)))
            probabilities = probabilities[store.length(("words", s)) :]


def _joined(arrays: Iterable[NDArray[Any]]) -> NDArray[Any]:
    pieces = list(arrays)
    return np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
