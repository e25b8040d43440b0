"""The errors in a transcript."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from nextword.data.text.unspaced import UNSPACED
from nextword.metrics.bootstrap import ratio_interval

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


def unit_spans(text: str) -> list[tuple[int, int]]:
    """Where each word is or, in a script without spaces, each character."""
    return [match.span() for match in _CHARACTER.finditer(text)]


def word_errors(
    hypotheses: Sequence[str], references: Sequence[str], unit: str = "word"
) -> NDArray[np.int64]:
    """Substitutions, insertions and deletions between each pair of transcripts, as they are."""
    pairs = zip(hypotheses, references, strict=True)
    return np.array(
        [Levenshtein.distance(units(a, unit), units(b, unit)) for a, b in pairs], np.int64
    )


def error_rates(
    counts: Mapping[str, NDArray[np.int64]], references: Sequence[str]
) -> dict[str, Any]:
    """Each count, which has a number for each utterance, as a rate with its 95% interval."""
    unit = error_unit(references)
    words = np.array([len(units(reference, unit)) for reference in references])
    rates = {name: float(count.sum() / max(words.sum(), 1)) for name, count in counts.items()}
    intervals = {
        f"{name}_interval": list(ratio_interval(count, words)) for name, count in counts.items()
    }
    return {**rates, **intervals, "unit": unit}
