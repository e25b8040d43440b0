"""Training windows, cut from memory-mapped text, with common words thinned out.

The text is divided into equal stretches, which each epoch visits in a new order. From the start
of a stretch, words are read until enough have survived the thinning of Mikolov et al. (2013).
`UNKNOWN` stands for whatever lies beyond the edge of a document.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import UNKNOWN
from nextword.neural.shuffle import Shuffle

_STEPS_AT_ONCE = 64


class Layout(NamedTuple):
    """`group` windows share their rivals, and `stretch` of them come from one place in the text.

    With `thin_context`, dropped words leave the text, so that a window reaches further and a
    stretch is one run. Otherwise they are only spared the middle place. Rivals are drawn by their
    thinned counts to the power `rival_power`.
    """

    group: int
    stretch: int
    thin_context: bool
    rival_power: float


class WindowSampler:
    """Runs of words as (groups, runs, words), and the rivals of each group as (groups, rivals).

    `keep` is the chance that each word survives, and `kept` how often it does so in an epoch.
    """

    def __init__(
        self,
        text: Tokens,
        keep: NDArray[np.float64],
        kept: NDArray[np.float64],
        layout: Layout,
        side: int,
        groups: int,
        rivals: int,
        seed: int,
    ) -> None:
        # Read-only whatever their source, so that the kernels are compiled once.
        self.ids, self.documents = text.ids.view(), text.documents.view()
        self.ids.flags.writeable = self.documents.flags.writeable = False
        self.keep = (keep * (2**16 - 1)).round().astype(np.uint16)
        self.layout, self.side, self.seed = layout, side, seed
        self.groups, self.rivals = groups, rivals
        self.steps_per_epoch = math.ceil(kept.sum() / (groups * layout.group))
        self.stretches_per_step = groups * layout.group // layout.stretch
        # Each word fills a share of the urn that equals its chance of being a rival.
        noise = kept**layout.rival_power
        edges = np.rint(np.cumsum(noise) * (20 * len(noise) / noise.sum())).astype(np.int64)
        self.urn = np.repeat(np.arange(len(noise), dtype=np.int32), np.diff(edges, prepend=0))
        self._order = lru_cache(1)(self._shuffle)

    def cut(self, step: int) -> tuple[Ids, Ids]:
        random = np.random.default_rng([self.seed, 1, step])
        epoch, place = divmod(step, self.steps_per_epoch)
        block, place = divmod(place, _STEPS_AT_ONCE)
        starts = self._order(epoch, block)[place]
        seeds = random.integers(2**64, size=len(starts), dtype=np.uint64)
        if self.layout.thin_context:
            runs = np.empty((len(starts), self.layout.stretch + 2 * self.side), np.int32)
            read = _thinned_runs
        else:
            runs = np.empty((len(starts) * self.layout.stretch, 1 + 2 * self.side), np.int32)
            read = _whole_windows
        read(self.ids, self.documents, self.keep, starts, seeds, self.side, runs)
        rivals = self.urn[random.integers(len(self.urn), size=(self.groups, self.rivals))]
        return runs.reshape(self.groups, -1, runs.shape[1]), rivals

    def _shuffle(self, epoch: int, block: int) -> NDArray[np.int64]:
        """Where each stretch starts, as (steps, stretches), for one block of an epoch's steps."""
        stretches = self.stretches_per_step * self.steps_per_epoch
        size = self.stretches_per_step * _STEPS_AT_ONCE
        order = Shuffle(stretches, np.random.default_rng([self.seed, 0, epoch]))
        chosen = order.take(block * size, (block + 1) * size)
        starts = np.asarray(chosen * (len(self.ids) / stretches)).astype(np.int64)
        return starts.reshape(_STEPS_AT_ONCE, -1)


@kernel
def _thinned_runs(
    ids: Ids,
    documents: NDArray[np.int64],
    keep: NDArray[np.uint16],
    starts: NDArray[np.int64],
    seeds: NDArray[np.uint64],
    side: int,
    runs: Ids,
) -> None:
    """Fill each run with the words that survive from its start on, round the end of the text."""
    for r in range(len(starts)):
        at, state, filled = starts[r], seeds[r], 0
        _, stop = _document(documents, at)
        while filled < runs.shape[1]:
            runs[r, filled] = ids[at]
            state, draw = _draw(state)
            filled += draw <= keep[ids[at]]
            at += 1
            if at == stop:
                for _ in range(min(side, runs.shape[1] - filled)):
                    runs[r, filled] = UNKNOWN
                    filled += 1
                at %= len(ids)
                _, stop = _document(documents, at)


@kernel
def _whole_windows(
    ids: Ids,
    documents: NDArray[np.int64],
    keep: NDArray[np.uint16],
    starts: NDArray[np.int64],
    seeds: NDArray[np.uint64],
    side: int,
    runs: Ids,
) -> None:
    """From each start on, fill an equal share of `runs` with windows whose middle survives."""
    share = len(runs) // len(starts)
    for r in range(len(starts)):
        at, state, filled = starts[r], seeds[r], 0
        first, stop = _document(documents, at)
        while filled < share:
            state, draw = _draw(state)
            if draw <= keep[ids[at]]:
                for p in range(2 * side + 1):
                    place = at - side + p
                    runs[r * share + filled, p] = ids[place] if first <= place < stop else UNKNOWN
                filled += 1
            at += 1
            if at == stop:
                at %= len(ids)
                first, stop = _document(documents, at)


@kernel
def _draw(state: np.uint64) -> tuple[np.uint64, np.uint16]:
    """The next state of Knuth's 64-bit congruential generator, and its top 16 bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.uint16(state >> np.uint64(48))


@kernel
def _document(documents: NDArray[np.int64], at: int) -> tuple[int, int]:
    """The edges of the document that holds token `at`. (Numba compiles searchsorted slowly.)"""
    low, high = 0, len(documents) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if documents[middle] <= at else (low, middle)
    return documents[low], documents[high]
