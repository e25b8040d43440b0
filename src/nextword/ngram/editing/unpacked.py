"""A back-off model as a tree and plain probabilities, to and from the stored form."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nextword.base.kernels import kernel
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.backoff import prefetch
from nextword.ngram.editing.tree import AHEAD, Floats, Nodes, Tree, each, runs
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch, blocks
from nextword.ngram.trie import pack, table_shapes, within_tables
from nextword.store.runtime import Runtime

# A float32 holds no smaller probability in full.
LEAST = np.float32(1e-37)
# Less than this, of a sum of probabilities that should be 1, is rounding.
ROUNDING = 1e-7


class Unpacked(NamedTuple):
    """A probability for each n-gram, and a back-off weight for each context."""

    tree: Tree
    probabilities: Floats
    backoffs: Floats

    @classmethod
    def normalised(cls, tree: Tree, probabilities: Floats, scratch: Scratch) -> "Unpacked":
        """With the back-off weights under which every context sums to 1."""
        unigrams = probabilities[: tree.sentence_start]
        unigrams /= unigrams.sum(dtype=np.float64)
        probabilities[tree.sentence_start] = 0
        model = cls(tree, probabilities, scratch.zeros(tree.contexts, np.float32))
        for n in range(2, tree.order + 1):
            model.normalise(n, scratch)
        return model

    def normalise(self, n: int, scratch: Scratch) -> None:
        """Set the back-off weights that lead down from order `n`."""
        each(lambda run: _normalise(*self, run.start, run.stop), self.tree.families(n), scratch)

    @classmethod
    @within_tables()
    def of(cls, model: NgramModel, scratch: Scratch) -> "Unpacked":
        trie, total, tree = model.trie, sum(model.sizes), _tree_of(model, scratch)
        probabilities = scratch.zeros(total, np.float32)
        for block in blocks(0, total):
            probabilities[block] = power(trie.log10_probabilities[block])
        return cls.normalised(tree, probabilities, scratch)

    def packed(self, vocabulary: Vocabulary, scratch: Scratch) -> NgramModel:
        """Without the orders that are empty."""
        tree, sizes = self.tree, [int(size) for size in np.diff(self.tree.starts) if size]
        entries, contexts = (scratch.zeros(s, np.uint8) for s in table_shapes(sizes).values())

        def pack_entries(block: slice) -> None:
            logs = np.log10(self.probabilities[block].clip(LEAST, 1))
            pack(tree.words[block], logs, entries[block.start :])

        def pack_contexts(block: slice) -> None:
            logs = np.log10(self.backoffs[block].clip(LEAST))
            pack(tree.children[block], logs, contexts[block.start :])

        each(pack_entries, blocks(0, sum(sizes)), scratch)
        each(pack_contexts, blocks(0, sum(sizes[:-1])), scratch)
        start = tree.sentence_start
        pack(np.array([start]), np.zeros(1), entries[start:])
        pack(np.array([sum(sizes)]), np.zeros(1), contexts[sum(sizes[:-1]) :])
        return NgramModel(vocabulary, sizes, entries, contexts, Runtime(scratch.threads))


def power(log10: Floats) -> Floats:
    return np.maximum(np.exp(log10 * np.float32(np.log(10))), LEAST)


def has_every_suffix(model: NgramModel, scratch: Scratch) -> bool:
    try:
        _tree_of(model, scratch)
    except IndexError:
        return False
    return True


def _tree_of(model: NgramModel, scratch: Scratch) -> Tree:
    total = sum(model.sizes)
    tree = Tree.of_unigrams(len(model.vocabulary), total, total - model.sizes[-1], scratch)
    for n in range(2, model.order + 1):
        tree = tree.extended(_children(model, n, scratch), scratch)
    return tree


def _children(model: NgramModel, n: int, scratch: Scratch) -> Iterator[tuple[Nodes, Nodes]]:
    """The n-grams of order `n`, as `Tree.extended` takes them. Damage raises `IndexError`."""
    trie, (start, stop, end) = model.trie, model.trie.starts[n - 2 : n + 1]
    edges = scratch.zeros(int(stop - start + 1), np.int64)
    np.bitwise_and(trie.children[start : stop + 1], trie.child_mask, out=edges)
    if (edges[0], edges[-1]) != (stop, end):
        raise IndexError
    for run in runs(edges, 0, stop - start):
        counts = np.diff(edges[run.start : run.stop + 1])
        words = trie.words[edges[run.start] : edges[run.stop]] & trie.word_mask
        if counts.min() < 0 or words.max(initial=0) >= len(model.vocabulary):
            raise IndexError
        yield counts, words


@kernel
def _normalise(tree: Tree, probabilities: Floats, backoffs: Floats, start: int, stop: int) -> None:
    """backoff(h) = what h leaves for other words / what its suffix leaves for them."""
    _, _, children, suffixes = tree
    last = children[stop] - 1
    for h in range(start, stop):
        own = lower = 0.0
        for x in range(children[h], children[h + 1]):
            prefetch(probabilities, suffixes[min(x + AHEAD, last)])
            own += probabilities[x]
            lower += probabilities[suffixes[x]]
        if own > 1 - ROUNDING or lower > 1 - ROUNDING:
            # No word is left to back off to, or nothing is left for those that are.
            for x in range(children[h], children[h + 1]):
                probabilities[x] *= (1 - ROUNDING) / own
            own = 1 - ROUNDING
        backoffs[h] = (1 - own) / max(1 - lower, ROUNDING)
