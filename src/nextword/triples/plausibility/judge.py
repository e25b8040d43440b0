"""The network of `plausibility`: from the evidence on a triple to the log-odds that it is true.

It is a panel of K small networks, trained side by side. Each leaves out one group of the examples,
so that every example has a verdict from a network that never saw it.
"""

import math
from typing import Annotated

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.conversion import Limits
from nextword.base.learner import Batch, Learner, Plan
from nextword.base.settings import BaseSettings, Count, Natural, Positive, Seed
from nextword.data.graph.names import Indices, Triples
from nextword.metrics.ranking import Scores
from nextword.triples.plausibility.folds import Examples
from nextword.triples.schedule import Epochs

_RELATION_FEATURES = 16
_CHUNK = 4096


class Settings(BaseSettings):
    # Fixes the folds, the negatives and the first weights, and is the seed of its own bases.
    seed: Seed = 0
    # The bases are trained again without each of this many parts of the training triples.
    folds: Annotated[int, Limits(ge=2, le=20)] = 5
    # The network learns from about this many true triples.
    max_triples: Count = 30_000
    # Complex numbers in a vector of its own `complex` base.
    dim: Count | None = None
    # Passes of its own bases over the training triples.
    base_epochs: Count | None = None
    # Units in each hidden layer.
    hidden: Count = 64
    # Passes of the network over its examples.
    max_epochs: Count = 8
    # Further passes over the validation split, where it has false triples.
    tuning_epochs: Natural = 10
    # Examples in a step.
    batch_size: Count = 512
    # AdamW's.
    learning_rate: Positive = 0.01


