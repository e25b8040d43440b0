"""Tokens that need no scoring of their own, because an earlier document began in the same way.

The hypotheses of an n-best list, and the candidates of `guess`, share most of their words.
"""

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Tokens


def first_alike(text: Tokens) -> NDArray[np.int64]:
    """For each token, the first place whose document is the same as its own up to and with it."""
    openings = np.repeat(text.documents[:-1], np.diff(text.documents))
    terms = _scramble(((np.arange(len(text)) - openings) << 32 | text.ids).view(np.uint64))
    sums = np.cumsum(terms)
    prefixes = sums - (sums - terms)[openings]  # a 64-bit hash of each
    _, firsts, which = np.unique(prefixes, return_index=True, return_inverse=True)
    return firsts[which]


def _scramble(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64 (Steele et al. 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> shift) * np.uint64(factor)
    return np.asarray(keys ^ keys >> 31, np.uint64)
