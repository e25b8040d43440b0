"""Training and scoring examples, cut on the device from a flat array of tokens."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.neural.shuffle import Shuffle

# The share of training runs that see nothing before their own sentence. `score` and `predict`
# start afresh at each line, which a corpus of long documents would never teach.
FRESH = 0.05
# Cutting takes dozens of small kernels, so it is done for many steps at once.
_RUNS_AHEAD = 2**13


class Spans(NamedTuple):
    """Runs of consecutive words to predict, each after the history that its first word needs.

    A word may look back `reach` tokens: to the start of its document, and at the `END` before
    that. Whatever lies further back is absent, and counts as a vector of zeros.
    """

    ids: Tensor  # (runs, history + length)
    reach: Tensor  # (runs, length), 1 or more

    @property
    def length(self) -> int:
        return self.reach.shape[1]

    @property
    def targets(self) -> Tensor:
        """(runs x length,)"""
        return self.ids[:, -self.length :].flatten()

    def recent(self, size: int) -> Tensor:
        """The ids that windows of `size` words cover: (runs, size + length - 1)."""
        return self.ids[:, -self.length - size : -1]

    def shifted(self, features: Tensor) -> Iterator[Tensor]:
        """From features of `recent(size)`, those 1, 2 and more words back: (runs, length, dim)."""
        size = features.shape[1] - self.length + 1
        for back in range(1, size + 1):
            yield features.narrow(1, size - back, self.length) * (self.reach >= back)[..., None]

    def windows(self, features: Tensor) -> Tensor:
        """The same as (runs x length, size, dim)."""
        return torch.stack(list(self.shifted(features)), 2).flatten(0, 1)


class DeviceText:
    """A text on a device. On the CPU it is the caller's array, so a memory map stays one."""

    def __init__(self, text: Tokens, device: torch.device) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The given NumPy array is not writable")
            self.ids = torch.from_numpy(np.ascontiguousarray(text.ids)).to(device)
            self.documents = torch.from_numpy(np.ascontiguousarray(text.documents)).to(device)

    def __len__(self) -> int:
        return len(self.ids)

    def cut(self, starts: Tensor, history: int, length: int) -> Spans:
        """The runs that begin at `starts`. One that passes the text's end goes on at its start."""
        places = starts[:, None] + torch.arange(-history, length, device=starts.device)
        ids = torch.where(places < 0, END, self.ids[places % len(self)]).long()
        own = places[:, history:] % len(self)
        opening = self.documents[torch.searchsorted(self.documents, own, right=True) - 1]
        return Spans(ids, own - opening + 1)

    def in_order(self, history: int, length: int, runs: int) -> Iterator[Spans]:
        """The whole text, `runs` runs at a time. The last run may hold surplus words."""
        for first in range(0, len(self), runs * length):
            stop = min(first + runs * length, len(self))
            yield self.cut(
                torch.arange(first, stop, length, device=self.ids.device), history, length
            )


class SpanSampler:
    """Every token once an epoch, in runs of `length`, in an order set by the seed and the epoch."""

    def __init__(self, text: Tokens, history: int, length: int, size: int, seed: int) -> None:
        self.text, self.history, self.seed = text, history, seed
        self.length = min(length, size)
        self.runs = size // self.length
        self.count = -(-len(text) // self.length)
        self.steps_per_epoch = -(-self.count // self.runs)

    def prepare(self, device: torch.device) -> None:
        self.source = DeviceText(self.text, device)
        self.epoch, self.ready = -1, range(0)

    def cut(self, step: int, rank: int = 0, world: int = 1) -> Spans:
        """Process `rank`'s share of the batch of `step`."""
        epoch, within = divmod(step, self.steps_per_epoch)
        if epoch != self.epoch:
            random = np.random.default_rng([self.seed, epoch])
            self.order = Shuffle(self.count, random, self.source.ids.device)
            self.epoch, self.offset, self.ready = epoch, int(random.integers(self.length)), range(0)
        share = -(-self.runs // world)
        first = within * self.runs + rank * share
        if first not in self.ready or first + share > self.ready.stop:
            ahead = min(_RUNS_AHEAD, self.count)
            self.ready = range(first, first + max(share, ahead))
            self.spans = self._cut_runs(self.ready)
        mine = slice(first - self.ready.start, first - self.ready.start + share)
        return Spans(self.spans.ids[mine], self.spans.reach[mine])

    def _cut_runs(self, runs: range) -> Spans:
        starts = self.order.take(runs.start, runs.stop) * self.length + self.offset
        ids, reach = self.source.cut(starts, self.history, self.length)
        period = round(1 / FRESH)
        fresh = slice((period - 1 - runs.start) % period, None, period)
        reach[fresh] = torch.minimum(reach[fresh], self._since_end(ids[fresh]))
        return Spans(ids, reach)

    def _since_end(self, ids: Tensor) -> Tensor:
        """How far back each word's latest `END` is, or more than the history if there is none."""
        places = torch.arange(ids.shape[1], device=ids.device)
        latest = torch.where(ids == END, places, -1).cummax(1).values
        return (places[1:] - latest[:, :-1])[:, -self.length :]
