"""Each job's share of the machine, so that jobs side by side never fight over it."""

import getpass
import itertools
import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count
from nextword.pipeline.locks import try_lock
from nextword.pipeline.steps import Resources
from nextword.store.runtime import available_memory, parse_memory

log = logging.getLogger(__name__)

# On an input of fewer bytes, models train faster side by side than with more threads each.
SMALL_INPUT = 3_000_000
# From so many bytes of input, a GPU repays the seconds that it takes to start, even in scoring.
# Each triple is scored against every entity, so a graph gets there sooner.
LARGE_FOR_GPU = {"corpus": SMALL_INPUT, "graph": 500_000}
# How many jobs on small inputs may use one GPU at once.
GPU_SHARES = 4
# The part of a job's memory that its arrays may fill, as in `available_memory`.
BUDGET_SHARE = 3 / 4
_LEAST_MB = 500
# The device files of NVIDIA, of AMD, and of either under WSL.
_GPU_DEVICES = ("nvidia*", "nvhost*", "kfd", "dxg")


class RunSettings(BaseSettings):
    """How jobs use the machine. None of it is part of a fingerprint."""

    # Threads for each model. With none, one on a small input and every core on a large one.
    threads: Count | None = None
    # The most memory that building a corpus or an n-gram model may use, such as 8G.
    memory: str | None = None
    # Under `auto`, a step that gains takes a GPU if Snakemake's machine has one that works.
    device: Literal["auto", "cpu", "cuda"] = "auto"
    # DDP processes for each neural model, each with a GPU of its own where GPUs are used.
    devices: Count = 1
    # Whether to log to MLflow during the run.
    tracking: bool = True

    def __post_init__(self) -> None:
        if self.budget == 0:
            raise ValueError("memory must be more than 0.")

    @property
    def budget(self) -> int | None:
        return None if self.memory is None else parse_memory(self.memory)


@dataclass(frozen=True)
class Machine:
    """The cores that Snakemake was given, and the `run:` settings that share them out."""

    cores: int
    asked: RunSettings

    def for_data(self, size: float = 0, jobs: int = 1) -> Resources:
        """For one of `jobs` that work at once on an input of `size` bytes."""
        return self._resources(1 if size < SMALL_INPUT else max(1, self.cores // jobs))

    def for_model(self, size: float, gains_from_gpu: bool, training: bool) -> Resources:
        """`training` says that the job runs the training loop, and so may take many devices."""
        devices = self.asked.devices if training else 1
        threads = self.asked.threads or max(self.for_data(size).threads, devices)
        needs_gpu = self.asked.device == "cuda"
        on_gpu = (gains_from_gpu or devices > 1) and (
            needs_gpu or (self.asked.device == "auto" and _gpus() != [])
        )
        return replace(
            self._resources(threads),
            gpus=devices if on_gpu else 0,
            shares_gpu=size < SMALL_INPUT and devices == 1,
            needs_gpu=needs_gpu,
            devices=devices,
            length=10 if training else 1,
        )

    def _resources(self, threads: int) -> Resources:
        memory = available_memory() / BUDGET_SHARE * min(1, threads / self.cores)
        return Resources(threads, max(int(memory / 2**20), _LEAST_MB), budget=self.asked.budget)


@cache
def _gpus() -> list[str]:
    """This machine's GPUs, as CUDA_VISIBLE_DEVICES names them. CUDA is not started."""
    if not any(any(Path("/dev").glob(name)) for name in _GPU_DEVICES):
        return []  # with no need to import PyTorch
    import torch

    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(gpu) for gpu in range(count)]


@contextmanager
def claimed_gpus(count: int, shared: bool = False) -> Iterator[None]:
    """Wait until this user's other jobs leave `count` GPUs, or shares of them, and see no other."""
    gpus = _gpus() if count else []
    if count > len(gpus):
        raise NextwordError(
            f"This job needs {count} GPU(s), and has {len(gpus)}: see `run:` in params.yaml."
        )
    # Every GPU's first share is tried before any second one, so that jobs spread out.
    choices = [[share] for share in range(GPU_SHARES)] if shared else [list(range(GPU_SHARES))]
    waited = False
    while True:
        with ExitStack() as locks:
            claimed: list[str] = []
            for shares, gpu in itertools.product(choices, gpus):
                if len(claimed) < count and gpu not in claimed and (held := _lock(gpu, shares)):
                    locks.enter_context(held)
                    claimed.append(gpu)
            if len(claimed) == count:
                os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(claimed)
                yield
                return
        if not waited:
            log.warning("Waiting for a free GPU.")
        waited = True
        time.sleep(1)


def _lock(gpu: str, shares: list[int]) -> ExitStack | None:
    """The locks on all those shares of the GPU, or on none."""
    # Each SLURM allocation may number its own GPUs from 0.
    owner = f"nextword-{getpass.getuser()}-{os.environ.get('SLURM_JOB_ID', 'local')}"
    with ExitStack() as locks:
        for share in shares:
            name = f"{gpu.replace('/', '-')}.{share}.lock"
            if not (lock := try_lock(Path(tempfile.gettempdir(), owner, name))):
                return None
            locks.enter_context(lock)
        return locks.pop_all()
