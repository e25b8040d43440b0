"""Reading an ARPA file."""

import logging
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.parallel import map_in_threads
from nextword.base.progress import progress
from nextword.base.vocabulary import END, END_WORD, UNKNOWN, UNKNOWN_WORD, Vocabulary
from nextword.data.sources.files import open_bytes
from nextword.data.text.word_table import MISSING, WordTable
from nextword.ngram.arpa.assembly import Listed, assemble
from nextword.ngram.arpa.lines import Lines, count_lines, parse_lines
from nextword.ngram.arpa.pieces import with_sentencepiece
from nextword.ngram.arpa.unknown import recorded_charge
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch
from nextword.ngram.settings import MAX_ORDER
from nextword.store.runtime import Runtime

_BLOCK_BYTES = _LONGEST_PREAMBLE = _LONGEST_LINE = 1 << 20
_COUNT = re.compile(rb"ngram\s+(\d{1,18})\s*=\s*(\d{1,18})")
_START_WORD = "<s>"
# KenLM's log10 probability for unknown words, where a file gives none.
_UNLISTED_UNKNOWN = -100.0
# Some tools round a log-probability of zero upward, by less than this.
_ROUNDING = 1e-3

# Whole lines, after the number of the first.
Block = tuple[int, bytes]


def read_arpa(
    path: Path,
    runtime: Runtime,
    vocabulary: Vocabulary | None = None,
    folder: Path | None = None,
    suffixes: bool = False,
) -> NgramModel:
    """The model in a plain or compressed file, with the ids of `vocabulary` if it has its words.

    What is too much for the memory budget waits in `folder`. `suffixes` is as `assemble` has it.
    """
    scratch = Scratch(folder, runtime)
    with open_bytes(path, runtime.threads) as stream:
        file = _ArpaFile(path, stream)
        sizes = file.read_header()
        with progress(f"Reading {path.name}", sum(size for size, _ in sizes), " n-grams") as bar:
            blocks = list(file.section(1))
            lexicon = _Lexicon(file, blocks, vocabulary)
            scratch.reserve(words=len(lexicon.vocabulary))

            def parts(n: int, section: Iterable[Block]) -> Iterator[Listed]:
                for part in map_in_threads(partial(lexicon.read, n), section, runtime.threads):
                    bar.update(len(part.rows))
                    yield part

            orders = []
            for n, (size, line) in enumerate(sizes, 1):
                section = file.section(n, optional=not size) if n > 1 else blocks
                orders.append(Listed.join(n, parts(n, section), size, scratch))
                if (found := len(orders[-1].rows)) != size:
                    file.require_more()
                    problem = f"the header promises {size:,} {n}-grams, but there are {found:,}"
                    raise file.error(line, f"{problem} (up to line {file.line - 1})")
        file.require_mark(b"\\end\\")
    orders[0] = Listed.join(1, [orders[0], *lexicon.unlisted()], 0, scratch)
    vocabulary = lexicon.vocabulary
    vocabulary = vocabulary if vocabulary.is_open else with_sentencepiece(vocabulary, path)
    model = assemble(orders, vocabulary, runtime, path, scratch, suffixes)
    model.of_raw_text = file.unknown_charge is not None
    return model


