"""Muon (Jordan et al. 2024): momentum for a matrix, with its singular values evened out."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
# Each round maps a singular value s to a s + b s^3 + c s^5.
_A, _B, _C = 3.4445, -4.775, 2.0315
_ROUNDS = 3


def orthogonalized(matrix: Tensor, rounds: int = _ROUNDS) -> Tensor:
    """Newton-Schulz iteration. It works on the Gram matrix, whose side is the shorter one.

    PyTorch's own Muon iterates on the whole matrix in bfloat16, which many CPUs only emulate.
    """
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    tall = (tall / (tall.norm() + 1e-20)).contiguous()
    gram = tall.T @ tall
    square = gram @ gram
    bound = square.norm().sqrt() + 1e-20  # of the largest eigenvalue, and close to it
    gram, square, total = gram / bound, square / bound**2, None
    for left in reversed(range(rounds)):
        factor = square.mul_(_C).add_(gram, alpha=_B)
        factor.diagonal().add_(_A)
        total = factor / bound.sqrt() if total is None else total @ factor
        if left:
            gram = factor @ gram @ factor
            square = gram @ gram
    assert total is not None
    product: Tensor = tall @ total
    return product if len(matrix) >= matrix.shape[1] else product.T


class Muon(torch.optim.Optimizer):
    """Steps are about as long as AdamW's at the same rate (Liu et al. 2025)."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                state = self.state[matrix]
                if not state:
                    state["momentum"] = torch.zeros_like(matrix)
                momentum = state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
                direction = orthogonalized(matrix.grad.lerp(momentum, MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction.mul_(group["lr"] * (0.2 * max(matrix.shape) ** 0.5)))
