"""Intervals for a ratio of sums, such as a word error rate or a mean log-probability."""

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 1000


def ratio_interval(tops: NDArray[np.number], bottoms: NDArray[np.number]) -> tuple[float, float]:
    """The 95% interval of `sum(tops) / sum(bottoms)`, drawing their pairs with replacement."""
    random = np.random.default_rng(0)
    draws = (random.integers(len(tops), size=len(tops)) for _ in range(_RESAMPLES))
    ratios = [tops[draw].sum() / max(bottoms[draw].sum(), 1) for draw in draws]
    low, high = np.quantile(ratios, [0.025, 0.975])
    return float(low), float(high)


def stretch_interval(
    amounts: NDArray[np.floating], sizes: NDArray[np.integer]
) -> tuple[float, float]:
    """As `ratio_interval`, for running text. Neighbours share a topic, so it draws stretches."""
    starts = np.unique(np.linspace(0, len(sizes), 101).astype(np.int64))[:-1]
    return ratio_interval(*(np.add.reduceat(own, starts, dtype=float) for own in (amounts, sizes)))
