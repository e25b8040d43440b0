"""Sorting rows of word ids."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel

Rows = NDArray[np.int32]
Longs = NDArray[np.int64]


def sorting_order(
    rows: Rows, largest_id: int, zeros: Callable[[int, Any], Any] = np.zeros
) -> Longs:
    """The stable order that sorts `rows` by their first column, then their second, and so on.

    NumPy sorts plain integers with vector instructions, far faster than it finds an order. So each
    pass packs as many columns as fit above a row's present rank, starting from the last columns.
    """
    rank_bits, word_bits = len(rows).bit_length(), largest_id.bit_length()
    step = (63 - rank_bits) // word_bits
    order, keys, spare = (zeros(len(rows), np.int64) for _ in range(3))
    _number(order)
    for stop in range(rows.shape[1], 0, -step):
        _fill_keys(rows, max(stop - step, 0), stop, word_bits, rank_bits, spare)
        _number(spare.take(order, out=keys, mode="clip"))
        keys.sort()
        keys &= (1 << rank_bits) - 1
        order, spare = order.take(keys, out=spare, mode="clip"), order
    return np.asarray(order)


@kernel
def _number(keys: Longs) -> None:
    for i in range(len(keys)):
        keys[i] |= i


@kernel
def _fill_keys(
    rows: Rows, start: int, stop: int, word_bits: int, rank_bits: int, keys: Longs
) -> None:
    keys[:] = 0
    for column in range(start, stop):
        shift = (stop - 1 - column) * word_bits + rank_bits
        for i in range(len(rows)):
            keys[i] |= np.int64(rows[i, np.uint64(column)]) << shift
