"""A forward and a backward pass as one CUDA graph: a small model's kernels cost less to run
than to launch."""

from collections.abc import Callable

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

Batch = tuple[torch.Tensor, ...]


class Replay:
    """Each call overwrites the `.grad` of `module`'s parameters, which must stay in place."""

    def __init__(
        self, module: torch.nn.Module, loss: Callable[[Batch], torch.Tensor], batch: Batch
    ) -> None:
        self.inputs = tree_map_only(torch.Tensor, torch.clone, batch)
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
        for slot, value in zip(tree_leaves(self.inputs), tree_leaves(batch), strict=True):
            if isinstance(slot, torch.Tensor):
                slot.copy_(value)
        self.graph.replay()
        return self.loss
