"""The back-off walk through the trie: `_climb` takes a batch of words up by one order.

    p(w | h) = the probability stored for the n-gram hw, if there is one
             = backoff(h) p(w | h without its first word), otherwise

`step` climbs for one more word of many texts, and `score` for every word of one. A row of
*contexts* has the n-grams that a text ends with, from one word to `order - 1`, or `ABSENT`.

The cost of a lookup is its cache misses. So binary searches advance in step, and each asks ahead
for the memory that it will read next.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.trie import ABSENT, Trie

Floats = NDArray[np.float32]
Longs = NDArray[np.int64]
# A batch has fewer than 2 ** _PLACE_BITS tokens.
_PLACE_BITS = 21
_BLOCK, _AHEAD = 512, 64
# Numba tests a signed index for wrapping round, which doubles the cost of a probe.
_at = np.uint64


def _prefetch_code(_: Any, address: Any, size: Any) -> Any:
    """Ask for the `size` bytes at `address`, which may lie across two cache lines."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        first, count = arguments
        for byte in first, builder.add(first, builder.sub(count, count.type(1))):
            # To be read, kept in every level of cache, as data.
            builder.call(function, [builder.inttoptr(byte, pointer), flag(0), flag(3), flag(1)])

    return types.void(types.int64, types.int64), emit


_prefetch: Any = intrinsic(_prefetch_code)


def score(trie: Trie, ids: Ids, remember: bool) -> tuple[Floats, NDArray[np.uint8], Longs]:
    """From a sentence's start, each token's natural log-probability, the length of its match and,
    with `remember`, its contexts. Sorted by pairs, tokens read each table from front to back."""
    if len(ids) and ids.view(np.uint32).max() >= trie.starts[1]:
        raise IndexError
    before = np.concatenate([[END], ids[:-1]], dtype=np.int64)
    # The order only saves time, so ids may lose their high bits.
    keys = (before << _PLACE_BITS | ids) << _PLACE_BITS | np.arange(len(ids))
    keys.sort()
    keys &= (1 << _PLACE_BITS) - 1
    contexts = np.full((len(ids) * remember, len(trie.starts) - 2), ABSENT)
    return *_score(trie, ids, keys, contexts), contexts


@kernel
def _score(
    trie: Trie, ids: Ids, places: Longs, contexts: Longs
) -> tuple[Floats, NDArray[np.uint8]]:
    scores, lengths = np.empty(len(ids), np.float32), np.ones(len(ids), np.uint8)
    nodes, queries = np.empty(len(ids), np.int64), len(ids)
    for i in range(len(ids)):
        nodes[i] = _opening(trie, ids[_at(places[i] - 1)] if places[i] else END)
        scores[i] = trie.log10_probabilities[_at(ids[i])]
    for n in range(2, len(trie.starts)):
        for q in range(min(queries, len(contexts))):
            contexts[places[q], n - 2] = nodes[q]
        matches, queries = _climb(trie, n, ids, places[:queries], nodes, scores), 0
        # A match is the context of the next token, at the next order.
        for match in range(matches):
            at = places[match]
            lengths[_at(at)], places[_at(queries)], nodes[_at(queries)] = n, at + 1, nodes[match]
            queries += (ids[_at(at)] != END) & (at + 1 < len(ids))
    for i in range(len(ids)):
        scores[i] *= math.log(10)
    return scores, lengths


@kernel
def step(trie: Trie, contexts: Longs, ids: Ids) -> tuple[Floats, Longs]:
    """The natural log-probability of each text's next word, and its contexts after that word."""
    scores, after = np.empty(len(ids), np.float32), np.full(contexts.shape, ABSENT)
    places, nodes = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    for i in range(len(ids)):
        if not 0 <= ids[i] < trie.starts[1]:
            raise IndexError
        scores[i], after[i, :1] = trie.log10_probabilities[ids[i]], _opening(trie, ids[i])
    for column in range(contexts.shape[1]):
        queries = 0
        for i in range(len(ids)):
            places[queries], nodes[queries] = i, contexts[i, column]
            queries += contexts[i, column] != ABSENT
        for match in range(_climb(trie, column + 2, ids, places[:queries], nodes, scores)):
            if ids[places[match]] != END and column + 1 < contexts.shape[1]:
                after[places[match], column + 1] = nodes[match]
    for i in range(len(ids)):
        scores[i] *= math.log(10)
    return scores, after


@njit(inline="always")
def _opening(trie: Trie, word: int) -> int:
    """The context of one word that `word` leaves: after a sentence's end, it is `<s>`."""
    return int(trie.starts[1] - 1 if word == END else word)


@kernel
def _climb(trie: Trie, n: int, ids: Ids, places: Longs, nodes: Longs, scores: Floats) -> int:
    """Raise the log10 score of the word at each of `places` to order `n`. `nodes` are contexts.

    Returns the number of n-grams found. `nodes` then opens with them, and `places` with theirs.
    """
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    least, most = starts[n - 1], starts[n]
    address, width, matches = np.int64(children.ctypes.data), children.strides[0], 0
    wanted, lows = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)
    sizes, found = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)
    for first in range(0, len(places), _BLOCK):
        block = min(_BLOCK, len(places) - first)
        for q in range(block):
            ahead = nodes[_at(min(first + q + _AHEAD, len(places) - 1))]
            _prefetch(address + width * ahead, width + 8)
            place, context = _at(places[_at(first + q)]), nodes[_at(first + q)]
            wanted[q], lows[q] = ids[place], children[_at(context)] & child_mask
            high = children[_at(context + 1)] & child_mask
            if (lows[q] - least) | (high - lows[q]) | (most - high) < 0:
                raise IndexError
            # Children are distinct, so word w is among the first w + 1; and most w are small.
            sizes[q] = min(high - lows[q], wanted[q] + 1)
            scores[place] += backoffs[_at(context)]
        for match in range(_search(words, word_mask, wanted[:block], lows, sizes, found)):
            hit = _at(found[match])
            place, entry = places[_at(first) + hit], lows[hit]
            scores[_at(place)] = log10_probabilities[_at(entry)]
            places[_at(matches)], nodes[_at(matches)] = place, entry
            matches += 1
    return matches


@kernel
def _search(
    words: Longs, mask: int, wanted: Longs, lows: Longs, sizes: Longs, active: Longs
) -> int:
    """Seek each wanted word among `sizes` entries from `lows`, with no branch on what is read.

    Returns the number found. `active` then opens with those searches, and `lows` has their entries.
    """
    address, width = np.int64(words.ctypes.data), words.strides[0]
    count = 0
    for q in range(len(wanted)):
        _prefetch(address + width * (lows[q] + (sizes[q] >> 1)), 8)
        active[_at(count)] = q
        count += sizes[q] > 1
    while count:
        searches, count = count, 0
        for i in range(searches):
            s = _at(active[i])
            low, half = lows[s], sizes[s] >> 1
            low += half & (((words[_at(low + half)] & mask) - wanted[s] - 1) >> 63)
            lows[s], sizes[s] = low, sizes[s] - half
            _prefetch(address + width * (low + (sizes[s] >> 1)), 8)
            active[_at(count)] = s
            count += sizes[s] > 1
    for q in range(len(wanted)):
        # Each size is now 1, or 0 where there was nothing to search.
        active[_at(count)] = q
        count += sizes[q] & (words[_at(lows[q] * sizes[q])] & mask == wanted[q])
    return count
