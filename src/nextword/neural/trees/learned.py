"""The learned trees of Mnih and Hinton (2009): words are split, again and again, by their features.

Unlike the paper, a word weighs as much as its count when a split is fitted. Splits then divide
the text rather than the dictionary, which gives shorter codes and a lower perplexity.
"""

import math

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import float_kernel
from nextword.neural.trees.settings import Settings
from nextword.neural.trees.tree import Nested, join

_EM_STEPS = 10
# From this depth on every split is balanced, so that no features can make a chain.
_DEEPEST_ADAPTIVE = 40
# Words go both ways only while the tree has room: this many leaves a word, on average.
_LEAVES_PER_WORD = 4


def learned_tree(
    features: NDArray[np.float32],
    counts: NDArray[np.int64],
    settings: Settings,
    random: np.random.Generator,
) -> Nested:
    """One tree over the rows of `features`."""
    weights = counts.astype(np.float64) + 0.1
    margin = math.log((0.5 + settings.epsilon) / (0.5 - settings.epsilon))  # epsilon, as log-odds

    def grow(words: NDArray[np.int64], depth: int, room: float) -> Nested:
        if len(words) <= 2:
            return join(words.tolist())
        odds = split_odds(features[words], weights[words], random.random(len(words)))
        left, right = words[odds <= margin], words[odds > -margin]
        if len(left) + len(right) > room or len(words) in (len(left), len(right)):
            left, right = words[odds <= 0], words[odds > 0]
        if settings.rule == "balanced" or depth >= _DEEPEST_ADAPTIVE or not len(left) * len(right):
            left, right = np.array_split(words[np.argsort(odds, kind="stable")], 2)
        share = room / (len(left) + len(right))
        return grow(left, depth + 1, share * len(left)), grow(right, depth + 1, share * len(right))

    return grow(np.arange(len(features)), 0, _LEAVES_PER_WORD * len(features))


@float_kernel
def split_odds(
    points: NDArray[np.float32], weights: NDArray[np.float64], shares: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Fit two equally likely spherical Gaussians of one variance, by EM.

    `shares` are the points' first responsibilities for the right one, and the result is their last
    log-odds for it. `points` and `shares` are overwritten.
    """
    size, dim = points.shape
    mass, centre = _weighted_sum(points, weights, np.ones(size))
    scatter = 0.0
    for i in range(size):
        for j in range(dim):
            points[i, j] -= np.float32(centre[j] / mass)
            scatter += weights[i] * points[i, j] ** 2

    odds = np.zeros(size)
    for _ in range(_EM_STEPS):
        # About the centre, the means are pull / right and -pull / left.
        right, pull = _weighted_sum(points, weights, shares)
        left, length = max(mass - right, 1e-9), 0.0
        for j in range(dim):
            length += pull[j] ** 2
        unexplained = max(scatter - length / left - length / right, 1e-6 * scatter + 1e-30)
        slope = (1 / left + 1 / right) * mass * dim / unexplained
        midpoint = length * (1 / right - 1 / left) / 2
        for i in range(size):
            along = 0.0
            for j in range(dim):
                along += pull[j] * points[i, j]
            odds[i] = slope * (along - midpoint)
            shares[i] = 1 / (1 + math.exp(-min(max(odds[i], -30.0), 30.0)))
    return odds


@float_kernel
def _weighted_sum(
    points: NDArray[np.float32], weights: NDArray[np.float64], shares: NDArray[np.float64]
) -> tuple[float, NDArray[np.float64]]:
    mass, summed = 0.0, np.zeros(points.shape[1])
    for i in range(len(points)):
        weight = weights[i] * shares[i]
        mass += weight
        for j in range(points.shape[1]):
            summed[j] += weight * points[i, j]
    return mass, summed
