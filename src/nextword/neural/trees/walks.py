"""Probabilities from a tree whose nodes each make a logistic choice.

Node `n` goes right with log-odds `nodes[n, :-1] @ predicted + nodes[n, -1] + prior[n]`.
"""

import heapq
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.neural.trees.tree import Paths

Floats = NDArray[np.float32]


@njit(fastmath={"reassoc", "contract"})
def _logit(nodes: Floats, prior: Floats, node: int, predicted: Floats) -> float:
    product = np.float32(0)
    for feature in range(len(predicted)):
        product += nodes[node, feature] * predicted[feature]
    return float(product + nodes[node, len(predicted)] + prior[node])


@kernel
def follow_paths(
    paths: Paths, nodes: Floats, prior: Floats, predicted: Floats, words: NDArray[np.int64]
) -> Floats:
    """The log-probability of each word after its row of `predicted`, summed over its leaves."""
    scores = np.empty(len(words), np.float32)
    for example, word in enumerate(words):
        if not 0 <= word < len(paths.word_starts) - 1:
            raise IndexError("A token is not in the vocabulary.")
        score, vector = -math.inf, predicted[example]
        for leaf in paths.leaves[paths.word_starts[word] : paths.word_starts[word + 1]]:
            # The path's chance is exp(against) / odds. No factor of odds passes 2.
            against, odds = 0.0, 1.0
            for turn in paths.turns[paths.leaf_starts[leaf] : paths.leaf_starts[leaf + 1]]:
                logit = _logit(nodes, prior, turn >> 1, vector) * (2 * (turn & 1) - 1)
                against += min(logit, 0.0)
                odds *= 1 + math.exp(-abs(logit))
            score = np.logaddexp(score, against - math.log(odds))
        scores[example] = score
    return scores


@kernel
def spread(
    children: NDArray[np.int32], chances: NDArray[np.float64], words: int
) -> NDArray[np.float64]:
    """The whole distribution in one pass, from each node's chances of its two sides."""
    reached, distribution = np.ones(len(children)), np.zeros(words)
    for node in range(len(children)):
        for side in range(2):
            child, chance = children[node, side], reached[node] * chances[side, node]
            if child < 0:
                distribution[~child] += chance
            else:
                reached[child] = chance
    return distribution


@kernel
def best_first(
    children: NDArray[np.int32], nodes: Floats, prior: Floats, predicted: Floats, k: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The `k` likeliest leaves' words, and their probabilities.

    No leaf is likelier than a node above it, so the leaves come off the heap in exact order.
    """
    words, probabilities = np.empty(k, np.int64), np.empty(k)
    heap, found = [(-1.0, np.int64(0))], 0
    while found < k:
        minus_chance, node = heapq.heappop(heap)
        if node < 0:
            words[found], probabilities[found] = ~node, -minus_chance
            found += 1
            continue
        logit = _logit(nodes, prior, int(node), predicted)
        heapq.heappush(heap, (minus_chance / (1 + math.exp(logit)), np.int64(children[node, 0])))
        heapq.heappush(heap, (minus_chance / (1 + math.exp(-logit)), np.int64(children[node, 1])))
    return words, probabilities
