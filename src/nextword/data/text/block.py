"""A few megabytes of lines, as numbers into a word list of their own.

A block needs nothing from any other, so blocks are read in parallel, with tables that fit the
processor's cache. Whatever is slow is then done once for each distinct word.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.text.cues import Cues
from nextword.data.text.marks import strip_marks
from nextword.data.text.symbols import phrase_cues
from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.units import Units
from nextword.data.text.word_table import LINE_END, WordTable, line_ends, select_lines


def read_block(lines: bytes, tokenizer: Tokenizer) -> tuple[Ids, WordTable]:
    """The tokens and line ends of closed lines, as numbers, and the table that they refer to."""
    if tokenizer.reads_phrases:
        lines = _phrase_cues().rewrite(lines, tokenizer.phrased)
    numbers, table = _split(lines)
    words = table.lines.decode()
    if tokenizer.tokenized:
        marked = table.find(b"<s>\n</s>\n").max() > 0
        return _split(strip_marks(lines)) if marked else (numbers, table)
    # No other rule looks across white space, so the tokenizer need see each string only once.
    tokens, table = _split(f"\n{tokenizer.spaced(words)}".encode())
    ends = np.flatnonzero(tokens == LINE_END)
    return _expand(numbers, tokens, ends), table


@dataclass(frozen=True)
class Block:
    """`numbers` count the lines of `words` from 1; a 0 is a line end."""

    numbers: Ids
    words: bytes

    @classmethod
    def of(cls, lines: bytes) -> "Block":
        """Closed lines of tokens, with spaces between them."""
        numbers, table = _split(lines)
        return cls(numbers, table.lines)

    def select(self, chosen: NDArray[np.bool_] | NDArray[np.int64]) -> bytes:
        """The chosen tokens, one a line."""
        return select_lines(self.words, self.numbers[chosen])

    def sizes(self) -> NDArray[np.int64]:
        """The bytes of each token, with one after it. A line end has one."""
        return np.append(1, np.diff(line_ends(self.words)))[self.numbers]


class Translator:
    """Blocks to the ids of one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.units = Units(vocabulary)
        self.table = WordTable.of(vocabulary.lines)

    def ids(self, block: Block) -> tuple[Ids, bytes]:
        """The ids, and the word that each `UNKNOWN` among them stands for, one a line."""
        if self.units.vocabulary.is_open:
            units, edges = self.units.split(block.words.decode().split("\n")[:-1])
            lines = np.insert(units, edges, LINE_END)
            ids = _expand(block.numbers, lines, edges + np.arange(len(edges)))
            ids[ids == LINE_END] = END
            return ids, b""
        known = self.table.find(block.words) - 1
        known[known <= END] = UNKNOWN
        ids = np.insert(known, LINE_END, END).take(block.numbers)
        return ids, block.select(ids == UNKNOWN)


@cache
def _phrase_cues() -> Cues:
    return Cues(phrase_cues())


def _split(lines: bytes) -> tuple[Ids, WordTable]:
    table = WordTable(len(lines) // 40, len(lines))
    return table.read(lines, add=True), table


@kernel
def _expand(numbers: Ids, tokens: Ids, ends: NDArray[np.int64]) -> Ids:
    """Put in place of each number the tokens of that line of `tokens`."""
    size = 0
    for number in numbers:
        size += ends[number] - ends[number - 1] - 1 if number != LINE_END else 1
    expanded = np.empty(size, np.int32)
    out = 0
    for number in numbers:
        if number == LINE_END:
            expanded[out] = LINE_END
            out += 1
        else:
            for at in range(ends[number - 1] + 1, ends[number]):
                expanded[out] = tokens[at]
                out += 1
    return expanded
