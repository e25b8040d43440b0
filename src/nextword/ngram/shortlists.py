"""The likeliest next words after many contexts.

Each ending of the context offers its children, likeliest first. The offers are merged, and a word
counts only from the longest ending that it follows.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.ngram.backoff import search
from nextword.ngram.trie import ABSENT, Trie


@kernel
def _descending(values: NDArray[np.float32]) -> NDArray[np.int64]:
    """A stable `argsort`, largest first. A common word has thousands of followers, and Numba's own
    sort would take milliseconds over them, so they are sorted a byte at a time."""
    if len(values) < 64:
        return np.argsort(-values, kind="mergesort")
    # As integers, negative floats already rise as they fall. The others are turned round.
    keys = values.view(np.uint32).astype(np.int64)
    keys = np.where(keys >> 31, keys, keys ^ 0x7FFFFFFF) << 31 | np.arange(len(keys))
    spare = np.empty_like(keys)
    for shift in range(31, 63, 8):
        ends = np.bincount(keys >> shift & 255).cumsum()
        for key in keys[::-1]:
            ends[key >> shift & 255] -= 1
            spare[ends[key >> shift & 255]] = key
        keys, spare = spare, keys
    return keys & 0x7FFFFFFF


@partial(kernel, boundscheck=True)
def _rank(trie: Trie, ranked: NDArray[np.int32], first: int, last: int) -> None:
    """Set `ranked[first + i]` to the place, from 1, of the i-th likeliest of these siblings.

    Zero says that it is yet to be done, so the first is written last, for other threads' sake.
    """
    order = _descending(trie.log10_probabilities[first:last].copy())
    for i in range(len(order) - 1, -1, -1):
        ranked[first + i] = order[i] + 1


@partial(kernel, boundscheck=True)
def fill_shortlists(
    trie: Trie,
    ranked: NDArray[np.int32],
    contexts: NDArray[np.int64],
    shortlists: NDArray[np.int32],
    scores: NDArray[np.float32],
) -> None:
    """Set a row of words, and of natural log-probabilities, for each row of `contexts`."""
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    order, sentence_start = len(starts) - 1, starts[1] - 1
    # For each ending of the context, longest first: its children, and the best not yet offered.
    firsts, lasts = np.empty(order, np.int64), np.empty(order, np.int64)
    cursors, weights, offers = np.empty(order, np.int64), np.empty(order), np.empty(order)

    for row in range(len(contexts)):
        levels, backoff = 0, 0.0
        for node in contexts[row, ::-1]:
            if node != ABSENT:
                firsts[levels] = children[node] & child_mask
                lasts[levels], weights[levels] = children[node + 1] & child_mask, backoff
                levels += firsts[levels] < lasts[levels]
                backoff += backoffs[node]
        firsts[levels], lasts[levels], weights[levels] = 0, sentence_start, backoff
        levels += 1
        for level in range(levels):
            cursors[level] = first = firsts[level]
            if not ranked[first]:
                _rank(trie, ranked, first, lasts[level])
            offers[level] = weights[level] + log10_probabilities[first + ranked[first] - 1]

        filled = 0
        while filled < shortlists.shape[1]:
            best = 0
            for level in range(1, levels):
                best = level if offers[level] > offers[best] else best
            cursor, offer, before = cursors[best], offers[best], firsts[best] - 1
            word = words[before + ranked[cursor]] & word_mask
            if word >= sentence_start:
                raise IndexError
            cursors[best] = cursor = cursor + 1
            offers[best] = -math.inf
            if cursor < lasts[best]:
                offers[best] = weights[best] + log10_probabilities[before + ranked[cursor]]
            for level in range(best):
                if search(words, word_mask, firsts[level], lasts[level], word) != ABSENT:
                    break
            else:
                shortlists[row, filled], scores[row, filled] = word, offer * math.log(10)
                filled += 1
