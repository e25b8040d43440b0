"""A binary tree with words at its leaves, and the paths that lead to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.store.arrays import checked_array
from nextword.store.results import Draft, Result, damaged

# A word's id, or a pair of subtrees.
type Nested = int | tuple[Nested, Nested]


class Paths(NamedTuple):
    """Every path from the root, with no padding. Leaves are numbered from left to right.

    Word `w` has the leaves `leaves[word_starts[w]:word_starts[w + 1]]`. The path to leaf `l` is
    `turns[leaf_starts[l]:leaf_starts[l + 1]]`, and a turn is `2 * node + side`, with 1 for right.
    Below `node` lie the leaves from `below[node, 0]` up to `below[node, 1]`.
    """

    word_starts: NDArray[np.int64]
    leaves: NDArray[np.int64]
    leaf_starts: NDArray[np.int64]
    turns: NDArray[np.int32]
    below: NDArray[np.int32]


@dataclass(frozen=True)
class Tree:
    """`children[node, side]` is an inner node, or `~word` for a leaf. A word may have several.

    Nodes are numbered in preorder: the root is 0, and a parent comes before its children.
    """

    children: NDArray[np.int32]

    @classmethod
    def of(cls, root: Nested) -> "Tree":
        """Number the nodes of nested pairs."""
        children: list[int] = []

        def number(subtree: Nested) -> int:
            if isinstance(subtree, int):
                return ~subtree
            at = len(children)
            children.extend((0, 0))
            children[at : at + 2] = number(subtree[0]), number(subtree[1])
            return at // 2

        number(root)
        return cls(np.array(children, np.int32).reshape(-1, 2))

    @classmethod
    def load(cls, result: Result) -> "Tree":
        """The tree of a tree's folder, or of a model's. The kernels that walk it check no index."""
        children = checked_array(result, "tree", np.int32, None, 2).copy()
        parents, sides = np.nonzero(children >= 0)
        inner, words = children[parents, sides], np.unique(~children[children < 0])
        if not (
            (inner > parents).all()
            and np.array_equal(np.sort(inner), np.arange(1, len(children)))
            and np.array_equal(words, np.arange(len(result.vocabulary)))
        ):
            raise damaged(result.path, "tree.npy is not a tree of its words")
        return cls(children)

    def save(self, draft: Draft) -> None:
        draft.save_array("tree", self.children)

    @property
    def nodes(self) -> int:
        """The number of inner nodes. There is one leaf more."""
        return len(self.children)

    @cached_property
    def words(self) -> int:
        return int(~self.children.min()) + 1

    @property
    def single(self) -> bool:
        """Whether each word has just one leaf."""
        return self.nodes + 1 == self.words

    @cached_property
    def levels(self) -> list[NDArray[np.int32]]:
        """The inner nodes at each depth."""
        levels = [np.zeros(1, np.int32)]
        while (below := self.children[levels[-1]]).max() > 0:
            levels.append(below[below > 0])
        return levels

    def totals(self, of_word: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each node and side, the sum of `of_word` over the leaves on that side."""
        totals = of_word[~np.minimum(self.children, -1)]
        for level in reversed(self.levels):
            below = self.children[level]
            totals[level] = np.where(below > 0, totals[below.clip(0)].sum(-1), totals[level])
        return totals

    @cached_property
    def paths(self) -> Paths:
        child = self.children.ravel()
        left_leaves, right_leaves = self.totals(np.ones(self.words)).astype(np.int64).T
        # For each node: the turn that leads to it, its depth, and its leftmost leaf.
        entry, depth, leftmost = np.zeros((3, self.nodes), np.int64)
        for number, level in enumerate(self.levels):
            depth[level] = number
            turn = (2 * level[:, None] + (0, 1))[self.children[level] > 0]
            entry[child[turn]] = turn
            leftmost[child[turn]] = leftmost[turn // 2] + turn % 2 * left_leaves[turn // 2]

        turn = np.flatnonzero(child < 0)
        turn = turn[np.argsort(leftmost[turn // 2] + turn % 2 * left_leaves[turn // 2])]
        word = ~child[turn]
        leaf_starts = _starts(depth[turn // 2] + 1)
        turns = np.empty(leaf_starts[-1], np.int32)
        place = leaf_starts[1:] - 1
        while len(turn):  # fill all the paths at once, from their ends
            turns[place] = turn
            below_root = turn > 1
            turn, place = entry[turn[below_root] // 2], place[below_root] - 1
        below = np.stack([leftmost, leftmost + left_leaves + right_leaves], 1).astype(np.int32)
        leaves = np.argsort(word, kind="stable")
        return Paths(_starts(np.bincount(word)), leaves, leaf_starts, turns, below)

    def mean_code_length(self, counts: NDArray[np.int64]) -> float:
        """The choices that a token of the text costs, on all the paths to its word together."""
        return float(self.totals(counts.astype(np.float64)).sum() / counts.sum())

    def unigram_logits(self, counts: NDArray[np.int64]) -> NDArray[np.float32]:
        """Each node's log-odds of going right, such that a word's chance is its smoothed rate."""
        copies = np.bincount(~self.children[self.children < 0])
        left, right = self.totals((counts + 0.5) / copies).T
        logits: NDArray[np.float32] = np.log(right / left).astype(np.float32)
        return logits


def join(subtrees: Sequence[Nested]) -> Nested:
    """Put subtrees under one root, in order, as evenly as they go."""
    if len(subtrees) == 1:
        return subtrees[0]
    half = len(subtrees) // 2
    return join(subtrees[:half]), join(subtrees[half:])


def _starts(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths)])
