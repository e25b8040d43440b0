"""The word that a person has begun, and how to finish it as they write."""

import regex

from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.unspaced import UNSPACED, space_words

# No word is longer, so only so much of a text's end is looked at.
_LONGEST = 100
# Matched backwards: `U.S`, or a word whose parts are joined, perhaps with its last joint open.
_BEGUN = regex.compile(
    r"(?r)(?:(?<!\w)(?:\p{L}\.)+\p{L}|\w+(?:(?:['’·‐‑-]|(?<=\d)[.,:](?=\d))\w+)*['’·‐‑-]?)\Z"
)
_ENDS_UNSPACED = regex.compile(f"(?r)[{UNSPACED}]")
_LAST_JOINT = regex.compile(r"(?r)\W")


def begun_word(text: str, tokenizer: Tokenizer) -> str:
    """The end of `text` that is a word being typed. It is empty after a space or a mark."""
    end = text[-_LONGEST:]
    if not end[-1:].strip():
        return ""
    if tokenizer.tokenized:
        return end.split()[-1]
    if not (found := _BEGUN.match(end)):
        return ""
    return space_words(found[0]).split()[-1] if _ENDS_UNSPACED.search(found[0]) else found[0]


def last_part(word: str) -> tuple[str, str, str]:
    """`word` around its last hyphen or other mark. With none, the first two are empty."""
    joint = _LAST_JOINT.search(word)
    return (word[: joint.start()], joint[0], word[joint.end() :]) if joint else ("", "", word)


def caseless(text: str) -> str:
    """One spelling for every case and either apostrophe, of the same length."""
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")


def has_capital(typed: str) -> bool:
    return typed != typed.lower()


def is_all_capitals(typed: str) -> bool:
    return typed.isupper() and sum(map(str.isupper, typed)) > 1


def in_case_of(typed: str, word: str) -> str:
    """`word` with the capitals that `typed` has. It keeps its own if `typed` has none."""
    if is_all_capitals(typed):
        return word.upper()
    return word[:1].upper() + word[1:] if typed[:1].isupper() else word
