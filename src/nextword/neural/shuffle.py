"""A random order of any length, computed piece by piece, with no index of that length."""

import math

import numpy as np
from numpy.typing import NDArray


class Shuffle:
    """A permutation of `range(size)` that stores about 4 x sqrt(size) numbers.

    The numbers are laid out in a near-square grid. Each row is rotated by a random amount, then
    each column, twice over: a Feistel network. The few numbers that do not fill a row keep
    their places, so a last rotation of the whole range makes them different ones each time.
    """

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.size = size
        self.columns = math.isqrt(size)
        self.rows = size // self.columns
        # The last entry of `along` serves the unfilled row, whose result is thrown away.
        self.along = random.integers(self.columns, size=(2, self.rows + 1))
        self.down = random.integers(self.rows, size=(2, self.columns))
        self.turn = int(random.integers(size))

    def take(self, start: int, stop: int) -> NDArray[np.int64]:
        """Entries `start` to `stop` of the order. Past its end, the order repeats."""
        index = np.arange(start, stop) % self.size
        row, column = np.divmod(index, self.columns)
        for along, down in zip(self.along, self.down, strict=True):
            column = (column + along[row]) % self.columns
            row = (row + down[column]) % self.rows
        moved = np.where(index < self.rows * self.columns, row * self.columns + column, index)
        return np.asarray((moved + self.turn) % self.size)
