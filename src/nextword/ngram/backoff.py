"""The back-off walk through the trie: `_climb` takes a batch of words up by one order.

    p(w | h) = the probability stored for the n-gram hw, if there is one
             = backoff(h) p(w | h without its first word), otherwise

`step` climbs for one more word of many texts, and `score` for every word of one. A row of
*contexts* has the n-grams that a text ends with, from one word to `order - 1`, or `ABSENT`.

Much of a lookup's cost is its cache misses. So lookups go a block at a time, and ask ahead for the
memory that they will read.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.base.kernels import Integer, kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.trie import ABSENT, Trie

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Longs = NDArray[np.int64]
Queries = NDArray[np.void]
# A word, with its log10 score and the length of its match so far, in one line of the cache.
_QUERY = np.dtype([("word", "i4"), ("score", "f4"), ("length", "i4")])
_LN_10 = math.log(10)
_BLOCK, _GROUP = 64, 16
# After one of so many commonest words, tokens are sorted by their own word too. Few go unsorted.
_COMMON, _FEW = 128, 1 << 12
# Numba tests a signed index for wrapping round, which doubles the cost of a probe.
_at = np.uint64


def _prefetch_code(_: Any, array: Any, index: Any) -> Any:
    """Ask for the memory of `array[index]`. That is harmless even outside the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        fields = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(builder.extract_value(fields.strides, 0), arguments[1])
        address = builder.gep(builder.bitcast(fields.data, pointer), [offset])
        # To be read, kept in every level of cache, as data.
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(array, types.int64), emit


prefetch: Any = intrinsic(_prefetch_code)


@kernel
def score(trie: Trie, ids: Ids, remember: bool) -> tuple[Floats, NDArray[np.uint8], Longs]:
    """From a sentence's start, each token's natural log-probability, the length of its match and,
    with `remember`, its contexts."""
    queries, (places, nodes) = _unigrams(trie, ids), _by_pairs(trie, ids)
    contexts = np.full((len(ids) * remember, len(trie.starts) - 2), ABSENT)
    count = len(ids)
    for column in range(contexts.shape[1]):
        for q in range(count * remember):
            if places[q] + column < len(ids):
                contexts[places[q] + column, column] = nodes[q]
        # A match is the context of the next token, at the next order.
        count = _climb(trie, column + 2, queries[column:], places[:count], nodes)
    scores, lengths = _answers(queries)
    return scores, lengths, contexts


@kernel
def step(trie: Trie, contexts: Longs, ids: Ids) -> tuple[Floats, Longs]:
    """The natural log-probability of each text's next word, and its contexts after that word."""
    queries, after = _unigrams(trie, ids), np.full(contexts.shape, ABSENT)
    places, nodes = np.empty(len(ids), np.int32), np.empty(len(ids), np.int64)
    for i in range(len(ids)):
        after[i, :1] = _opening(trie, ids[i])
    for column in range(contexts.shape[1]):
        count = 0
        for i in range(len(ids)):
            places[count], nodes[count] = i, contexts[i, column]
            count += contexts[i, column] != ABSENT
        for match in range(_climb(trie, column + 2, queries, places[:count], nodes)):
            after[places[match], column + 1 : column + 2] = nodes[match]
    return _answers(queries)[0], after


@kernel
def add_distributions(
    trie: Trie, unigrams: Doubles, contexts: Longs, weights: Doubles, total: NDArray[np.floating]
) -> None:
    """Add to each row of `total` its weight times the probability of each word."""
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    row = np.empty_like(unigrams)
    for i, nodes in enumerate(contexts):
        nodes = nodes[nodes != ABSENT]
        # Of the back-off weights of the longer contexts, in log10.
        longer = backoffs[nodes].astype(np.float64).sum()
        np.multiply(unigrams, 10**longer, row)
        for node in nodes:
            low, high = children[node] & child_mask, children[node + 1] & child_mask
            longer -= backoffs[node]
            for x in range(low, high):
                if high > starts[-1] or words[x] & word_mask >= len(row):
                    raise IndexError
                row[words[x] & word_mask] = math.exp((longer + log10_probabilities[x]) * _LN_10)
        for word in range(len(row)):
            total[i, word] += weights[i] * row[word]


