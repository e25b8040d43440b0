"""Sorting rows of word ids."""

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel

Rows = NDArray[np.int32]


def sorting_order(rows: Rows, largest_id: int) -> NDArray[np.int64]:
    """The stable order that sorts `rows` by their first column, then their second, and so on.

    NumPy sorts plain integers with vector instructions, far faster than it finds an order. So each
    pass packs as many columns as fit above a row's present rank, starting from the last columns.
    """
    rank_bits, word_bits = len(rows).bit_length(), largest_id.bit_length()
    step = (63 - rank_bits) // word_bits
    order = ranks = np.arange(len(rows))
    for stop in range(rows.shape[1], 0, -step):
        keys = _keys(rows, max(stop - step, 0), stop, word_bits, rank_bits).take(order)
        keys |= ranks
        keys.sort()
        keys &= (1 << rank_bits) - 1
        order = order.take(keys)
    return order


@kernel
def _keys(rows: Rows, start: int, stop: int, word_bits: int, rank_bits: int) -> NDArray[np.int64]:
    keys = np.zeros(len(rows), np.int64)
    for column in range(start, stop):
        shift = (stop - 1 - column) * word_bits + rank_bits
        for i in range(len(rows)):
            keys[i] |= np.int64(rows[i, np.uint64(column)]) << shift
    return keys
