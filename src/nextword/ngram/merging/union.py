"""Every n-gram that any member has, and each member's probability of it, an order at a time."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.parallel import map_in_threads
from nextword.base.vocabulary import UNKNOWN
from nextword.ngram.backoff import prefetch, search
from nextword.ngram.editing.tree import AHEAD, Floats, Nodes, Tree, each, runs
from nextword.ngram.editing.unpacked import LEAST, power
from nextword.ngram.merging.words import Translation
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch, blocks
from nextword.ngram.trie import ABSENT, Trie, within_tables

Flags = NDArray[np.bool_]


class Member:
    """What one model says of the union's n-grams.

    probabilities   of each n-gram's last word
    nodes           its own context for each of the union's, or `ABSENT`
    spelt           whether that has the very same words, and not `<unk>` for one that it lacks
    histories       the natural log-probability of all of each context's words
    """

    def __init__(
        self, model: NgramModel, words: Translation, ngrams: int, contexts: int, scratch: Scratch
    ) -> None:
        self.trie, self.words, size = model.trie, words, len(words.shares)
        self.probabilities = scratch.zeros(ngrams, np.float32)
        self.nodes = scratch.zeros(max(contexts, size), np.int32)
        self.spelt = scratch.zeros(len(self.nodes), np.bool_)
        self.histories = scratch.zeros(len(self.nodes), np.float32)
        unigrams = power(self.trie.log10_probabilities[words.to_member]) * words.shares
        self.probabilities[:size] = np.append(unigrams[:-1].clip(LEAST), 1)
        self.nodes[:size] = words.to_member if model.order > 1 else ABSENT
        self.spelt[words.to_union] = True
        self.histories[:size] = np.log(self.probabilities[:size])

    def followers(self, contexts: slice | Nodes) -> NDArray[np.int64]:
        """How many words it has after each of the union's contexts."""
        return _count_children(self.trie, self.nodes[contexts], self.spelt[contexts])

    def score(self, tree: Tree, is_last: bool, contexts: slice) -> None:
        """Fill in the children of a run of contexts."""
        children, counts = tree.children_of(contexts)
        run = contexts.start, contexts.stop
        nodes, logs = _look_up(self.trie, self.words.to_member, tree, self.nodes, *run)
        words = tree.words[children]
        lower = self.probabilities.take(tree.suffixes[children])
        factors = np.where(nodes == ABSENT, lower, self.words.shares.take(words))
        self.probabilities[children] = found = np.maximum(power(logs) * factors, LEAST)
        if not is_last:
            known = (self.words.to_member.take(words) != UNKNOWN) | (words == UNKNOWN)
            self.nodes[children] = np.where(nodes < self.trie.starts[-2], nodes, ABSENT)
            self.spelt[children] = np.repeat(self.spelt[contexts], counts) & known
            self.histories[children] = np.repeat(self.histories[contexts], counts) + np.log(found)


@within_tables()
def unite(
    models: Sequence[NgramModel],
    words: Sequence[Translation],
    scratch: Scratch,
    done: Callable[[int], None],
) -> tuple[Tree, list[Member]]:
    """`done` is told of each order's n-grams, as the models count them."""
    order, size = max(model.order for model in models), len(words[0].shares)
    ngrams = size + sum(sum(model.sizes[1:]) for model in models)
    contexts = size + sum(sum(model.sizes[1 : order - 1]) for model in models)
    tree = Tree.of_unigrams(size - 1, ngrams, contexts, scratch)
    members = [Member(*pair, ngrams, contexts, scratch) for pair in zip(models, words, strict=True)]
    for n in range(2, order + 1):
        first, most = tree.contexts, scratch.zeros(tree.size - tree.contexts + 1, np.int64)
        for block in blocks(first, tree.size):
            counts = np.cumsum(sum(member.followers(block) for member in members))
            edges = most[block.start - first : block.stop - first + 1]
            edges[1:] = edges[0] + counts
        parts = (slice(first + r.start, first + r.stop) for r in runs(most, 0, len(most) - 1))
        children = map_in_threads(partial(_united_children, members), parts, scratch.threads)
        tree = tree.extended(children, scratch)
        for member in members:
            each(partial(member.score, tree, n == order), tree.families(n), scratch)
        done(int(most[-1]))
    return tree, members


def _united_children(members: Sequence[Member], contexts: slice) -> tuple[Nodes, Nodes]:
    keys = np.concatenate(
        [_keys(m.trie, m.words.to_union, m.nodes[contexts], m.spelt[contexts]) for m in members]
    )
    keys.sort(kind="stable")  # which merges sorted runs in linear time
    return _distinct(keys, contexts.stop - contexts.start)


@kernel
def _count_children(trie: Trie, nodes: Nodes, spelt: Flags) -> NDArray[np.int64]:
    counts, mask = np.zeros(len(nodes), np.int64), trie.child_mask
    for i, node in enumerate(nodes):
        if node != ABSENT:
            low, high = trie.children[node] & mask, trie.children[node + 1] & mask
            if not node < low <= high <= trie.starts[-1]:
                raise IndexError
            counts[i] = (high - low) * spelt[i]
    return counts


@kernel
def _keys(trie: Trie, to_union: Nodes, nodes: Nodes, spelt: Flags) -> NDArray[np.int64]:
    """For each child of each node: the node's place, above the child's word in the union."""
    counts, size = _count_children(trie, nodes, spelt), 0
    keys = np.empty(counts.sum(), np.int64)
    for i, node in enumerate(nodes):
        for child in range(counts[i]):
            word = trie.words[(trie.children[node] & trie.child_mask) + child] & trie.word_mask
            if word >= len(to_union) - 1:
                raise IndexError
            keys[size] = i << 32 | to_union[word]
            size += 1
    return keys


@kernel
def _distinct(keys: NDArray[np.int64], contexts: int) -> tuple[Nodes, Nodes]:
    counts, words, size = np.zeros(contexts, np.int32), np.empty(len(keys), np.int32), 0
    for i, key in enumerate(keys):
        new = i == 0 or key != keys[i - 1]
        words[size] = key & 0x7FFFFFFF
        counts[key >> 32] += new
        size += new
    return counts, words[:size]


@kernel
def _look_up(
    trie: Trie, to_member: Nodes, tree: Tree, nodes: Nodes, start: int, stop: int
) -> tuple[Nodes, Floats]:
    """For each child of these contexts: the member's n-gram and its log10 probability, or else
    `ABSENT` and the log10 weight with which the member backs off."""
    _, words, word_mask, log10_probabilities, children, child_mask, backoffs = trie
    first = tree.children[start]
    found = np.full(tree.children[stop] - first, ABSENT, np.int32)
    logs = np.zeros(len(found), np.float32)
    for h in range(start, stop):
        prefetch(children, nodes[min(h + AHEAD, stop - 1)])
        node = nodes[h]
        if node == ABSENT:
            continue
        low, high = children[node] & child_mask, children[node + 1] & child_mask
        for x in range(tree.children[h], tree.children[h + 1]):
            own = search(words, word_mask, low, high, to_member[tree.words[x]])
            found[x - first] = own
            logs[x - first] = backoffs[node] if own == ABSENT else log10_probabilities[own]
    return found, logs
