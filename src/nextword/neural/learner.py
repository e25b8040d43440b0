"""How the neural language models are trained: their batches, optimizers and schedule."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from nextword.base.learner import Batch, Learner, Plan, in_one_process
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.embedding import Embedding, RowRMSprop
from nextword.neural.network import Network
from nextword.neural.spans import Spans, SpanSampler
from nextword.neural.validation import Validation
from nextword.store import gpu

# Neighbouring words share most of their history, so a batch is made of runs of this length.
RUN_LENGTH = 16
# Word vectors take steps this many times as long as the other weights, as each is seldom used.
TABLE_RATE = 3.0
WARM_UP = 0.02
VALIDATION_TOKENS = 2**14


@dataclass(frozen=True)
class Schedule:
    seed: int
    max_epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    patience: int


class ScheduledLearner(Learner):
    """AdamW for the layers and row-wise RMSprop for the tables, at a rate that falls to zero.

    With no validation split, every epoch is run and the last weights are kept.
    """

    def __init__(
        self, module: nn.Module, data: Corpus, schedule: Schedule, steps_per_epoch: int
    ) -> None:
        self.module, self.data, self.schedule = module, data, schedule
        self.validates = len(data.split("valid")) > 0
        self.tables = [part for part in module.modules() if isinstance(part, Embedding)]
        steps = schedule.max_epochs * steps_per_epoch
        # Once an epoch, but often enough in a run of few epochs to draw a curve.
        points = -(-6 // schedule.max_epochs)
        self.plan = Plan(
            seed=schedule.seed,
            steps=steps,
            steps_per_epoch=steps_per_epoch,
            validate_every=-(-steps_per_epoch // points),
            monitor="valid_perplexity" if self.validates else None,
            patience=schedule.patience * points if self.validates else None,
            mixed_precision=True,
        )

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        for table in self.tables:  # a GPU would have to wait for the number of distinct rows
            table.sparse = not gpu.used(device) and in_one_process()

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.schedule.learning_rate, self.schedule.weight_decay
        tables = [table.weight for table in self.tables]
        rest = [p for p in self.module.parameters() if not any(p is table for table in tables)]
        groups = [
            {"params": [p for p in rest if p.ndim > 1], "weight_decay": decay},
            {"params": [p for p in rest if p.ndim <= 1], "weight_decay": 0.0},
        ]
        return [
            torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True),
            RowRMSprop(tables, rate * TABLE_RATE, decay / TABLE_RATE),
        ]

    def trained(self) -> nn.Module:
        """The network to save, once the loop has run."""
        return self.module

    def rate(self, step: int) -> float:
        rising = (step + 1) / (WARM_UP * self.plan.steps)
        return min(rising, 1.0) * (1 - step / self.plan.steps)


class NetworkLearner(ScheduledLearner):
    """Cross-entropy of the next word."""

    module: Network

    def __init__(
        self, network: Network, data: Corpus, schedule: Schedule, updates: int = 1
    ) -> None:
        self.batches = SpanSampler(
            data.split("train"),
            network.encoder.history,
            RUN_LENGTH,
            schedule.batch_size,
            schedule.seed,
            updates,
        )
        super().__init__(network, data, schedule, self.batches.steps_per_epoch)
        self.plan = replace(self.plan, updates=updates)

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        size = max(VALIDATION_TOKENS, len(self.batches.text) // 256)
        if self.validates:
            self.validation = Validation(self.data, self.module.encoder.history, size, device)

    def batch(self, update: int, rank: int, world: int) -> Batch:
        spans = self.batches.cut(update, rank, world)
        return *spans, *self.module.output.room(spans)

    def loss(self, batch: Batch) -> Tensor:
        ids, reach, *room = batch
        return self.module.loss(Spans(ids, reach), *room)

    def validate(self) -> dict[str, float]:
        if not self.validates:
            return {}
        return {"valid_perplexity": self.validation.perplexity(self.module)}
