"""When Lightning saves a run, and whether it may take one up again."""

import logging
import pickle
import time
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO

from nextword.store.replace import replacing_file

# The clock decides only when a checkpoint is written, never what is learnt.
INTERVAL_SECONDS = 20.0
# A large model is saved less often, so that saving takes at most this share of the time.
_LARGEST_SHARE = 0.02


class Checkpoints(pl.Callback):
    """Saves by the clock, which `ModelCheckpoint` does not do under manual optimization."""

    def __init__(self, path: Path, identity: str) -> None:
        self.path, self.identity = path, identity

    def resumable(self) -> Path | None:
        """The checkpoint, if it is whole and was written by a run of the same `identity`."""
        if not self.path.exists():
            return None
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True, mmap=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            saved = {}
        if saved.get("run") == self.identity:
            return self.path
        logging.getLogger(__name__).warning(
            "The checkpoint is damaged, or was made on other devices: training starts afresh."
        )
        return None

    def on_save_checkpoint(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint["run"] = self.identity

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self.due = time.monotonic() + INTERVAL_SECONDS

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        started = time.monotonic()
        # Resuming after a last batch would skip the validation that follows it.
        last = trainer.is_last_batch or trainer.should_stop
        if not last and trainer.strategy.broadcast(started >= self.due):
            trainer.save_checkpoint(self.path, weights_only=False)
            cost = time.monotonic() - started
            self.due = started + (INTERVAL_SECONDS and max(INTERVAL_SECONDS, cost / _LARGEST_SHARE))


class SameDiskIO(TorchCheckpointIO):
    """Lightning's own writer copies from the temporary folder, which a kill can cut short."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        with replacing_file(Path(path)) as scratch, scratch.open("wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # how PyTorch reports a full disk
                raise error.__context__ or error from None
