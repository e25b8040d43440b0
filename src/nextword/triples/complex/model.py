"""ComplEx (Trouillon et al. 2016), with the inverse relations and N3 penalty of Lacroix et al.
(2018) and the relation prediction of Chen et al. (2021).

An entity and a relation are vectors of complex numbers, and a triple scores Re <h, r, conj(t)>.
"""

import math
from bisect import bisect
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.learner import Batch, Learner, in_one_process
from nextword.base.matrices import linear
from nextword.base.models import TripleModel
from nextword.base.settings import BaseSettings, Count, NonNegative, Positive, Seed
from nextword.data.graph.edges import sorted_once
from nextword.data.graph.names import Indices
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores
from nextword.store import gpu
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights
from nextword.triples.candidates import TripleSampler, corrections
from nextword.triples.complex.adagrad import Adagrad
from nextword.triples.schedule import Validation, epoch_plan, falling_rate
from nextword.triples.symmetry import dense_and_symmetric, penalised


class Settings(BaseSettings):
    # Fixes the first weights, the order of the triples and the negatives.
    seed: Seed = 0
    # Complex numbers in a vector.
    dim: Count | None = None
    # Passes over the training triples. The learning rate falls to zero by the last.
    max_epochs: Count | None = None
    # Triples in a step. Each is asked in both directions.
    batch_size: Count | None = None
    # Random entities that a step ranks beside those of its own triples.
    negatives: Count | None = None
    # Adagrad's.
    learning_rate: Positive | None = None
    # The weight of the N3 penalty.
    penalty: NonNegative | None = None
    # The weight of predicting the relation from the head and the tail.
    relation_weight: NonNegative | None = None
    # Relations whose triples pay no penalty. With none given, the dense symmetric ones.
    spared: tuple[str, ...] | None = None
    # Stop after this many validations with no gain, and keep the best weights, not the last.
    patience: Count | None = None


def product(a: Tensor, b: Tensor, conjugate_a: bool = False) -> Tensor:
    """Complex vectors are stored as their real parts, and then their imaginary parts."""
    (a_re, a_im), (b_re, b_im) = a.chunk(2, dim=-1), b.chunk(2, dim=-1)
    a_im = -a_im if conjugate_a else a_im
    return torch.cat([a_re * b_re - a_im * b_im, a_re * b_im + a_im * b_re], dim=-1)


def cubed_moduli(a: Tensor) -> Tensor:
    real, imaginary = a.chunk(2, dim=-1)
    squares = real.square() + imaginary.square()
    # Several times as fast as a power of 1.5. The root's slope is infinite at 0.
    return (squares * (squares + 1e-30).sqrt()).sum(-1)


class ComplEx(nn.Module, TripleModel):
    def __init__(self, entities: int, relations: int, dim: int) -> None:
        super().__init__()
        self.entities = nn.Parameter(torch.empty(entities, 2 * dim))
        self.relations = nn.Parameter(torch.empty(2 * relations, 2 * dim))

    def loss(self, batch: Batch, penalties: Tensor, relation_weight: float) -> Tensor:
        """Of `Questions`. `penalties` has the weight of N3 for the triples of each relation."""
        candidates, chance, heads, relations, tails = batch
        # A sparse gradient updates only the candidates' rows.
        sampled = len(candidates) < len(self.entities) and in_one_process()
        rows = functional.embedding(candidates, self.entities, sparse=sampled)  # (C, 2 dim)
        head, relation, tail = rows[heads], self.relations[relations], rows[tails]  # (Q, 2 dim)

        which_tail = product(head, relation) @ rows.T - corrections(chance, heads, tails)  # (Q, C)
        of_entities, of_relations = cubed_moduli(rows), cubed_moduli(self.relations)
        n3 = of_entities[heads] + of_relations[relations] + of_entities[tails]
        loss = functional.cross_entropy(which_tail, tails)
        if relation_weight:
            which_relation = product(head, tail, conjugate_a=True) @ self.relations.T  # (Q, 2R)
            loss = loss + relation_weight * functional.cross_entropy(which_relation, relations)
        return loss + (penalties[relations] * n3).mean()

    @gpu.scoring
    @torch.no_grad()
    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        questions = product(self.entities[heads], self.relations[relations])
        return linear(questions, self.entities).cpu().numpy()


