"""The softmax over a whole vocabulary, and its sampled estimate (Bengio and Senécal 2008)."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from nextword.base.matrices import linear, log_sum_exp
from nextword.neural.layers.embedding import Embedding
from nextword.neural.network import OutputLayer

# The most logits held at once. In scoring, a CPU holds only as many as stay in its cache.
_MOST_LOGITS, _CACHED_LOGITS = 2**27, 2**19


def log_unigram(counts: NDArray[np.int64]) -> Tensor:
    """Each word's smoothed log-frequency: the best bias for a model that knows nothing else."""
    return torch.tensor(np.log((counts + 0.5) / (counts + 0.5).sum()), dtype=torch.float32)


class Softmax(OutputLayer):
    """P(w) is proportional to exp(predicted . words[w] + bias[w]). `words` may be the encoder's."""

    def __init__(self, words: Embedding, counts: NDArray[np.int64]) -> None:
        super().__init__()
        self.words = words
        self.bias = nn.Parameter(log_unigram(counts))

    def logits(self, predicted: Tensor) -> Tensor:
        return linear(predicted, self.words.table(), self.bias)

    def log_distribution(self, predicted: Tensor) -> Tensor:
        return self.logits(predicted).log_softmax(1)

    def distribution(self, predicted: Tensor) -> NDArray[np.float64]:
        return self.log_distribution(predicted).double().softmax(1).cpu().numpy()

    def probabilities(self, predicted: Tensor) -> Tensor:
        return self.logits(predicted).softmax(1).clamp_(min=torch.finfo(torch.float32).tiny)

    def log_probabilities(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """Scores a slice of the vocabulary at a time, and keeps only each slice's log-sum."""
        tile = _CACHED_LOGITS if predicted.device.type == "cpu" else _MOST_LOGITS
        size = max(tile // len(predicted), 256)
        slices = self.words.weight.split(size), self.bias.split(size)
        sums = torch.empty(len(slices[0]), len(predicted), device=predicted.device)
        for total, words, bias in zip(sums, *slices, strict=True):
            total.copy_(log_sum_exp(linear(predicted, words, bias).float()))
        return self._own_logits(predicted, targets) - sums.logsumexp(0)

    def loss(self, predicted: Tensor, targets: Tensor, *room: int) -> Tensor:
        return -self.estimates(predicted, targets).mean()

    def estimates(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """The targets' log-probabilities, as training sees them."""
        size = max(1, _MOST_LOGITS // len(self.bias))
        if len(predicted) <= size:
            return self._exact(predicted, targets)
        # Each slice's logits are computed again in the backward pass, instead of being kept.
        parts = [
            checkpoint(self._exact, *part, use_reentrant=False, preserve_rng_state=False)
            for part in zip(predicted.split(size), targets.split(size), strict=True)
        ]
        return torch.cat(parts)

    def _exact(self, predicted: Tensor, targets: Tensor) -> Tensor:
        return self.log_distribution(predicted).gather(1, targets[:, None])[:, 0].float()

    def _own_logits(self, predicted: Tensor, targets: Tensor) -> Tensor:
        products = (predicted * self.words(targets)).sum(1, dtype=torch.float32)
        return torch.add(products, self.bias.gather(0, targets))


class SampledSoftmax(Softmax):
    """Trains against `samples` distinct words, which the whole batch shares.

    Word w is among them with chance q[w]. A softmax over the target and the sample, with each
    logit lowered by log q, has the full one's optimum if the words are drawn independently.
    """

    log_chances: Tensor
    odds_against: Tensor

    def __init__(self, words: Embedding, counts: NDArray[np.int64], samples: int) -> None:
        super().__init__(words, counts)
        self.samples = samples
        chances = torch.tensor(inclusion_chances(counts, samples))
        self.register_buffer("log_chances", chances.log().float(), persistent=False)
        self.register_buffer("odds_against", (1 / chances - 1).float(), persistent=False)

    def draw(self) -> Tensor:
        """Ascending ids, by Pareto sampling (Rosén 1997): a fixed number, nearly independent."""
        noise = torch.rand_like(self.odds_against)
        ranks = self.odds_against * noise / (1 - noise)
        return ranks.topk(self.samples, largest=False, sorted=False).indices.sort().values

    def loss(self, predicted: Tensor, targets: Tensor, *room: int) -> Tensor:
        own = self._own_logits(predicted, targets) - self.log_chances[targets]
        return -self._against_sample(predicted, targets, own).mean()

    def estimates(self, predicted: Tensor, targets: Tensor) -> Tensor:
        """With the target's logit left as it is, the sum estimates that of the whole vocabulary."""
        return self._against_sample(predicted, targets, self._own_logits(predicted, targets))

    def _against_sample(self, predicted: Tensor, targets: Tensor, own: Tensor) -> Tensor:
        sample = self.draw()
        # A target takes its own column if it was drawn, and otherwise a spare last one.
        columns = functional.pad(sample, (0, 1))
        place = torch.searchsorted(sample, targets)
        place = torch.where(columns[place] == targets, place, self.samples)[:, None]
        bias = self.bias.gather(0, sample) - self.log_chances[sample]
        bias = functional.pad(bias, (0, 1), value=-math.inf)
        logits = linear(predicted, self.words(columns), bias)  # (examples, samples + 1)
        logits.scatter_(1, place, own[:, None].to(logits.dtype))
        return logits.log_softmax(1).gather(1, place)[:, 0].float()


def softmax_layer(
    words: Embedding, counts: NDArray[np.int64], output: str, samples: int
) -> Softmax:
    """The layer that the settings `output` and `samples` ask for."""
    if output == "sampled" and samples < len(counts):
        return SampledSoftmax(words, counts, samples)
    return Softmax(words, counts)


def inclusion_chances(counts: NDArray[np.int64], samples: int) -> NDArray[np.float64]:
    """Chances that add up to `samples` and go as count ** 0.75, but for a ceiling of 1."""
    weights = (counts + 1.0) ** 0.75
    descending = np.sort(weights)[::-1]
    # With the k commonest words certain, the rest share what is left at this scale.
    scales = (samples - np.arange(samples)) / np.cumsum(descending[::-1])[::-1][:samples]
    chances: NDArray[np.float64] = np.minimum(weights * scales.max(), 1)
    return chances
