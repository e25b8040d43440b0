"""Adagrad (Duchi et al. 2011) for gradients that list each of their rows once."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from nextword.base.matrices import listed_rows

_TINY = 1e-10


class Adagrad(torch.optim.Optimizer):
    """PyTorch's own looks for repeated rows and reads the rate, and a GPU must wait for both."""

    def __init__(self, tables: Iterable[Tensor], lr: float) -> None:
        super().__init__(tables, {"lr": lr})

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for table in group["params"]:
                if not self.state[table]:
                    self.state[table]["squares"] = torch.zeros_like(table)
                _update(table.detach(), table.grad, self.state[table]["squares"], group["lr"])
        return loss


def _update(table: Tensor, gradient: Tensor, squares: Tensor, rate: float | Tensor) -> None:
    if gradient.is_sparse:
        rows, values = listed_rows(gradient)
        own, own_squares = table.index_select(0, rows), squares.index_select(0, rows)
        _update(own, values, own_squares, rate)
        table.index_copy_(0, rows, own)
        squares.index_copy_(0, rows, own_squares)
    else:
        squares.addcmul_(gradient, gradient)
        table.addcdiv_(gradient * -rate, squares.sqrt().add_(_TINY))
