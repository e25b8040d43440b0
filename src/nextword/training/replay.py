"""A forward and a backward pass as one CUDA graph: a small model's kernels cost less to run
than to launch."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

import torch

Batch = tuple[Any, ...]


class Replay:
    """Each call overwrites the `.grad` of `module`'s parameters, which must stay in place."""

    def __init__(
        self, module: torch.nn.Module, loss: Callable[[Batch], torch.Tensor], batch: Batch
    ) -> None:
        self.inputs = deepcopy(batch)
        # Libraries allocate their workspaces on first use, which a capture does not allow.
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                loss(self.inputs).backward()
                module.zero_grad()
        torch.cuda.current_stream().wait_stream(stream)
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=stream):
            self.loss = loss(self.inputs)
            self.loss.backward()

    def __call__(self, batch: Batch) -> torch.Tensor:
        for slot, value in zip(_tensors(self.inputs), _tensors(batch), strict=True):
            slot.copy_(value)
        self.graph.replay()
        return self.loss


def _tensors(batch: Batch) -> Iterator[torch.Tensor]:
    for member in batch:
        yield from [member] if isinstance(member, torch.Tensor) else _tensors(member)
