"""How likely an unknown word's letters are.

`<unk>` stands for every unknown word at once, so one of them has only a share of its probability:

    P(word | context) = P(<unk> | context) P(its letters, and its end)

Unknown words look like the rare ones that are known, so the letters' model is an n-gram model of
those, with a word for a sentence. It follows from the vocabulary alone, and is never stored.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.ngram.estimate import estimate
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime

_ORDER = 5
# A vocabulary lists its commonest words first. These many of its last words teach spelling.
_RARE_SHARE, _MOST_WORDS = 0.8, 30_000
_CHARACTERS = sys.maxunicode + 1


class Spelling:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.lines.split(b"\n")[END + 1 : -1]
        rare = words[int(len(words) * (1 - _RARE_SHARE)) :]
        self._rare = b"\n".join(rare[:: len(rare) // _MOST_WORDS + 1]) + b"\n"
        letters = sorted(set(self._rare.decode()) - {"\n"})
        self.ids = np.full(_CHARACTERS, UNKNOWN, np.int32)
        self.ids[list(map(ord, ["\n", *letters]))] = np.arange(END, END + 1 + len(letters))
        text, settings = self._letters(self._rare), Settings(order=_ORDER)
        self.model = estimate(text, Vocabulary.of(letters), settings, Runtime(1), quiet=True)

    def log_probabilities(self, words: bytes) -> NDArray[np.float64]:
        """The natural log-probability of the spelling of each line of `words`."""
        text = self._letters(words)
        scores = self.model.log_probabilities(text)
        scores[text.ids == UNKNOWN] -= math.log(_CHARACTERS)
        return np.add.reduceat(scores, text.documents[:-1], dtype=np.float64)

    @property
    def typical(self) -> float:
        """The mean of that over the rare words, for a file that has room for only one figure."""
        return float(self.log_probabilities(self._rare).mean())

    @property
    def export_charge(self) -> float:
        """What an ARPA file takes from the log10 probabilities of `<unk>`."""
        return -self.typical / math.log(10)

    def _letters(self, words: bytes) -> Tokens:
        return Tokens.lines(self.ids[np.frombuffer(words.decode().encode("utf-32-le"), "<u4")])
