"""The network of Hinton (1986), "Learning distributed representations of concepts".

    (6 features of the person, 6 of the relation) -> 12 units -> 6 features -> a softmax over people

The narrow layers force it to find features, such as nationality and generation, that nobody gave
it. Weight decay and noise on the features make those simple enough to fit unseen triples.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.learner import Batch, Learner
from nextword.base.matrices import linear
from nextword.base.models import TripleModel
from nextword.base.settings import BaseSettings, Count, NonNegative, Positive, Seed
from nextword.data.graph.names import Indices
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores, blocks
from nextword.store import gpu
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights
from nextword.triples.candidates import TripleSampler, corrections
from nextword.triples.schedule import Validation, epoch_plan, falling_rate

# A graph with no more entities than this gets the network as Hinton drew it.
_FAMILY_SIZE = 50
_NEGATIVES = 256


class Settings(BaseSettings):
    # Fixes the first weights, the order of the triples and the noise.
    seed: Seed = 0
    # Features of a person, of a relation and of the answer: 6 for a family, otherwise 64.
    dim: Count | None = None
    # Units in the central layer. With none, twice `dim`.
    hidden: Count | None = None
    # Whether to learn to find heads too, by inverse relations. With none, not for a family.
    inverse: bool | None = None
    # What to minimise.
    loss: Literal["cross-entropy", "squared-error"] = "cross-entropy"
    # Passes over the training triples. The learning rate falls to zero by the last.
    max_epochs: Count | None = None
    # Triples in a step.
    batch_size: Count = 256
    # Adam's.
    learning_rate: Positive | None = None
    # The weight of the squared weights, against the loss summed over all training questions.
    weight_decay: NonNegative = 0.15
    # The standard deviation of the noise that training adds to the features.
    noise: NonNegative = 0.2
    # Stop after this many validations with no gain, and keep the best weights, not the last.
    patience: Count | None = None


class FamilyNet(nn.Module, TripleModel):
    """K networks side by side, so that many small splits train in one pass. The first scores."""

    def __init__(self, copies: int, entities: int, relations: int, chosen: "Chosen") -> None:
        super().__init__()
        self.forward_relations = relations
        dim, hidden, known_relations = chosen.dim, chosen.hidden, relations * chosen.directions

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.zeros(copies, *shape))

        self.person, self.relation = weights(entities, dim), weights(known_relations, dim)
        self.central, self.central_bias = weights(hidden, 2 * dim), weights(hidden, 1)
        self.answer, self.answer_bias = weights(dim, hidden), weights(dim, 1)
        self.output, self.output_bias = weights(entities, dim), weights(entities, 1)

    def forward(self, heads: Tensor, relations: Tensor, among: Tensor, noise: float = 0) -> Tensor:
        """Logits (K, C, Q) for (K, Q) questions, over (K, C) candidates."""
        k = torch.arange(len(heads), device=heads.device)[:, None]
        answer = self._answer(k, heads, relations, noise)
        return self.output[k, among] @ answer + self.output_bias[k, among]

    def _answer(self, k: Tensor, heads: Tensor, relations: Tensor, noise: float = 0) -> Tensor:
        """The features (K, dim, Q) that the answers should have."""
        # A row of a table is what a one-hot vector times that table gives.
        features = torch.cat([self.person[k, heads], self.relation[k, relations]], 2).mT
        if noise:
            features = features + noise * torch.randn_like(features[0])  # (K, 2 dim, Q)
        central = functional.silu(self.central @ features + self.central_bias)  # (K, hidden, Q)
        return self.answer @ central + self.answer_bias

    @torch.no_grad()
    def align(self) -> None:
        """Turn a person's features to their principal axes. The next layer turns with them, so no
        answer changes, but one feature now tends to mean one thing."""
        centred = self.person - self.person.mean(1, keepdim=True)
        axes = torch.linalg.eigh(centred.mT @ centred).eigenvectors.flip(2)  # (K, dim, dim)
        for weights in (self.person, self.central[..., : axes.shape[1]]):
            weights.copy_(weights @ axes)

    @gpu.scoring
    @torch.no_grad()
    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        """Log-probabilities. With no inverses, a head scores as it would predict the tail."""
        entities, inverses = self.person.shape[1], self.forward_relations
        direct = relations < self.relation.shape[1]
        if direct.all():
            return self._answers(heads, relations)
        scores = np.empty((len(heads), entities), np.float32)
        scores[direct] = self._answers(heads[direct], relations[direct])
        for relation in np.unique(relations[~direct]):
            rows = np.flatnonzero(relations == relation)
            for block in blocks(entities, entities, "trying every head"):
                everyone = np.arange(entities)[block]
                answers = self._answers(everyone, np.full_like(everyone, relation - inverses))
                scores[rows, block] = answers[:, heads[rows]].T
        return scores

    def _answers(self, heads: Indices, relations: Indices) -> Scores:
        h, r = (torch.as_tensor(ids, device=self.person.device)[None] for ids in (heads, relations))
        answer = self._answer(h.new_zeros(1, 1), h, r)[0].T.contiguous()
        logits = linear(answer, self.output[0], self.output_bias[0, :, 0])
        return np.asarray(torch.log_softmax(logits, 1, out=logits).cpu().numpy())


class Chosen(NamedTuple):
    """The settings that depend on the graph."""

    dim: int
    hidden: int
    inverse: bool
    max_epochs: int
    learning_rate: float

    @property
    def directions(self) -> int:
        return 2 if self.inverse else 1


def choose(settings: Settings, facts: Facts) -> Chosen:
    family = facts.entities <= _FAMILY_SIZE
    dim = settings.dim or (6 if family else 64)
    return Chosen(
        dim=dim,
        hidden=settings.hidden or 2 * dim,
        inverse=not family if settings.inverse is None else settings.inverse,
        max_epochs=settings.max_epochs or int(np.clip(300_000 / len(facts.train), 5, 1000)),
        learning_rate=settings.learning_rate or (0.05 if dim < 16 else 0.01),
    )


class Training(Learner):
    """One network for each of `draws`, which have the same names and as many triples."""

    module: FamilyNet

    def __init__(self, draws: Sequence[Facts], settings: Settings) -> None:
        facts = draws[0]
        self.settings, self.chosen = settings, choose(settings, facts)
        self.module = FamilyNet(len(draws), facts.entities, facts.relations, self.chosen)
        generator = torch.Generator().manual_seed(settings.seed)
        for name, weights in self.module.named_parameters():
            if not name.endswith("bias"):
                start = torch.randn(weights.shape[1:], generator=generator)
                weights.detach().copy_(start / math.sqrt(2 * self.chosen.dim))
        self.draws = [
            TripleSampler(f, settings.batch_size, _NEGATIVES, settings.seed) for f in draws
        ]
        self.validation = Validation(facts)
        self.plan = epoch_plan(
            settings.seed, self.chosen.max_epochs, self.draws[0], self.validation, settings.patience
        )
        self._batch: Batch = ()

    def batch(self, update: int, rank: int, world: int) -> Batch:
        if not self._batch or not self.draws[0].unchanging:
            columns = zip(*(draw.cut(update, rank, world) for draw in self.draws), strict=True)
            self._batch = tuple(torch.from_numpy(np.stack(column)) for column in columns)
        return self._batch

    def loss(self, batch: Batch) -> Tensor:
        among, chance, *questions = batch
        # A batch's inverse questions are its second half.
        asked = questions[0].shape[1] // 2 * self.chosen.directions
        heads, relations, tails = (column[:, :asked] for column in questions)
        logits = self.module(among.gather(1, heads), relations, among, self.settings.noise)
        if among.shape[1] < self.module.person.shape[1]:
            logits = logits - torch.vmap(corrections)(chance, heads, tails).mT
        if self.settings.loss == "cross-entropy":
            # On a GPU, its own mean of a three-dimensional batch is not repeatable.
            return functional.cross_entropy(logits, tails, reduction="none").mean()
        targets = torch.zeros_like(logits).scatter(1, tails[:, None], 1)
        return torch.square(logits.softmax(1) - targets).sum(1).mean() / 2

    def optimizers(self) -> list[torch.optim.Optimizer]:
        questions = len(self.draws) * self.draws[0].examples * self.chosen.directions
        decay = 2 * self.settings.weight_decay / questions
        groups = [
            {"params": [weights], "weight_decay": 0 if name.endswith("bias") else decay}
            for name, weights in self.module.named_parameters()
        ]
        return [torch.optim.Adam(groups, self.chosen.learning_rate, (0.9, 0.99), fused=True)]

    def rate(self, step: int) -> float:
        return falling_rate(step, self.plan)

    def validate(self) -> dict[str, float]:
        return self.validation(self.module)


def train_together(draws: Sequence[Facts], settings: Settings, jobs: Sequence[Job]) -> None:
    training = Training(draws, settings)
    jobs[0].services.fit(training)
    training.module.align()
    together = training.module.state_dict()
    for copy, (facts, job) in enumerate(zip(draws, jobs, strict=True)):
        model = FamilyNet(1, facts.entities, facts.relations, training.chosen)
        model.load_state_dict({name: both[copy, None] for name, both in together.items()})
        job.draft.settings.update(training.chosen._asdict())
        save_weights(model, job.draft)


def train(facts: Facts, settings: Settings, job: Job) -> None:
    train_together([facts], settings, [job])


def load(result: Result, runtime: Runtime) -> FamilyNet:
    device = runtime.use_torch()
    chosen = Chosen(*(result.settings[name] for name in Chosen._fields))
    model = FamilyNet(1, result.details["entities"], result.details["relations"], chosen)
    load_weights(model, result)
    return gpu.placed(model, device)
