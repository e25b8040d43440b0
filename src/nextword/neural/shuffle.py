"""A random order of any length, computed piece by piece, with no index of that length."""

import math

import numpy as np
import torch
from torch import Tensor


class Shuffle:
    """A permutation of `range(size)` that stores about 4 x sqrt(size) numbers.

    The numbers are laid out in a near-square grid. Each row is rotated by a random amount, then
    each column, twice over: a Feistel network. The few numbers that do not fill a row keep
    their places, so a last rotation of the whole range makes them different ones each time.
    """

    def __init__(self, size: int, random: np.random.Generator, device: torch.device) -> None:
        self.size = size
        self.columns = math.isqrt(size)
        self.rows = size // self.columns
        # The last entry of `along` serves the unfilled row, whose result is thrown away.
        along = random.integers(self.columns, size=(2, self.rows + 1))
        down = random.integers(self.rows, size=(2, self.columns))
        self.along, self.down = (
            torch.tensor(along, device=device),
            torch.tensor(down, device=device),
        )
        self.turn = int(random.integers(size))

    def take(self, start: int, stop: int) -> Tensor:
        """Entries `start` to `stop` of the order. Past its end, the order repeats."""
        index = torch.arange(start, stop, device=self.along.device) % self.size
        row, column = index // self.columns, index % self.columns
        for along, down in zip(self.along, self.down, strict=True):
            column = (column + along[row]) % self.columns
            row = (row + down[column]) % self.rows
        moved = torch.where(index < self.rows * self.columns, row * self.columns + column, index)
        return (moved + self.turn) % self.size
