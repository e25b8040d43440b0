"""Hashes of sentences and documents. They depend on the tokens alone, and decide the splits."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0xBF58476D1CE4E5B9)
# The hash of a sentence of no words.
BLANK = 0


@njit(inline="always")
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _ODD
    state = (state ^ state >> np.uint64(32)) * _ODD
    return state ^ state >> np.uint64(29)


@kernel
def hash_sentences(numbers: Ids, keys: Hashes, ends: NDArray[np.int64]) -> Hashes:
    """A hash of each sentence of a block, from its words' keys. `ends` follow the line ends."""
    hashes = np.empty(len(ends), np.uint64)
    start = 0
    for sentence, end in enumerate(ends):
        state = np.uint64(BLANK)
        for at in range(start, end - 1):
            state = _mix(state, keys[numbers[at]])
        hashes[sentence] = state
        start = end
    return hashes


@kernel
def hash_runs(sentences: Hashes, edges: NDArray[np.int64]) -> Hashes:
    """A hash of the sentences between each two neighbouring `edges`."""
    hashes = np.empty(len(edges) - 1, np.uint64)
    for run in range(len(hashes)):
        state = _ODD
        for at in range(edges[run], edges[run + 1]):
            state = _mix(state, sentences[at])
        hashes[run] = state
    return hashes
