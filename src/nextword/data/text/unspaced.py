"""Words in the scripts that are written without spaces, by ICU's dictionaries."""

from functools import cache
from typing import Any

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\p{Line_Break=Complex_Context}"
_RUN = regex.compile(f"([{UNSPACED}]+)")
_CONVERSIONS = {"simplified": "t2s", "traditional": "s2t"}


def space_words(text: str) -> str:
    """Put spaces around each word of Chinese, Japanese, Thai, Lao, Khmer or Burmese."""
    pieces = _RUN.split(text)
    if len(pieces) == 1:
        return text
    from icu4py.breakers import WordBreaker

    # A breaker is slow to make, so one reads all the runs.
    runs = "\n".join(pieces[1::2])
    pieces[1::2] = " ".join(WordBreaker(runs, "und")).split("\n")
    return " ".join(pieces)


def convert_chinese(text: str, script: str) -> str:
    """Chinese in one script, `simplified` or `traditional`, so that each word has one spelling."""
    converted: str = _converter(script).convert(text)
    return converted


@cache
def _converter(script: str) -> Any:
    from opencc import OpenCC

    return OpenCC(_CONVERSIONS[script])
