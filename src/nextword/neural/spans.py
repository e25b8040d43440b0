"""Training and scoring examples, cut on the host from a flat array of tokens."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.neural.shuffle import Shuffle
from nextword.store import gpu

# The share of training runs that see nothing before their own sentence. `score` and `predict`
# start afresh at each line, which a corpus of long documents would never teach.
FRESH = 0.05
# Cutting takes dozens of calls, so it is done for many steps at once.
_RUNS_AHEAD = 2**11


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

    def to(self, device: torch.device) -> "Spans":
        return Spans(self.ids.to(device), self.reach.to(device))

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
        if not gpu.used(features.device):
            return torch.stack(list(self.shifted(features)), 2).flatten(0, 1)
        # A few large kernels, in place of several for each place.
        size = features.shape[1] - self.length + 1
        seen = self.reach[..., None] > torch.arange(size, device=features.device)
        return (features.unfold(1, size, 1).mT.flip(2) * seen[..., None]).flatten(0, 1)


def cut_spans(text: Tokens, starts: NDArray[np.int64], history: int, length: int) -> Spans:
    """The runs that begin at `starts`. One that passes the text's end goes on at its start.

    Only those runs are read, so a memory map of any size will do.
    """
    places = starts[:, None] + np.arange(-history, length)
    ids = text.ids.take(places, mode="wrap").astype(np.int64)
    ids[places < 0] = END
    own = places[:, history:] % len(text)
    opening = text.documents[text.documents.searchsorted(own, "right") - 1]
    return Spans(torch.from_numpy(ids), torch.from_numpy(own - opening + 1))


def spans_in_order(text: Tokens, history: int, length: int, runs: int) -> Iterator[Spans]:
    """The whole text, `runs` runs at a time. The last run may hold surplus words."""
    for first in range(0, len(text), runs * length):
        stop = min(first + runs * length, len(text))
        yield cut_spans(text, np.arange(first, stop, length), history, length)


class SpanSampler:
    """Every token once an epoch, in runs of `length`, in an order set by the seed and the epoch.

    A step is `updates` batches of `size` examples.
    """

    def __init__(
        self, text: Tokens, history: int, length: int, size: int, seed: int, updates: int = 1
    ) -> None:
        self.text, self.history, self.seed, self.updates = text, history, seed, updates
        self.length = min(length, size)
        self.runs = size // self.length
        self.count = -(-len(text) // self.length)
        self.steps_per_epoch = -(-self.count // (self.runs * updates))
        self.epoch, self.ready = -1, range(0)

    def cut(self, update: int, rank: int = 0, world: int = 1) -> Spans:
        """Process `rank`'s share of the batch of `update`."""
        epoch, within = divmod(update, self.steps_per_epoch * self.updates)
        share = -(-self.runs // world)
        return self._take(epoch, within * self.runs + rank * share, share)

    def cut_step(self, step: int) -> Spans:
        """All the batches of `step`, end to end."""
        epoch, within = divmod(step, self.steps_per_epoch)
        return self._take(epoch, within * self.runs * self.updates, self.runs * self.updates)

    def _take(self, epoch: int, first: int, runs: int) -> Spans:
        if epoch != self.epoch:
            random = np.random.default_rng([self.seed, epoch])
            self.order = Shuffle(self.count, random)
            self.epoch, self.offset, self.ready = epoch, int(random.integers(self.length)), range(0)
        if first not in self.ready or first + runs > self.ready.stop:
            self.ready = range(first, first + max(runs, min(_RUNS_AHEAD, self.count)))
            self.spans = self._cut_runs(self.ready)
        mine = slice(first - self.ready.start, first - self.ready.start + runs)
        return Spans(self.spans.ids[mine], self.spans.reach[mine])

    def _cut_runs(self, runs: range) -> Spans:
        starts = self.order.take(runs.start, runs.stop) * self.length + self.offset
        ids, reach = cut_spans(self.text, starts, self.history, self.length)
        period = round(1 / FRESH)
        fresh = slice((period - 1 - runs.start) % period, None, period)
        reach[fresh] = torch.minimum(reach[fresh], self._since_end(ids[fresh]))
        return Spans(ids, reach)

    def _since_end(self, ids: Tensor) -> Tensor:
        """How far back each word's latest `END` is, or more than the history if there is none."""
        places = torch.arange(ids.shape[1])
        latest = torch.where(ids == END, places, -1).cummax(1).values
        return (places[1:] - latest[:, :-1])[:, -self.length :]
