"""A hash table of words, over bytes. Its kernels release the GIL, so threads can share the work."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids

_Bytes = NDArray[np.uint8]
_Keys = NDArray[np.uint64]
_Offsets = NDArray[np.int64]

# What `read` gives for a line end, and for a word that it may not add. Words count from 1.
LINE_END, MISSING = 0, -1

# The kernels index with unsigned integers, which Numba need not test for being negative.
_U = np.uint64
_ONE, _EIGHT, _GOLDEN = _U(1), _U(8), _U(0x9E3779B97F4A7C15)
_WINDOW = 1024
# A key is loaded eight bytes at a time, even at the end of the text.
_PADDING = 8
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
        characters = np.frombuffer(text + bytes(_PADDING), np.uint8)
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
        return _select(self._pool, self._ends, numbers)

    def ordered(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """`numbers` by key, which is quick to sort, and by spelling where long words share one."""
        numbers = numbers[np.argsort(self._keys[numbers])]
        keys = self._keys[numbers]
        shared = np.flatnonzero((keys == np.roll(keys, 1)) | (keys == np.roll(keys, -1)))
        words = self.select(numbers[shared]).splitlines()
        rows = sorted(zip(keys[shared], words, numbers[shared], strict=True))
        numbers[shared] = [number for _, _, number in rows]
        return numbers

    def _make_room(self, words: int) -> None:
        capacity = 1 << max(words - 1, 1).bit_length()
        self._ends = _grown(self._ends, capacity + 1)
        self._keys = _grown(self._keys, capacity + 1)
        # Open addressing, at most half full. A slot is a key and a number; an empty one is zeros.
        self._slots = np.zeros((2 * capacity, 2), np.uint64)
        if self.size:
            _place(self.keys, self._slots)


def line_ends(lines: bytes) -> _Offsets:
    """Line `i`, counted from 1, is `lines[ends[i - 1]:ends[i]]`."""
    return np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == _NEWLINE) + 1)


def select_lines(lines: bytes, numbers: NDArray[np.integer]) -> bytes:
    """The lines with these numbers, counted from 1."""
    if not len(numbers):
        return b""
    pool = np.frombuffer(bytearray(lines), np.uint8)
    return _select(pool, line_ends(lines), numbers.astype(np.int64))


def _select(pool: _Bytes, ends: _Offsets, numbers: _Offsets) -> bytes:
    lines = np.empty((ends[numbers] - ends[numbers - 1]).sum(), np.uint8)
    _copy_words(pool, ends, numbers, lines)
    return lines.tobytes()


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros(size, array.dtype)
    grown[: len(array)] = array
    return grown


@njit(inline="always")
def _home(key: np.uint64, slots: _Keys) -> np.uint64:
    return ((key ^ key >> _U(29)) * _GOLDEN >> _U(32)) & _U(len(slots) - 1)


@njit(inline="always")
def _next(slot: np.uint64, slots: _Keys) -> np.uint64:
    return (slot + _ONE) & _U(len(slots) - 1)


@njit(inline="always")
def _key(text: _Bytes, start: np.uint64, stop: np.uint64) -> np.uint64:
    """A word of up to eight bytes is its own key. A longer one has a hash with a zero last byte."""
    key = _U(0)
    for i in range(8):  # compiled to a single load
        key |= _U(text[start + _U(i)]) << _U(56 - 8 * i)
    if stop - start <= _EIGHT:
        return key >> _U(64) - _EIGHT * max(stop - start, _ONE)
    for at in range(start + _EIGHT, stop):
        key = (key << _EIGHT | _U(text[at])) ^ (key >> _U(56)) * _GOLDEN
    return (key ^ key >> _U(56)) << _EIGHT


@kernel
def _read(
    text: _Bytes,
    position: int,
    numbers: Ids,
    count: int,
    slots: _Keys,
    pool: _Bytes,
    ends: _Offsets,
    keys: _Keys,
    size: int,
    add: bool,
) -> tuple[int, int, int]:
    """Read from `position` until the text ends or the table is full, and say how far it got.

    Each window takes several short loops, free of branches that are hard to predict, so that
    the processor fetches many slots at once.
    """
    starts, wanted, hits = np.empty(_WINDOW + 1, _U), np.empty(_WINDOW, _U), np.empty(_WINDOW, _U)
    out, total = _U(count), len(text) - _PADDING
    starts[0] = position
    for window in range(position, total, _WINDOW):
        words = _U(0)  # counting the empty ones between two spaces
        for at in range(_U(window), _U(min(window + _WINDOW, total))):
            starts[words + _ONE] = at + _ONE
            words += _U(text[at] <= _SPACE)
        for i in range(words):
            wanted[i] = _key(text, starts[i], starts[i + _ONE] - _ONE)
        for i in range(words):
            slot = _home(wanted[i], slots)
            hits[i] = slots[slot, 1] * _U(slots[slot, 0] == wanted[i])

        for i in range(words):
            start, stop, key = starts[i], starts[i + _ONE] - _ONE, wanted[i]
            length, number = stop - start, hits[i]
            if length > _EIGHT or (length and not number):
                slot = _home(key, slots)
                while slots[slot, 1]:
                    if slots[slot, 0] == key:
                        known, same = _U(ends[slots[slot, 1] - _ONE]), _U(0)
                        while same < length and pool[known + same] == text[start + same]:
                            same += _ONE
                        if same == length and pool[known + same] == _NEWLINE:
                            break
                    slot = _next(slot, slots)
                number = slots[slot, 1]
                if add and not number:
                    if size + 1 == len(keys):
                        return int(np.int64(start)), int(np.int64(out)), size
                    end = _U(ends[size])
                    for j in range(length):
                        pool[end + j] = text[start + j]
                    pool[end + length] = _NEWLINE
                    size += 1
                    number, ends[size], keys[size] = _U(size), end + length + _ONE, key
                    slots[slot, 0], slots[slot, 1] = key, number
            numbers[out] = np.int32(number) if number else MISSING
            out += _U(length > 0)
            numbers[out] = LINE_END
            out += _U(text[stop] == _NEWLINE)
        starts[0] = starts[words]
    return total, int(np.int64(out)), size


@kernel
def _place(keys: _Keys, slots: _Keys) -> None:
    for number in range(1, len(keys)):
        slot = _home(keys[number], slots)
        while slots[slot, 1]:
            slot = _next(slot, slots)
        slots[slot, 0], slots[slot, 1] = keys[number], number


@kernel
def _copy_words(pool: _Bytes, ends: _Offsets, numbers: _Offsets, lines: _Bytes) -> None:
    out = 0
    for number in numbers:
        for at in range(ends[number - 1], ends[number]):
            lines[out] = pool[at]
            out += 1
