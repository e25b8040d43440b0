"""The steps of a learner, as a Lightning module."""

from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor

from nextword.base.learner import Batch, FusedLearner, Learner
from nextword.store import gpu
from nextword.training.replay import Replay, send

# Lightning's hooks take as long as a GPU's update, so they are called once for this many.
_GPU_UPDATES = 32


class Steps(pl.LightningModule):
    """Lightning's "batch" stands for `stride` steps. The learner cuts the examples."""

    def __init__(self, learner: Learner, device: torch.device, world: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.module, self.learner, self.gpus_way = learner.module, learner, gpu.used(device)
        alone_on_cpu = not self.gpus_way and world == 1
        self.fused = learner if isinstance(learner, FusedLearner) and alone_on_cpu else None
        self.mixed = learner.plan.mixed_precision and gpu.fast_bfloat16(device)
        self.stride = -(-_GPU_UPDATES // learner.plan.updates) if self.gpus_way else 1
        self.replay: Replay | None = None
        self.resumed_state: dict[str, Tensor] = {}
        self.resumed_carried: list[dict[str, Tensor]] = []

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["learner"] = self.fused.state() if self.fused else {}
        shares = [{name: own.cpu() for name, own in self.learner.carried().items()}]
        if self.trainer.world_size > 1:
            own, shares = shares[0], shares * self.trainer.world_size
            torch.distributed.all_gather_object(shares, own)
        checkpoint["carried"] = shares

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.resumed_state = checkpoint["learner"]
        self.resumed_carried = checkpoint.get("carried", [])

    def configure_optimizers(self) -> list[torch.optim.Optimizer] | None:
        self.learner.prepare(self.device)
        if self.resumed_carried:
            for name, tensor in self.learner.carried().items():
                tensor.copy_(self.resumed_carried[self.global_rank][name])
        if self.fused:
            for name, tensor in self.resumed_state.items():
                self.fused.state()[name].copy_(tensor)
            return None
        optimizers = self.learner.optimizers()
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["initial_lr"] = group["lr"]
        return optimizers

    def on_train_start(self) -> None:
        alone_on_gpu = self.device.type == "cuda" and self.trainer.world_size == 1
        if alone_on_gpu and self.learner.plan.replayable:
            self.replay = Replay(self.update, self.trainer.optimizers, self.device)

    def on_train_end(self) -> None:
        self.replay = None  # and with it the graphs' memory

    def training_step(self, batch: int, batch_idx: int) -> dict[str, Any]:
        """The sum of the steps' mean losses, and their number."""
        plan = self.learner.plan
        opening = self.current_epoch * plan.validate_every
        first = opening + batch_idx * self.stride
        steps = range(first, min(first + self.stride, opening + plan.validate_every, plan.steps))
        total = torch.zeros((), dtype=torch.float64, device=self.device)
        for step in steps:
            rate = self.learner.rate(step)
            if self.fused:
                total += self.fused.fused_step(step, rate)
                continue
            for update in range(step * plan.updates, (step + 1) * plan.updates):
                total.add_(self._learn(update, rate), alpha=1 / plan.updates)
        return {"loss": total, "steps": len(steps)}

    def _learn(self, update: int, rate: float) -> Tensor:
        rank, world = self.global_rank, self.trainer.world_size
        # The CPU's generator reads only the low 32 bits, so both numbers must reach them.
        seed = (self.learner.plan.seed * 2654435761 + update * world + rank + 1) % 2**32
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.default_generators[self.device.index].manual_seed(seed)
        # A number would be frozen into a graph.
        share = torch.tensor(rate, dtype=torch.float32) if self.gpus_way else rate
        batch = (share, *self.learner.batch(update, rank, world))
        return self.replay(batch) if self.replay else self.update(send(batch, self.device))

    def update(self, batch: Batch) -> Tensor:
        """Move the weights once. The batch opens with the share of the learning rate to use."""
        self.module.zero_grad()
        with torch.autocast(self.device.type, torch.bfloat16, self.mixed, cache_enabled=False):
            loss = self.learner.loss(batch[1:])
        self.manual_backward(loss)
        if self.learner.plan.clip is not None:
            torch.nn.utils.clip_grad_norm_(self.parameters(), self.learner.plan.clip)
        for optimizer in self.trainer.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["initial_lr"] * batch[0]
            optimizer.step()
        return loss.detach()
