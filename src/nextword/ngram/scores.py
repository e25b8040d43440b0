"""Scoring a text against the trie.

The cost of a lookup is its cache misses. So a batch of tokens is sorted by pairs of words, which
makes it read every table from front to back, and climbs the trie together, an order at a time.
Binary searches advance in step, and each asks ahead for the memory that it will read next.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.trie import Trie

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


def score(trie: Trie, ids: Ids) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """The natural log-probability and the match length of each token, from a sentence's start."""
    before = np.concatenate([[END], ids[:-1]], dtype=np.int64)
    # The order only saves time, so ids may lose their high bits.
    keys = (before << _PLACE_BITS | ids) << _PLACE_BITS | np.arange(len(ids))
    keys.sort()
    keys &= (1 << _PLACE_BITS) - 1
    return _climb(trie, ids, keys)


@kernel
def _climb(
    trie: Trie, ids: Ids, places: NDArray[np.int64]
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    order, sentence_start, size = len(starts) - 1, starts[1] - 1, len(ids)
    address, width = np.int64(children.ctypes.data), children.strides[0]
    scores, lengths = np.empty(size, np.float32), np.ones(size, np.uint8)
    # Query q asks whether the word at places[q] is a child of contexts[q].
    contexts, queries = np.empty(size, np.int64), size
    for i in range(size):
        before = ids[_at(places[i] - 1)] if places[i] else END
        contexts[i] = sentence_start if before == END else before
        scores[i] = log10_probabilities[_at(ids[i])]
    wanted, lows = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)
    sizes, found = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.int64)

    for n in range(2, order + 1):
        following = 0
        for first in range(0, queries, _BLOCK):
            block = min(_BLOCK, queries - first)
            for q in range(block):
                ahead = contexts[_at(min(first + q + _AHEAD, queries - 1))]
                _prefetch(address + width * ahead, width + 8)
                place, context = _at(places[_at(first + q)]), contexts[_at(first + q)]
                wanted[q], lows[q] = ids[place], children[_at(context)] & child_mask
                # Children are distinct, so word w is among the first w + 1; and most w are small.
                sizes[q] = min((children[_at(context + 1)] & child_mask) - lows[q], wanted[q] + 1)
                scores[place] += backoffs[_at(context)]
            # A match is the context of the next token's query, at the next order.
            for match in range(_search(words, word_mask, wanted[:block], lows, sizes, found)):
                hit = _at(found[match])
                at, entry = places[_at(first) + hit], lows[hit]
                scores[_at(at)], lengths[_at(at)] = log10_probabilities[_at(entry)], n
                places[_at(following)], contexts[_at(following)] = at + 1, entry
                following += (wanted[hit] != END) & (at + 1 < size)
        queries = following

    for i in range(size):
        scores[i] *= math.log(10)
    return scores, lengths


@kernel
def _search(
    words: NDArray[np.int64],
    mask: int,
    wanted: NDArray[np.int64],
    lows: NDArray[np.int64],
    sizes: NDArray[np.int64],
    active: NDArray[np.int64],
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
