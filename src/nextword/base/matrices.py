"""Large matrices of scores, made and reduced faster than by PyTorch's plain calls on a CPU."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# oneDNN first rearranges the weights, which a few predictions would not repay.
_FEWEST_ROWS = 64
_GROUP = 16


def linear(inputs: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`. On AMD's cores, oneDNN is twice as fast as the MKL that it calls."""
    plain = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    many = inputs.numel() >= _FEWEST_ROWS * max(inputs.shape[-1], 1)
    if plain and many and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        multiply = _Product.apply if torch.is_grad_enabled() else _Product.forward
        product: Tensor = multiply(inputs, weights, bias)
        return product
    return functional.linear(inputs, weights, bias)


class _Product(torch.autograd.Function):
    """MKL is slow only where the second matrix is transposed, so it keeps the backward pass."""

    @staticmethod
    def forward(inputs: Tensor, weights: Tensor, bias: Tensor | None) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, weights, bias, "none", [], "")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:2])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weights), needed = ctx.saved_tensors, ctx.needs_input_grad
        rows = gradients[0].reshape(-1, len(weights))
        return (
            (rows @ weights).view(inputs.shape) if needed[0] else None,
            rows.T @ inputs.reshape(len(rows), -1) if needed[1] else None,
            rows.sum(0) if needed[2] else None,
        )


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def listed_rows(gradient: Tensor) -> tuple[Tensor, Tensor]:
    """The rows that a sparse gradient lists, with any repeats, and their values.

    The public methods would first sort the rows, for which a GPU must wait.
    """
    return gradient._indices()[0], gradient._values()


def log_sum_exp(logits: Tensor) -> Tensor:
    """Overwrites `logits`. PyTorch's base-2 exponential is several times as fast as `exp`."""
    largest = logits.amax(1)
    powers = logits.sub_(largest[:, None]).mul_(math.log2(math.e)).exp2_()
    return largest + powers.sum(1).log()


class Largest(NamedTuple):
    values: Tensor
    indices: Tensor


def largest_of_rows(scores: Tensor, k: int) -> Largest:
    """`topk`, for up to `k`. They lie in the `k` groups of columns that have the largest maxima."""
    rows, columns = scores.shape
    groups = columns // _GROUP
    if groups < 8 * k:
        return Largest(*scores.topk(min(k, columns)))
    best = scores[:, : groups * _GROUP].unflatten(1, (_GROUP, groups)).amax(1).topk(k).indices
    members = (best[..., None] + groups * torch.arange(_GROUP)).flatten(1)
    among = torch.cat([members, torch.arange(groups * _GROUP, columns).expand(rows, -1)], 1)
    values, places = scores.gather(1, among).topk(k)
    return Largest(values, among.gather(1, places))
