"""The learning curve, the best weights, the stop on divergence, and progress."""

import logging
import math
import time
from typing import Any

import pytorch_lightning as pl
import torch

from nextword.base.errors import NextwordError
from nextword.base.learner import Curve, Learner, Logger
from nextword.base.progress import progress

# No model here has a use for a weight of this size. A saturated network reaches it without
# ever giving an infinite loss.
_LARGEST_WEIGHT = 1e4
# Reading the loss makes a GPU wait, so it is not read at every step.
_CHECK_EVERY = 128


class DivergenceError(NextwordError):
    def __init__(self, step: int) -> None:
        super().__init__(f"Training diverged by step {step}: lower the setting 'learning_rate'.")


class Watch(pl.Callback):
    """All DDP processes reach the same decisions.

    It holds the best weights in place of `ModelCheckpoint`, since each process needs them and only
    one could write a file.
    """

    def __init__(self, learner: Learner, label: str, logger: Logger | None) -> None:
        self.learner, self.label, self.logger = learner, label, logger
        self.step, self.seconds = 0, 0.0
        self.loss_sum = torch.zeros((), dtype=torch.float64)  # since the curve's last point
        self.curve: Curve = []
        self.best_weights: dict[str, torch.Tensor] | None = None

    def state_dict(self) -> dict[str, Any]:
        names = ("step", "seconds", "loss_sum", "curve", "best_weights")
        return {name: getattr(self, name) for name in names}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)
        logging.getLogger(__name__).warning("Resuming from step %d.", self.step)

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.loss_sum = self.loss_sum.to(pl_module.device)
        self.started = time.perf_counter() - self.seconds
        self.bar = progress(self.label, self.learner.plan.steps, " steps", self.step)

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, *_: Any
    ) -> None:
        before, self.step = self.step, self.step + outputs["steps"]
        self.loss_sum += trainer.strategy.reduce(outputs["loss"])
        doubled = self.step.bit_length() > before.bit_length()
        if doubled or self.step // _CHECK_EVERY > before // _CHECK_EVERY:
            self._check(weights=doubled)
        self.seconds = time.perf_counter() - self.started
        trainer.should_stop = self.step == self.learner.plan.steps
        if trainer.is_global_zero:
            self.bar.update(outputs["steps"])

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        learner, plan = self.learner, self.learner.plan
        self._check(weights=True)
        learner.module.eval()
        with torch.no_grad():
            figures = trainer.strategy.broadcast(learner.validate())
        learner.module.train()
        if not all(map(math.isfinite, figures.values())):
            raise DivergenceError(self.step)
        loss = float(self.loss_sum) / ((self.step - 1) % plan.validate_every + 1)
        figures = {"train_loss": loss} | {key: float(value) for key, value in figures.items()}
        point = {"step": self.step, "epoch": self.step / plan.steps_per_epoch, **figures}
        self.curve.append(point)
        self.loss_sum.zero_()
        key = plan.monitor or "train_loss"
        pl_module.log(key, figures[key])  # for early stopping
        best = (max if plan.maximize else min)(self.curve, key=lambda point: point[key])
        if plan.monitor and best is point:
            weights = learner.module.state_dict()
            self.best_weights = {name: own.to("cpu", copy=True) for name, own in weights.items()}
        self.bar.note = f"{key} {figures[key]:.4g}"
        if self.logger is not None:
            self.logger(point | {"seconds": time.perf_counter() - self.started})

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.bar.close()

    def _check(self, weights: bool) -> None:
        if not self.loss_sum.isfinite():
            raise DivergenceError(self.step)
        for parameter in self.learner.module.parameters() if weights else ():
            if parameter.numel():
                low, high = torch.aminmax(parameter.detach())
                if not -_LARGEST_WEIGHT < float(low) <= float(high) < _LARGEST_WEIGHT:
                    raise DivergenceError(self.step)
