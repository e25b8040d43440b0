"""An n-gram model as an automaton, for a search that asks about one word at a time.

A state is the longest n-gram that a text ends with. Its *link* is the next longest, to which it
backs off. The trie stores no links, so each step notes those of the state that it arrives at.
Threads may share them: all write the same values, and each reads only what it has written.
"""

import mmap
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import Integer
from nextword.ngram.backoff import search
from nextword.ngram.model import NgramModel
from nextword.ngram.trie import ABSENT, Trie

# The state of a text whose last word is no context.
EMPTY = ABSENT
_LN_10 = float(np.log(10))
# Numba tests a signed index for wrapping round.
at = np.uint64


def inner_kernel[F: Callable[..., Any]](function: F) -> F:
    """A part of the search that only kernels call. It cannot allocate: it counts no references."""
    only_inside = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, njit(error_model="numpy", _nrt=False, **only_inside)(function))  # type: ignore[call-overload]


class Automaton(NamedTuple):
    trie: Trie
    links: NDArray[np.int64]
    # The state at the start of a sentence.
    start: int

    @classmethod
    def of(cls, model: NgramModel) -> "Automaton":
        contexts = sum(model.sizes[:-1])
        # Its pages take no memory until they are written; NumPy's would be huge.
        links = np.frombuffer(mmap.mmap(-1, 8 * contexts + 8, mmap.MAP_PRIVATE), np.int64)
        return cls(model.trie, links, model.sizes[0] - 1 if contexts else EMPTY)


@inner_kernel
def step(automaton: Automaton, state: Integer, word: Integer) -> tuple[float, int]:
    """The natural log-probability of `word`, and the state after it."""
    trie, links, _ = automaton
    unigrams, contexts = trie.starts[1], trie.starts[-2]
    score, found, after, longer = 0.0, False, EMPTY, EMPTY
    while True:
        match = word if state == EMPTY else _child(trie, state, word)
        if not found:
            found = match != EMPTY
            score += trie.log10_probabilities[at(match)] if found else trie.backoffs[at(state)]
        if EMPTY < match < contexts:
            if longer == EMPTY:
                after = match
            else:
                links[at(longer)] = match
            longer = match
        if state == EMPTY:
            return score * _LN_10, after
        state = links[at(state)] if state >= unigrams else EMPTY


@inner_kernel
def _child(trie: Trie, context: int, word: int) -> Integer:
    low = trie.children[at(context)] & trie.child_mask
    high = trie.children[at(context + 1)] & trie.child_mask
    if low == high:
        return EMPTY
    if not context < low < high <= trie.starts[-1]:
        raise IndexError
    # Children are distinct, so word w is among the first w + 1.
    return search(trie.words, trie.word_mask, low, min(high, low + word + 1), word)
