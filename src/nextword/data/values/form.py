"""The one form of a value, and the interval that it stands for.

    1819-05-24   1819-05   1819   44 BC   TA 3019-03-25   12.5   1.8 m
    about 1500   before 1066   after 1066   1500 to 1510

A date is measured in years. An era, such as TA, or a unit makes a scale of its own.
"""

import math
import re
from typing import NamedTuple

ABOUT, BEFORE, AFTER, TO = "about", "before", "after", "to"
# The years by which "about" widens a date on each side, and the share for a number.
_SLACK = {"day": 0.1, "month": 0.5, "year": 5.0}
_SHARE_OF_SLACK = 0.05
# Every month is given 31 days, so no day is out of order, whatever the calendar.
_MONTH, _DAY = 1 / 12, 1 / 372
_MOMENT = _DAY / 2

ERA = "[A-Z][A-Za-z]?[A-Z]"
UNIT = r"%|°[CF]?|(?:[kcm]?m|mi|ft)[23]?|km/h|mph|in|ha|acre|[km]?g|t|lb|s|min|h|k[WB]|[A-Z]{2,3}"
_DATE = re.compile(
    rf"(?:({ERA}) )?([0-9]{{1,4}})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12][0-9]|3[01]))?)?( BC)?"
)
_NUMBER = re.compile(rf"(-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?)(?: ({UNIT}))?")


class Value(NamedTuple):
    """It lies from `low` to `high`. A `date` is what cannot be a mere number."""

    low: float
    high: float
    scale: str = ""
    exact: bool = True
    date: bool = False


def date_text(year: int, month: int | None = None, day: int | None = None, era: str = "") -> str:
    """`era` is BC, or a name that goes before the year."""
    text = f"{year:04}-{month:02}" + (f"-{day:02}" if day else "") if month else str(year)
    return f"{text} BC" if era == "BC" else f"{era} {text}".lstrip()


def parse_value(text: str, years: bool = False) -> Value | None:
    """A value in the one form. With `years`, a whole number is a year and lasts as long."""
    first, to, last = text.partition(f" {TO} ")
    if to:
        start, end = (_bounded(part, years) for part in (first, last))
        if start is None or end is None or start.scale != end.scale:
            return None
        low, high = min(start.low, end.low), max(start.high, end.high)
        return Value(low, high, start.scale, False, start.date or end.date)
    return _bounded(text, years)


def _bounded(text: str, years: bool) -> Value | None:
    word, _, rest = text.partition(" ")
    if word not in (ABOUT, BEFORE, AFTER):
        found = _plain(text, years)
        return found[0] if found else None
    if not (found := _plain(rest, years)):
        return None
    (low, high, scale, _, date), slack = found
    # People write "before 1066" of what happened earlier in that year too.
    ends = {ABOUT: (low - slack, high + slack), BEFORE: (-math.inf, high), AFTER: (low, math.inf)}
    return Value(*ends[word], scale, False, date)


def _plain(text: str, years: bool) -> tuple[Value, float] | None:
    """An exact value, and by how much "about" would widen it."""
    if match := _DATE.fullmatch(text):
        era, year, month, day, before_christ = match.groups("")
        if era or month or before_christ or years:
            low = 1.0 - int(year) if before_christ else float(year)
            low += (int(month or 1) - 1) * _MONTH + (int(day or 1) - 1) * _DAY
            length, unit = (_DAY, "day") if day else (_MONTH, "month") if month else (1, "year")
            return Value(low, low + length - _MOMENT, era, date=True), _SLACK[unit]
    if (match := _NUMBER.fullmatch(text)) and math.isfinite(number := float(match[1])):
        return Value(number, number, match[2] or ""), _SHARE_OF_SLACK * abs(number)
    return None
