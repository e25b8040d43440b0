"""Caches of the document's recent words (Kuhn and De Mori 1990): what was just said recurs.

A cache `(history, window)` gives a word the share that it had, over the last `window` tokens of
the document, among the words that followed the same `history` words as now.
"""

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END

CACHES = ((0, 100), (0, 500), (0, 2000), (1, 2000), (2, 2000))
_HISTORY = max(history for history, _ in CACHES)
LONGEST = max(window for _, window in CACHES)
# No cache looks further back than this.
MEMORY = _HISTORY + LONGEST
_BLOCK = 1 << 18


def cache_counts(text: Tokens) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """For each token and cache: how often its history was followed by it, and by anything."""
    hits, totals = np.empty((2, len(text), len(CACHES)), np.int16)
    for start in range(0, len(text), _BLOCK):
        first, stop = max(0, start - MEMORY), min(start + _BLOCK, len(text))
        positions = np.arange(first, stop)
        edges = text.documents[np.searchsorted(text.documents, positions, "right") - 1]
        ids, reach = text.ids[first:stop], positions - np.maximum(edges, first)
        histories = _histories(ids, reach)
        for column, (history, window) in enumerate(CACHES):
            back, keys = np.minimum(reach, window), histories[history]
            hits[start:stop, column] = _repeats(keys << 32 | ids, back)[start - first :]
            totals[start:stop, column] = _repeats(keys, back)[start - first :]
    return hits, totals


def cache_followers(earlier: Ids) -> list[Ids]:
    """For each cache, the words in its window of each row, or -1 where their history was another.

    A row is a document so far, or its last `MEMORY` tokens.
    """
    recent = np.pad(earlier, ((0, 0), (_HISTORY, 0)), constant_values=END)
    followers = [recent[:, _HISTORY:]]
    for back in range(1, _HISTORY + 1):
        same = recent[:, _HISTORY - back : -back] == recent[:, -back, None]
        followers.append(np.where(same, followers[-1], -1))
    return [followers[history][:, -window:] for history, window in CACHES]


def _histories(ids: Ids, reach: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """For each length of history, a number that is equal where the histories are."""
    keys = [np.zeros(len(ids), np.int64)]
    for distance in range(1, _HISTORY + 1):
        before = np.where(reach >= distance, np.roll(ids, distance), END)
        keys.append(np.unique(keys[-1] << 32 | before, return_inverse=True)[1])
    return keys


def _repeats(keys: NDArray[np.int64], back: NDArray[np.int64]) -> NDArray[np.int64]:
    """How often each key occurs among the `back` keys before it."""
    order = np.argsort(keys, kind="stable")
    groups = np.cumsum(np.diff(keys[order], prepend=0) != 0)
    slots = groups * len(keys) + order  # ascending: by key, then by position
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.searchsorted(slots, slots - back[order])
    return counts
