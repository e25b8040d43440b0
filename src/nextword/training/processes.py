"""The processes of a data-parallel run, all on one machine.

Lightning's own launcher would run the whole command again in each process, and its spawning one
would copy the memory-mapped corpus into each. As under `torchrun`, the caller is none of the ranks.
A rank that waits in NCCL for a failed one cannot be woken, so the caller ends it.
"""

import logging
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from nextword.base.errors import NextwordError
from nextword.base.learner import Logger
from nextword.store.cores import sharing_cores
from nextword.store.gpu import choose_device

# Is given its rank and, on rank 0, a logger that reaches the caller's.
type Work[T] = Callable[[int, Logger | None], T]


def run_ranks[T](devices: Sequence[str], work: Work[T], logger: Logger | None) -> T:
    """Call `work` in a new process for each device, and return what rank 0 returns."""
    context, ranks = multiprocessing.get_context("spawn"), {}
    with tempfile.TemporaryDirectory() as folder:
        meeting = Path(folder, "meeting").as_uri()
        try:
            for rank in range(len(devices)):
                ours, theirs = context.Pipe()
                arguments = rank, devices, meeting, theirs
                process = context.Process(target=_rank, args=arguments, daemon=True)
                with theirs:
                    process.start()
                ranks[ours] = process
            for pipe in ranks:
                with suppress(ConnectionError):  # `_listen` finds that it has ended
                    pipe.send(work)
            result: T = _listen(list(ranks), logger)
            return result
        finally:
            for pipe, process in ranks.items():
                process.kill()
                process.join()
                pipe.close()


def _listen(pipes: list[Connection], logger: Logger | None) -> Any:
    """Pass on what the ranks say, until all are done or one fails."""
    results: dict[Connection, Any] = {}
    while waiting := [pipe for pipe in pipes if pipe not in results]:
        ready = wait(waiting)
        for pipe in (pipe for pipe in waiting if pipe in ready):
            try:
                subject, content = pipe.recv()
            except (EOFError, ConnectionError):
                raise NextwordError(
                    f"Training process {pipes.index(pipe) + 1} of {len(pipes)} died, perhaps for "
                    "lack of memory: run again to resume, or lower --devices."
                ) from None
            if subject == "error":
                raise content
            if subject == "done":
                results[pipe] = content
            elif subject == "record":
                logging.getLogger(content.name).handle(content)
            elif logger is not None:
                logger(content)
    return results[pipes[0]]


class _Relay(QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        self.queue.send(("record", record))  # type: ignore[attr-defined]


def _rank(rank: int, devices: Sequence[str], meeting: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller hears it too
    threading.Thread(target=_end_with_caller, daemon=True).start()
    logging.root.handlers = [logging.NullHandler() if rank else _Relay(pipe)]  # type: ignore[arg-type]
    try:
        work = pipe.recv()
        _join(rank, len(devices), choose_device(devices[rank]), meeting)
        with sharing_cores():
            result = work(rank, None if rank else lambda point: pipe.send(("point", point)))
        dist.destroy_process_group()  # NCCL needs every rank to do so
        pipe.send(("done", result))
    except NextwordError as error:  # a subclass may not survive pickling
        pipe.send(("error", NextwordError(str(error))))
    except (OSError, MemoryError) as error:
        pipe.send(("error", error))
    except Exception:
        pipe.send(("error", RuntimeError(f"Rank {rank} failed:\n{traceback.format_exc()}")))
    # Were it to leave, the other ranks would fail too, and hide the cause.
    _end_with_caller()


def _end_with_caller() -> None:
    caller = multiprocessing.parent_process()
    assert caller is not None
    caller.join()
    os._exit(1)


def _join(rank: int, world: int, device: torch.device, meeting: str) -> None:
    for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
        os.environ.setdefault(variable, "lo0" if sys.platform == "darwin" else "lo")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    backend = "nccl" if device.type == "cuda" else "gloo"
    dist.init_process_group(backend, meeting, world_size=world, rank=rank)
