"""Training a triple model on each random split of a graph, and finding those models again."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from types import ModuleType
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.learner import Curve, Learner
from nextword.base.progress import progress
from nextword.base.settings import BaseSettings
from nextword.data.graph.stored import Facts, Graph
from nextword.store.job import Job, Services
from nextword.store.results import Draft, Result, building
from nextword.triples.calibration import LEAST_TRIPLES, calibrate
from nextword.verbs.kinds import KINDS, find_kind

# The validation and test triples, which `complete` must not offer as new.
HELD_OUT = "held-out"
# What turns the first split's scores into the probabilities of `score`.
CALIBRATION = "calibration"


def train_triples(
    module: ModuleType, data: Graph | Facts, settings: BaseSettings, job: Job
) -> None:
    """The model of a graph's first split is the result itself. The others lie in folders in it.

    A kind with `train_together` is given all splits at once, if they are of one size.
    """
    draws = [data] if isinstance(data, Facts) else [draw.facts() for draw in data.draws]
    bases = [draw_models(base, len(draws)) for base in job.bases]
    kind = next(name for name, entry in KINDS.items() if entry.module == module.__name__)
    job.draft.details["splits"] = len(draws)
    if isinstance(data, Graph):
        job.draft.save_array(
            HELD_OUT, data.in_names(draws[0].names, "valid", "test").astype(np.int32)
        )
    with ExitStack() as stack:
        jobs = [job]
        for draw in range(1, len(draws)):
            out = job.draft.path / f"split-{draw}"
            draft = stack.enter_context(building(out, "model", kind, settings.as_dict()))
            aside = _Aside(job.services, f"split {draw + 1}")
            jobs.append(Job(draft, job.runtime, aside, None, tuple(b[draw] for b in bases)))
        for facts, own in zip(draws, jobs, strict=True):
            _refuse_other_facts(own.bases, facts)
            facts.save(own.draft)
        sizes = {(len(facts.train), facts.entities, facts.relations) for facts in draws}
        if hasattr(module, "train_together") and len(sizes) == 1:
            module.train_together(draws, settings, jobs)
        else:
            with progress(kind, len(draws), " splits") as bar:
                for facts, own in zip(draws, jobs, strict=True):
                    module.train(facts, settings, own)
                    if len(draws) > 1:
                        bar.update()
    if isinstance(data, Graph) and len(draws[0].valid) >= LEAST_TRIPLES:
        model = job.services.load(job.draft.so_far("model", kind))
        job.draft.save_json(CALIBRATION, asdict(calibrate(model, draws[0])))


def draw_models(model: Result, draws: int) -> list[Result]:
    """The models of the first `draws` splits."""
    if find_kind(model.kind).data != "graph":
        raise NextwordError(f"'{model.path}' is a model of words, where one of triples is needed.")
    if (trained := model.details.get("splits", 1)) < draws:
        raise NextwordError(
            f"The graph has {draws} splits, and '{model.path}' was trained on {trained}: "
            "train it on this graph."
        )
    return [model, *(model.inner(f"split-{draw}") for draw in range(1, draws))]


def _refuse_other_facts(bases: tuple[Result, ...], facts: Facts) -> None:
    for base in bases:
        theirs = Facts.load(base)
        if theirs.names != facts.names or not np.array_equal(theirs.train, facts.train):
            raise NextwordError(
                f"'{base.path}' was trained on other triples, or another split of them: "
                "train it on this graph."
            )


@dataclass(frozen=True)
class _Aside:
    """Services whose runs of the loop are not the result's own curve."""

    services: Services
    stage: str

    def fit(self, learner: Learner, stage: str | None = None) -> Curve:
        return self.services.fit(learner, self.stage)

    def load(self, result: Result) -> Any:
        return self.services.load(result)

    def train_submodel(
        self, kind: str, data: Any, settings: Mapping[str, Any], draft: Draft
    ) -> Result:
        return self.services.train_submodel(kind, data, settings, draft)
