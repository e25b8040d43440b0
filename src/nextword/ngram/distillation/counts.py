"""The teacher's expected counts of words after each context.

Places are sorted by the words before them, nearest first. So the places of any context, however
long, are neighbours, and one sort serves every order.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.vocabulary import END
from nextword.ngram.backoff import prefetch, search
from nextword.ngram.distillation.draws import Draws
from nextword.ngram.editing.tree import Floats, Nodes, Tree
from nextword.ngram.scratch import Scratch
from nextword.ngram.sorting import Longs, Rows, sorting_order
from nextword.ngram.trie import ABSENT

# As in Kneser-Ney, an order is used where the one above fails. So the m places that share a longer
# context count for only m ** (1 - _DAMPING) together.
_DAMPING = 0.3


class Places(NamedTuple):
    """`shared` is how many words each place in `order` has in common with the one before it."""

    order: Longs
    shared: NDArray[np.uint8]
    contexts: Rows
    words: NDArray[Any]

    @classmethod
    def of(cls, draws: Draws, words: int, scratch: Scratch) -> "Places":
        order = sorting_order(draws.contexts, words, scratch.zeros)
        places = cls(order, scratch.zeros(len(order), np.uint8), *draws)
        _compare_neighbours(places)
        return places

    def spans(self, tree: Tree, scratch: Scratch) -> Longs:
        """For each of the longest n-grams of `tree`, where its places begin and end in `order`."""
        spans = scratch.zeros((tree.size - tree.contexts, 2), np.int64)
        _find_spans(self, tree, spans)
        return spans


class Expected(NamedTuple):
    """For each of some contexts: its places' number, and the sums of its `peaks`. Then, for each
    word that was drawn after it: how often it was expected, and the most at any one place. A peak
    has two columns: its first draw, and the rest."""

    totals: Floats
    peak_totals: Floats
    sizes: Nodes
    words: Nodes
    counts: Floats
    peaks: Floats


def expect(places: Places, length: int, spans: Longs, words: int) -> Expected:
    """For the contexts of so many words that have these `spans`."""
    return Expected(*_expect(places, length, spans, words, _DAMPING))


@kernel
def _compare_neighbours(places: Places) -> None:
    order, shared, contexts, _ = places
    for i in range(1, len(order)):
        for column in range(contexts.shape[1]):
            if contexts[order[i], column] != contexts[order[i - 1], column]:
                break
            shared[i] += 1


@kernel
def _find_spans(places: Places, tree: Tree, spans: Longs) -> None:
    order, shared, contexts, _ = places
    starts, words, children, _ = tree
    length, node = len(starts) - 1, ABSENT
    for i, place in enumerate(order):
        if shared[i] < length:
            first = contexts[place, length - 1]
            node = starts[1] - 1 if first == END else first
            for column in range(length - 2, -1, -1):
                word = contexts[place, column]
                if word == END or node == ABSENT:
                    node = ABSENT
                    break
                node = search(words, -1, children[node], children[node + 1], word)
            if node != ABSENT:
                spans[node - starts[-2], 0] = i
        if node != ABSENT:
            spans[node - starts[-2], 1] = i + 1


@kernel
def _expect(
    places: Places, length: int, spans: Longs, size: int, damping: float
) -> tuple[Floats, Floats, Nodes, Nodes, Floats, Floats]:
    order, shared, contexts, drawn = places
    shares, room = drawn.shape[1], 0
    for begin, end in spans:
        room += min((end - begin) * shares, size)
    totals, peak_totals = np.zeros(len(spans), np.float32), np.zeros((len(spans), 2), np.float32)
    sizes, words = np.zeros(len(spans), np.int32), np.empty(room + 1, np.int32)
    counts, peaks = np.empty(room, np.float32), np.empty((room, 2), np.float32)
    sums, highest, found = np.zeros(size), np.zeros(size), 0
    for h, (begin, end) in enumerate(spans):
        first, stop, total, share = found, begin, 0.0, 0.0
        for i in range(begin, end):
            if i == stop:
                stop += 1
                # There is no longer context at the highest order, nor after `<s>`.
                if length < contexts.shape[1] and not (
                    length and contexts[order[i], length - 1] == END
                ):
                    while stop < end and shared[stop] > length:
                        stop += 1
                share = 1 / shares if stop == i + 1 else (stop - i) ** -damping / shares
            prefetch(drawn, order[min(i + 4, end - 1)])
            total += share * shares
            run, before = 0.0, np.int64(-1)
            for word in drawn[order[i]]:
                run, before = run * (word == before) + share, np.int64(word)
                words[found] = word
                found += sums[word] == 0
                sums[word] += share
                highest[word] = max(highest[word], run)
        totals[h], sizes[h] = total, found - first
        for j in range(first, found):
            counts[j], peaks[j, 0] = sums[words[j]], min(highest[words[j]], 1 / shares)
            peaks[j, 1] = highest[words[j]] - min(highest[words[j]], 1 / shares)
            peak_totals[h, 0] += peaks[j, 0]
            peak_totals[h, 1] += peaks[j, 1]
            sums[words[j]] = highest[words[j]] = 0
    return totals, peak_totals, sizes, words[:found], counts[:found], peaks[:found]