class _ArpaFile:
    """A file's sections. `line` is the number of the next line to be read."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self.path, self.line = path, 1
        self._stream, self._rest = stream, b""
        self.unknown_charge: float | None = None

    def error(self, line: int, problem: str) -> NextwordError:
        return NextwordError(f"'{self.path}', line {line}: {problem}.")

    def read_header(self) -> list[tuple[int, int]]:
        """For each order, its number of n-grams and the line that says so."""
        self._rest = self._stream.read(_LONGEST_PREAMBLE).removeprefix(BOM_UTF8)
        if not (mark := re.search(rb"^[ \t]*\\data\\[ \t\r]*\n", self._rest, re.MULTILINE)):
            raise NextwordError(
                f"'{self.path}' is neither a model folder nor an ARPA file in UTF-8: "
                "it has no line '\\data\\'."
            )
        self.unknown_charge = recorded_charge(self._take(mark.end())[1])
        self._rest += self._stream.readline(_LONGEST_LINE)
        sizes: list[tuple[int, int]] = []
        for first, block in self._blocks():
            for line, text in enumerate(map(bytes.strip, block.split(b"\n")), first):
                if (count := _COUNT.fullmatch(text)) and int(count[1]) == len(sizes) + 1:
                    sizes.append((int(count[2]), line))
                elif text:
                    raise self.error(line, f"expected 'ngram {len(sizes) + 1}=COUNT'")
        if not 0 < len(sizes) <= MAX_ORDER:
            raise self.error(self.line, f"the header must count from 1 to {MAX_ORDER} orders")
        return sizes

    def section(self, n: int, optional: bool = False) -> Iterator[Block]:
        mark = b"\\%d-grams:" % n
        if not optional or self._next_line() == mark:
            self.require_mark(mark)
            yield from self._blocks()

    def require_more(self) -> None:
        if not self._rest:
            raise self.error(self.line - 1, "the file is cut short, before '\\end\\'")

    def require_mark(self, mark: bytes) -> None:
        self.require_more()
        if self._next_line() != mark:
            raise self.error(self.line, f"expected '{mark.decode()}'")
        self._take(self._rest.find(b"\n") + 1)

    def _next_line(self) -> bytes:
        return self._rest.partition(b"\n")[0].strip()

    def _take(self, size: int) -> Block:
        block = self.line, self._rest[:size]
        self.line, self._rest = self.line + count_lines(block[1]), self._rest[size:]
        return block

    def _blocks(self) -> Iterator[Block]:
        """Lines up to the next that opens with a backslash, or to the end of the file."""
        while True:
            if not self._rest:
                self._rest = self._stream.read(_BLOCK_BYTES) + self._stream.readline(_LONGEST_LINE)
            if not self._rest:
                return
            if not self._rest.endswith(b"\n"):
                if self._stream.read(1):
                    last = self.line + count_lines(self._rest)
                    raise self.error(last, f"the line is longer than {_LONGEST_LINE:,} bytes")
                self._rest += b"\n"
            stop = _first_mark(self._rest)
            yield self._take(stop)
            if self._rest:
                return


def _first_mark(lines: bytes) -> int:
    """Where the first line that opens with a backslash starts, or the length of `lines`."""
    start = 0
    while (backslash := lines.find(b"\\", start)) >= 0:
        start = lines.rfind(b"\n", 0, backslash) + 1
        if not lines[start:backslash].strip():
            return start
        start = lines.find(b"\n", backslash)
    return len(lines)


class _Lexicon:
    """The words that the unigrams list, and the n-grams that are spelt with them."""

    def __init__(self, file: _ArpaFile, unigrams: list[Block], given: Vocabulary | None) -> None:
        self._file = file
        self._table = WordTable.of(b"".join(self._parse(1, block).words for block in unigrams))
        words = self._table.lines.decode().split("\n")[:-1]
        if UNKNOWN_WORD not in words:
            words = [UNKNOWN_WORD if word == "<UNK>" else word for word in words]
        own = Vocabulary.of(word for word in words if word != _START_WORD)
        self.vocabulary = given if given and given.ids.keys() == own.ids.keys() else own
        ids = self.vocabulary.ids | {_START_WORD: len(own)}
        # The table numbers words from 1.
        self._ids = np.array([MISSING, *(ids[word] for word in words)], np.int32)

    def read(self, n: int, block: Block) -> Listed:
        lines = self._parse(n, block)
        numbers = self._table.find(lines.words).reshape(-1, n)
        if len(rows := np.flatnonzero(numbers == MISSING)):
            word = lines.words.split(b"\n")[rows[0]].decode(errors="replace")
            line = block[0] + lines.lines[rows[0] // n]
            raise self._file.error(line, f"'{word[:50]}' is not among the 1-grams")
        ngrams, probabilities = self._ids[numbers], lines.log10_probabilities
        if self._file.unknown_charge:
            probabilities[ngrams[:, -1] == UNKNOWN] += self._file.unknown_charge
        return Listed(ngrams, np.minimum(probabilities, 0), lines.backoffs)

    def unlisted(self) -> Iterator[Listed]:
        """Unigrams for the marks that the file does without."""
        path = self._file.path
        if END not in self._ids:
            raise NextwordError(f"'{path}' has no 1-gram {END_WORD}, so no sentence could end.")
        if UNKNOWN not in self._ids:
            logging.getLogger(__name__).warning(
                "'%s' has no <unk>: an unknown word gets a log10 probability of %d, as in KenLM.",
                path,
                _UNLISTED_UNKNOWN,
            )
            yield Listed.alike(np.array([[UNKNOWN]], np.int32), _UNLISTED_UNKNOWN)
        if len(self.vocabulary) not in self._ids:
            yield Listed.alike(np.array([[len(self.vocabulary)]], np.int32), 0)

    def _parse(self, n: int, block: Block) -> Lines:
        lines = parse_lines(block[1], n)
        if len(rows := np.flatnonzero(~(lines.log10_probabilities < _ROUNDING))):
            shape = f"a log10 probability (0 or less), {n} word{'s' * (n > 1)}"
            raise self._file.error(
                block[0] + lines.lines[rows[0]], f"expected {shape} and perhaps a back-off weight"
            )
        return lines
