"""An n-gram model of the teacher's expected counts, an order at a time from the unigrams up.

What the teacher expects at one place is partly owed to words that the context does not show. So
the count c(hw) gives up a share D of its peak, the most that any one place added to it, and the
order below has a further weight A:

    p(w | h) = (c(hw) - D peak(hw) + (A + D sum of the peaks) p(w | h')) / (c(h) + A)

With whole counts every peak is 1, and that is absolute discounting. A peak's first draw may be mere
chance, so it has a D of its own. These and A are fitted for each order on the validation split. An
n-gram is stored if text would have it often enough.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids
from nextword.ngram.backoff import search
from nextword.ngram.distillation.counts import Expected, Places, expect
from nextword.ngram.editing.tree import Floats, Nodes, Tree, find, runs
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.scratch import Scratch
from nextword.ngram.sorting import Longs
from nextword.ngram.trie import ABSENT

# The two Ds and A without a validation split. With one, they are drawn a little toward these.
_USUAL = 0.8, 0.7, 2.0
_PRIOR = 2.0


class Smoothing(NamedTuple):
    first: float
    rest: float
    strength: float


class Student:
    """A model that grows by an order at each call of `grow`. `valid` may be empty."""

    def __init__(
        self, places: Places, words: int, least: float, valid: Ids, scratch: Scratch
    ) -> None:
        self.places, self.words, self.least, self.valid = places, words, least, valid
        self.scratch = scratch
        root = expect(places, 0, np.array([[0, len(places.order)]]), words)
        # A word that was never drawn gets half a draw.
        unigrams = np.full(words + 1, 0.5 / places.words.shape[1], np.float32)
        unigrams[root.words] += root.counts
        tree = Tree.of_unigrams(words, words + 1, 0, scratch)
        self.model = Unpacked.normalised(tree, unigrams, scratch)
        # The share of text that comes after each of the longest n-grams.
        self.shares = np.zeros(words + 1, np.float32)
        self.shares[:] = np.diff(places.spans(tree, scratch))[:, 0] / len(places.order)
        # For each validation token, the longest n-gram that it may be, and its probability so far.
        self.matches, self.scores = valid, unigrams[valid].astype(np.float64)

    def grow(self) -> Smoothing:
        (tree, probabilities, backoffs), scratch = self.model, self.scratch
        spans = self.places.spans(tree, scratch)
        contexts = tree.contexts_after(tree.order, self.matches, self.valid)
        smoothing = self._fit(spans, contexts)
        shares, size = np.empty(0, np.float32), 0

        def children() -> Iterator[tuple[Nodes, Nodes]]:
            nonlocal probabilities, shares, size
            choose = partial(self._choose, spans, smoothing)
            for counts, words, own, share in map_in_threads(
                choose, self._runs(spans), scratch.threads
            ):
                start, size = size, size + len(words)
                if size > len(shares):
                    shares = scratch.enlarged(shares, 2 * size)
                    probabilities = scratch.enlarged(probabilities, tree.size + 2 * size)
                shares[start:size], probabilities[tree.size + start : tree.size + size] = share, own
                yield counts, words

        longer = tree.extended(children(), scratch)
        self.model = Unpacked(longer, probabilities, scratch.enlarged(backoffs, tree.size))
        self.model.normalise(longer.order, scratch)
        self.shares, self.matches = shares, find(longer, contexts, self.valid)
        backed_off = self.scores * np.where(contexts == ABSENT, 1, self.model.backoffs[contexts])
        self.scores = np.where(self.matches == ABSENT, backed_off, probabilities[self.matches])
        return smoothing

    def _runs(self, spans: Longs) -> Iterator[slice]:
        edges = self.scratch.zeros(len(spans) + 1, np.int64)
        _most_words(spans, self.places.words.shape[1], self.words, edges)
        return runs(edges, 0, len(spans))

    def _choose(
        self, spans: Longs, smoothing: Smoothing, run: slice
    ) -> tuple[Nodes, Nodes, Floats, Floats]:
        tree, probabilities, _ = self.model
        expected = expect(self.places, tree.order, spans[run], self.words)
        first = tree.contexts + run.start
        return _children(
            tree, probabilities, first, self.shares[run], expected, smoothing, self.least
        )

    def _fit(self, spans: Longs, contexts: Nodes) -> Smoothing:
        """The smoothing under which the validation tokens that have a context are likeliest."""
        from scipy.optimize import minimize

        tree, tokens = self.model.tree, np.flatnonzero(contexts != ABSENT)
        tokens = tokens[np.argsort(contexts[tokens], kind="stable")]
        distinct, firsts, rows = np.unique(contexts[tokens], True, True)
        spans, firsts = spans[distinct - tree.contexts], np.append(firsts, len(tokens))

        def evidence(run: slice) -> Floats:
            own = slice(firsts[run.start], firsts[run.stop])
            expected = expect(self.places, tree.order, spans[run], self.words)
            return _evidence(expected, rows[own] - run.start, self.valid[tokens[own]], self.words)

        found = map_in_threads(evidence, self._runs(spans), self.scratch.threads)
        columns, lower = np.hstack([np.empty((6, 0)), *found]), self.scores[tokens]
        total, peaks, count, peak = columns[0], columns[1:3], columns[3], columns[4:]
        # What a discount of 1 would add to each token's mass.
        moved = peaks * lower - peak

        def loss(values: NDArray[np.float64]) -> float:
            discounts, strength = values[:2], values[2]
            mass = count + discounts @ moved + strength * lower
            distance = ((discounts - _USUAL[:2]) ** 2).sum() + np.log(strength / _USUAL[2]) ** 2
            return float(_PRIOR * distance - np.log(mass / (total + strength)).sum())

        bounds = (0, 0.99), (0, 0.99), (0.01, 100)
        best = minimize(loss, _USUAL, method="L-BFGS-B", bounds=bounds, tol=1e-7)
        return Smoothing(*best.x.tolist())


@kernel
def _most_words(spans: Longs, shares: int, words: int, edges: Longs) -> None:
    for h, (begin, end) in enumerate(spans):
        edges[h + 1] = edges[h] + min((end - begin) * shares, words)


@kernel
def _evidence(expected: Expected, rows: Longs, wanted: Ids, size: int) -> Floats:
    """For each token, in order of `rows`: its context's totals, and its count and peak."""
    found, places = np.zeros((6, len(rows)), np.float32), np.full(size, ABSENT)
    i = first = 0
    for h, count in enumerate(expected.sizes):
        for j in range(first, first + count):
            places[expected.words[j]] = j
        while i < len(rows) and rows[i] == h:
            found[0, i], found[1:3, i] = expected.totals[h], expected.peak_totals[h]
            place = places[wanted[i]]
            if place >= first:
                found[3, i], found[4:, i] = expected.counts[place], expected.peaks[place]
            i += 1
        first += count
    return found


