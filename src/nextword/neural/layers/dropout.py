"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nextword.store import gpu


class Dropout(nn.Module):
    """PyTorch's CPU dropout draws a number for each unit; this cuts each draw into eight bytes.

    So the rate is a whole number of 256ths, on every device.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, units: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return units
        dropped = min(round(self.rate * 256), 255)
        if gpu.used(units.device):
            return functional.dropout(units, dropped / 256)
        draws = torch.empty(units.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        noise = draws.view(torch.uint8)[: units.numel()].view(units.shape)
        return units * noise.ge_(dropped).to(units.dtype).mul_(256 / (256 - dropped))
