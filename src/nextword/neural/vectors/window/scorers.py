"""How well a word fits the middle of a window.

`Mlp` is the network of Collobert and Weston (2008), "A Unified Architecture for Natural Language
Processing". `Bilinear` is the model with position weights of Mnih and Kavukcuoglu (2013),
"Learning Word Embeddings Efficiently with Noise-Contrastive Estimation".

Both read runs of words. A run of `2 * side + n` words holds `n` overlapping windows.
"""

from abc import ABC, abstractmethod
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nextword.store import gpu


class Scorer(nn.Module, ABC):
    """The context of a window is worked out once, and then met with any number of candidates."""

    def __init__(self, words: int, dim: int, side: int) -> None:
        super().__init__()
        self.side = side
        self.features = nn.Parameter(0.1 * torch.randn(words, dim))

    @abstractmethod
    def contexts(self, runs: Tensor) -> Tensor:
        """(..., 2 * side + n) ids -> (..., n, width). Middle words play no part."""

    @abstractmethod
    def candidates(self, words: Tensor) -> Tensor:
        """(..., k) ids -> (..., k, width)."""

    @abstractmethod
    def scores(self, contexts: Tensor, candidates: Tensor) -> Tensor:
        """(..., n, width) and (..., k, width) -> (..., n, k)."""

    @abstractmethod
    def loss(self, true: Tensor, rivals: Tensor) -> Tensor:
        """The mean loss of the scores that `forward` gave."""

    def word_vectors(self) -> Tensor:
        return self.features

    def forward(self, runs: Tensor, rivals: Tensor) -> tuple[Tensor, Tensor]:
        """The scores of the true middle words, and of the rivals that a group of runs shares."""
        contexts = self.contexts(runs).flatten(1, 2)  # (groups, windows, width)
        middles = self.candidates(runs[..., self.side : -self.side].flatten(1))
        true = self.scores(contexts.unsqueeze(2), middles.unsqueeze(2))[..., 0]
        # A CPU takes one group at a time, whose scores then stay in its cache.
        size = len(runs) if gpu.used(runs.device) else 1
        groups = zip(contexts.split(size), self.candidates(rivals).split(size), strict=True)
        return true, torch.cat([self.scores(*own) for own in groups])  # (groups, windows, 1 and k)


class Mlp(Scorer):
    """score = output . hardtanh(W [the features of the window's words] + bias)."""

    def __init__(self, words: int, dim: int, side: int, hidden: int) -> None:
        super().__init__(words, dim, side)
        # In the straight part of hardtanh, a context cannot change the order of candidates, and
        # small random weights stay there for long. So units start at its corner, in opposite
        # pairs, where the score is minus a distance between the word and the sum of its context.
        axes = nn.init.orthogonal_(torch.empty((hidden + 1) // 2, dim))
        axes = torch.cat([axes, -axes])[:hidden]
        # W is held in two parts, for the words around the middle and for the middle itself.
        self.around = nn.Parameter(-axes.repeat(1, 2 * side) / (2 * side) ** 0.5)
        self.middle = nn.Parameter(axes.clone())
        self.bias = nn.Parameter(torch.full((1, hidden), -1.0))
        self.output = nn.Parameter(torch.full((1, hidden), -0.5))

    def contexts(self, runs: Tensor) -> Tensor:
        windows = runs.unfold(-1, 2 * self.side + 1, 1)
        around = torch.cat([windows[..., : self.side], windows[..., -self.side :]], -1)
        return F.linear(F.embedding(around, self.features).flatten(-2), self.around, self.bias[0])

    def candidates(self, words: Tensor) -> Tensor:
        return F.linear(F.embedding(words, self.features), self.middle)

    def scores(self, contexts: Tensor, candidates: Tensor) -> Tensor:
        hidden = F.hardtanh(contexts.unsqueeze(-2) + candidates.unsqueeze(-3))
        return hidden @ self.output[0]

    def loss(self, true: Tensor, rivals: Tensor) -> Tensor:
        """The true word should beat each rival by a margin of 1."""
        return F.relu(1 - true + rivals).mean()


class Bilinear(Scorer):
    """score = (the sum over positions of weights * features) . the middle word's target."""

    def __init__(self, words: int, dim: int, side: int) -> None:
        super().__init__(words, dim, side)
        self.targets = nn.Parameter(0.1 * torch.randn(words, dim))
        self.positions = nn.Parameter(torch.full((2 * side, dim), 0.5 / side))

    def contexts(self, runs: Tensor) -> Tensor:
        features = F.embedding(runs, self.features)  # (..., 2 * side + n, dim)
        n = runs.shape[-1] - 2 * self.side
        terms = (
            weights * features.narrow(-2, position + (position >= self.side), n)
            for position, weights in enumerate(self.positions)
        )
        total: Tensor = reduce(torch.add, terms)
        return total

    def candidates(self, words: Tensor) -> Tensor:
        return F.embedding(words, self.targets)

    def scores(self, contexts: Tensor, candidates: Tensor) -> Tensor:
        return contexts @ candidates.mT

    def loss(self, true: Tensor, rivals: Tensor) -> Tensor:
        """The cross-entropy of picking the true word from among its rivals."""
        return -torch.cat([true, rivals], -1).log_softmax(-1)[..., 0].mean()

    def word_vectors(self) -> Tensor:
        """What a word adds to a context, on average, plus its target: two views beat either."""
        weights = self.positions.mean(0)
        return self.features * weights / weights.abs().mean() + self.targets
