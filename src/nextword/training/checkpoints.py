"""Saving a run in mid-epoch, and taking it up again."""

import logging
import pickle
import time
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from nextword.base.learner import Learner
from nextword.store.replace import replacing_file
from nextword.training.history import History

# The clock decides only when a checkpoint is written, never what is learnt.
INTERVAL_SECONDS = 20.0
# A large model is saved less often, so that saving takes at most this share of the time.
_LARGEST_SHARE = 0.02


class Checkpoints(pl.Callback):
    """Resumes from `path`, if it was written by a run of the same `identity`."""

    def __init__(self, learner: Learner, path: Path, identity: str) -> None:
        self.learner, self.path, self.identity = learner, path, identity
        self.saved = self._read()
        self.history = History(**self.saved["history"]) if self.saved else History()
        if self.saved:
            learner.module.load_state_dict(self.saved["module"])
            logging.getLogger(__name__).warning("Resuming from step %d.", self.history.step)

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.due = time.monotonic() + INTERVAL_SECONDS
        saved, self.saved = self.saved, None
        if saved:
            for optimizer, state in zip(trainer.optimizers, saved["optimizers"], strict=True):
                optimizer.load_state_dict(state)
            for name, tensor in self.learner.state().items():
                tensor.copy_(saved["state"][name])

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        started = time.monotonic()
        if started < self.due or not trainer.is_global_zero:
            return
        checkpoint = {
            "identity": self.identity,
            "history": vars(self.history),
            "module": self.learner.module.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in trainer.optimizers],
            "state": self.learner.state(),
        }
        with replacing_file(self.path) as scratch, scratch.open("wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # how PyTorch reports a full disk
                raise error.__context__ or error from None
        cost = time.monotonic() - started
        self.due = started + (INTERVAL_SECONDS and max(INTERVAL_SECONDS, cost / _LARGEST_SHARE))

    def _read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            saved: dict[str, Any] = torch.load(self.path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            saved = {}
        if saved.get("identity") == self.identity:
            return saved
        logging.getLogger(__name__).warning(
            "The checkpoint is damaged, or was made on other devices: training starts afresh."
        )
        return None
