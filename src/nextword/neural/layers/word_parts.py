"""Words that are spelt alike share part of their vectors (Botha and Blunsom 2014).

So a rare word gains from what is learnt of its stem, its ending and its capitals.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from nextword.neural.layers.embedding import Embedding


def parts_of(word: str) -> tuple[str, str, str]:
    """Its shape with its last letter, its ending, and its stem."""
    shape = "".join(
        "A" if c.isupper() else "0" if c.isdigit() else "a" if c.isalpha() else c for c in word[:4]
    )
    lower, shape = word.lower(), shape if shape[:1] == "0" else shape[:2]
    return f"1 {shape} {lower[-1:]}", f"2 {shape[:1]} {lower[-3:]}", f"3 {lower[:5]}"


class SummedEmbedding(Embedding):
    """A word's vector is its own row plus those of its parts, which start at zero."""

    owned: Tensor

    def __init__(self, words: Sequence[str], own: Tensor) -> None:
        super().__init__(len(words), dim := own.shape[1], spread=0.0)
        self.weight.data.copy_(own.detach())
        numbers: dict[str, int] = {}
        owned = [[numbers.setdefault(part, len(numbers)) for part in parts_of(w)] for w in words]
        self.register_buffer("owned", torch.tensor(owned), persistent=False)
        self.parts = Embedding(len(numbers), dim, spread=0.0)

    def rows(self, ids: Tensor) -> Tensor:
        return super().rows(ids) + self.parts.rows(self.owned[ids]).sum(-2)

    def table(self) -> Tensor:
        return self.summed(self.weight, self.parts.weight)

    def summed(self, own: Tensor, parts: Tensor) -> Tensor:
        for column in self.owned.T:
            own = own + functional.embedding(column, parts)
        return own
