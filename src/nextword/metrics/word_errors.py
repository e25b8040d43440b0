"""The errors in a transcript."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from nextword.data.text.unspaced import UNSPACED

_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_CHARACTER = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def error_unit(references: Sequence[str]) -> str:
    """`character` for text that is mostly in scripts without spaces, and otherwise `word`."""
    text = " ".join(references)
    return (
        "character" if 2 * len(_UNSPACED.findall(text)) > len(_CHARACTER.findall(text)) else "word"
    )


def units(text: str, unit: str) -> list[str]:
    """Among characters, a word of a script that has spaces still counts as one."""
    return _CHARACTER.findall(text) if unit == "character" else text.split()


def word_errors(
    hypotheses: Sequence[str], references: Sequence[str], unit: str = "word"
) -> NDArray[np.int64]:
    """Substitutions, insertions and deletions between each pair of transcripts, as they are."""
    pairs = zip(hypotheses, references, strict=True)
    return np.array(
        [Levenshtein.distance(units(a, unit), units(b, unit)) for a, b in pairs], np.int64
    )