class Chosen(NamedTuple):
    """The settings that depend on the graph."""

    dim: int
    max_epochs: int
    batch_size: int
    negatives: int
    learning_rate: float
    penalty: float
    relation_weight: float
    spared: tuple[str, ...]


def choose(settings: Settings, facts: Facts) -> Chosen:
    """Fill in the settings that were left open, with no look at the test split."""
    heads, relations, tails = facts.train.T
    size = len(heads)
    # Predicting the relation teaches something only if there are many, and a pair has just one.
    shares = np.unique(relations, return_counts=True)[1] / size
    variety = math.exp(-float(shares @ np.log(shares)))
    pairs = len(sorted_once(heads * facts.entities + tails))
    weight = round(min(1, variety / 16) ** 4, 2) if variety > 5 and pairs > 0.75 * size else 0.0
    weight = weight if settings.relation_weight is None else settings.relation_weight
    # An entity with few triples is easy to learn by heart, and is seldom updated.
    each = size / facts.entities
    enough = 50 if facts.entities > 1000 else 20
    penalty = round(min(0.1, 0.01 * (1 + weight) * max(1, enough / each)), 3)
    sparse, large = each < 4, size >= 200_000
    epochs = (18_000 if sparse else 13_000 if large else 8000) / math.sqrt(size)
    return Chosen(
        dim=settings.dim or (64, 512, 256, 128)[bisect((1000, 200_000, 1_000_000), size)],
        max_epochs=settings.max_epochs or int(np.clip(epochs, 5, 100)),
        batch_size=settings.batch_size or (512 if large else 256),
        negatives=settings.negatives or int(np.clip(facts.entities // 64, 256, 1024)),
        learning_rate=settings.learning_rate or (0.3 if sparse or large else 0.2),
        penalty=penalty if settings.penalty is None else settings.penalty,
        relation_weight=weight,
        spared=dense_and_symmetric(facts) if settings.spared is None else settings.spared,
    )


class Training(Learner):
    module: ComplEx

    def __init__(self, facts: Facts, settings: Settings) -> None:
        self.chosen = chosen = choose(settings, facts)
        self.module = ComplEx(facts.entities, facts.relations, chosen.dim)
        generator = torch.Generator().manual_seed(settings.seed)
        for table in self.module.parameters():
            nn.init.normal_(table, std=1e-3, generator=generator)
        self.penalties = chosen.penalty * torch.from_numpy(penalised(facts.names, chosen.spared))
        self.batches = TripleSampler(facts, chosen.batch_size, chosen.negatives, settings.seed)
        self.validation = Validation(facts)
        self.plan = epoch_plan(
            settings.seed, chosen.max_epochs, self.batches, self.validation, settings.patience
        )
        self.plan = replace(self.plan, mixed_precision=True)

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        self.penalties = self.penalties.to(device)

    def batch(self, update: int, rank: int, world: int) -> Batch:
        return tuple(map(torch.from_numpy, self.batches.cut(update, rank, world)))

    def loss(self, batch: Batch) -> Tensor:
        return self.module.loss(batch, self.penalties, self.chosen.relation_weight)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        return [Adagrad(self.module.parameters(), self.chosen.learning_rate)]

    def rate(self, step: int) -> float:
        return falling_rate(step, self.plan)

    def validate(self) -> dict[str, float]:
        return self.validation(self.module)


def train(facts: Facts, settings: Settings, job: Job) -> None:
    training = Training(facts, settings)
    job.draft.settings.update(training.chosen._asdict())
    job.services.fit(training)
    save_weights(training.module, job.draft)


def load(result: Result, runtime: Runtime) -> ComplEx:
    device = runtime.use_torch()
    model = ComplEx(result.details["entities"], result.details["relations"], result.settings["dim"])
    load_weights(model, result)
    return gpu.placed(model, device)
