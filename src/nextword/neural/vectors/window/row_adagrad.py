"""Adagrad (Duchi et al. 2011) with one accumulator for each row of a matrix.

A rare word takes long steps and a common one short steps, for one more number a word. The rule
stands twice: as an optimizer for autograd, and as a kernel that touches only the rows of a batch.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.kernels import float_kernel, kernel

Floats = NDArray[np.float32]

# Keeps a row that has had no gradient where it is.
_TINY = 1e-20


class RowAdagrad(torch.optim.Optimizer):
    """Every parameter is a matrix."""

    def __init__(self, parameters: Iterable[Any], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for table in group["params"]:
                    state = self.state[table]
                    if not state:
                        state["squares"] = table.new_zeros(len(table), 1)
                    state["squares"] += table.grad.square().mean(1, keepdim=True)
                    table.addcmul_(table.grad, -group["lr"] * (state["squares"] + _TINY).rsqrt())
        return loss


@kernel
def chain_rows(rows: NDArray[np.int32], size: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Where each distinct row first occurs, and after each occurrence the next one, or -1."""
    latest = np.empty(size, np.int32)  # only the entries of `rows` are touched
    firsts = np.empty(len(rows), np.int32)
    following = np.empty(len(rows), np.int32)
    for row in rows:
        latest[row] = -1
    for i in range(len(rows) - 1, -1, -1):
        following[i] = latest[rows[i]]
        latest[rows[i]] = i
    distinct = 0
    for i in range(len(rows)):
        firsts[distinct] = i
        distinct += latest[rows[i]] == i
    return firsts[:distinct], following


@float_kernel
def update_rows(
    table: Floats,
    squares: Floats,
    rows: NDArray[np.int32],
    gradients: Floats,
    firsts: NDArray[np.int32],
    following: NDArray[np.int32],
    rate: float,
    part: int,
    parts: int,
) -> None:
    """One thread's part of a step on `table`. `gradients[i]` is for `rows[i]`, and is overwritten.

    A row's gradients are summed in their order by one thread, so any number of parts gives the
    same bytes. Common words come first and have the longest chains, so the parts take turns.
    """
    width = table.shape[1]
    for turn in range(part, len(firsts), parts):
        first = firsts[turn]
        i = following[first]
        while i >= 0:
            for d in range(width):
                gradients[first, d] += gradients[i, d]
            i = following[i]
        square = np.float32(0)
        for d in range(width):
            square += gradients[first, d] * gradients[first, d]
        row = rows[first]
        squares[row] += square / width
        step = np.float32(rate / np.sqrt(squares[row] + _TINY))
        for d in range(width):
            table[row, d] -= step * gradients[first, d]
