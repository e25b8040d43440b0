"""Going on from a trained network, on a new corpus of the same vocabulary."""

import logging
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import nn

from nextword.base.errors import NextwordError
from nextword.neural.learner import ScheduledLearner
from nextword.neural.settings import NetworkSettings, SoftmaxSettings
from nextword.store.job import Job
from nextword.store.weights import load_weights, save_weights

logger = logging.getLogger(__name__)

# The share of the setting `learning_rate` that is used.
_RATE = 0.3
_MOST_EPOCHS = 4
_VALIDATIONS_AN_EPOCH = 3
# These say how to train. The rest say what the network is, and are those of the base.
_FREE = {*SoftmaxSettings.names()} - {"dim", "context"}


def inherit[S: NetworkSettings](settings: S, tokens: int, kind: str, job: Job) -> S:
    """`settings`, with the shape of the model of `--from`, if there is one."""
    if not job.bases:
        return settings
    if len(job.bases) > 1:
        raise NextwordError(f"'{kind}' goes on from one model: give --from once, or use `mix`.")
    base = job.bases[0]
    if base.kind != kind:
        raise NextwordError(
            f"The model of --from is of the kind '{base.kind}', so '{kind}' cannot go on from it: "
            f"give one that `train {kind}` made, or join the two with `mix`."
        )
    if job.tree or "tree" in base.details:
        raise NextwordError("--from does not work with a tree: train afresh, or use no tree.")
    shape = {name: base.settings[name] for name in settings.names() if name not in _FREE}
    for name, value in shape.items():
        if getattr(settings, name) not in (value, getattr(type(settings), name)):
            raise NextwordError(
                f"'{base.path}' has '{name}' at {value}, which --from cannot change: "
                "leave that setting out, or train afresh."
            )
    epochs = settings.max_epochs or max(1, min(round((4e6 / tokens) ** 0.5), _MOST_EPOCHS))
    # Weight decay would only wear away what the base knows.
    return replace(settings, **shape, max_epochs=epochs, weight_decay=settings.weight_decay or 0.0)


def fit_network(network: nn.Module, learner_of: Callable[[], ScheduledLearner], job: Job) -> None:
    """Train and save `network`: afresh, or on from the model of `--from`."""
    if job.bases:
        load_weights(network, job.bases[0])
    learner = learner_of()
    if not job.bases:
        job.services.fit(learner)
    elif not _adapt(learner, job):
        logger.warning("Training did not improve on '%s': its weights are kept.", job.bases[0].path)
        load_weights(network, job.bases[0])
        return save_weights(network, job.draft)
    return save_weights(learner.trained(), job.draft)


def _adapt(learner: ScheduledLearner, job: Job) -> bool:
    """Small steps, checked often on the new validation split. Whether they beat the base there."""
    plan, schedule = learner.plan, learner.schedule
    learner.schedule = replace(schedule, learning_rate=schedule.learning_rate * _RATE)
    every = min(plan.validate_every, -(-plan.steps_per_epoch // _VALIDATIONS_AN_EPOCH))
    patience = plan.patience and schedule.patience * -(-plan.steps_per_epoch // every)
    learner.plan = replace(plan, validate_every=every, patience=patience)
    learner.prepare(torch.device("cpu"))
    before = learner.validate().get("valid_perplexity")
    learner.module.requires_grad_(True)
    curve = job.services.fit(learner)
    if before is None:
        return True
    job.draft.details["base_valid_perplexity"] = before
    return min(point["valid_perplexity"] for point in curve) < before