class Layer(nn.Module):
    """K linear layers: (K, n, inputs) -> (K, n, outputs)."""

    def __init__(self, copies: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(copies, inputs, outputs) / math.sqrt(2 * inputs))
        self.bias = nn.Parameter(torch.zeros(copies, 1, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, inputs, self.weight)


class Judge(nn.Module):
    mean: Tensor
    spread: Tensor
    slope: Tensor
    offsets: Tensor

    def __init__(self, copies: int, features: int, relations: int, hidden: int) -> None:
        super().__init__()
        self.relation = nn.Parameter(0.1 * torch.randn(copies, 2 * relations, _RELATION_FEATURES))
        self.read = Layer(copies, features + _RELATION_FEATURES, hidden)
        self.one_way = Layer(copies, hidden, 1)
        self.weigh = Layer(copies, 2 * hidden, hidden)
        self.verdict = Layer(copies, hidden, 1)
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.register_buffer("slope", torch.ones(()))
        self.register_buffer("offsets", torch.zeros(relations))

    def reading(self, evidence: Tensor, relations: Tensor) -> Tensor:
        """(K, n, hidden), from one direction of n triples."""
        # asinh keeps a score that is far out of range from swamping the rest.
        scaled = torch.asinh((evidence - self.mean) / self.spread).expand(
            len(self.relation), -1, -1
        )
        relation = self.relation.index_select(1, relations)
        return functional.silu(self.read(torch.cat([scaled, relation], dim=2)))

    def forward(self, evidence: Tensor, relations: Tensor) -> Tensor:
        """Logits (K, n, 3): from both directions together, and from each one alone."""
        forward = self.reading(evidence[:, 0], relations)
        backward = self.reading(evidence[:, 1], relations + len(self.offsets))
        both = self.verdict(functional.silu(self.weigh(torch.cat([forward, backward], dim=2))))
        return torch.cat([both, self.one_way(forward), self.one_way(backward)], dim=2)

    @torch.no_grad()
    def rank(self, evidence: Scores, relations: Indices) -> Tensor:
        """Log-odds from one direction alone, which is all that ranking can afford."""
        chunks = (torch.tensor(column).split(_CHUNK) for column in (evidence, relations))
        readings = (self.reading(*chunk) for chunk in zip(*chunks, strict=True))
        return torch.cat([self.one_way(reading).mean(0)[:, 0] for reading in readings])

    @torch.no_grad()
    def logits(self, triples: Triples, evidence: Scores, groups: Indices | None) -> Tensor:
        """The panel's mean, or for each triple the word of the network that left its group out."""
        chunks = (torch.tensor(column).split(_CHUNK) for column in (evidence, triples[:, 1]))
        logits = torch.cat([self(*chunk)[..., 0] for chunk in zip(*chunks, strict=True)], dim=1)
        return logits.mean(0) if groups is None else logits[groups, np.arange(len(groups))]

    def probabilities(
        self, triples: Triples, evidence: Scores, groups: Indices | None = None
    ) -> NDArray[np.float64]:
        log_odds = self.slope * self.logits(triples, evidence, groups) + self.offsets[triples[:, 1]]
        return log_odds.double().sigmoid().numpy()

    def calibrate(self, examples: Examples) -> None:
        """Fit one slope, and an offset for each relation that is drawn towards a shared one."""
        from scipy.sparse import csr_array, hstack
        from sklearn.linear_model import LogisticRegression

        logits = self.logits(examples.triples, examples.evidence, examples.group).numpy()
        size = len(logits)
        places = np.arange(size), examples.triples[:, 1]
        relations = csr_array((np.full(size, 0.3), places), shape=(size, len(self.offsets)))
        inputs = hstack([csr_array(logits[:, None]), relations])
        fitted = LogisticRegression(max_iter=500).fit(inputs, examples.true, examples.weight)
        self.slope.fill_(max(fitted.coef_[0, 0], 0.01))
        self.offsets.copy_(torch.from_numpy(0.3 * fitted.coef_[0, 1:] + fitted.intercept_))


class Training(Learner):
    """Learns from `examples`. Then `checked` ones, which people judged, fill most of each batch."""

    module: Judge

    def __init__(
        self, examples: Examples, checked: Examples | None, relations: int, settings: Settings
    ) -> None:
        self.examples, self.checked, self.settings = examples, checked, settings
        torch.manual_seed(settings.seed)
        self.module = Judge(settings.folds, examples.evidence.shape[2], relations, settings.hidden)
        spread, mean = torch.std_mean(torch.from_numpy(examples.evidence), (0, 1))
        self.module.mean.copy_(mean)
        self.module.spread.copy_(spread + 0.1)
        self.epochs = Epochs(len(examples.true), settings.batch_size, settings.seed)
        per_epoch = self.epochs.per_epoch
        steps = self.first_steps = settings.max_epochs * per_epoch
        if checked:
            self.tuning = Epochs(len(checked.true), settings.batch_size, settings.seed)
            steps += settings.tuning_epochs * self.tuning.per_epoch
        self.plan = Plan(settings.seed, steps, per_epoch, per_epoch)

    def batch(self, update: int, rank: int, world: int) -> Batch:
        rows = self.epochs.take(update, rank, world)
        examples = self.examples.take(rows)
        if self.checked and update >= self.first_steps:
            checked = self.checked.take(self.tuning.take(update - self.first_steps, rank, world))
            # The made-up ones keep it from forgetting what an absurd triple looks like.
            examples = Examples.join([checked, examples.take(np.arange(len(rows))[::4])])
        return tuple(map(torch.from_numpy, examples))

    def loss(self, batch: Batch) -> Tensor:
        triples, evidence, true, weight, group = batch
        logits = self.module(evidence, triples[:, 1])  # (K, n, 3)
        taught = group != torch.arange(len(logits), device=self.device)[:, None]
        targets, weights = true[:, None].expand_as(logits).float(), (weight * taught)[..., None]
        return functional.binary_cross_entropy_with_logits(logits, targets, weights)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights, rate = self.module.parameters(), self.settings.learning_rate
        return [torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)]

    def rate(self, step: int) -> float:
        if step < self.first_steps:
            return min(1.0, 2 * (1 - step / self.first_steps))
        return 0.7 * (self.plan.steps - step) / (self.plan.steps - self.first_steps)
