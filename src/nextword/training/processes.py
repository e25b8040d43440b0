"""The processes of a data-parallel run, all on one machine."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch.distributed as dist

from nextword.base.errors import NextwordError


@contextmanager
def process_group(world: int, cuda: bool, work: Callable[[], object]) -> Iterator[None]:
    """Make this process rank 0, while `world - 1` new ones each call `work`.

    Lightning's own launcher would run the whole command again in each process, and its spawning
    one would copy the memory-mapped corpus into each.
    """
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "meeting").as_uri()
        others = [
            context.Process(target=_follow, args=(rank, world, cuda, meeting, work), daemon=True)
            for rank in range(1, world)
        ]
        for process in others:
            process.start()
        try:
            _join(0, world, cuda, meeting)
            yield
        finally:
            for process in others:
                process.kill()
                process.join()
            if dist.is_initialized():
                dist.destroy_process_group()


def _join(rank: int, world: int, cuda: bool, meeting: str) -> None:
    for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
        os.environ.setdefault(variable, "lo0" if sys.platform == "darwin" else "lo")
    dist.init_process_group("nccl" if cuda else "gloo", meeting, world_size=world, rank=rank)


def _follow(rank: int, world: int, cuda: bool, meeting: str, work: Callable[[], object]) -> None:
    _join(rank, world, cuda, meeting)
    try:
        work()
    except NextwordError:
        sys.exit(1)  # rank 0 meets the same mistake, and reports it
