"""A network that gives the probability that a triple is true.

It is a stack in the sense of Wolpert (1992). It reads what base models say of the triple in both
directions, and learns how far to trust them from triples that they were not trained on, set against
hard negatives. Its output is then calibrated as by Platt (1999), on examples that it has not seen.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from nextword.graph.corruption import Corrupter
from nextword.graph.names import Indices, Triples
from nextword.graph.ranking import Scores
from nextword.graph.stored import Facts
from nextword.relations.evidence import Evidence, Rows, width
from nextword.relations.folds import Examples, Recipe, folds, negatives
from nextword.relations.schedule import Epochs, falling_rate
from nextword.store.job import Job, Services
from nextword.store.learner import Learner, Plan
from nextword.store.models import TripleModel
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.settings import BaseSettings, Count, Positive, Seed
from nextword.store.weights import load_weights, save_weights

# To rank, the network reorders this many of the bases' favourite answers.
_SHORTLIST = 100
_RELATION_FEATURES = 16


class Settings(BaseSettings, frozen=True):
    # Fixes the folds, the negatives and the first weights, and is the seed of its own bases.
    seed: Seed = 0
    # The bases are trained again without each of this many parts of the training triples.
    folds: Annotated[int, msgspec.Meta(ge=2, le=100)] = 5
    # The network learns from about this many true triples. Folds beyond them are not trained.
    max_triples: Count = 20_000
    # Complex numbers in a vector of its own `complex` base.
    dim: Count | None = None
    # Passes of that base over the training triples.
    base_epochs: Count | None = None
    # Units in each hidden layer.
    hidden: Count = 64
    # Passes of the network over its examples.
    max_epochs: Count = 12
    # Examples in a step.
    batch_size: Count = 512
    # AdamW's.
    learning_rate: Positive = 0.01


class Judge(nn.Module):
    mean: Tensor
    spread: Tensor
    slope: Tensor
    offsets: Tensor

    def __init__(self, features: int, relations: int, hidden: int) -> None:
        super().__init__()
        self.relation = nn.Embedding(2 * relations, _RELATION_FEATURES)
        nn.init.normal_(self.relation.weight, std=0.1)
        self.read = nn.Sequential(nn.Linear(features + _RELATION_FEATURES, hidden), nn.SiLU())
        self.one_way = nn.Sequential(nn.Linear(hidden, hidden), nn.SiLU(), nn.Linear(hidden, 1))
        self.verdict = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.SiLU(), nn.Linear(hidden, 1))
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.register_buffer("slope", torch.ones(()))
        self.register_buffer("offsets", torch.zeros(relations))

    def reading(self, evidence: Tensor, relations: Tensor) -> Tensor:
        # asinh keeps a score that is far out of range from swamping the rest.
        scaled = torch.asinh((evidence - self.mean) / self.spread)
        reading: Tensor = self.read(torch.cat([scaled, self.relation(relations)], dim=-1))
        return reading

    def forward(self, evidence: Tensor, relations: Tensor) -> Tensor:
        """Logits (triples, 3): from both directions together, and from each one alone."""
        directions = torch.stack([relations, relations + len(self.offsets)], dim=1)
        reading = self.reading(evidence, directions)  # (triples, 2, hidden)
        return torch.cat([self.verdict(reading.flatten(1)), self.one_way(reading)[..., 0]], dim=1)

    @torch.no_grad()
    def log_odds(self, triples: Triples, evidence: Scores) -> Scores:
        """That each triple is true, as calibrated."""
        inputs = torch.tensor(evidence).split(4096), torch.tensor(triples[:, 1]).split(4096)
        logits = [
            self.slope * self(e, r)[:, 0] + self.offsets[r] for e, r in zip(*inputs, strict=True)
        ]
        return torch.cat(logits).numpy()

    def probabilities(self, triples: Triples, evidence: Scores) -> NDArray[np.float64]:
        return torch.from_numpy(self.log_odds(triples, evidence)).double().sigmoid().numpy()

    def calibrate(self, examples: Examples) -> None:
        """Fit one slope, and an offset for each relation that is drawn towards a shared one."""
        from scipy.sparse import csr_array, hstack
        from sklearn.linear_model import LogisticRegression

        if len(set(examples.true)) < 2:
            return
        size, logits = len(examples.true), self.log_odds(examples.triples, examples.evidence)
        places = np.arange(size), examples.triples[:, 1]
        relations = csr_array((np.ones(size), places), shape=(size, len(self.offsets)))
        inputs = hstack([csr_array(logits[:, None]), relations])
        fitted = LogisticRegression(max_iter=500).fit(inputs, examples.true, examples.weight)
        self.slope.fill_(max(fitted.coef_[0, 0], 0.01))
        self.offsets.copy_(torch.from_numpy(fitted.coef_[0, 1:] + fitted.intercept_))


class Plausibility(TripleModel):
    def __init__(self, judge: Judge, evidence: Evidence) -> None:
        self.judge, self.evidence, self.members = judge, evidence, evidence.models

    def probabilities(self, triples: Triples) -> NDArray[np.float64]:
        return self.judge.probabilities(triples, self.evidence.of(triples))

    @torch.no_grad()
    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        """Log-odds from one direction. Answers off the shortlist follow in the bases' order."""
        rows = Rows(self.evidence, heads, relations)
        scores = torch.from_numpy(sum(rows.scores[1:], rows.scores[0].copy()))
        # Known answers are always judged, and take no place on the shortlist.
        scores[rows.answers] = -math.inf
        top = scores.topk(min(_SHORTLIST, scores.shape[1]))
        owners = np.append(np.repeat(np.arange(len(heads)), top.indices.shape[1]), rows.answers[0])
        tails = np.append(top.indices.numpy(), rows.answers[1])
        features, asked = torch.from_numpy(rows.features(owners, tails)), relations[owners]
        judged = self.judge.one_way(self.judge.reading(features, torch.from_numpy(asked)))[:, 0]
        lowest = judged[: top.indices.numel()].view(len(heads), -1).amin(1)
        scores += (lowest - 1 - top.values[:, -1])[:, None]
        scores[owners, tails] = judged
        return scores.numpy()


