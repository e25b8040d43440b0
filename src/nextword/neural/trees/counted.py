"""Trees that need no model: a random one, and Huffman's."""

import heapq

import numpy as np
from numpy.typing import NDArray

from nextword.neural.trees.tree import Nested, join


def random_tree(words: int, random: np.random.Generator) -> Nested:
    """A balanced tree with the words in a random order."""
    return join(random.permutation(words).tolist())


def huffman_tree(counts: NDArray[np.int64]) -> Nested:
    """The tree of the shortest mean code (Huffman 1952).

    Of equal weights the oldest are merged first, which keeps unseen words out of one long chain.
    """
    heap: list[tuple[int, int, Nested]] = [
        (count, word, word) for word, count in enumerate(counts.tolist())
    ]
    heapq.heapify(heap)
    for age in range(len(counts), 2 * len(counts) - 1):
        left_count, _, left = heapq.heappop(heap)
        right_count, _, right = heap[0]
        heapq.heapreplace(heap, (left_count + right_count, age, (left, right)))
    return heap[0][2]
