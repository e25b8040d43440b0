"""Scoring a text against the trie.

A lookup is a chain of cache misses. So a block of tokens climbs the trie together, an order at a
time, and its binary searches advance in step, without branches. Each asks for the memory that it
will read next, which arrives while the others take their turns.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.ngram.trie import Trie
from nextword.store.kernels import kernel
from nextword.store.tokens import Ids
from nextword.store.vocabulary import END

_BLOCK = 512
# Numba tests a signed index for wrapping round, which doubles the cost of a probe.
_at = np.uint64


def _prefetch_code(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        # To be read, kept in every level of cache, as data.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return types.void(types.int64), emit


_prefetch: Any = intrinsic(_prefetch_code)


@kernel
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
    entry_base, entry_width = np.int64(words.ctypes.data), words.strides[0]
    context_base, context_width = np.int64(children.ctypes.data), children.strides[0]
    room = _BLOCK + order
    log10, length = np.empty(room, np.float32), np.empty(room, np.uint8)
    # A query asks whether `wanted`, at `places` in the block, is a child of `contexts`.
    places, contexts = np.empty(room, np.int64), np.empty(room, np.int64)
    wanted, lows = np.empty(room, np.int64), np.empty(room, np.int64)
    sizes, unsettled = np.empty(room, np.int64), np.empty(room, np.int64)

    for first in range(start, stop, _BLOCK):
        # Tokens before `first` are there only as context.
        offset = max(first - order, 0)
        queries = size = min(first + _BLOCK, stop) - offset
        for i in range(size):
            before = ids[offset + i - 1] if offset + i else END
            places[i], contexts[i] = i, sentence_start if before == END else before
            _prefetch(context_base + contexts[i] * context_width)
            log10[i], length[i] = log10_probabilities[_at(ids[offset + i])], 1

        for n in range(2, order + 1):
            searching = 0
            for q in range(queries):
                wanted[q] = ids[_at(offset + places[q])]
                low = lows[q] = children[_at(contexts[q])] & child_mask
                count = sizes[q] = (children[_at(contexts[q] + 1)] & child_mask) - low
                _prefetch(entry_base + (low + (count >> 1)) * entry_width)
                log10[_at(places[q])] += backoffs[_at(contexts[q])]
                unsettled[_at(searching)] = q
                searching += count > 1

            while searching:
                remaining = 0
                for s in range(searching):
                    u = _at(unsettled[s])
                    low, half = lows[u], sizes[u] >> 1
                    probe = words[_at(low + half)] & word_mask
                    low = lows[u] = low + (half & ((probe - wanted[u] - 1) >> 63))
                    count = sizes[u] = sizes[u] - half
                    _prefetch(entry_base + (low + (count >> 1)) * entry_width)
                    unsettled[_at(remaining)] = u
                    remaining += count > 1
                searching = remaining

            matches = 0
            for q in range(queries):
                # A search has ended on one entry, or had none to look at.
                entry, word = lows[q] * sizes[q], wanted[q]
                places[_at(matches)], lows[_at(matches)] = places[q], entry
                matches += sizes[q] & (words[_at(entry)] & word_mask == word)

            # A match is the context of the next token's query at the next order.
            queries = 0
            for m in range(matches):
                place, entry = places[m], lows[m]
                log10[_at(place)], length[_at(place)] = log10_probabilities[_at(entry)], n
                if n < order:
                    _prefetch(context_base + entry * context_width)
                    _prefetch(context_base + entry * context_width + context_width + 7)
                places[_at(queries)], contexts[_at(queries)] = place + 1, entry
                queries += (ids[_at(offset + place)] != END) & (place + 1 < size)

        for i in range(first - offset, size):
            scores[offset + i], lengths[offset + i] = log10[i] * math.log(10), length[i]
