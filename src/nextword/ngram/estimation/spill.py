"""Where arrays wait between the stages of estimation: in memory, or on disk."""

import os
import tempfile
from collections.abc import Hashable, Iterator
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray


class SpillStore:
    """Arrays by key, for any thread. Given a folder, it keeps them in a nameless file there,
    which even a killed run does not leave behind."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder) if folder else None  # noqa: SIM115
        # On disk, an array is remembered by an empty one of its type, its length and its offset.
        self._arrays: dict[Hashable, tuple[NDArray[Any], int, int]] = {}
        self._lock = Lock()

    def put(self, key: Hashable, array: NDArray[Any]) -> None:
        if self._file is None:
            self._arrays[key] = array, len(array), 0
            return
        with self._lock:
            self._arrays[key] = array[:0].copy(), len(array), self._file.tell()
            self._file.write(array.data)
            self._file.flush()

    def get(self, key: Hashable, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """Rows `start` to `stop` of an array."""
        array, length, offset = self._arrays[key]
        if self._file is None:
            return array[start:stop]
        rows = np.empty(((length if stop is None else stop) - start, *array.shape[1:]), array.dtype)
        if len(rows):
            os.preadv(self._file.fileno(), [rows.data], offset + start * rows.strides[0])
        return rows

    def length(self, key: Hashable) -> int:
        return self._arrays[key][1]

    def close(self) -> None:
        self._arrays.clear()
        if self._file:
            self._file.close()


class Exchange(SpillStore):
    """Rows that numbered senders address to slices. A slice receives them in senders' order."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder)
        self._edges: dict[int, NDArray[np.int32]] = {}

    def send(self, sender: int, rows: NDArray[Any], edges: NDArray[np.int32]) -> None:
        """`rows[edges[s]:edges[s + 1]]` are for slice `s`."""
        self.put(sender, rows)
        self._edges[sender] = edges

    def receive(self, receiver: int) -> Iterator[NDArray[Any]]:
        for sender in range(len(self._edges)):
            yield self.get(sender, *self._edges[sender][receiver : receiver + 2].tolist())
