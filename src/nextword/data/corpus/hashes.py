"""Hashes of sentences and documents. They depend on the tokens alone, and decide the splits."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0xBF58476D1CE4E5B9)
# The hash of a sentence of no words.
BLANK = 0
# Sentences seldom open or close with so many of the same tokens by chance.
SHINGLE_WORDS = 8
# A phrase's hash moves so many bits at each word, so a word has left it 13 words later.
_PHRASE_SHIFT = np.uint64(5)


@njit(inline="always")
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _ODD
    state = (state ^ state >> np.uint64(32)) * _ODD
    return state ^ state >> np.uint64(29)


@njit(inline="always")
def _mix_words(state: np.uint64, numbers: Ids, keys: Hashes, start: int, stop: int) -> np.uint64:
    for at in range(start, stop):
        state = _mix(state, keys[numbers[at]])
    return state


@kernel
def hash_sentences(numbers: Ids, keys: Hashes, ends: NDArray[np.int64]) -> tuple[Hashes, Hashes]:
    """A hash of each sentence of a block, and (sentences, 2) shingles: hashes of its two ends.

    They are made from its words' keys. `ends` follow the line ends.
    """
    hashes, shingles = np.empty(len(ends), np.uint64), np.empty((len(ends), 2), np.uint64)
    start = 0
    for sentence, end in enumerate(ends):
        stop = end - 1
        width = min(SHINGLE_WORDS, stop - start)
        opening = _mix_words(np.uint64(BLANK), numbers, keys, start, start + width)
        hashes[sentence] = _mix_words(opening, numbers, keys, start + width, stop)
        shingles[sentence, 0] = opening
        # It starts from another state, so that a short sentence too has two distinct shingles.
        closing = _mix_words(_ODD, numbers, keys, stop - width, stop)
        shingles[sentence, 1] = closing if width else np.uint64(BLANK)
        start = end
    return hashes, shingles


@kernel
def hash_phrases(ids: Ids, closes: NDArray[np.bool_], stride: int) -> Hashes:
    """Hashes of one in `stride` of the phrases of 13 known words, read across sentence ends.

    The rolling hash is Gear (Xia et al. 2014), and it says which phrases are taken. A word is
    its units, up to one that `closes` it.
    """
    hashes = []
    state, word, limit = np.uint64(0), _ODD, ~np.uint64(0) // np.uint64(stride)
    for unit in ids:
        if unit <= END:
            continue
        word = _mix(word, np.uint64(unit))
        if closes[unit]:
            state, word = (state << _PHRASE_SHIFT) + word, _ODD
            if state <= limit:
                hashes.append(_mix(_ODD, state))
    return np.array(hashes, np.uint64)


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