class Training(Learner):
    module: Judge

    def __init__(self, examples: Examples, relations: int, settings: Settings) -> None:
        self.examples, self.settings = examples, settings
        torch.manual_seed(settings.seed)
        self.module = Judge(examples.evidence.shape[2], relations, settings.hidden)
        spread, mean = torch.std_mean(torch.from_numpy(examples.evidence), (0, 1))
        self.module.mean.copy_(mean)
        self.module.spread.copy_(spread + 0.1)
        self.epochs = Epochs(len(examples.true), settings.batch_size, settings.seed)
        per_epoch = self.epochs.per_epoch
        self.plan = Plan(settings.seed, settings.max_epochs * per_epoch, per_epoch, per_epoch)

    def batch(self, step: int, rank: int, world: int) -> list[Tensor]:
        examples = self.examples.take(self.epochs.take(step, rank, world))
        return [torch.as_tensor(column, device=self.device) for column in examples]

    def loss(self, batch: list[Tensor]) -> Tensor:
        triples, evidence, true, weight = batch
        logits = self.module(evidence, triples[:, 1])
        targets = true[:, None].expand_as(logits).float()
        return functional.binary_cross_entropy_with_logits(logits, targets, weight[:, None])

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights, rate = self.module.parameters(), self.settings.learning_rate
        return [torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)]

    def rate(self, step: int) -> float:
        return falling_rate(step, self.plan)


def teach(
    examples: Examples, relations: int, settings: Settings, services: Services, stage: str | None
) -> Judge:
    training = Training(examples, relations, settings)
    services.fit(training, stage)
    return training.module


def own_bases(facts: Facts, settings: Settings) -> list[Recipe]:
    """A `complex` that is lighter than the default, since every fold needs one, and `rules`."""
    size = len(facts.train)
    dim = settings.dim or (32 if size < 1000 else 128)
    epochs = settings.base_epochs or int(np.clip(2400 / math.sqrt(size), 3, 60))
    return [
        ("complex", {"seed": settings.seed, "dim": dim, "max_epochs": epochs}),
        ("rules", {"seed": settings.seed, "max_paths": 20_000_000}),
    ]


def _members(models: Sequence[Result]) -> list[Result]:
    """A mixture, or another model of this kind, stands for the models that it is made of."""
    return [member for model in models for member in _members(model.parts) or [model]]


def train(facts: Facts, settings: Settings, job: Job) -> None:
    given = _members(job.bases)
    recipes = [(base.kind, base.settings) for base in given] or own_bases(facts, settings)
    random = np.random.default_rng(settings.seed)
    corrupter, lessons = Corrupter(facts.edges(facts.valid), random), []
    wanted = settings.max_triples
    for true, evidence in folds(facts, settings.folds, recipes, settings.seed, job.services):
        true = true[:wanted]
        lessons.append(Examples.of(true, negatives(true, corrupter, evidence), evidence))
        if (wanted := wanted - len(true)) <= settings.max_triples // 10:
            break

    for base in given:
        job.draft.add_part(base)
    bases = given or [job.services.train_part(k, facts, v, job.draft) for k, v in recipes]
    examples = Examples.join(lessons)
    if len(facts.valid) and len(facts.valid_negatives):
        evidence = Evidence([job.services.load(base) for base in bases], facts.edges())
        unseen = Examples.of(facts.valid, facts.valid_negatives, evidence)
    else:
        aside = random.random(len(examples.true)) < 0.2
        examples, unseen = examples.take(~aside), examples.take(aside)
    judge = teach(examples, facts.relations, settings, job.services, None)
    judge.calibrate(unseen)
    save_weights(judge, job.draft)


def load(result: Result, runtime: Runtime, *bases: TripleModel) -> Plausibility:
    runtime.use_torch()
    facts = Facts.load(result)
    judge = Judge(width(len(bases)), facts.relations, result.settings["hidden"])
    load_weights(judge, result)
    return Plausibility(judge, Evidence(bases, facts.edges()))
