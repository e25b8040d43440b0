"""Counting the n-grams of one slice.

A *window* is a row of `order` words, filled with `END` past its sentence, and then the word that
came before them. A text has a window for each token: the `END` of one sentence stands for the
`<s>` of the next. Once windows are sorted, the n-grams of every order are runs of them.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.estimation.slices import Slices
from nextword.ngram.sorting import Rows, sorting_order

Counts = NDArray[np.uint32]


class Windows(NamedTuple):
    """Distinct windows in order, each with the number of opening words that repeat the last's."""

    rows: Rows
    counts: Counts
    shared: NDArray[np.uint8]


class Ngrams(NamedTuple):
    """The n-grams of one order, sorted.

    A bigram's context is its first word; a longer one's is an index among the slice's n-grams of
    the order below. `continuations` counts the distinct words seen before an n-gram, where there
    can be any, and is `occurrences` elsewhere.
    """

    contexts: NDArray[np.int32]
    words: Ids
    occurrences: Counts
    continuations: Counts


class Extensions(NamedTuple):
    """Each distinct way to put a word before an n-gram: the longer one's first two words, and the
    index of the shorter."""

    firsts: Ids
    seconds: Ids
    suffixes: NDArray[np.int32]


@kernel
def count_words(ids: Ids, words: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How often each word occurs, and where it first does, counting from 1."""
    counts, first_places = np.zeros(words, np.int64), np.zeros(words, np.int64)
    for i in range(len(ids)):
        if not counts[ids[i]]:
            first_places[ids[i]] = i + 1
        counts[ids[i]] += 1
    return counts, first_places


def cut_windows(
    ids: Ids, start: int, stop: int, order: int, sentence_start: int, slices: Slices
) -> tuple[Rows, NDArray[np.int32]]:
    """The windows whose second words are `ids[start:stop]`, by slice, and where each starts."""
    margin = np.full(order, END, np.int32)
    text = np.concatenate(
        [margin[: max(2 - start, 0)], ids[max(start - 2, 0) : stop + order], margin]
    )
    marked = np.where(text == END, np.int32(sentence_start), text)
    places, edges = slices.route(marked[1 : stop - start + 1], text[2 : stop - start + 2])
    return _windows(text, marked, places, order), edges


def count_windows(pieces: Iterable[Rows], order: int, largest_id: int, size: int) -> Windows:
    """Sort windows and merge repeats, about `size` at a time: however often a pair of words
    occurs, only its distinct windows take up memory."""
    held, counts, waiting = [np.empty((0, order + 1), np.int32)], np.empty(0, np.uint32), 0

    def merge() -> Windows:
        rows = np.concatenate(held)
        held.clear()
        places = sorting_order(rows, largest_id)
        return Windows(*_distinct(rows.take(places, axis=0), counts, places))

    for piece in pieces:
        if waiting > max(size, len(counts)):
            rows, counts, _ = merge()
            held, waiting = [rows], 0
        held.append(piece)
        waiting += len(piece)
    return merge()


def count_ngrams(windows: Windows, n: int, sentence_start: int) -> tuple[Ngrams, Extensions]:
    """The n-grams that open `windows`, for n of 2 or more."""
    ngrams, extensions = _ngrams(*windows, n, sentence_start)
    # Copies let go of the room that was not used.
    return Ngrams._make(array.copy() for array in ngrams), Extensions(*extensions)


@kernel
def _windows(text: Ids, marked: Ids, places: NDArray[np.int32], order: int) -> Rows:
    rows = np.empty((len(places), order + 1), np.int32)
    for i in range(len(places)):
        place = places[i]
        word = rows[i, 0] = marked[place + 1]
        for column in range(1, order):
            word = rows[i, column] = END if word == END else text[place + 1 + column]
        # Nothing comes before <s>, so it takes that place itself.
        rows[i, order] = marked[place + (text[place + 1] == END)]
    return rows


@kernel
def _distinct(
    rows: Rows, counts: Counts, order: NDArray[np.int64]
) -> tuple[Rows, Counts, NDArray[np.uint8]]:
    """Merge repeats, in place. `order` put `rows` in order; before that, those past the end of
    `counts` had been seen once."""
    totals, shared = np.zeros(len(rows), np.uint32), np.empty(len(rows), np.uint8)
    size = last = np.uint64(0)
    for i in range(len(rows)):
        same, agrees = 0, i > 0
        for column in range(rows.shape[1]):
            word = rows[size, column] = rows[i, column]
            agrees &= word == rows[last, column]
            same += agrees
        shared[size] = same
        size += np.uint64(not agrees)
        last = size - np.uint64(1)
        totals[last] += counts[order[i]] if order[i] < len(counts) else 1
    return rows[:size], totals[:size], shared[:size]


@kernel
def _ngrams(
    rows: Rows, counts: Counts, shared: NDArray[np.uint8], n: int, sentence_start: int
) -> tuple[tuple[Ids, Ids, Counts, Counts], tuple[Ids, Ids, Ids]]:
    room, order = len(rows), rows.shape[1] - 1
    contexts, words = np.empty(room, np.int32), np.empty(room, np.int32)
    occurrences, continuations = np.zeros(room, np.uint32), np.zeros(room, np.uint32)
    firsts, seconds = np.empty(room, np.int32), np.empty(room, np.int32)
    suffixes = np.empty(room, np.int32)
    # For each word, one more than the index of the last n-gram that it came before.
    came_before = np.zeros(sentence_start + 1, np.int32)
    context, size, extended = -1, 0, 0
    for i in range(room):
        if n > 2 and rows[i, n - 3] == END:
            continue
        context += shared[i] < n - 1
        if rows[i, n - 2] == END:
            continue
        size += shared[i] < n
        contexts[size - 1], words[size - 1] = context if n > 2 else rows[i, 0], rows[i, n - 1]
        occurrences[size - 1] += counts[i]
        if n == order or rows[i, 0] == sentence_start:
            continuations[size - 1] += counts[i]
        else:
            before = rows[i, order]
            new = came_before[before] != size
            came_before[before] = size
            continuations[size - 1] += new
            firsts[extended], seconds[extended], suffixes[extended] = before, rows[i, 0], size - 1
            extended += new
    return (
        (contexts[:size], words[:size], occurrences[:size], continuations[:size]),
        (firsts[:extended], seconds[:extended], suffixes[:extended]),
    )
