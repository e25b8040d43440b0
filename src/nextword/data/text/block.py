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
from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.text.cues import Cues
from nextword.data.text.marks import strip_marks
from nextword.data.text.symbols import phrase_cues
from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.word_table import LINE_END, WordTable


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

    def translation(self, vocabulary: WordTable) -> Ids:
        """The id that each number has in a vocabulary, given as a table of all its lines."""
        ids: NDArray[np.int32] = vocabulary.find(self.words) - 1
        ids[ids <= END] = UNKNOWN
        return np.insert(ids, LINE_END, END)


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
