"""Arrays as large as a model: in memory while the budget lasts, and then on disk."""

import math
import mmap
import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nextword.store.runtime import Runtime

# Rows that NumPy works on together, so that its temporaries stay in the processor's cache.
BLOCK = 1 << 17
# Python with Numba and SciPy, and the temporaries of one thread.
_INTERPRETER_BYTES, _THREAD_BYTES = 160 << 20, 16 << 20
_BYTES_A_WORD = 400
# Smaller arrays are not worth a file.
_SMALL = 1 << 16


class Scratch:
    """Past the budget, an array is a map of a nameless file in `folder`, which even a killed run
    does not leave behind. The system may write its pages out whenever it needs the room."""

    def __init__(self, folder: Path | None, runtime: Runtime) -> None:
        self.threads, self._folder = runtime.threads, folder
        self._free = runtime.memory - _INTERPRETER_BYTES - _THREAD_BYTES * runtime.threads
        # Threads add and remove entries without a lock.
        self._held: dict[object, int] = {}

    def reserve(self, size: int = 0, words: int = 0) -> None:
        """Set aside bytes that are spent elsewhere, and those of a vocabulary's tables."""
        self._free -= size + _BYTES_A_WORD * words

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        count = shape if isinstance(shape, int) else math.prod(shape)
        size = count * np.dtype(dtype).itemsize
        if size < _SMALL:
            return np.zeros(shape, dtype)
        if sum(self._held.copy().values()) + size <= self._free:
            array, key = np.zeros(shape, dtype), object()
            self._held[key] = size
            weakref.finalize(array, self._held.pop, key)
            return array
        with tempfile.TemporaryFile(dir=self._folder) as file:
            # Writing to a map of a file with holes would crash on a full disk.
            for start in range(0, size, 1 << 20):
                os.write(file.fileno(), bytes(min(1 << 20, size - start)))
            return np.ndarray(shape, dtype, mmap.mmap(file.fileno(), size))

    def take(self, array: NDArray[Any], rows: NDArray[np.integer]) -> NDArray[Any]:
        taken = self.zeros((len(rows), *array.shape[1:]), array.dtype)
        for block in blocks(0, len(rows)):
            array.take(rows[block], axis=0, out=taken[block], mode="clip")
        return taken

    def enlarged(self, array: NDArray[Any], rows: int) -> NDArray[Any]:
        """`array`, or a copy with zeros after it if it has fewer `rows`."""
        if rows <= len(array):
            return array
        larger = self.zeros((rows, *array.shape[1:]), array.dtype)
        larger[: len(array)] = array
        return larger


def blocks(start: int, stop: int) -> Iterator[slice]:
    return (slice(first, min(first + BLOCK, stop)) for first in range(start, stop, BLOCK))
