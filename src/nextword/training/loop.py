"""The Lightning loop that trains every model."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
import torch.distributed as dist
from pytorch_lightning.callbacks import EarlyStopping
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException

from nextword.base.learner import Curve, Learner, Logger
from nextword.store.gpu import enough_memory
from nextword.store.runtime import Runtime
from nextword.training.checkpoints import Checkpoints, SameDiskIO
from nextword.training.steps import Steps
from nextword.training.watch import Watch


@enough_memory("lower the setting 'batch_size' or 'dim', or use --device cpu")
def fit(
    learner: Learner,
    runtime: Runtime,
    logger: Logger | None = None,
    checkpoint: Path | None = None,
    label: str = "training",
) -> Curve:
    """Train `learner.module`, leave the best weights in it, and return the learning curve.

    Lightning's "epoch" is the steps between two validations.
    """
    plan, device, machine = learner.plan, runtime.use_torch(), _OneMachine()
    first, world = (device.index or 0) - machine.local_rank(), machine.world_size()
    watch = Watch(learner, label, logger)
    saving = [Checkpoints(checkpoint, f"{device.type} x {world}: {plan}")] if checkpoint else []
    callbacks = [watch, *saving]
    if plan.monitor and plan.patience is not None:
        mode = "max" if plan.maximize else "min"
        callbacks.append(EarlyStopping(plan.monitor, patience=plan.patience, mode=mode))
    with _training_process(device):
        trainer = pl.Trainer(
            accelerator=device.type,
            devices=list(range(first, first + world)) if device.type == "cuda" else world,
            strategy="ddp" if world > 1 else "auto",
            plugins=[machine, SameDiskIO()],
            max_epochs=-(-plan.steps // plan.validate_every),
            logger=False,
            callbacks=callbacks,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            use_distributed_sampler=False,
        )
        learner.module.train()
        resumed = saving[0].resumable() if saving else None
        steps = Steps(learner, device, world)
        trainer.fit(steps, range(0, plan.validate_every, steps.stride), ckpt_path=resumed)
    learner.module.zero_grad()
    learner.module.cpu().eval()
    if watch.best_weights is not None:
        learner.module.load_state_dict(watch.best_weights)
    return watch.curve


class _OneMachine(LightningEnvironment):
    """The process group that `processes` set up, if any. Under SLURM the job is Snakemake's."""

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def world_size(self) -> int:
        return dist.get_world_size() if dist.is_initialized() else 1

    def local_rank(self) -> int:
        return dist.get_rank() if dist.is_initialized() else 0

    @property
    def main_port(self) -> int:
        return 0  # the processes meet in a file


@contextmanager
def _training_process(device: torch.device) -> Iterator[None]:
    """Reproducible sums, and none of Lightning's tips. The caller gets its own choices back."""
    flags: Any = torch.utils.deterministic
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("pytorch_lightning", "lightning_fabric")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        # `use_deterministic_algorithms` does the same, but imports the compiler first.
        stack.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
        torch.set_deterministic_debug_mode("error")
        stack.callback(setattr, flags, "fill_uninitialized_memory", flags.fill_uninitialized_memory)
        flags.fill_uninitialized_memory = False
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            yield
        except SIGTERMException:  # which would end the process with status 0
            raise SystemExit(128 + signal.SIGTERM) from None
