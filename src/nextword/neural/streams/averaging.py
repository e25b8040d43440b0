"""A running mean of a network's weights, which predicts better than its latest ones."""

from typing import Any

import torch
from torch import Tensor, nn

from nextword.store import gpu

# The mean is mostly of the last 1 / this of the steps so far (Shamir and Zhang 2013).
_RECENCY = 8


class Averaged[M: nn.Module](nn.Module):
    """The means are buffers, so checkpoints and the best weights hold them."""

    def __init__(self, network: M) -> None:
        super().__init__()
        self.network = network
        for number, weight in enumerate(network.parameters()):
            self.register_buffer(f"mean_{number}", weight.detach().clone())

    def means(self) -> dict[str, Tensor]:
        names = (name for name, _ in self.network.named_parameters())
        return dict(zip(names, self.buffers(recurse=False), strict=True))


class Averaging(torch.optim.Optimizer):
    """Moves the means towards the weights, once in `every` steps."""

    def __init__(self, averaged: Averaged[Any], every: int) -> None:
        super().__init__(averaged.network.parameters(), {"lr": 0.0})
        self.averaged, self.every = averaged, every

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        weights = self.param_groups[0]["params"]
        state = self.state[weights[0]]
        if not state:
            state["steps"] = weights[0].new_zeros(())
        steps = state["steps"].add_(1)
        due = steps % self.every == 0
        if gpu.used(steps.device) or due:  # a GPU would take longer to ask than to multiply
            share = due * _RECENCY / (steps / self.every + _RECENCY - 1)
            for mean, weight in zip(self.averaged.means().values(), weights, strict=True):
                mean.lerp_(weight, share)
