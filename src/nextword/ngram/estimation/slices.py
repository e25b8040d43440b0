"""Cutting the n-grams into slices that fit the memory budget, by their first two words."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.store.runtime import Runtime

# Tokens in a slice: at best few enough for the processor's cache.
BEST_SIZE, LEAST_SIZE = 1 << 18, 1 << 14
# Every slice writes to every other, so their number is kept down.
_USUAL_COUNT, _MOST_COUNT = 256, 2048
_SAMPLES_A_SLICE = 128
_INTERPRETER_BYTES = 128 << 20
_BYTES_A_WORD = 64


@dataclass(frozen=True)
class Budget:
    """Tokens in a slice, slices at work together, and whether the rest wait on disk."""

    size: int
    threads: int
    spill: bool

    @classmethod
    def of(cls, tokens: int, words: int, order: int, runtime: Runtime) -> "Budget":
        reserved = _INTERPRETER_BYTES + _BYTES_A_WORD * words
        free = runtime.memory - reserved
        # Bytes a token, in a slice at work (which may be twice the size aimed at), and waiting.
        working, waiting = 2 * (80 + 16 * order), 32 * order
        least = max(LEAST_SIZE, tokens // _MOST_COUNT)
        if least > max(LEAST_SIZE, free // working):
            raise NextwordError(
                f"A {order}-gram model of {tokens:,} tokens needs more memory: "
                f"give it --memory {((reserved + least * working) >> 20) + 1}M or more."
            )
        threads = max(min(runtime.threads, free // (least * working)), 1)
        size = min(max(BEST_SIZE, tokens // _USUAL_COUNT), free // (threads * working))
        spill = tokens * waiting + min(tokens, threads * size) * working > free
        return cls(max(size, least), threads, spill)


class Slices:
    """Slice `s` holds the n-grams whose first two words, as a key, are from `cuts[s]` up to
    `cuts[s + 1]`. Only a word that is too common for one slice is cut by the word after it."""

    def __init__(self, ids: Ids, sentence_start: int, size: int) -> None:
        count = len(ids) // size + 1
        places = np.random.default_rng(0).integers(len(ids), size=count * _SAMPLES_A_SLICE)
        places.sort()
        firsts = np.where(ids[places - 1] == END, sentence_start, ids[places - 1])
        cuts = np.sort(firsts.astype(np.int64) << 32 | ids[places])[::_SAMPLES_A_SLICE]
        opens_word = np.diff(cuts >> 32, prepend=-1) > 0
        # The first cut within a word moves back to its start.
        cuts[opens_word] = cuts[opens_word] >> 32 << 32
        self.cuts = np.unique([0, *cuts, (sentence_start + 1) << 32])
        word_keys = np.arange(sentence_start + 1) << 32
        self._first_slice = (np.searchsorted(self.cuts, word_keys, "right") - 1).astype(np.int16)

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def words(self, first: int, last: int) -> range:
        """The words that begin the n-grams of slices `first` to `last`, inclusive."""
        return range(self.cuts[first] >> 32, ((self.cuts[last + 1] - 1) >> 32) + 1)

    def groups(self, n: int) -> list[range]:
        """Runs of slices that hold the whole of each context of their n-grams."""
        edges = [s for s, cut in enumerate(self.cuts) if n > 2 or cut % (1 << 32) == 0]
        return [range(start, stop) for start, stop in pairwise(edges)]

    def route(self, firsts: Ids, seconds: Ids) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The stable order that sorts pairs of words by slice, and where each slice starts."""
        return counting_sort(_slices_of(firsts, seconds, self.cuts, self._first_slice), len(self))


@kernel
def _slices_of(
    firsts: Ids, seconds: Ids, cuts: NDArray[np.int64], first_slice: NDArray[np.int16]
) -> NDArray[np.int32]:
    slices = np.empty(len(firsts), np.int32)
    for i in range(len(firsts)):
        key, s = np.int64(firsts[i]) << 32 | seconds[i], first_slice[firsts[i]]
        while key >= cuts[s + 1]:
            s += 1
        slices[i] = s
    return slices


@kernel
def counting_sort(
    keys: NDArray[np.int32], count: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The stable order that sorts `keys`, all below `count`, and where each value starts."""
    edges = np.zeros(count + 2, np.int32)
    for key in keys:
        edges[key + 2] += 1
    for key in range(count):
        edges[key + 2] += edges[key + 1]
    order = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        order[edges[keys[i] + 1]] = i
        edges[keys[i] + 1] += 1
    return order, edges[:-1]
