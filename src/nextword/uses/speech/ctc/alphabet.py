"""Matching the characters of a recogniser's labels to the letters of a language model."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Literal

import numpy as np
import regex
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.text.unspaced import UNSPACED
from nextword.uses.speech.ctc.labels import Labels
from nextword.uses.speech.ctc.prefix_tree import Ints

Case = Literal["lower", "upper", "mixed"]
SPACE = ord(" ")
# A word may end beside one of these, though no space follows.
_SPLITS = regex.compile(rf"[[{UNSPACED}\p{{P}}\p{{S}}]--['’·]]", regex.VERSION1)
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
# A script that makes up less of a model's letters is there only in names and quotations.
_FOREIGN = 0.1
# A model that has less of a punctuation mark has it only inside a few tokens, such as 3.5.
_RARE = 1e-4


class Alphabet:
    """Case counts only where both the labels and the model have two cases.

    `shares` has the weight of each character in the model's text.
    """

    def __init__(self, labels: Labels, shares: Mapping[str, float]) -> None:
        self._shares, characters = shares, set(labels.characters)
        self.label_case, self.model_case = _case(Counter(characters)), _case(shares)
        rare = _RARE * sum(shares.values())
        self._is_turkish = shares.get("ı", 0) + shares.get("İ", 0) > 10 * rare
        self._known = {self._folded(c) for c, share in shares.items() if share > rare or c in "'’"}
        self.letters = {self.letter(character) for character in characters}

    def letter(self, character: str) -> int:
        """What the model reads. Punctuation that it does not know reads as a space."""
        folded = self._folded(character)
        return SPACE if _PUNCTUATION.match(folded) and folded not in self._known else ord(folded)

    def nearest_letter(self, character: str) -> str:
        """Without its accent, if no label has it with one."""
        bare = unicodedata.normalize("NFD", character)[0]
        return chr(self.letter(character if self.letter(character) in self.letters else bare))

    def read(self, codes: Ints) -> Ints:
        """`letter` for each of many code points."""
        table = np.zeros(codes.max(initial=0) + 1, np.int32)
        present = np.flatnonzero(np.bincount(codes))
        table[present] = [self.letter(chr(code)) for code in present]
        return np.asarray(table[codes])

    def in_model_case(self, character: str) -> str:
        if self.model_case == "mixed" and self.label_case == "mixed":
            return character
        lower = self._lower(character)
        upper = "İ" if self._is_turkish and lower == "i" else lower.upper()
        return upper if self.model_case == "upper" and len(upper) == 1 else lower

    def written(self, character: str) -> str:
        """How a transcript has it."""
        return character if self.label_case == "mixed" else self.in_model_case(character)

    def comparable(self, text: str) -> str:
        """Labels of one case cannot tell cases apart, so an error rate does not either."""
        return text if self.label_case == "mixed" else self._folded(text)

    def refuse_other_script(self, heard: str, what: str) -> None:
        """Stop if most letters of `heard` are in scripts that the model hardly has."""
        theirs, ours = _scripts(Counter(heard)), _scripts(self._shares)
        known = sum(theirs[name] for name in theirs if ours[name] >= _FOREIGN * ours.total())
        if ours and 2 * known < theirs.total():
            raise NextwordError(_other_script(what, theirs, ours))

    def refuse_unspellable(self) -> None:
        """Stop if the labels cannot write most of the model's letters."""
        letters = {c: share for c, share in self._shares.items() if c.isalpha()}
        ours, theirs = _scripts(letters), _scripts(Counter(map(chr, self.letters)))
        if theirs and 2 * sum(ours[name] for name in theirs) < ours.total():
            raise NextwordError(_other_script("The labels", theirs, ours))

    def _lower(self, text: str) -> str:
        return (text.replace("I", "ı") if self._is_turkish else text).replace("İ", "i").lower()

    def _folded(self, text: str) -> str:
        text = text.replace("’", "'")
        if self.model_case == "mixed" and self.label_case == "mixed":
            return text
        return self._lower(text).replace("ς", "σ")


def splits_words(character: str) -> bool:
    return bool(_SPLITS.match(character))


def character_shares(lines: Ints, weights: NDArray[np.float64]) -> dict[str, float]:
    """The weight of each character, in closed lines of code points that have `weights`."""
    lengths = np.diff(np.flatnonzero(lines == ord("\n")), prepend=-1)
    totals = np.bincount(lines, np.repeat(weights, lengths))
    return {chr(code): float(totals[code]) for code in np.flatnonzero(np.bincount(lines))}


def _case(shares: Mapping[str, float]) -> Case:
    lower = sum(share for c, share in shares.items() if c.islower() and c != "ß")
    upper = sum(share for c, share in shares.items() if c.isupper())
    # A few stand-ins such as UNK do not make a model mixed.
    return "lower" if upper <= 0.01 * lower else "upper" if lower <= 0.01 * upper else "mixed"


def _scripts(shares: Mapping[str, float]) -> Counter[str]:
    scripts: Counter[str] = Counter()
    for character, share in shares.items():
        if character.isalpha():
            name = unicodedata.name(character, "unnamed").split()[0].capitalize()
            is_han = name.startswith(("Cjk", "Hiragana", "Katakana"))
            scripts["Chinese or Japanese" if is_han else name] += share  # type: ignore[assignment]
    return scripts


def _other_script(what: str, theirs: Counter[str], ours: Counter[str]) -> str:
    return (
        f"{what} are in {theirs.most_common(1)[0][0]} script, but the model is in "
        f"{ours.most_common(1)[0][0]}: give a model of the language that is spoken."
    )
