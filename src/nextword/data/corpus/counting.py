"""Counts of words, added up block by block, on disk if they outgrow memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword.data.text.word_table import WordTable

Counts = NDArray[np.int64]
# Distinct words, one a line, and the count of each.
Counted = tuple[bytes, Counts]

_BUCKETS = 251


class Tally:
    """A table of words, and the count of each of its numbers."""

    def __init__(self) -> None:
        self.table = WordTable(1 << 16, 1 << 20)
        self._counts = np.zeros(1, np.int64)

    @property
    def counts(self) -> Counts:
        return self._counts[: self.table.size + 1]

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self._counts.nbytes

    def add(self, words: bytes, counts: Counts) -> None:
        numbers = self.table.add(words)
        if len(self._counts) <= self.table.size:
            self._counts = np.pad(self._counts, (0, self.table.size))
        self._counts[numbers] += counts


def add_up(blocks: Iterable[Counted], scratch: Path, memory: int) -> Iterator[Tally]:
    """The total counts, in tallies that share no word: just one, if it fits in `memory`."""
    tally, spills = Tally(), 0
    for words, counts in blocks:
        # One more block may double the table, while the old one is still held.
        if 3 * tally.nbytes > memory:
            _spill(tally, scratch)
            tally, spills = Tally(), spills + 1
        tally.add(words, counts)
    if not spills:
        yield tally
        return
    _spill(tally, scratch)
    for bucket in range(_BUCKETS):
        tally = Tally()
        with (scratch / str(bucket)).open("rb") as file:
            for _ in range(spills + 1):
                tally.add(np.load(file).tobytes(), np.load(file))
        yield tally


def _spill(tally: Tally, scratch: Path) -> None:
    """Append each word to the bucket that its spelling picks."""
    numbers = np.flatnonzero(tally.counts)
    buckets = (tally.table.keys[numbers] % _BUCKETS).astype(np.uint8)
    edges = np.cumsum(np.bincount(buckets, minlength=_BUCKETS))[:-1]
    for bucket, own in enumerate(np.split(numbers[np.argsort(buckets, kind="stable")], edges)):
        with (scratch / str(bucket)).open("ab") as file:
            np.save(file, np.frombuffer(tally.table.select(own), np.uint8))
            np.save(file, tally.counts[own])