@kernel
def _children(
    tree: Tree,
    probabilities: Floats,
    first: int,
    shares: Floats,
    expected: Expected,
    smoothing: Smoothing,
    least: float,
) -> tuple[Nodes, Nodes, Floats, Floats]:
    """The children of the contexts from `first` on, with their probabilities and shares of text.

    Each has a suffix, and by its own count a share of `least` or more.
    """
    _, last, children, suffixes = tree
    totals, peak_totals, sizes, drawn, whole_counts, peaks = expected
    counts = whole_counts - smoothing.first * peaks[:, 0] - smoothing.rest * peaks[:, 1]
    spares = smoothing.first * peak_totals[:, 0] + smoothing.rest * peak_totals[:, 1]
    strength = smoothing.strength
    kept, keys = np.zeros(len(sizes), np.int32), np.empty(len(drawn), np.int64)
    words = np.empty(len(drawn), np.int32)
    own, theirs = np.empty(len(drawn), np.float32), np.empty(len(drawn), np.float32)
    size = begin = 0
    for i, share in enumerate(shares):
        whole, chosen, suffix = totals[i] + strength, 0, suffixes[first + i]
        for j in range(begin, begin + sizes[i]):
            keys[chosen] = np.int64(drawn[j]) << 32 | j
            chosen += share * counts[j] > least * whole
        begin += sizes[i]
        if chosen > 1:
            keys[:chosen].sort()
        for key in keys[:chosen]:
            word, j = key >> 32, key & 0xFFFFFFFF
            lower = word
            if suffix >= 0:
                lower = search(last, -1, children[suffix], children[suffix + 1], word)
            if lower != ABSENT:
                spare = (strength + spares[i]) * probabilities[lower]
                words[size], own[size] = word, (counts[j] + spare) / whole
                theirs[size] = share * own[size]
                size += 1
                kept[i] += 1
    return kept, words[:size], own[:size], theirs[:size]
