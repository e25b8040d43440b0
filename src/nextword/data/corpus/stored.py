"""A corpus on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import Vocabulary
from nextword.store.results import Result, open_result


@dataclass(frozen=True)
class Corpus:
    """A vocabulary, commonest word first unless it was given, and three splits of token ids."""

    result: Result

    @classmethod
    def open(cls, path: Path) -> "Corpus":
        return cls(open_result(path, "corpus"))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.result.vocabulary

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each id occurs in the training split. Any count may be zero."""
        return self.result.array("counts")

    @property
    def tokenizer(self) -> dict[str, Any]:
        """The settings that turn raw text into this corpus's tokens."""
        tokenizer: dict[str, Any] = self.result.details["tokenizer"]
        return tokenizer

    def split(self, name: str) -> Tokens:
        return Tokens(self.result.array(name), self.result.array(f"{name}-documents"))