@kernel
def _climb(trie: Trie, n: int, queries: Queries, places: Ids, nodes: Longs) -> int:
    """Raise the query at each of `places` to order `n`. `nodes` has their contexts.

    Returns the number of n-grams found that do not end a sentence. `nodes` then opens with them,
    and `places` with theirs. There is no branch on what the tables hold, unless they are damaged.
    """
    starts, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    least, most, matches = starts[n - 1], starts[n], 0
    lows, sizes = np.zeros(_BLOCK, np.int64), np.zeros(_BLOCK, np.int64)
    wanted = np.zeros(_BLOCK, np.int64)
    outcomes = np.empty(2, np.float32)
    for first in range(0, len(places), _BLOCK):
        block = range(first, min(first + _BLOCK, len(places)))
        for q in block:
            ahead, context = _at(min(q + _BLOCK, len(places) - 1)), nodes[_at(q)]
            prefetch(children, nodes[ahead])
            prefetch(backoffs, nodes[ahead] + 1)
            prefetch(queries, places[ahead])
            low, high = children[_at(context)] & child_mask, children[_at(context + 1)] & child_mask
            if (low - least) | (high - low) | (most - high) < 0:
                raise IndexError
            # Children are distinct, so word w is among the first w + 1; and most w are small.
            wanted[_at(q - first)] = word = queries[_at(places[_at(q)])].word
            size = min(high - low, word + 1)
            lows[_at(q - first)], sizes[_at(q - first)] = low * (size > 0), size
            prefetch(words, low)
            prefetch(words, low + (size >> 1))
            prefetch(words, low + size)
        for group in range(0, len(block), _GROUP):
            _bisect(words, word_mask, lows, sizes, wanted, group)
        for q in block:
            low, size, query = lows[_at(q - first)], sizes[_at(q - first)], queries[_at(places[q])]
            found = size & (words[_at(low)] & word_mask == query.word)
            outcomes[0] = query.score + backoffs[_at(nodes[_at(q)])]
            outcomes[1] = log10_probabilities[_at(low)]
            query.score, query.length = outcomes[_at(found)], max(query.length, n * found)
            places[_at(matches)], nodes[_at(matches)] = places[_at(q)], low
            matches += found & (query.word != END)
    return matches


@njit(inline="always")
def _bisect(words: Longs, mask: int, lows: Longs, sizes: Longs, wanted: Longs, first: int) -> None:
    """Narrow a group of ranges of `words` to one word each, the last that is not past `wanted`.

    They take their steps together, so that the processor waits for all of their probes at once.
    """
    widest = 0
    for member in range(_GROUP):
        widest = max(widest, sizes[_at(first + member)])
    while widest > 1:
        widest -= widest >> 1
        for member in range(_GROUP):
            i = _at(first + member)
            half = sizes[i] >> 1
            lows[i] += half & ((words[_at(lows[i] + half)] & mask) - wanted[i] - 1) >> 63
            sizes[i] -= half


@njit(inline="always")
def search(
    words: NDArray[np.integer], mask: Integer, start: Integer, stop: Integer, word: Integer
) -> Integer:
    """The place of `word` among sorted siblings, or `ABSENT`."""
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half if words[_at(start + half)] & mask <= word else 0
        size -= half
    return start if size and words[start] & mask == word else ABSENT


@kernel
def _unigrams(trie: Trie, ids: Ids) -> Queries:
    """A query for each word, and one for `END`, past which no climb goes."""
    queries = np.empty(len(ids) + 1, _QUERY)
    for i in range(len(queries)):
        query, word = queries[i], ids[i] if i < len(ids) else END
        if not 0 <= word < trie.starts[1]:
            raise IndexError
        query.word, query.score, query.length = word, trie.log10_probabilities[_at(word)], 1
    return queries


@kernel
def _by_pairs(trie: Trie, ids: Ids) -> tuple[Ids, Longs]:
    """The tokens' places, and their contexts of one word, roughly sorted by those pairs of words.

    In that order, lookups read each table from front to back.
    """
    bins, before = np.empty(len(ids), np.int32), END
    ends = np.zeros((_COMMON << 9) + (32 << 10) + 1 if len(ids) > _FEW else 2, np.int32)
    for i in range(len(ids)):
        common = (before << 9) + _log2(ids[i], 4)
        rare = (_COMMON << 9) + _log2(before, 10)
        bins[i], before = (common if before < _COMMON else rare) * (len(ids) > _FEW), ids[i]
        ends[_at(bins[i] + 1)] += 1
    ends[:], before = ends.cumsum(), END
    places, nodes = np.empty(len(ids), np.int32), np.empty(len(ids), np.int64)
    for i in range(len(ids)):
        at = _at(ends[_at(bins[i])])
        places[at], nodes[at], before = i, _opening(trie, before), ids[i]
        ends[_at(bins[i])] += 1
    return places, nodes


@njit(inline="always")
def _log2(word: int, bits: int) -> int:
    """About log2(word + 1), with so many bits after the point: a float holds just that."""
    return int(np.float32(word + 1).view(np.int32) - (127 << 23) >> 23 - bits)


@kernel
def _answers(queries: Queries) -> tuple[Floats, NDArray[np.uint8]]:
    scores, lengths = np.empty(len(queries) - 1, np.float32), np.empty(len(queries) - 1, np.uint8)
    for i in range(len(scores)):
        scores[i], lengths[i] = queries[i].score * _LN_10, queries[i].length
    return scores, lengths


@njit(inline="always")
def _opening(trie: Trie, word: int) -> int:
    """The context of one word that `word` leaves: after a sentence's end, it is `<s>`."""
    return int(trie.starts[1] - 1 if word == END else word)
