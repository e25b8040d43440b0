"""Spans, such as "1–3 May 1990" and "384–322 BC", whose two ends share some of their words."""

import re
from collections.abc import Sequence

from nextword.data.values.form import ABOUT, ERA, TO, UNIT

_BETWEEN = re.compile(r"(?i)(?:c\. )?(?:between|bet\.?|from) (.+?) (?:and|to|&|-|–) (.+)")
_DASH = re.compile(r"\s*[–—〜～]\s*| (?:-|to|or)(?: |$)")
_YEARS = re.compile(r"([12][0-9]{3})-([12][0-9]{3})")
# "1–3 May 1990" and "May 1st-3rd, 1990"
_DAYS = re.compile(
    rf"(?!{ERA} )([^\W\d]+ )?([0-9]{{1,2}})(?:st|nd|rd|th)?(?: ?[-–—] ?| or )"
    r"([0-9]{1,2}(?:st|nd|rd|th)?)(,? .*[0-9]{3}.*)"
)
_LONGEST_SPAN = 150


def split_span(text: str) -> Sequence[str]:
    """The two ends, if there are two. A hyphen between digits may be a postcode's."""
    if match := _YEARS.fullmatch(text):
        return match.groups() if 0 < int(match[2]) - int(match[1]) < _LONGEST_SPAN else ()
    if match := _DAYS.fullmatch(text):
        month, first, last, rest = match.groups("")
        return month + first + rest, month + last + rest
    if match := _BETWEEN.fullmatch(text):
        return match.groups()
    ends = _DASH.split(text)
    return text.split("-") if len(ends) == 1 and any(map(str.isalpha, text)) else ends


def join_span(first: str, last: str) -> str:
    """From two values in the one form. An era or a unit that is named once holds for both."""
    if first.removeprefix(f"{ABOUT} ").replace(".", "").isdecimal():
        first += "".join(re.findall(rf" (?:BC|{UNIT})$", last))
    if last.isdecimal():
        year = first.rpartition(" ")[2]
        if len(year) == 4 and year.isdecimal() and len(last) < 3:
            last = year[: -len(last)] + last
        last = "".join(re.findall(rf"\b(?!BC){ERA} ", first)) + last
    return f"{first} {TO} {last}"
