"""Words to the ids of a vocabulary, and back.

A unit is what a model predicts: a whole word, a subword or a character. The last unit of a word
closes it, so a word's probability is the product of its units', whatever follows.
"""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary

# SentencePiece's sign for a space. Here it ends a word's last unit.
WORD_END = "▁"
# The 256 bytes follow the two marks. They spell any character that has no unit.
BYTES = range(END + 1, END + 257)
# No word holds a control character, so no unit does.
_NO_LETTER = "\x01"


class Split(NamedTuple):
    """Word `i` is `ids[edges[i]:edges[i + 1]]`."""

    ids: Ids
    edges: NDArray[np.int64]


class Units:
    """Serves a vocabulary of whole words too: there each word is one id, which may be `UNKNOWN`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def split(self, words: Sequence[str]) -> Split:
        """The units of each word. A word holds no white space, and is never `END`."""
        if not self.vocabulary.is_open:
            ids = self.vocabulary.encode(words)
            ids[ids == END] = UNKNOWN
            return Split(ids, np.arange(len(ids) + 1))
        rows = self._processor.encode([word.encode(errors="replace") for word in words])
        for row, word in zip(rows, words, strict=True):
            if WORD_END in word:  # SentencePiece would take it for a space
                row[:] = [*(BYTES[byte] for byte in word.encode(errors="replace")), self._closer]
        edges = np.cumsum([0, *map(len, rows)])
        return Split(np.fromiter(chain.from_iterable(rows), np.int32, edges[-1]), edges)

    def join(self, ids: Ids) -> list[str]:
        """The words that `ids` spell, with `</s>` for `END`. The last may be unfinished."""
        text = b"".join(self._written[ids]).replace(b"\n", b" </s> ")
        return [word.decode(errors="replace") for word in text.split(b" ") if word]

    def lines(self, ids: Ids) -> bytes:
        """Tokenized text, a sentence a line."""
        return b"".join(self._written[ids])

    def is_usual(self, units: Sequence[int]) -> bool:
        """Whether `split` spells a word, or the start of one, with just these units.

        Other ways to spell it never occur in training, and are not the ones that are scored.
        """
        text = b"".join([self.spellings[unit] for unit in units])
        if self.closes[units[-1]]:
            word = text.decode(errors="replace")
            return self.may_be_word(word) and self._processor.encode(text) == list(units)
        # Bytes that end in mid-character are judged once it is whole.
        return units[-1] in BYTES or (
            self._processor.encode(text + _NO_LETTER.encode())[:-2] == list(units)
        )

    def may_be_word(self, word: str) -> bool:
        """A new word does not end in a mark that training had apart, as `dog,` does."""
        if len(word) < 2 or not unicodedata.category(word[-1]).startswith("P"):
            return True
        return word in self.vocabulary.whole_words or word[-1] not in self.vocabulary.whole_words

    @cached_property
    def closes(self) -> NDArray[np.bool_]:
        """For each id, whether a word ends with it. Both marks count as words."""
        if not self.vocabulary.is_open:
            return np.ones(len(self.vocabulary), bool)
        closes = np.array([unit.endswith(WORD_END) for unit in self.vocabulary.words])
        closes[: END + 1] = True
        return closes

    @cached_property
    def spellings(self) -> list[bytes]:
        """For each id, the UTF-8 that it adds to its word."""
        spellings = self.vocabulary.lines.split(b"\n")[:-1]
        if self.vocabulary.is_open:
            spellings = [unit.removesuffix(WORD_END.encode()) for unit in spellings]
            spellings[BYTES.start : BYTES.stop] = [bytes([byte]) for byte in range(256)]
        return spellings

    @cached_property
    def _written(self) -> NDArray[np.object_]:
        pairs = zip(self.spellings, self.closes.tolist(), strict=True)
        written = np.array([unit + b" " * closes for unit, closes in pairs], object)
        written[END] = b"\n"
        return written

    @cached_property
    def _closer(self) -> int:
        return self.vocabulary.ids[WORD_END]

    @cached_property
    def _processor(self) -> Any:
        return processor(self.vocabulary.sentencepiece)


def kind_of(vocabulary: Vocabulary) -> str:
    """The setting `units` that such a vocabulary has."""
    if not vocabulary.is_open:
        return "words"
    return "subwords" if max(map(len, vocabulary.words[BYTES.stop :])) > 1 else "characters"


def processor(model: bytes) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model, num_threads=1)


def vocabulary_of(model: bytes) -> Vocabulary:
    """The units of a SentencePiece model that `subwords.learn_units` made, with the same ids."""
    pieces = processor(model)
    return Vocabulary(Vocabulary.of(pieces.id_to_piece(list(range(len(pieces))))).lines, model)
