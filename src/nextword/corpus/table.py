"""A hash table of words, over bytes. Its kernels release the GIL, so threads can share the work."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.store.tokens import Ids

# What `read` gives for a line end, and for a word that it may not add. Words count from 1.
LINE_END, MISSING = 0, -1

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_NEWLINE, _SPACE = 10, 32


class WordTable:
    """Distinct words, numbered in the order in which they were first read."""

    def __init__(self, words: int, characters: int) -> None:
        """Leave room for so many words of so many bytes in all. The table grows if it must."""
        self.size = 0
        # Word i, and a line end, is _pool[_ends[i - 1]:_ends[i]].
        self._pool = np.empty(characters, np.uint8)
        self._ends = np.zeros(1, np.int64)
        self._keys = np.zeros(1, np.uint64)
        self._make_room(words)

    @classmethod
    def of(cls, lines: bytes) -> "WordTable":
        """A table of the words of `lines`, which holds a word a line."""
        table = cls(lines.count(b"\n"), len(lines))
        table.add(lines)
        return table

    @property
    def lines(self) -> bytes:
        """The words, one a line."""
        return self._pool[: self._ends[self.size]].tobytes()

    @property
    def keys(self) -> NDArray[np.uint64]:
        """For each number, 64 bits that depend on the word's spelling alone."""
        return self._keys[: self.size + 1]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self._slots, self._pool, self._ends, self._keys))

    def add(self, lines: bytes) -> Ids:
        """The number of the word on each line. New words join the table."""
        return self.read(lines, add=True)[::2]

    def find(self, lines: bytes) -> Ids:
        """The number of the word on each line, or `MISSING`."""
        return self.read(lines, add=False)[::2]

    def read(self, text: bytes, add: bool) -> Ids:
        """A number for each word and line end of `text`, whose last line must be closed."""
        assert text[-1:] in (b"", b"\n"), "the kernel stops a word only at white space"
        characters = np.frombuffer(text, np.uint8)
        if add and len(self._pool) < self._ends[self.size] + len(text):
            self._pool = _grown(self._pool, 2 * int(self._ends[self.size]) + len(text))
        numbers = np.empty(len(text), np.int32)
        position = count = 0
        while True:
            arrays = self._slots, self._pool, self._ends, self._keys
            position, count, self.size = _read(
                characters, position, numbers, count, *arrays, self.size, add
            )
            if position == len(text):
                return numbers[:count]
            self._make_room(2 * self.size)

    def select(self, numbers: NDArray[np.int64]) -> bytes:
        """The words with these numbers, one a line."""
        lines = np.empty((self._ends[numbers] - self._ends[numbers - 1]).sum(), np.uint8)
        _copy_words(self._pool, self._ends, numbers, lines)
        return lines.tobytes()

    def _make_room(self, words: int) -> None:
        capacity = 1 << max(words - 1, 1).bit_length()
        self._ends = _grown(self._ends, capacity + 1)
        self._keys = _grown(self._keys, capacity + 1)
        # Open addressing, at most half full. A slot is a key and a number; an empty one is zeros.
        self._slots = np.zeros((2 * capacity, 2), np.uint64)
        if self.size:
            _place(self.keys, self._slots)


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros(size, array.dtype)
    grown[: len(array)] = array
    return grown


@njit(inline="always")
def _home(key, mask):
    return ((key ^ key >> np.uint64(29)) * _GOLDEN >> np.uint64(32)) & mask


@njit(cache=True, nogil=True)
def _read(text, position, numbers, count, slots, pool, ends, keys, size, add):
    """Read from `position` until the text ends or the table is full, and say how far it got."""
    one, eight = np.uint64(1), np.uint64(8)  # unsigned indices skip the test for negative ones
    mask = np.uint64(len(slots) - 1)
    at, out = np.uint64(position), np.uint64(count)
    while at < np.uint64(len(text)):
        if text[at] <= _SPACE:
            numbers[out] = LINE_END
            out += np.uint64(text[at] == _NEWLINE)
            at += one
            continue
        # A word of up to eight bytes is its own key. A longer word's key is a hash, whose
        # last byte is zero, as no short word's is.
        start, key = at, np.uint64(0)
        while text[at] > _SPACE:
            key = (key << eight | np.uint64(text[at])) ^ (key >> np.uint64(56)) * _GOLDEN
            at += one
        length = at - start
        if length > eight:
            key = (key ^ key >> np.uint64(56)) << eight
        slot = _home(key, mask)
        while slots[slot, 1]:
            if slots[slot, 0] == key:
                if length <= eight:
                    break
                known, same = np.uint64(ends[slots[slot, 1] - one]), np.uint64(0)
                while same < length and pool[known + same] == text[start + same]:
                    same += one
                if same == length and pool[known + same] == _NEWLINE:
                    break
            slot = (slot + one) & mask
        number = np.int64(slots[slot, 1])
        if number == 0 and add:
            if size + 1 == len(keys):
                return np.int64(start), np.int64(out), size
            end = np.uint64(ends[size])
            for i in range(length):
                pool[end + i] = text[start + i]
            pool[end + length] = _NEWLINE
            number = size = size + 1
            ends[size], keys[size] = end + length + one, key
            slots[slot, 0], slots[slot, 1] = key, size
        numbers[out] = number if number else MISSING
        numbers[out + one] = LINE_END
        out += one + np.uint64(text[at] == _NEWLINE)
        at += one
    return np.int64(at), np.int64(out), size


@njit(cache=True, nogil=True)
def _place(keys, slots):
    mask = np.uint64(len(slots) - 1)
    for number in range(1, len(keys)):
        slot = _home(keys[number], mask)
        while slots[slot, 1]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot, 0], slots[slot, 1] = keys[number], number


@njit(cache=True, nogil=True)
def _copy_words(pool, ends, numbers, lines):
    out = 0
    for number in numbers:
        for at in range(ends[number - 1], ends[number]):
            lines[out] = pool[at]
            out += 1
