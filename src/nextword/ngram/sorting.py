"""Sorting rows of word ids."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Rows = NDArray[np.int32]


def sorting_order(rows: Rows, largest_id: int) -> NDArray[np.int64]:
    """The stable order that sorts `rows` by their first column, then their second, and so on.

    NumPy sorts plain integers with vector instructions, far faster than it finds an order. So each
    pass packs as many columns as fit above a row's present rank, starting from the last columns.
    """
    rank_bits, word_bits = len(rows).bit_length(), largest_id.bit_length()
    step = (63 - rank_bits) // word_bits
    order = np.arange(len(rows))
    for stop in range(rows.shape[1], 0, -step):
        keys = _keys(rows, order, max(stop - step, 0), stop, word_bits, rank_bits)
        keys.sort()
        keys &= (1 << rank_bits) - 1
        order = order.take(keys)
    return order


@njit(cache=True, nogil=True)
def _keys(
    rows: Rows, order: NDArray[np.int64], start: int, stop: int, word_bits: int, rank_bits: int
) -> NDArray[np.int64]:
    keys = np.empty(len(rows), np.int64)
    for rank in range(len(rows)):
        key = 0
        for column in range(start, stop):
            key = key << word_bits | rows[order[rank], column]
        keys[rank] = key << rank_bits | rank
    return keys
