"""New text to the ids of a model's vocabulary, by the rules that made its corpus."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.data.text.marks import strip_marks
from nextword.data.text.sentences import is_finished, sentence_lines
from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.units import Units

if TYPE_CHECKING:
    from nextword.data.text.block import Translator

# Stands for the end of a sentence among words, none of which holds white space.
BREAK = "\n"
_SHARE_BYTES = 2 << 20


class TextEncoder:
    """With no `tokenizer`, text is split at white space. Only blocks of lines import Numba."""

    def __init__(
        self, vocabulary: Vocabulary, tokenizer: Mapping[str, Any] | None, threads: int = 1
    ) -> None:
        self.vocabulary, self.units = vocabulary, Units(vocabulary)
        self.tokenizer = Tokenizer.stored(tokenizer or {"tokenized": True})
        self.threads = threads

    def words(self, text: str) -> list[str]:
        """The tokens of one line."""
        if self.tokenizer.tokenized:
            text = strip_marks(text.encode(errors="replace")).decode()
        return self.tokenizer.words(text)

    def context(self, text: str) -> Ids:
        """The text so far, with `END` after each finished sentence."""
        return self.ids(self.tokens(text))

    def tokens(self, text: str) -> list[str]:
        """The words so far, with `BREAK` after each finished sentence."""
        text = text.encode(errors="replace").decode()  # a text field may hold half of an emoji
        *sentences, last = text.split("\n")
        if not self.tokenizer.tokenized:
            language = self.tokenizer.language
            finished = not last.strip() or is_finished(last, language)
            sentences = sentence_lines(text, language).split("\n")[:-1]
            last = "" if finished else sentences.pop()
        closed = ([*words, BREAK] for words in map(self.words, sentences) if words)
        return [*chain.from_iterable(closed), *self.words(last)]

    def ids(self, tokens: Sequence[str]) -> Ids:
        ids, edges = self.units.split([token for token in tokens if token != BREAK])
        breaks = np.flatnonzero([token == BREAK for token in tokens])
        return np.insert(ids, edges[breaks - np.arange(len(breaks))], END)

    def lines(self, block: bytes) -> Tokens:
        """A document of one sentence for each line of UTF-8, blank ones too."""
        if not self.tokenizer.tokenized or self.vocabulary.is_open:
            return self.lines_and_unknown_words(block)[0]
        table = self.translator.table

        def encode(share: bytes) -> Ids:
            numbers = table.read(strip_marks(share) if b"s>" in share else share, add=False)
            # The table counts from 1, and has 0 for a line end. `</s>` within a line is unknown.
            ids: Ids = numbers - 1
            ids *= numbers > END + 1
            ids += numbers == 0
            return ids

        return Tokens.lines(np.concatenate(self._in_shares(encode, block)))

    def lines_and_unknown_words(self, block: bytes) -> tuple[Tokens, bytes]:
        """The same, and the word that each `UNKNOWN` stands for, one a line."""
        from nextword.data.text.block import Block, read_block

        translator = self.translator

        def encode(share: bytes) -> tuple[Ids, bytes]:
            numbers, table = read_block(share, self.tokenizer)
            return translator.ids(Block(numbers, table.lines))

        ids, words = zip(*self._in_shares(encode, block), strict=True)
        return Tokens.lines(np.concatenate(ids)), b"".join(words)

    def _in_shares[T](self, encode: Callable[[bytes], T], block: bytes) -> list[T]:
        threads = self.threads if len(block) > _SHARE_BYTES else 1
        return list(map_in_threads(encode, _shares(block), threads)) or [encode(b"")]

    @cached_property
    def translator(self) -> "Translator":
        from nextword.data.text.block import Translator

        return Translator(self.vocabulary)


def _shares(block: bytes) -> Iterator[bytes]:
    """`block` in runs of closed lines."""
    start = 0
    while start < len(block):
        stop = block.find(b"\n", start + _SHARE_BYTES) + 1 or len(block)
        share = block[start:stop].removeprefix(BOM_UTF8 if start == 0 else b"")
        yield share if share.endswith(b"\n") else share + b"\n"
        start = stop
