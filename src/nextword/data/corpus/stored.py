"""A corpus on disk."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.text.units import Units
from nextword.store.arrays import word_counts
from nextword.store.results import Result, damaged, open_result

if TYPE_CHECKING:
    from nextword.data.text.block import Block

_JOINED_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Corpus:
    """A vocabulary, commonest word first unless it was given, and three splits of token ids."""

    result: Result
    # For a split of which some sentences are left out, whether each stored token is kept.
    kept: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    _checked: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def open(cls, path: Path) -> "Corpus":
        return cls(open_result(path, "corpus"))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.result.vocabulary

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each id occurs in the training split. Any count may be zero."""
        return word_counts(self.result)

    @property
    def tokenizer(self) -> dict[str, Any]:
        """The settings that turn raw text into this corpus's tokens."""
        tokenizer: dict[str, Any] = self.result.details["tokenizer"]
        return tokenizer

    def split(self, name: str) -> Tokens:
        """Validation and the test are empty in a corpus built with `held_out=0`."""
        text = self._stored(name)
        if (kept := self.kept.get(name)) is None:
            return text
        return Tokens(text.ids[kept], np.unique(np.append(0, np.cumsum(kept))[text.documents]))

    def only(self, name: str, kept: NDArray[np.bool_]) -> "Corpus":
        """This corpus, with only the `kept` tokens of a split. They make whole sentences."""
        if kept.all():
            return self
        stored = self.kept.get(name, np.ones(len(kept), bool)).copy()
        stored[stored] = kept
        return replace(self, kept=self.kept | {name: stored})

    def has_words(self, name: str) -> bool:
        """Whether `words` has lost none. The first release stored no unknown word."""
        return f"{name}-unknown.npy" in self.result.files or UNKNOWN not in self.split(name).ids

    def words(self, name: str) -> "Block":
        """A split's whole words, whatever the units. One that was not stored is `<unk>`."""
        from nextword.data.text.block import Block

        if self.vocabulary.is_open:
            lines = map(Units(self.vocabulary).lines, _runs(self.split(name).ids))
            return Block.of(b"".join(lines))
        ids, words = self._stored(name).ids, self.vocabulary.lines
        numbers = (ids + 1) * (ids != END)
        if f"{name}-unknown.npy" in self.result.files:
            unknown, places = self.result.array(f"{name}-unknown").tobytes(), ids == UNKNOWN
            if unknown.count(b"\n") != np.count_nonzero(places):
                raise damaged(self.result.path, f"its {name} split has been changed")
            numbers[places] = len(self.vocabulary) + 1 + np.arange(np.count_nonzero(places))
            words += unknown
        return Block(numbers[self.kept[name]] if name in self.kept else numbers, words)

    def _stored(self, name: str) -> Tokens:
        text = Tokens(self.result.array(name), self.result.array(f"{name}-documents"))
        if name not in self._checked and not _is_sound(text, len(self.vocabulary)):
            raise damaged(self.result.path, f"its {name} split has been changed")
        self._checked.add(name)
        return text


def _runs(ids: Ids) -> list[Ids]:
    return np.array_split(ids, len(ids) // _JOINED_AT_ONCE + 1)


def _is_sound(text: Tokens, words: int) -> bool:
    """Whether kernels, which check no index, may walk `text`."""
    edges = text.documents
    return bool(
        (edges[0], edges[-1]) == (0, len(text))
        and (edges[:-1] < edges[1:]).all()
        and (text.ids[edges[1:] - 1] == END).all()
        and text.ids.view(np.uint32).max(initial=0) < words
    )
