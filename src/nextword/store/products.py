"""The large float32 products of scoring."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# oneDNN first rearranges the weights, which a single prediction would not repay.
_FEWEST_ROWS = 16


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
