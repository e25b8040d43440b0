"""The n-grams of a model, in plain arrays, numbered as in `trie`.

An n-gram's *suffix* is itself without its first word. Every n-gram here has both its context and
its suffix, so whatever a word backs off through is stored, and one step away.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.ngram.backoff import prefetch, search
from nextword.ngram.scratch import BLOCK, Scratch
from nextword.ngram.trie import ABSENT

Nodes = NDArray[np.int32]
Floats = NDArray[np.float32]
MAX_NGRAMS = 2**31 - 1
# The empty context, and so the suffix of a unigram. Its row is the last of an array of contexts.
ROOT = -1
# A loop asks for the memory that it will need so many n-grams later.
AHEAD = 24


class Tree(NamedTuple):
    """Order n begins at `starts[n - 1]`. The children of h begin at `children[h]`."""

    starts: NDArray[np.int64]
    words: Nodes
    children: Nodes
    suffixes: Nodes

    @classmethod
    def of_unigrams(cls, words: int, ngrams: int, contexts: int, scratch: Scratch) -> "Tree":
        """So many words and `<s>`, with room to grow to so many n-grams and contexts."""
        if ngrams > MAX_NGRAMS:
            raise NextwordError(
                f"There are over {MAX_NGRAMS:,} n-grams to work on: lower the models' order, or "
                "train them with the setting `prune`."
            )
        last, suffixes = scratch.zeros(ngrams, np.int32), scratch.zeros(ngrams, np.int32)
        last[: words + 1], suffixes[: words + 1] = np.arange(words + 1), ROOT
        children = scratch.zeros(contexts + 1, np.int32)
        children[0] = words + 1
        return cls(np.array([0, words + 1]), last, children, suffixes)

    @property
    def order(self) -> int:
        return len(self.starts) - 1

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    @property
    def contexts(self) -> int:
        """The number of n-grams below the highest order."""
        return int(self.starts[-2])

    @property
    def sentence_start(self) -> int:
        return int(self.starts[1]) - 1

    def families(self, n: int) -> Iterator[slice]:
        """Runs of the contexts of order `n`, each with about a block of children or fewer."""
        return runs(self.children, *self.starts[n - 2 : n])

    def children_of(self, contexts: slice) -> tuple[slice, Nodes]:
        """Those of a run of contexts, and how many each has."""
        edges = self.children[contexts.start : contexts.stop + 1]
        return slice(int(edges[0]), int(edges[-1])), np.diff(edges)

    def contexts_after(self, n: int, matches: Nodes, ids: Ids) -> Nodes:
        """Each token's context of `n` words, given the n-gram that each token of a text ends."""
        opening = np.int32(self.sentence_start if n == 1 else ABSENT)
        return np.roll(np.where(ids == END, opening, matches), 1)

    def extended(self, parts: Iterable[tuple[Nodes, Nodes]], scratch: Scratch) -> "Tree":
        """With one more order, in the same arrays as far as they go. A part has the number of
        children of some more of the longest n-grams, and those children's words."""
        (_, words, children, suffixes), context, size = self, self.contexts, self.size
        children = scratch.enlarged(children, size + 1)
        for counts, last in parts:
            children[context + 1 : context + 1 + len(counts)] = size + np.cumsum(counts)
            context, size = context + len(counts), size + len(last)
            if size > len(words):
                words = scratch.enlarged(words, 2 * size)
            words[size - len(last) : size] = last
        suffixes = scratch.enlarged(suffixes, len(words))
        tree = Tree(np.append(self.starts, size), words, children, suffixes)
        each(lambda run: _link(tree, run.start, run.stop), tree.families(tree.order), scratch)
        return tree


def runs(edges: NDArray[np.integer], start: int, stop: int) -> Iterator[slice]:
    """Cut the rows from `start` to `stop`, where row i holds the things from `edges[i]` to
    `edges[i + 1]`, into runs of about a block of things, and no more than a block of rows."""
    marks = np.arange(edges[start], edges[stop], BLOCK, dtype=edges.dtype)
    cuts = {*(start + np.searchsorted(edges[start:stop], marks)), *range(start, stop, BLOCK), stop}
    return (slice(*pair) for pair in pairwise(sorted(map(int, cuts))))


def each(work: Callable[[slice], object], parts: Iterable[slice], scratch: Scratch) -> None:
    for _ in map_in_threads(work, parts, scratch.threads):
        pass


@kernel
def find(tree: Tree, contexts: Nodes, wanted: Nodes) -> Nodes:
    """The n-gram that each word makes after its context. Either may be `ABSENT`."""
    found = np.full(len(wanted), ABSENT, np.int32)
    for i, h in enumerate(contexts):
        if h != ABSENT:
            found[i] = search(tree.words, -1, tree.children[h], tree.children[h + 1], wanted[i])
    return found


@kernel
def _link(tree: Tree, start: int, stop: int) -> None:
    """Find the suffixes of these contexts' children, among the children of their own suffixes."""
    _, words, children, suffixes = tree
    if suffixes[start] == ROOT:
        suffixes[children[start] : children[stop]] = words[children[start] : children[stop]]
        return
    for h in range(start, stop):
        prefetch(children, suffixes[min(h + AHEAD, stop - 1)])
        soon = suffixes[min(h + AHEAD // 2, stop - 1)]
        prefetch(words, (np.int64(children[soon]) + children[soon + 1]) >> 1)
        low, high = np.int64(children[suffixes[h]]), np.int64(children[suffixes[h] + 1])
        for x in range(children[h], children[h + 1]):
            # Children are distinct, so word w is among the first w + 1; and most w are small.
            suffixes[x] = low = search(words, -1, low, min(high, low + words[x] + 1), words[x])
            if low == ABSENT:
                raise IndexError
