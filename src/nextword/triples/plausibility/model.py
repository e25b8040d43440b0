"""A network that gives the probability that a triple is true.

It is a stack in the sense of Wolpert (1992). It reads what base models say of the triple in both
directions, and learns how far to trust them from triples that they were not trained on, set against
hard negatives. Its output is then calibrated as by Platt (1999), on examples that it has not seen.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.matrices import largest_of_rows
from nextword.base.models import TripleModel
from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.names import Indices, Triples
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights
from nextword.triples.plausibility.evidence import Evidence, Rows, width
from nextword.triples.plausibility.folds import Examples, Recipe, folds, negatives
from nextword.triples.plausibility.judge import Judge, Settings, Training
from nextword.triples.symmetry import dense_and_symmetric

# To rank, the network reorders this many of the bases' favourite answers.
_SHORTLIST = 50


class Plausibility(TripleModel):
    def __init__(self, judge: Judge, evidence: Evidence) -> None:
        self.judge, self.evidence, self.members = judge, evidence, evidence.models

    def probabilities(self, triples: Triples) -> NDArray[np.float64]:
        return self.judge.probabilities(triples, self.evidence.of(triples))

    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        """Log-odds from one direction. Answers off the shortlist follow in the bases' order."""
        rows = Rows(self.evidence, heads, relations)
        scores = torch.from_numpy(sum(rows.scores[1:], rows.scores[0].copy()))
        # Known answers are always judged, and take no place on the shortlist.
        scores[rows.answers] = -math.inf
        top = largest_of_rows(scores, _SHORTLIST)
        owners = np.append(np.repeat(np.arange(len(heads)), top.indices.shape[1]), rows.answers[0])
        tails = np.append(top.indices.numpy(), rows.answers[1])
        judged = self.judge.rank(rows.features(owners, tails), relations[owners])
        lowest = judged[: top.indices.numel()].view(len(heads), -1).amin(1)
        scores += (lowest - 1 - top.values[:, -1])[:, None]
        scores[owners, tails] = judged
        return scores.numpy()


def own_bases(facts: Facts, settings: Settings) -> list[Recipe]:
    """A `complex` that is lighter than the default, since every fold needs one, and `rules`.

    A `family-net` ranks worse than either, but is better at telling rare from absurd. It needs many
    triples for each entity, and is slow where entities are many.

    A brief `path-net` judges better than `complex`. A small graph does not repay compiling it.
    """
    size = len(facts.train)
    dim = settings.dim or (32 if size < 1000 else 128)
    epochs = settings.base_epochs or int(np.clip(2400 / math.sqrt(size), 3, 60))
    brief = {"seed": settings.seed, "max_epochs": epochs}
    recipes: list[Recipe] = [
        # A fold hides so many reverses that it could not find the symmetric relations itself.
        ("complex", brief | {"dim": dim, "spared": dense_and_symmetric(facts)}),
        ("rules", {"seed": settings.seed, "max_paths": 20_000_000}),
    ]
    if 100 < facts.entities <= min(20_000, size / 5):
        recipes.append(("family-net", brief | {"learning_rate": 0.02, "weight_decay": 1}))
    if size >= 10_000 and 1000 < facts.entities <= 100_000:
        light = {"frontier": 64, "max_epochs": round(70 / math.sqrt(size), 2)}
        light |= {"dim": 32, "rounds": 10, "learning_rate": 0.03}
        recipes.append(("path-net", {"seed": settings.seed} | light))
    return recipes


def _members(models: Sequence[Result]) -> list[Result]:
    """A mixture, or another model of this kind, stands for the models that it is made of."""
    return [member for model in models for member in _members(model.submodels) or [model]]


def train(facts: Facts, settings: Settings, job: Job) -> None:
    given = _members(job.bases)
    recipes = [(base.kind, base.settings) for base in given] or own_bases(facts, settings)
    if not given:
        job.draft.settings.update(dim=recipes[0][1]["dim"], base_epochs=recipes[0][1]["max_epochs"])
    random = np.random.default_rng(settings.seed)
    corrupter, lessons = Corrupter(facts.edges(facts.valid), random), []
    wanted = settings.max_triples
    for true, evidence in folds(facts, settings.folds, recipes, settings.seed, job.services):
        true = true[:wanted]
        false = negatives(true, corrupter, evidence)
        lessons.append(Examples.of(true, false, evidence, settings.folds))
        if (wanted := wanted - len(true)) <= settings.max_triples // 10:
            break

    for base in given:
        job.draft.add_submodel(base)
    bases = given or [job.services.train_submodel(k, facts, v, job.draft) for k, v in recipes]
    examples, checked = Examples.join(lessons), None
    if len(facts.valid) and len(facts.valid_negatives):
        evidence = Evidence([job.services.load(base) for base in bases], facts.edges())
        checked = Examples.of(facts.valid, facts.valid_negatives, evidence, settings.folds)
    training = Training(examples, checked, facts.relations, settings)
    job.services.fit(training)
    training.module.calibrate(checked or examples)
    save_weights(training.module, job.draft)


def load(result: Result, runtime: Runtime, *bases: TripleModel) -> Plausibility:
    runtime.use_torch()
    facts, settings = Facts.load(result), result.settings
    judge = Judge(settings["folds"], width(len(bases)), facts.relations, settings["hidden"])
    load_weights(judge, result)
    return Plausibility(judge, Evidence(bases, facts.edges()))
