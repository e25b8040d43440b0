"""Whole updates as CUDA graphs: a small model's kernels cost less to run than to launch."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from nextword.base.learner import Batch

# Libraries and optimizers allocate what they keep on first use, which a capture does not allow.
_EAGER_UPDATES = 2


def send(batch: Batch, device: torch.device) -> Batch:
    """Copy a batch from the host. From pinned memory, the host need not wait for a GPU."""
    if device.type == "cuda":
        batch = tuple(own.pin_memory() if isinstance(own, Tensor) else own for own in batch)
    return tuple(
        own.to(device, non_blocking=True) if isinstance(own, Tensor) else own for own in batch
    )


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Batch
    loss: Tensor


class Replay:
    """Calls `update` on batches from the host, through one graph for each shape of batch.

    The graphs share their memory, so a loss holds only until the next call.
    """

    def __init__(
        self,
        update: Callable[[Batch], Tensor],
        optimizers: Sequence[torch.optim.Optimizer],
        device: torch.device,
    ) -> None:
        self.update, self.device = update, device
        self.groups = [group for optimizer in optimizers for group in optimizer.param_groups]
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self.seen: Counter[object] = Counter()
        self.graphs: dict[object, _Graph] = {}

    def __call__(self, batch: Batch) -> Tensor:
        shapes = tuple(own.shape if isinstance(own, Tensor) else own for own in batch)
        if shapes not in self.graphs:
            self.seen[shapes] += 1
            if self.seen[shapes] <= _EAGER_UPDATES:
                return self._eagerly(batch)
            self.graphs[shapes] = self._capture(batch)
        graph, inputs, loss = self.graphs[shapes]
        for slot, own in zip(inputs, batch, strict=True):
            if isinstance(own, Tensor):
                slot.copy_(own.pin_memory(), non_blocking=True)
        graph.replay()
        return loss

    def _eagerly(self, batch: Batch) -> Tensor:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            loss = self.update(send(batch, self.device))
        torch.cuda.current_stream().wait_stream(self.stream)
        return loss

    def _capture(self, batch: Batch) -> _Graph:
        graph, inputs = torch.cuda.CUDAGraph(), send(batch, self.device)
        # PyTorch's optimizers refuse a capture without this mark, and warn of it outside one.
        for group in self.groups:
            group["capturable"] = True
        with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
            loss = self.update(inputs)
        for group in self.groups:
            group["capturable"] = False
        return _Graph(graph, inputs, loss)
