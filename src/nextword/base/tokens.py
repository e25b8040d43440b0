"""Text as ids: what every language model reads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.base.vocabulary import END

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class Tokens:
    """Sentences laid end to end, each closed by `END`.

    Document `d` is `ids[documents[d]:documents[d + 1]]`. No model looks across its edges.
    Both arrays may be read-only memory maps.
    """

    ids: Ids
    documents: NDArray[np.int64]

    @classmethod
    def document(cls, ids: Ids) -> "Tokens":
        """One document."""
        return cls(ids, np.array([0, len(ids)], np.int64))

    @classmethod
    def lines(cls, ids: Ids) -> "Tokens":
        """A document for each sentence, so that no sentence sees another."""
        return cls(ids, np.concatenate([[0], np.flatnonzero(ids == END) + 1], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.ids)

    def respelt(self, ids: Ids) -> "Tokens":
        """The same sentences and documents, in the `ids` of another vocabulary."""
        sentences = np.searchsorted(Tokens.lines(self.ids).documents, self.documents)
        return Tokens(ids, Tokens.lines(ids).documents[sentences])

    def head(self, size: int) -> "Tokens":
        """The fewest opening sentences that hold `size` tokens, or all of them."""
        stop = min(max(size, 1), len(self))
        while stop and self.ids[stop - 1] != END:
            stop += 1
        return Tokens(self.ids[:stop], np.append(self.documents[self.documents < stop], stop))

    def sample(self, size: int) -> Ids:
        """Whole sentences, evenly spread, with about `size` tokens or fewer."""
        sentences = np.cumsum(np.roll(self.ids == END, 1)) - 1
        chosen: Ids = self.ids[sentences % max(-(-len(self) // size), 1) == 0]
        return chosen

    def blocks(self, size: int) -> Iterator["Tokens"]:
        """Runs of whole documents, each of about `size` tokens unless one document is longer."""
        first, last = 0, len(self.documents) - 1
        while first < last:
            start = self.documents[first]
            stop = min(int(np.searchsorted(self.documents, start + size)), last)
            edges = self.documents[first : stop + 1]
            yield Tokens(self.ids[start : edges[-1]], edges - start)
            first = stop
