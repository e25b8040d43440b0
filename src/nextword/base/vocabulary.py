"""The words that a corpus or a model knows, and their ids."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

UNKNOWN, END = 0, 1
UNKNOWN_WORD, END_WORD = "<unk>", "</s>"


class Vocabulary:
    """`<unk>`, `</s>`, then the words. `<s>` is never predicted, so it has no id here.

    It is held as the bytes of its file, a word a line, so that opening a model builds no table.

    In an open vocabulary the "words" are subwords or characters: see `data.text.units`. It has the
    `sentencepiece` model that finds them, and a `lexicon` of the training text's common whole
    words, each on a line with a tab and its count.
    """

    def __init__(self, lines: bytes, sentencepiece: bytes = b"", lexicon: bytes = b"") -> None:
        self.lines, self.sentencepiece, self.lexicon = lines, sentencepiece, lexicon

    @property
    def is_open(self) -> bool:
        return bool(self.sentencepiece)

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        """The two marks followed by `words`, which are distinct and hold no white space."""
        ordinary = (word for word in words if word not in (UNKNOWN_WORD, END_WORD))
        return cls("\n".join([UNKNOWN_WORD, END_WORD, *ordinary, ""]).encode())

    @cached_property
    def words(self) -> list[str]:
        return self.lines.decode().split("\n")[:-1]

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def whole_words(self) -> dict[str, int]:
        """The `lexicon`, commonest first."""
        cells = self.lexicon.replace(b"\n", b"\t").decode().split("\t")[:-1]
        return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.lines).hexdigest()[:16]

    @cached_property
    def _size(self) -> int:
        return self.lines.count(b"\n")

    def __len__(self) -> int:
        return self._size

    def encode(self, words: Iterable[str]) -> NDArray[np.int32]:
        """The id of each word, or `UNKNOWN`."""
        ids = self.ids
        return np.fromiter((ids.get(word, UNKNOWN) for word in words), np.int32)
