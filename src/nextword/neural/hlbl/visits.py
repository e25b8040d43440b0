"""The order in which the fused step works through a run of batches.

A *visit* is an example with one leaf of its word, and a *choice* is one node of a visit's path.
Examples are taken in the order of their leaves, so neighbours share most of their nodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.neural.spans import Spans
from nextword.neural.trees.tree import Paths

Longs = NDArray[np.int64]


class Examples(NamedTuple):
    """Batches of one size, end to end. A *rank* is an index into `order`.

    A key holds a word or a leaf in its upper 32 bits, and a place or a visit in its lower.
    """

    ids: Longs  # `Spans.ids`, flattened; a *place* is an index into this
    reach: Longs  # `Spans.reach`, flattened
    length: int  # of a run
    place_keys: Longs  # (batches, places): the context words, sorted within each batch
    order: Longs  # the examples, sorted by leaf within each batch
    first_visit: Longs  # of each rank, and one past the last
    leaf_of_visit: Longs
    rank_of_visit: Longs
    first_choice: Longs  # of each visit, and one past the last
    visit_keys: Longs  # sorted within each batch


def arrange(spans: Spans, paths: Paths, size: int) -> Examples:
    """Cut `spans` into batches of `size` examples, which is a whole number of runs."""
    ids, targets = spans.ids.numpy(), spans.targets.contiguous().numpy()
    places = np.arange(ids.size).reshape(ids.shape)
    place_keys = (ids[:, :-1] << 32 | places[:, :-1]).reshape(len(targets) // size, -1)
    place_keys.sort()

    example_keys, visits = _example_keys(targets, paths)
    example_keys.reshape(-1, size).sort()
    order = example_keys & 0xFFFFFFFF
    first_visit, leaves, ranks, first_choice = _list_visits(targets, order, paths, visits)
    visit_keys = leaves << 32 | np.arange(visits)
    if visits > len(targets):
        for batch in np.split(visit_keys, first_visit[size:-1:size]):
            batch.sort()
    return Examples(
        ids.ravel(),
        spans.reach.numpy().ravel(),
        spans.length,
        place_keys,
        order,
        first_visit,
        leaves,
        ranks,
        first_choice,
        visit_keys,
    )


@kernel
def _example_keys(targets: Longs, paths: Paths) -> tuple[Longs, int]:
    """A key for each example by one of its leaves, taken in turn; and the number of visits."""
    keys, visits = np.empty(len(targets), np.int64), 0
    for example, word in enumerate(targets):
        copies = paths.word_starts[word + 1] - paths.word_starts[word]
        leaf = paths.leaves[paths.word_starts[word] + (example % copies if copies > 1 else 0)]
        keys[example] = leaf << 32 | example
        visits += copies
    return keys, visits


@kernel
def _list_visits(targets: Longs, order: Longs, paths: Paths, visits: int) -> tuple[Longs, ...]:
    first_visit, first_choice = np.empty(len(order) + 1, np.int64), np.empty(visits + 1, np.int64)
    leaves, ranks = np.empty(visits, np.int64), np.empty(visits, np.int64)
    visit = first_visit[0] = first_choice[0] = 0
    for rank, example in enumerate(order):
        word = targets[example]
        for at in range(paths.word_starts[word], paths.word_starts[word + 1]):
            leaf = paths.leaves[at]
            depth = paths.leaf_starts[leaf + 1] - paths.leaf_starts[leaf]
            leaves[visit], ranks[visit] = leaf, rank
            first_choice[visit + 1] = first_choice[visit] + depth
            visit += 1
        first_visit[rank + 1] = visit
    return first_visit, leaves, ranks, first_choice
