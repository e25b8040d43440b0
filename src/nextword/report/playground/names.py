"""Completing an entity's name as it is typed."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np


class NameSearch:
    """Names that begin with the text come first, then those that hold it. Case and accents are
    ignored. All names lie in one string, so that a million are searched in milliseconds."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, folded = names, [_fold(name) for name in names]
        self.joined = "".join(f"\n{name}" for name in folded)
        self.starts = np.cumsum([0, *(len(name) + 1 for name in folded)])

    def __call__(self, text: str, k: int) -> list[str]:
        typed, found = _fold(text), dict[str, None]()
        for name in chain(self._holding(f"\n{typed}"), self._holding(typed)):
            found[name] = None
            if len(found) == k:
                break
        return list(found)

    def _holding(self, text: str) -> Iterator[str]:
        place = 0
        while 0 <= (place := self.joined.find(text, place)) < len(self.joined):
            row = int(np.searchsorted(self.starts, place, "right")) - 1
            yield self.names[row]
            place = int(self.starts[row + 1])


def _fold(name: str) -> str:
    plain = " ".join(name.replace("_", " ").casefold().split())
    if plain.isascii():
        return plain
    return "".join(c for c in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(c))
