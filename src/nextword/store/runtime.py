"""The threads, device and memory of a job. None of them is part of a result's identity."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from nextword.base.errors import NextwordError

if TYPE_CHECKING:
    import torch

_CGROUP = Path("/sys/fs/cgroup")
_found: dict[str, int] = {}


def _container_limit(*names: str) -> list[int]:
    """The numbers in the first control-group file that exists: none if there is no limit."""
    for name in names:
        if (_CGROUP / name).exists():
            fields = (_CGROUP / name).read_text().split()
            return [int(text) for text in fields] if fields[0].isdigit() else []
    return []


def available_threads() -> int:
    """The cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _container_limit("cpu.max", "cpu/cpu.cfs_quota_us")
    if not quota:
        return cores or 1
    period = quota[1:] or _container_limit("cpu/cpu.cfs_period_us")
    return max(1, min(cores or 1, quota[0] // period[0]))


def available_memory() -> int:
    """Three quarters of the memory of the machine, or of its container, in bytes."""
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *_container_limit("memory.max", "memory/memory.limit_in_bytes")]) * 3 // 4


def first_torch_threads() -> int | None:
    """How many threads PyTorch had before any job gave it its own, if one has."""
    return _found.get("torch")


def parse_memory(size: str | int) -> int:
    """Bytes from a size such as `500M` or `1.5GB`."""
    if isinstance(size, int):
        return size
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])I?B?", size.strip().upper())
    if not match:
        raise NextwordError(f"'{size}' is not an amount of memory: write it as 500M or 8G.")
    return int(float(match[1]) * 1024 ** ("KMGT".index(match[2]) + 1))


@dataclass(frozen=True)
class Runtime:
    """`device` is `auto`, `cpu`, `cuda` or `cuda:N`; `devices` is the number of DDP processes."""

    threads: int = field(default_factory=available_threads)
    device: str = "auto"
    memory: int = field(default_factory=available_memory)
    devices: int = 1

    def __post_init__(self) -> None:
        if self.threads < 1 or self.devices < 1:
            raise NextwordError("The number of threads, and of devices, must be 1 or more.")
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", self.device):
            raise NextwordError(f"Unknown device '{self.device}': use auto, cpu, cuda or cuda:N.")

    @classmethod
    def of(
        cls,
        threads: int | None = None,
        device: str = "auto",
        memory: str | int | None = None,
        devices: int = 1,
    ) -> "Runtime":
        """A runtime from a user's options; `None` means what the machine has."""
        return cls(
            available_threads() if threads is None else threads,
            device,
            available_memory() if memory is None else parse_memory(memory),
            devices,
        )

    def use_torch(self) -> "torch.device":
        """Give PyTorch this job's threads, and return the device to work on."""
        import torch

        from nextword.store.gpu import choose_device

        _found.setdefault("torch", torch.get_num_threads())
        torch.set_num_threads(self.threads)
        return choose_device(self.device)

    def use_numba(self) -> None:
        """Give Numba's parallel kernels this job's threads."""
        import numba

        most = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
        numba.set_num_threads(min(self.threads, most))
