"""A vector for each word, and an optimizer that touches only the rows of a batch."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Embedding(nn.Module):
    """An embedding. The learner sets `sparse` where a gradient may list just the rows in use."""

    def __init__(self, rows: int, dim: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, dim).normal_(std=spread))
        self.sparse = False

    def forward(self, ids: Tensor) -> Tensor:
        rows = functional.embedding(ids, self.weight, sparse=self.sparse)
        # Autocast would narrow the rows only at the first product, after several passes over them.
        device = rows.device.type
        return (
            rows.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else rows
        )


class RowRMSprop(torch.optim.Optimizer):
    """RMSprop with one mean square for each row, and decoupled weight decay.

    With no momentum, a row without a gradient stays put, so a sparse gradient gives the same
    step as a dense one.
    """

    MEMORY = 0.999
    # Weight decay is the one pass over a whole table, so it is saved up for this many steps.
    DECAY_EVERY = 16

    def __init__(self, tables: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(tables, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None:
                    self._update(table, table.grad, group["lr"], group["weight_decay"])
        return loss

    def _update(self, table: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[table]
        if not state:
            state.update(step=0, squares=table.new_zeros(len(table)))
        state["step"] += 1
        step, squares = int(state["step"]), state["squares"].mul_(self.MEMORY)
        stride = rate * (1 - self.MEMORY**step) ** 0.5
        weight = (1 - self.MEMORY) / table.shape[1]
        if gradient.is_sparse:
            rows, slots = gradient._indices()[0].unique(return_inverse=True)
            summed = table.new_zeros(len(rows), table.shape[1])
            summed.index_add_(0, slots, gradient._values())
            squares.index_add_(0, rows, summed.norm(dim=1).square_(), alpha=weight)
            table.index_add_(0, rows, summed.mul_(-stride / (squares[rows, None].sqrt_() + 1e-12)))
        else:
            squares.add_(gradient.norm(dim=1).square_(), alpha=weight)
            table.addcdiv_(gradient, squares[:, None].sqrt().add_(1e-12), value=-stride)
        if decay and step % self.DECAY_EVERY == 0:
            table.mul_((1 + rate * decay) ** -self.DECAY_EVERY)
