"""English as it is read aloud, the way that transcripts of speech write it."""

import re
from functools import lru_cache

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
TITLES_AND_SIGNS = {"mr": "mister", "mrs": "missus", "dr": "doctor", "&": "and", "%": "percent"}
# Each pattern opens with a plain set of characters, which `re` scans for quickly.
_SHORT_FORM = re.compile(r"[&%md](?:(?<=[&%])|(?<!\w.)(?:(?<=m)rs?|(?<=d)r)\b)")
_NUMBER = re.compile(
    r"([0-9](?:[0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]*))(?:\.([0-9]+)|(st|nd|rd|th|'?s)\b)?"
)


def read_aloud(text: str) -> str:
    """Lower-case English with its numbers, titles, & and % written as words."""
    text = _SHORT_FORM.sub(lambda match: f" {TITLES_AND_SIGNS[match[0]]} ", text)
    return _NUMBER.sub(lambda match: _said(*match.groups()), text)


@lru_cache(1 << 14)
def _said(whole: str, decimals: str | None, suffix: str | None) -> str:
    return f" {' '.join(_number(whole, decimals, suffix))} "


def _number(whole: str, decimals: str | None, suffix: str | None) -> list[str]:
    digits = whole.replace(",", "")
    if len(digits) > 12 or digits.startswith("0"):
        words = _one_by_one(digits)
    elif len(whole) == 4 and not decimals and (not suffix or suffix in ("s", "'s")):
        words = _year(int(whole))
    else:
        words = _cardinal(int(digits))
    if decimals:
        return [*words, "point", *_one_by_one(decimals)]
    if suffix in ("s", "'s"):
        words[-1] = _inflect(words[-1], "es" if words[-1] == "six" else "s")
    elif suffix:
        words[-1] = _ORDINALS.get(words[-1]) or _inflect(words[-1], "th")
    return words


def _inflect(word: str, ending: str) -> str:
    return f"{word[:-1]}ie{ending}" if word.endswith("y") else word + ending


def _one_by_one(digits: str) -> list[str]:
    return [_SMALL[int(digit)] for digit in digits]


def _year(number: int) -> list[str]:
    """Four digits without a comma are read in pairs, where they could be a year."""
    century, rest = divmod(number, 100)
    if century > 20 or number % 1000 < 10:
        return _cardinal(number)
    if rest < 10:
        return [*_cardinal(century), *(["oh", _SMALL[rest]] if rest else ["hundred"])]
    return _cardinal(century) + _cardinal(rest)


def _cardinal(number: int) -> list[str]:
    """The words of a number above zero, or none for zero."""
    for scale, name in _SCALES.items():
        if number >= scale:
            return [*_cardinal(number // scale), name, *_cardinal(number % scale)]
    if number >= 20:
        return [_TENS[number // 10 - 2], *_cardinal(number % 10)]
    return [_SMALL[number]] if number else []
