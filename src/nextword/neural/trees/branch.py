"""A small piece of a tree, with its words, for people to look at."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nextword.neural.trees.tree import Tree

type Branch = str | list[Branch]

_MOST_WORDS = 24


def small_branch(tree: Tree, counts: NDArray[np.int64], words: Sequence[str]) -> Branch:
    """Nested pairs of words: the subtree of a couple of dozen that a reader is likeliest to know.

    Counts are capped at that of the 2,000th word, so a few stop words do not win the choice.
    """
    cap = np.sort(counts)[-min(2000, len(counts))]
    sizes = tree.totals(np.ones(tree.words)).sum(1)
    familiarity = tree.totals(np.minimum(counts, cap) + 1.0).sum(1)

    def branch(node: int) -> Branch:
        return words[~node] if node < 0 else [branch(child) for child in tree.children[node]]

    return branch(int(np.argmax(familiarity * (sizes <= _MOST_WORDS))))
