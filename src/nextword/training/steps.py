"""One update of a learner, as a Lightning module."""

from typing import Any

import pytorch_lightning as pl
import torch

from nextword.base.learner import FusedLearner, Learner
from nextword.store.gpu import fast_bfloat16
from nextword.training.replay import Replay


class Steps(pl.LightningModule):
    """Lightning's "batch" only counts the steps: the learner cuts the examples."""

    def __init__(self, learner: Learner, device: torch.device, world: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.module = learner.module
        self.learner = learner
        self.fused = isinstance(learner, FusedLearner) and device.type == "cpu" and world == 1
        self.replayed = learner.plan.static and device.type == "cuda" and world == 1
        self.mixed = learner.plan.mixed_precision and fast_bfloat16(device)
        self.replay: Replay | None = None
        self.resumed_state: dict[str, torch.Tensor] = {}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["learner"] = self.learner.state()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.resumed_state = checkpoint["learner"]

    def configure_optimizers(self) -> list[torch.optim.Optimizer] | None:
        self.learner.prepare(self.device)
        for name, tensor in self.resumed_state.items():
            self.learner.state()[name].copy_(tensor)
        optimizers = [] if self.fused else self.learner.optimizers()
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["initial_lr"] = group["lr"]
        return optimizers or None

    def training_step(self, batch: int, batch_idx: int) -> torch.Tensor:
        learner, rank, world = self.learner, self.global_rank, self.trainer.world_size
        step = self.current_epoch * learner.plan.validate_every + batch_idx
        self._seed(step * world + rank)
        rate = learner.rate(step)
        if self.fused:
            assert isinstance(learner, FusedLearner)
            return torch.tensor(learner.fused_step(step, rate), dtype=torch.float64)
        loss = self._gradients(learner.batch(step, rank, world))
        if learner.plan.clip is not None:
            torch.nn.utils.clip_grad_norm_(self.parameters(), learner.plan.clip)
        for optimizer in self.trainer.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["initial_lr"] * rate
            optimizer.step()
        return loss.detach()

    def _seed(self, position: int) -> None:
        # The CPU's generator reads only the low 32 bits, so both numbers must reach them.
        seed = (self.learner.plan.seed * 2654435761 + position + 1) % 2**32
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.default_generators[self.device.index].manual_seed(seed)

    def _loss(self, batch: object) -> torch.Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.mixed, cache_enabled=False):
            return self.learner.loss(batch)

    def _gradients(self, batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        if self.replayed:
            self.replay = self.replay or Replay(self.module, self._loss, batch)
            return self.replay(batch)
        self.module.zero_grad()
        loss = self._loss(batch)
        self.manual_backward(loss)
        return loss
