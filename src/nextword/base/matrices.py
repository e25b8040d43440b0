"""Large matrices of scores, made and reduced faster than by PyTorch's plain calls on a CPU."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

# oneDNN first rearranges the weights, which a single prediction would not repay.
_FEWEST_ROWS = 16
_GROUP = 16


def linear(inputs: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear`. On AMD's cores, oneDNN is twice as fast as the MKL that it calls."""
    plain = inputs.is_cpu and not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    if plain and len(inputs) >= _FEWEST_ROWS and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        product: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weights, bias, "none", [], "")
        return product
    return functional.linear(inputs, weights, bias)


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
