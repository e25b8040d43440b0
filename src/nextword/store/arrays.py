"""Stored arrays, held to what their readers take for granted.

A checksum is no proof of that: the first release stored none, and a large file's is not read.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.store.results import Result, damaged


def checked_array(
    result: Result, name: str, dtype: type[np.number], *shape: int | None
) -> NDArray[Any]:
    """`name`.npy, of finite numbers. Any length may stand where `shape` has `None`."""
    array = result.array(name)
    fits = (array.dtype, array.ndim) == (np.dtype(dtype), len(shape)) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if not (fits and array.size and np.isfinite([array.min(), array.max()]).all()):
        raise damaged(result.path, f"{name}.npy has been changed")
    return array


def word_counts(result: Result) -> NDArray[np.int64]:
    """How often each word of a corpus or a model occurs in the training split."""
    counts = checked_array(result, "counts", np.int64, len(result.vocabulary))
    if counts.min() < 0 or not 0 < counts.sum(dtype=np.float64) < 2**53:
        raise damaged(result.path, "counts.npy has been changed")
    return counts
