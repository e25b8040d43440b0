"""The likeliest next words at many places in a text.

Each ending of the context offers its children, likeliest first. The offers are merged, and a word
counts only from the longest ending that it follows.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.trie import ABSENT, Trie


def rank_entries(trie: Trie, ranked_words: NDArray[np.int64]) -> NDArray[np.int32]:
    """With `ranked` the result, entry `i + ranked[i]` comes i-th when each context's children
    are put likeliest first."""
    ranked = np.zeros(trie.starts[-1], np.int32)
    ranked[: len(ranked_words)] = ranked_words - np.arange(len(ranked_words))
    step = 1 << 16
    for first in range(0, len(trie.children) - 1, step):
        edges = trie.children[first : first + step + 1] & trie.child_mask
        # The bits of a float that is not negative sort as the float does.
        costs = np.abs(trie.log10_probabilities[edges[0] : edges[-1]]).view(np.int32)
        keys = np.repeat(np.arange(len(edges) - 1) << 32, np.diff(edges)) | costs
        ranked[edges[0] : edges[-1]] = np.argsort(keys, kind="stable") - np.arange(len(keys))
    return ranked


@njit(inline="always")
def _search(words: NDArray[np.int64], mask: int, start: int, stop: int, word: int) -> int:
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half if words[start + half] & mask <= word else 0
        size -= half
    return start if size and words[start] & mask == word else ABSENT


@kernel
def fill_shortlists(
    trie: Trie,
    ranked: NDArray[np.int32],
    ids: Ids,
    positions: NDArray[np.int64],
    shortlists: NDArray[np.int32],
    scores: NDArray[np.float32],
) -> None:
    """Set a row of words, and of natural log-probabilities, for each of `positions`."""
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    order, sentence_start = len(starts) - 1, starts[1] - 1
    # For each ending of the context, longest first: its children, and the best not yet offered.
    firsts, lasts = np.empty(order, np.int64), np.empty(order, np.int64)
    cursors, weights, offers = np.empty(order, np.int64), np.empty(order), np.empty(order)

    for row in range(len(positions)):
        position = oldest = positions[row]
        while position - oldest < order - 1:
            oldest -= 1
            if oldest < 0 or ids[oldest] == END:
                break

        levels, backoff = 0, 0.0
        for begin in range(oldest, position):
            node = sentence_start if begin < 0 or ids[begin] == END else ids[begin]
            for i in range(begin + 1, position):
                low, high = children[node] & child_mask, children[node + 1] & child_mask
                node = _search(words, word_mask, low, high, ids[i])
                if node == ABSENT:
                    break
            if node != ABSENT:
                firsts[levels] = children[node] & child_mask
                lasts[levels], weights[levels] = children[node + 1] & child_mask, backoff
                levels += firsts[levels] < lasts[levels]
                backoff += backoffs[node]
        firsts[levels], lasts[levels], weights[levels] = 0, sentence_start, backoff
        levels += 1
        for level in range(levels):
            cursors[level] = cursor = firsts[level]
            offers[level] = weights[level] + log10_probabilities[cursor + ranked[cursor]]

        filled = 0
        while filled < shortlists.shape[1]:
            best = 0
            for level in range(1, levels):
                best = level if offers[level] > offers[best] else best
            cursor, offer = cursors[best], offers[best]
            word = words[cursor + ranked[cursor]] & word_mask
            cursors[best] = cursor = cursor + 1
            offers[best] = -math.inf
            if cursor < lasts[best]:
                offers[best] = weights[best] + log10_probabilities[cursor + ranked[cursor]]
            for level in range(best):
                if _search(words, word_mask, firsts[level], lasts[level], word) != ABSENT:
                    break
            else:
                shortlists[row, filled], scores[row, filled] = word, offer * math.log(10)
                filled += 1
