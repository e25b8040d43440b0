"""Writing a model as an ARPA file, sorted by word id, with every bit of its numbers."""

import gzip
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.base.parallel import map_in_threads
from nextword.base.progress import progress
from nextword.base.vocabulary import UNKNOWN
from nextword.ngram.arpa.unknown import comment
from nextword.ngram.model import NgramModel
from nextword.ngram.sorting import Rows
from nextword.ngram.trie import Trie, within_tables
from nextword.store.runtime import Runtime

_LINES_AT_ONCE = 1 << 15
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"
# Enough for the two numbers of a line, and for a write of 16 bytes past them.
_MARGIN = 128
_THREE_DIGITS = np.array([b"%03d" % number for number in range(1000)], "S8").view("<u8")
# For each exponent of a float32, the decimals that tell a number from its neighbours, the nearer of
# which is 2 ** (exponent - 151) away. Zero, and what is too small to have an exponent, takes one.
_DECIMALS = np.append(1, np.ceil((151 - np.arange(1, 256)) * np.log10(2)).clip(1)).astype(np.int64)
_POWERS = 10.0 ** np.maximum(_DECIMALS, 9)
_HALVES = 0.5 * 10.0 ** np.maximum(9 - _DECIMALS, 0)
Eights = NDArray[np.uint64]


def write_arpa(model: NgramModel, path: Path, runtime: Runtime, unknown_charge: float = 0) -> None:
    """Write plain text, or gzip if `path` ends in `.gz`.

    `unknown_charge`, to two decimals, is taken from the log10 probabilities of `<unk>`.
    """
    if path.suffix in (".bz2", ".xz", ".zst"):
        raise NextwordError(f"'{path.name}' names another compression: end it in .arpa.gz.")
    with path.open("wb") as file:
        file.writelines(_pieces(model, runtime, unknown_charge, path.suffix == ".gz"))


def arpa_size(model: NgramModel, runtime: Runtime, unknown_charge: float) -> int:
    """The bytes of plain text that `write_arpa` would write."""
    return sum(map(len, _pieces(model, runtime, unknown_charge, False)))


def _pieces(
    model: NgramModel, runtime: Runtime, unknown_charge: float, compress: bool
) -> Iterator[bytes | memoryview]:
    charge = round(unknown_charge, 2)
    spellings = np.frombuffer(model.vocabulary.lines + b"<s>\n" + bytes(_MARGIN), np.uint8)
    edges = np.concatenate([[0], np.flatnonzero(spellings == _NEWLINE) + 1])
    starts = model.trie.starts.tolist()
    # KenLM needs a section of bigrams, even an empty one.
    sizes = model.sizes if model.order > 1 else [*model.sizes, 0]

    def encode(text: bytes | memoryview) -> bytes | memoryview:
        return gzip.compress(text, compresslevel=3, mtime=0) if compress else text

    def lines(task: tuple[int, int]) -> tuple[bytes | memoryview, int]:
        n, start = task
        stop = min(start + _LINES_AT_ONCE, starts[n])
        with within_tables():
            rows, characters = _spell(model.trie, n, start, stop, edges)
        text = np.empty(characters + _MARGIN * (len(rows) + 1), np.uint8)
        lowered = np.float32(charge) * (rows[:, -1] == UNKNOWN)
        probabilities = model.trie.log10_probabilities[start:stop] - lowered
        numbers = probabilities, model.trie.backoffs[start:stop]
        words = rows, _eights(spellings), edges
        size = _format(*words, *numbers, n < model.order, text, _eights(text))
        return encode(text[:size].data), len(rows)

    with progress("ARPA", sum(sizes), " n-grams") as bar:
        counts = b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(sizes, 1))
        yield encode((comment(charge) if charge else b"") + b"\\data\\\n" + counts)
        for n, size in enumerate(sizes, 1):
            yield encode(b"\n\\%d-grams:\n" % n)
            tasks = ((n, starts[n - 1] + at) for at in range(0, size, _LINES_AT_ONCE))
            for text, count in map_in_threads(lines, tasks, runtime.threads):
                yield text
                bar.update(count)
        yield encode(b"\n\\end\\\n")


