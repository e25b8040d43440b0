"""Scoring a text against the trie.

A lookup is a chain of cache misses. So a block of tokens climbs the trie together, an order at a
time, and its binary searches advance in step, without branches: their misses then overlap.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.ngram.trie import Trie
from nextword.store.tokens import Ids
from nextword.store.vocabulary import END

_BLOCK = 1024
# Numba tests a signed index for wrapping round, which doubles the cost of a probe.
_at = np.uint64


@njit(cache=True, nogil=True)
def fill_scores(
    trie: Trie,
    ids: Ids,
    start: int,
    stop: int,
    scores: NDArray[np.float32],
    lengths: NDArray[np.uint8],
) -> None:
    """Set the natural log-probability and the match length of tokens `start` to `stop`."""
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    order, sentence_start = len(starts) - 1, starts[1] - 1
    room = _BLOCK + order
    log10, length = np.empty(room), np.empty(room, np.uint8)
    # A query asks whether `wanted`, at `places` in the block, is a child of `contexts`.
    places, contexts = np.empty(room, np.int64), np.empty(room, np.int64)
    wanted, lows = np.empty(room, np.int64), np.empty(room, np.int64)
    sizes, unsettled = np.empty(room, np.int64), np.empty(room, np.int64)

    for first in range(start, stop, _BLOCK):
        # Tokens before `first` are there only as context.
        offset = max(first - order, 0)
        size = min(first + _BLOCK, stop) - offset
        for i in range(size):
            before = ids[offset + i - 1] if offset + i else END
            places[i], contexts[i] = i, sentence_start if before == END else before
            log10[i], length[i] = log10_probabilities[ids[offset + i]], 1
        queries = size

        for n in range(2, order + 1):
            searching = 0
            for q in range(queries):
                wanted[q] = ids[_at(offset + places[q])]
                lows[q] = children[_at(contexts[q])] & child_mask
                sizes[q] = (children[_at(contexts[q] + 1)] & child_mask) - lows[q]
            for q in range(queries):
                unsettled[_at(searching)] = q
                searching += sizes[q] > 1

            while searching:
                remaining = 0
                for s in range(searching):
                    u = _at(unsettled[s])
                    half = sizes[u] >> 1
                    probe = words[_at(lows[u] + half)] & word_mask
                    lows[u] += half & ((probe - wanted[u] - 1) >> 63)
                    sizes[u] -= half
                    unsettled[_at(remaining)] = u
                    remaining += sizes[u] > 1
                searching = remaining

            # A match is the context of the next token's query at the next order.
            matches = 0
            for q in range(queries):
                place, entry = _at(places[q]), _at(lows[q] * sizes[q])
                found = (sizes[q] > 0) & (words[entry] & word_mask == wanted[q])
                backed_off = log10[place] + backoffs[_at(contexts[q])]
                log10[place] = found * log10_probabilities[entry] + (not found) * backed_off
                length[place] = max(length[place], n * found)
                following = places[q] + 1
                places[_at(matches)], contexts[_at(matches)] = following, lows[q]
                matches += found & (wanted[q] != END) & (following < size)
            queries = matches

        for i in range(first - offset, size):
            scores[offset + i], lengths[offset + i] = log10[i] * math.log(10), length[i]
