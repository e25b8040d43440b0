"""A corpus on disk."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.store.arrays import word_counts
from nextword.store.results import Result, damaged, open_result


@dataclass(frozen=True)
class Corpus:
    """A vocabulary, commonest word first unless it was given, and three splits of token ids."""

    result: Result
    # Text that stands in for a stored split, since some of that has been left out.
    revised: dict[str, Tokens] = field(default_factory=dict)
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
        text = Tokens(self.result.array(name), self.result.array(f"{name}-documents"))
        if name not in self._checked and not _is_sound(text, len(self.vocabulary)):
            raise damaged(self.result.path, f"its {name} split has been changed")
        self._checked.add(name)
        return self.revised.get(name, text)


def _is_sound(text: Tokens, words: int) -> bool:
    """Whether kernels, which check no index, may walk `text`."""
    edges = text.documents
    return bool(
        (edges[0], edges[-1]) == (0, len(text))
        and (edges[:-1] < edges[1:]).all()
        and (text.ids[edges[1:] - 1] == END).all()
        and text.ids.view(np.uint32).max(initial=0) < words
    )