def _eights(text: NDArray[np.uint8]) -> Eights:
    """The 8 bytes that start at each byte, so that a kernel copies them in one move."""
    return np.ndarray(len(text) - 7, "<u8", text, 0, 1)


@partial(kernel, boundscheck=True)
def _spell(trie: Trie, n: int, start: int, stop: int, edges: NDArray[np.int64]) -> tuple[Rows, int]:
    """The words of n-grams `start` to `stop`, and the bytes that they take."""
    starts, words, word_mask, _, children, child_mask, _ = trie
    rows, nodes = np.empty((stop - start, n), np.int32), np.empty(stop - start, np.int64)
    for i in range(len(nodes)):
        nodes[i] = start + i
    characters = 0
    for column in range(n - 1, -1, -1):
        for i in range(len(nodes)):
            word = rows[i, column] = words[nodes[i]] & word_mask
            characters += edges[word + 1] - edges[word]
        if column:
            parent, beyond = starts[column - 1], starts[column]
            while beyond - parent > 1:
                middle = (parent + beyond) // 2
                if children[middle] & child_mask <= nodes[0]:
                    parent = middle
                else:
                    beyond = middle
            for i in range(len(nodes)):
                while children[parent + 1] & child_mask <= nodes[i]:
                    parent += 1
                nodes[i] = parent
    return rows, characters


@kernel
def _format(
    rows: Rows,
    spellings: Eights,
    edges: NDArray[np.int64],
    log10_probabilities: NDArray[np.float32],
    backoffs: NDArray[np.float32],
    with_backoffs: bool,
    text: NDArray[np.uint8],
    eights: Eights,
) -> int:
    """Write a line for each row into `text`, and return their length.

    Each write of `eights` runs on into bytes that the next one sets.
    """
    index: Any = np.uint64  # Numba tests a signed index for wrapping round

    def number(value: float, at: int) -> int:
        text[index(at)] = _MINUS
        at += value < 0
        exponent = index(np.float32(value).view(np.uint32) >> 23 & 255)
        size = abs(np.float64(value)) if abs(value) < 999 else 999.0
        whole = index(size)
        zeros = (whole < 10) + (whole < 100)
        eights[index(at)] = _THREE_DIGITS[whole] >> index(8 * zeros)
        at += 3 - zeros
        text[index(at)] = _POINT
        # Only the last nine decimals can be other than zeros. Those beyond the last are cut off.
        stop = at + 1 + _DECIMALS[exponent]
        while stop - at > 10:
            at += 1
            text[index(at)] = _ZERO
        digits = index((size - whole) * _POWERS[exponent] + _HALVES[exponent])
        eights[index(at + 1)] = _THREE_DIGITS[digits // index(1_000_000)]
        eights[index(at + 4)] = _THREE_DIGITS[digits // index(1000) % index(1000)]
        eights[index(at + 7)] = _THREE_DIGITS[digits % index(1000)]
        return int(stop)

    at = 0
    for i in range(len(rows)):
        at, separator = number(log10_probabilities[i], at), _TAB
        for column in range(rows.shape[1]):
            text[index(at)], separator = separator, _SPACE
            start = edges[index(rows[i, column])]
            size = edges[index(rows[i, column] + 1)] - start
            done = 0
            while done < size:
                eights[index(at + 1 + done)] = spellings[index(start + done)]
                eights[index(at + 9 + done)] = spellings[index(start + 8 + done)]
                done += 16
            at += size
        if with_backoffs:
            text[index(at)] = _TAB
            at = number(backoffs[i], at + 1)
        text[index(at)] = _NEWLINE
        at += 1
    return at
