"""Training `path-net`, and opening a trained one."""

import math

import numpy as np
import torch
from torch import Tensor

from nextword.base.learner import Batch, Learner, Plan
from nextword.data.graph.stored import Facts
from nextword.store import gpu
from nextword.store.job import Job
from nextword.store.results import Result, damaged
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights
from nextword.triples.path_net.answers import Answers
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.fused import FusedLoss
from nextword.triples.path_net.model import PathNet, on_device
from nextword.triples.path_net.questions import Rounds
from nextword.triples.path_net.settings import Settings, choose
from nextword.triples.path_net.weights import Shape
from nextword.triples.schedule import Validation

_CURVE_POINTS = 8
_WARM_UP_STEPS = 20


class Training(Learner):
    module: PathNet

    def __init__(self, facts: Facts, settings: Settings, threads: int) -> None:
        self.settings, self.threads, self.chosen = settings, threads, choose(settings, facts)
        chosen, seed, edges = self.chosen, settings.seed, facts.edges()
        shape = Shape(chosen.depth, chosen.dim, chosen.frontier, chosen.shortlist)
        self.module = PathNet(facts.relations, shape, seed)
        pairs = chosen.hide == "pairs"
        self.rounds = Rounds(edges, chosen.rounds, settings.batch_size, pairs, seed)
        self.answers, self.validation = Answers(self.module, edges, threads), Validation(facts)
        steps = math.ceil(chosen.max_epochs * self.rounds.per_epoch)
        every = math.ceil(steps / _CURVE_POINTS)
        self.plan = Plan(seed, steps, self.rounds.per_epoch, every, clip=1.0, replayable=False)
        self.placed: tuple[Fans, Fans] | None = None

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        self.fused = None if gpu.used(device) else FusedLoss(self.answers)
        if self.fused:  # PyTorch's idle threads would spin on the cores that the searches need
            torch.set_num_threads(1)

    def batch(self, update: int, rank: int, world: int) -> Batch:
        return tuple(map(torch.from_numpy, self.rounds.take(update, rank, world)))

    def loss(self, batch: Batch) -> Tensor:
        fans = self.rounds.fans
        if self.fused:
            return self.fused(fans, *batch)
        if not self.placed or self.placed[0] is not fans:
            self.placed = fans, on_device(fans, self.device)
        return self.module.loss(self.placed[1], *batch)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.chosen.learning_rate, self.settings.weight_decay
        parameters = self.module.parameters()
        return [torch.optim.AdamW(parameters, rate, (0.9, 0.99), weight_decay=decay, fused=True)]

    def rate(self, step: int) -> float:
        return min((step + 1) / _WARM_UP_STEPS, 1 - step / self.plan.steps)

    def validate(self) -> dict[str, float]:
        return self.validation(self.answers)


def train(facts: Facts, settings: Settings, job: Job) -> None:
    training = Training(facts, settings, job.runtime.threads)
    job.draft.settings.update(training.chosen._asdict())
    job.services.fit(training)
    save_weights(training.module, job.draft)


def load(result: Result, runtime: Runtime) -> Answers:
    runtime.use_torch()
    facts, shape = Facts.load(result), Shape._make(map(result.settings.get, Shape._fields))
    # The compiled search trusts these sizes.
    if not all(isinstance(size, int) and size > 0 for size in shape):
        raise damaged(result.path, "its settings cannot be read")
    module = PathNet(facts.relations, shape)
    load_weights(module, result)
    model = Answers(module, facts.edges(), runtime.threads)
    model.score_tails(*np.zeros((2, 1), np.int64))  # so that no question waits for the compiler
    return model
