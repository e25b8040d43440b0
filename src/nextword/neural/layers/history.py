"""A vector for each of the latest tokens of a batch of texts."""

from typing import Any

import torch
from torch import Tensor

from nextword.base.models import State


class History(State):
    """`older` and then `recent`, both (texts, tokens, width).

    Texts that began alike share one row of `older`, so a beam does not copy its long context. In
    training, `older` is from earlier updates, and no gradient is worked out for it.
    """

    # Recent vectors join the older ones, and the oldest go, once there are this many.
    SLACK = 32

    def __init__(self, older: Tensor, recent: Tensor | None = None) -> None:
        self.older, self.recent = older, older[:, :0] if recent is None else recent
        super().__init__(self.older, self.recent)

    def __getitem__(self, rows: Any) -> "History":
        return History(self.older if len(self.older) == 1 else self.older[rows], self.recent[rows])

    @property
    def length(self) -> int:
        return self.older.shape[1] + self.recent.shape[1]

    def latest(self, count: int) -> Tensor:
        whole = torch.cat([self.older.expand(len(self.recent), -1, -1), self.recent], 1)
        return whole[:, max(0, self.length - count) :]

    def extended(self, vectors: Tensor, keep: int) -> "History":
        """With `vectors` added, after at least `keep` of those that it has."""
        # A single text joins them early, to leave room for a beam that starts from it.
        if self.recent.shape[1] >= (self.SLACK if len(self.recent) > 1 else self.SLACK // 2):
            return History(self.latest(keep), vectors)
        return History(self.older, torch.cat([self.recent, vectors], 1))

    def products(self, queries: Tensor) -> list[Tensor]:
        """Of (texts, queries, width) with the older vectors, and with the recent ones."""
        older = self.older[0] if len(self.older) == 1 else self.older
        return [queries @ older.mT, queries @ self.recent.mT]
