"""Validation, early stopping, the stop on divergence, and progress."""

import math
import time
from typing import Any

import pytorch_lightning as pl
import torch

from nextword.base.errors import NextwordError
from nextword.base.learner import Learner, Logger
from nextword.base.progress import progress
from nextword.training.history import History

# No model here has a use for a weight of this size. A saturated network reaches it without
# ever giving an infinite loss.
_LARGEST_WEIGHT = 1e4
# Reading the loss makes a GPU wait, so it is not read at every step.
_CHECK_EVERY = 64


class DivergenceError(NextwordError):
    def __init__(self, step: int) -> None:
        super().__init__(f"Training diverged by step {step}: lower the setting 'learning_rate'.")


class Watch(pl.Callback):
    """Keeps `history` up to date. All DDP processes reach the same decisions."""

    def __init__(
        self, learner: Learner, history: History, label: str, logger: Logger | None
    ) -> None:
        self.learner, self.history, self.label, self.logger = learner, history, label, logger

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        history = self.history
        history.loss_sum = history.loss_sum.to(pl_module.device)
        self.started = time.perf_counter() - history.seconds
        self.bar = progress(self.label, self.learner.plan.steps, " steps", history.step)

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, *_: Any
    ) -> None:
        history, plan = self.history, self.learner.plan
        history.step += 1
        history.losses += 1
        history.loss_sum += outputs["loss"]
        step = history.step
        due = step % plan.validate_every == 0 or step == plan.steps
        if due or step.bit_count() == 1:
            self._check_weights()
        if due or step % _CHECK_EVERY == 0:
            loss = float(trainer.strategy.reduce(history.loss_sum.clone())) / history.losses
            if not math.isfinite(loss):
                raise DivergenceError(step)
            if due:
                self._take_point(trainer, loss)
        history.seconds = time.perf_counter() - self.started
        trainer.should_stop = history.finished(plan)
        if trainer.is_global_zero:
            self.bar.update()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.bar.close()

    def _check_weights(self) -> None:
        for parameter in self.learner.module.parameters():
            if parameter.numel():
                low, high = torch.aminmax(parameter.detach())
                if not -_LARGEST_WEIGHT < float(low) <= float(high) < _LARGEST_WEIGHT:
                    raise DivergenceError(self.history.step)

    def _take_point(self, trainer: pl.Trainer, loss: float) -> None:
        learner, step = self.learner, self.history.step
        learner.module.eval()
        with torch.no_grad():
            figures = trainer.strategy.broadcast(learner.validate())
        learner.module.train()
        if not all(map(math.isfinite, figures.values())):
            raise DivergenceError(step)
        figures = {"train_loss": loss} | {key: float(value) for key, value in figures.items()}
        point = {"step": step, "epoch": step / learner.plan.steps_per_epoch, **figures}
        self.history.add_point(point, learner.plan, learner.module)
        key = learner.plan.monitor or "train_loss"
        self.bar.note = f"{key} {figures[key]:.4g}"
        if self.logger is not None:
            self.logger(point | {"seconds": time.perf_counter() - self.started})
