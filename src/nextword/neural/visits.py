"""The order in which the fused step works through its examples and their paths."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.neural.tree_step import LOWER, SHIFT
from nextword.trees.tree import Paths

Longs = NDArray[np.int64]


def plan_visits(targets: Longs, paths: Paths, size: int) -> tuple[Longs, ...]:
    """The fields of `Examples` from `order` on, for batches of `size` of `targets`."""
    keys, visits = _example_keys(targets, paths)
    keys.reshape(-1, size).sort()
    order = keys & LOWER
    first_visit, leaf, rank, first_choice = _list_visits(targets, order, paths, visits)
    visit_keys = leaf << SHIFT | np.arange(visits)
    if visits > len(targets):
        for batch in np.split(visit_keys, first_visit[size:-1:size]):
            batch.sort()
    return order, first_visit, leaf, rank, first_choice, visit_keys


@njit(cache=True)
def _example_keys(targets: Longs, paths: Paths) -> tuple[Longs, int]:
    """A key for each example by one of its leaves, taken in turn; and the number of visits."""
    keys, visits = np.empty(len(targets), np.int64), 0
    for example, word in enumerate(targets):
        copies = paths.word_starts[word + 1] - paths.word_starts[word]
        leaf = paths.leaves[paths.word_starts[word] + (example % copies if copies > 1 else 0)]
        keys[example] = leaf << SHIFT | example
        visits += copies
    return keys, visits


@njit(cache=True)
def _list_visits(targets: Longs, order: Longs, paths: Paths, visits: int) -> tuple[Longs, ...]:
    first_visit, first_choice = np.empty(len(order) + 1, np.int64), np.empty(visits + 1, np.int64)
    leaves, ranks = np.empty(visits, np.int64), np.empty(visits, np.int64)
    visit = first_visit[0] = first_choice[0] = 0
    for rank, example in enumerate(order):
        for at in range(
            paths.word_starts[targets[example]], paths.word_starts[targets[example] + 1]
        ):
            leaf = paths.leaves[at]
            depth = paths.leaf_starts[leaf + 1] - paths.leaf_starts[leaf]
            leaves[visit], ranks[visit], first_choice[visit + 1] = (
                leaf,
                rank,
                first_choice[visit] + depth,
            )
            visit += 1
        first_visit[rank + 1] = visit
    return first_visit, leaves, ranks, first_choice
