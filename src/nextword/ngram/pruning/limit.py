"""How large a model may be: so many n-grams, or so many bytes of ARPA file."""

import re
from dataclasses import dataclass

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.base.settings import BaseSettings, Count
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.arpa.writer import arpa_size
from nextword.ngram.editing.tree import Tree
from nextword.ngram.model import NgramModel
from nextword.ngram.pruning.selection import Costs
from nextword.ngram.scratch import Scratch
from nextword.ngram.spelling import Spelling
from nextword.store.runtime import Runtime

# About what a line takes for its probability, and for its back-off weight.
_PROBABILITY_BYTES, _BACKOFF_BYTES = 11, 7


class Settings(BaseSettings):
    # The most n-grams, of all orders together.
    ngrams: Count | None = None
    # The most bytes of the exported ARPA file, such as 20M: twenty million. 20MiB is 20 x 2^20.
    size: Count | str | None = None

    def __post_init__(self) -> None:
        if self.ngrams and self.size is not None:
            raise ValueError("give either ngrams or size, not both.")
        if self.bytes == 0:
            raise ValueError(f"'{self.size}' is not a size: write it as 500K, 20M or 1.5G.")

    @property
    def bytes(self) -> int | None:
        if not isinstance(self.size, str):
            return self.size
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", self.size.strip().upper())
        if not match:
            return 0
        unit: int = (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " ")
        return round(float(match[1]) * unit)


@dataclass(frozen=True)
class Limit:
    """`unknown_charge` is what the export will take from `<unk>`, which changes its digits."""

    most: int
    vocabulary: Vocabulary
    in_bytes: bool = False
    unknown_charge: float = 0

    @classmethod
    def of(cls, settings: Settings, vocabulary: Vocabulary, of_raw_text: bool) -> "Limit | None":
        """One that plainly has no room for the vocabulary is refused."""
        if settings.bytes:
            charged = of_raw_text and not vocabulary.is_open
            charge = Spelling(vocabulary).export_charge if charged else 0
            limit = cls(settings.bytes, vocabulary, True, charge)
            least = len(vocabulary.lines) + (_PROBABILITY_BYTES - 1) * len(vocabulary)
        elif settings.ngrams:
            limit, least = cls(settings.ngrams, vocabulary), len(vocabulary) + 1
        else:
            return None
        if limit.most < least:
            raise limit.too_small(least + len(vocabulary) * 2 * limit.in_bytes)
        return limit

    def too_small(self, least: int) -> NextwordError:
        unit, about = ("bytes", "about ") if self.in_bytes else ("n-grams", "")
        return NextwordError(
            f"The vocabulary alone takes {about}{least:,} {unit}, and the limit is {self.most:,}: "
            "allow more, or keep fewer words (`prune --vocab LIST`)."
        )

    def measure(self, model: NgramModel, scratch: Scratch) -> int:
        if not self.in_bytes:
            return sum(model.sizes)
        return arpa_size(model, Runtime(scratch.threads), self.unknown_charge)

    def costs(self, tree: Tree, scratch: Scratch) -> Costs:
        """About what each n-gram adds to that measure."""
        costs = scratch.zeros(tree.size, np.uint16)
        if self.in_bytes:
            ends = np.frombuffer(self.vocabulary.lines + b"<s>\n", np.uint8) == ord("\n")
            _line_lengths(tree, np.diff(np.flatnonzero(ends), prepend=-1), costs)
        else:
            costs[:] = 1
        return costs


@kernel
def _line_lengths(tree: Tree, letters: np.ndarray, costs: Costs) -> None:
    for word, size in enumerate(letters):
        costs[word] = min(_PROBABILITY_BYTES + size, 0xFF00)
    for h in range(tree.starts[-2]):
        for x in range(tree.children[h], tree.children[h + 1]):
            costs[x] = min(costs[h] + letters[tree.words[x]], 0xFF00)
        costs[h] += _BACKOFF_BYTES
