"""What a kind of model is given when it is trained.

A kind is a module with three names:

    class Settings(BaseSettings)
    def train(data: Corpus | Graph, settings: Settings, job: Job) -> None
    def load(result: Result, runtime: Runtime, *submodels: Model) -> Model

`train` writes into `job.draft`. `submodels` are the models that it stored there, loaded in order.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from nextword.base.learner import Curve, Learner
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime


class Services(Protocol):
    """The verbs of the layers above a model, handed down to it."""

    def fit(self, learner: Learner, stage: str | None = None) -> Curve:
        """Run the training loop. A named `stage`, such as a fold, is not the model's own curve."""

    def load(self, result: Result) -> Any:
        """Open a model of any kind."""

    def train_submodel(
        self, kind: str, data: Any, settings: Mapping[str, Any], draft: Draft
    ) -> Result:
        """Train a model of another kind as the next submodel of `draft`."""


@dataclass(frozen=True)
class Job:
    """`tree` is `--tree`; `bases` are the models of `--from`, or the members of a mixture.

    `vocab` is `--vocab`. What a kind leaves in the folder `checkpoints` is there after a kill.
    """

    draft: Draft
    runtime: Runtime
    services: Services
    tree: Result | None = None
    bases: tuple[Result, ...] = ()
    vocab: Path | None = None
    checkpoints: Path | None = None
