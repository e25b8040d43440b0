"""The commonest words laid out in a plane by t-SNE (van der Maaten and Hinton 2008)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import largest
from nextword.metrics.similarity import Space

WORDS, FEWEST_WORDS, MOST_WORDS = 2500, 4, 20_000
# Dark enough to read as text on white.
PALETTE = ["#1f5fa8", "#b4451f", "#2b7a3d", "#7b3fa0", "#8a6a00", "#0f7b86", "#b02a6b", "#55606e"]
_NEIGHBOURS = 8
# Stored in a picture, by which it is known to be ours.
TITLE = "Map of words, by nextword"


@dataclass(frozen=True)
class WordMap:
    """Commonest word first. `points` lie in the unit square; `neighbours` index `words`."""

    words: list[str]
    points: list[list[float]]
    colours: list[str]
    neighbours: list[list[int]]


def commonest(
    space: Space, counts: NDArray[np.int64], size: int = WORDS
) -> tuple[list[str], NDArray[np.floating]]:
    """The words that a map shows, and their unit vectors."""
    rows = largest(counts[space.ids].astype(np.float64), size)
    return [space.words[row] for row in rows], space.units[rows]


def lay_out(words: list[str], units: NDArray[np.floating]) -> WordMap:
    """Colours and neighbours come from the vectors themselves, not from the plane."""
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    if not FEWEST_WORDS <= len(units) <= MOST_WORDS:
        raise NextwordError(f"A map holds {FEWEST_WORDS} to {MOST_WORDS} words, not {len(units)}.")
    tsne = TSNE(
        perplexity=min(30, (len(units) - 1) / 3),
        learning_rate=len(units) / 48,  # "auto" without its floor, which scatters a small map
        max_iter=600,
        angle=0.7,
        init="pca" if units.shape[1] > 2 else "random",
        random_state=0,
    )
    with threadpool_limits(1):  # more threads would sum in another order on each run
        points = tsne.fit_transform(units).astype(np.float64)
        clusters = min(len(PALETTE), len(np.unique(units, axis=0)))
        groups = KMeans(clusters, random_state=0).fit_predict(units)
    points = (points - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    nearest = (largest(units @ unit, _NEIGHBOURS + 1).tolist() for unit in units)
    return WordMap(
        words,
        points.round(4).tolist(),
        [PALETTE[group] for group in groups],
        [[other for other in row if other != i][:_NEIGHBOURS] for i, row in enumerate(nearest)],
    )
