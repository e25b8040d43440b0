"""A vector for each word, and an optimizer that touches only the rows of a batch."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.base.matrices import listed_rows
from nextword.store import gpu


class Embedding(nn.Module):
    """An embedding. The learner sets `sparse` where a gradient may list just the rows in use."""

    def __init__(self, rows: int, dim: int, spread: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, dim).normal_(std=spread))
        self.sparse = False

    def rows(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight, sparse=self.sparse)

    def table(self) -> Tensor:
        """Every word's vector."""
        return self.weight

    def forward(self, ids: Tensor) -> Tensor:
        # Autocast would narrow the rows only at the first product, after several passes over them.
        rows, device = self.rows(ids), self.weight.device.type
        if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device):
            return rows.to(torch.get_autocast_dtype(device))
        return rows


class RowRMSprop(torch.optim.Optimizer):
    """RMSprop with one mean square for each row, and decoupled weight decay.

    With no momentum, a row without a gradient stays put, so a sparse gradient gives the same
    step as a dense one. Weight decay is the one pass over a whole table, so it is saved up for
    `decay_every` steps.
    """

    MEMORY = 0.999

    def __init__(
        self, tables: Iterable[Tensor], lr: float, weight_decay: float, decay_every: int = 16
    ) -> None:
        super().__init__(tables, {"lr": lr, "weight_decay": weight_decay})
        self.decay_every = decay_every

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for table in group["params"]:
                if table.grad is not None:
                    self._update(table, table.grad, group["lr"], group["weight_decay"])
        return loss

    def _update(self, table: Tensor, gradient: Tensor, rate: float | Tensor, decay: float) -> None:
        state = self.state[table]
        if not state:
            # Counts are tensors, so that a CUDA graph goes on counting.
            state.update(steps=table.new_zeros(()), undecayed=table.new_zeros(()))
            state["squares"] = table.new_zeros(len(table))
        squares = state["squares"].mul_(self.MEMORY)
        stride = -rate * (state["steps"].add_(1) * math.log(self.MEMORY)).expm1_().neg_().sqrt_()
        weight = (1 - self.MEMORY) / table.shape[1]
        if gradient.is_sparse:
            listed, values = listed_rows(gradient)
            rows, slots = listed.unique(return_inverse=True)
            summed = table.new_zeros(len(rows), table.shape[1])
            summed.index_add_(0, slots, values)
            squares.index_add_(0, rows, summed.norm(dim=1).square_(), alpha=weight)
            table.index_add_(0, rows, summed.mul_(stride / (squares[rows, None].sqrt_() + 1e-12)))
        else:
            squares.add_(gradient.norm(dim=1).square_(), alpha=weight)
            table.addcmul_(gradient, stride / (squares[:, None].sqrt() + 1e-12))
        if decay:
            due = state["undecayed"].add_(1).remainder_(self.decay_every) == 0
            if gpu.used(table.device) or due:  # a GPU would take longer to ask than to multiply
                table.mul_((due * (rate * decay)).log1p_().mul_(-self.decay_every).exp_())
