"""A scorer on held-out windows: how well it ranks them, and what its scores are worth."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nextword.base.errors import NextwordError
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN
from nextword.neural.vectors.window.scorers import Scorer

_GROUP, _RIVALS = 64, 64


class Calibration(NamedTuple):
    """log P(word | window) / P(word) = scale * score + tilt * log count(word) + a constant."""

    scale: float
    tilt: float

    def evidence(
        self, scores: NDArray[np.float32], counts: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        evidence: NDArray[np.float64] = self.scale * scores + self.tilt * _log(counts)
        return evidence


def windows_at(text: Tokens, middles: NDArray[np.int64], side: int) -> Ids:
    """The window around each of `middles`, with `UNKNOWN` beyond its document's edges."""
    document = np.searchsorted(text.documents, middles, side="right")[:, None]
    places = middles[:, None] + np.arange(-side, side + 1)
    inside = (text.documents[document - 1] <= places) & (places < text.documents[document])
    windows: Ids = np.where(inside, text.ids[places.clip(0, len(text) - 1)], UNKNOWN)
    return windows


class HeldOut:
    """Up to `size` windows of `text` around known words, evenly spread, and their rivals.

    Rivals are drawn in two ways: evenly from the vocabulary, as in the 2008 paper, and by their
    counts, which is harder because a word's frequency then says nothing.
    """

    def __init__(self, text: Tokens, counts: NDArray[np.int64], side: int, size: int) -> None:
        middles = np.linspace(0, len(text) - 1, min(size, len(text))).round().astype(np.int64)
        middles = middles[text.ids[middles] > END]
        words = END + 1 + np.flatnonzero(counts[END + 1 :])
        if not len(middles) or not len(words):
            raise NextwordError(
                "A split of the corpus has no known word, so no window can be ranked."
            )
        self.windows = torch.tensor(windows_at(text, middles, side))
        self.counts = counts
        random = np.random.default_rng(0)
        shape = (-(-len(middles) // _GROUP), _RIVALS)
        self.even = torch.tensor(random.choice(words, shape))
        self.by_count = torch.tensor(
            random.choice(words, shape, p=counts[words] / counts[words].sum())
        )

    def accuracies(self, scorer: Scorer) -> dict[str, float]:
        """How often the true word scores above a rival. A tie counts half."""
        draws = {"ranking_accuracy": self.even, "ranking_accuracy_by_frequency": self.by_count}
        accuracies = {}
        for name, rivals in draws.items():
            words, scores = self._scores(scorer, rivals)
            wins = (scores[:, :1] - scores[:, 1:]).sign() * (words[:, :1] != words[:, 1:])
            accuracies[name] = (1 + wins.double().mean().item()) / 2
        return accuracies

    def calibrate(self, scorer: Scorer) -> Calibration:
        """The calibration under which the true words are likeliest among their rivals."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        words, scores = self._scores(scorer, self.by_count)
        clues = np.stack([scores.numpy(), _log(self.counts[words.numpy()])], -1)

        def cost(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            """A standard normal prior keeps the weights finite if every window is ranked right."""
            chances = log_softmax(clues @ weights, axis=1)  # (windows, 1 + rivals)
            slopes = np.exp(chances).ravel() @ clues.reshape(-1, 2) - clues[:, 0].sum(0)
            return weights @ weights / 2 - chances[:, 0].sum(), slopes + weights

        return Calibration(*minimize(cost, [1, 0], jac=True, method="L-BFGS-B").x.tolist())

    @torch.no_grad()
    def _scores(self, scorer: Scorer, rivals: Tensor) -> tuple[Tensor, Tensor]:
        """The words and their scores, as (windows, 1 + rivals) with the true word first."""
        device = scorer.features.device
        words, scores = [], []
        for windows, shared in zip(self.windows.split(_GROUP), rivals, strict=True):
            scores.append(torch.cat(scorer(windows[None].to(device), shared[None].to(device)), -1))
            words.append(
                torch.cat([windows[:, scorer.side, None], shared.expand(len(windows), -1)], 1)
            )
        return torch.cat(words), torch.cat(scores, 1)[0].float().cpu()


def _log(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.log(np.maximum(counts, 1), dtype=np.float64)
