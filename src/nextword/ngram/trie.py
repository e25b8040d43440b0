"""How an n-gram model is stored: a trie in two sorted tables.

N-grams are numbered by length and then by their words' ids, so the *children* of an n-gram (itself
and one more word) are neighbours, in order of that word. A unigram's number is its id, and `<s>`
takes the id after the vocabulary's last.

    entries    a row for every n-gram            its last word, its log10 probability
    contexts   for all but the highest order     its first child, its log10 back-off weight

A row is an integer in as few bytes as the model needs, and then a float32. `contexts` has one
more row, at which the last children end. Both tables close with a blank row, so that any
integer can be read as 8 bytes and masked.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError

Packed = NDArray[np.uint8]
ABSENT = -1
_HUGE_PAGE = 2 << 20


def table_shapes(sizes: Sequence[int]) -> dict[str, tuple[int, int]]:
    """The shape of each table, for a model with `sizes` n-grams of each order."""

    def width(largest: int) -> int:
        return (largest.bit_length() + 7) // 8 + 4

    return {
        "entries": (sum(sizes) + 1, width(sizes[0])),
        "contexts": (sum(sizes[:-1]) + 2, width(sum(sizes))),
    }


def pack(integers: NDArray[np.integer], values: NDArray[np.floating], table: Packed) -> None:
    """Fill the first rows of `table`."""
    rows, size = len(integers), table.shape[1] - 4
    if rows:
        # An integer of under four bytes spills into the float, which is written after it.
        _column(table, "<u4", 0, rows)[:] = integers
        for byte in range(4, size):
            table[:rows, byte] = integers.astype(np.int64) >> 8 * byte
        _column(table, "<f4", size, rows)[:] = values


def _column(table: Packed, dtype: str, offset: int, rows: int) -> NDArray[Any]:
    return np.ndarray(rows, dtype, table, offset, table.shape[1])


class PackedFile:
    """A table in a .npy file, which threads fill in any order. A memory map would count against
    the budget, and would crash on a full disk."""

    def __init__(self, path: Path, shape: tuple[int, int]) -> None:
        header, layout = io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(header, layout)
        self._offset, self._width, self._lock = header.tell(), shape[1], Lock()
        size = self._offset + shape[0] * shape[1]
        # Linux caches a file that was laid down in huge pages as such, and scoring is then faster.
        blank = bytes(_HUGE_PAGE)
        with path.open("wb") as file:
            for start in range(0, size, _HUGE_PAGE):
                file.write(blank[: size - start])
            file.seek(0)
            file.write(header.getvalue())
        self._file = path.open("r+b")

    def write(self, row: int, integers: NDArray[np.integer], values: NDArray[np.floating]) -> None:
        rows = np.empty((len(integers), self._width), np.uint8)
        pack(integers, values, rows)
        with self._lock:
            self._file.seek(self._offset + row * self._width)
            self._file.write(rows.data)

    def close(self) -> None:
        self._file.close()


@contextmanager
def within_tables() -> Iterator[None]:
    """Kernels check each number that they read from a table before they use it as an index."""
    try:
        yield
    except IndexError:
        raise NextwordError(
            "The n-gram model, or the corpus, is damaged: `nextword verify FOLDER` tells which."
        ) from None


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba would compile a kernel once for a memory map, and again for an array in memory."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


class Trie(NamedTuple):
    """The tables' columns, in a form that kernels take. Order n begins at `starts[n - 1]`."""

    starts: NDArray[np.int64]
    words: NDArray[np.int64]
    word_mask: int
    log10_probabilities: NDArray[np.float32]
    children: NDArray[np.int64]
    child_mask: int
    backoffs: NDArray[np.float32]

    @classmethod
    def of(cls, sizes: Sequence[int], entries: Packed, contexts: Packed) -> "Trie":
        def columns(table: Packed) -> tuple[NDArray[np.int64], int, NDArray[np.float32]]:
            table, rows, size = read_only(table), len(table) - 1, table.shape[1] - 4
            return _column(table, "<i8", 0, rows), 256**size - 1, _column(table, "<f4", size, rows)

        return cls(np.cumsum([0, *sizes]), *columns(entries), *columns(contexts))
