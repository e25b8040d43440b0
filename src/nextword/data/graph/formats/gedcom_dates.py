"""GEDCOM's dates, in the one form of values."""

import re
from functools import lru_cache

from convertdate import gregorian
from ged4py.calendar import CalendarDate, CalendarType
from ged4py.date import DateValue
from ged4py.date import DateValueTypes as Kind

from nextword.data.values.form import ABOUT, AFTER, BEFORE, TO, date_text
from nextword.data.values.written import Spelling

_QUALIFIERS = dict.fromkeys((Kind.ABOUT, Kind.CALCULATED, Kind.ESTIMATED), ABOUT) | {
    Kind.BEFORE: BEFORE,
    Kind.TO: BEFORE,
    Kind.AFTER: AFTER,
    Kind.FROM: AFTER,
}
# How version 7 names a calendar.
_CALENDAR = re.compile(r"(?<!#D)\b(GREGORIAN|JULIAN|HEBREW|FRENCH_R)\b")


@lru_cache(1 << 16)
def gedcom_date(text: str) -> str:
    """A date that follows no rule, such as "spring", stays as it is written."""
    standard = _CALENDAR.sub(lambda name: f"@#D{name[1].replace('_', ' ')}@", text.upper())
    try:
        value = DateValue.parse(re.sub(r"\bBCE?$", "B.C.", standard))
        if value.kind is not Kind.PHRASE:
            first, last = value.key()
            if value.kind in (Kind.RANGE, Kind.PERIOD):
                return f"{_day(first)} {TO} {_day(last)}"
            if not first.month and (other := getattr(first, "dual_year", None)):
                return f"{first.year} {TO} {other}"
            word = _QUALIFIERS.get(value.kind, "")
            return f"{word} {_day(last if word == BEFORE else first)}".lstrip()
    except ValueError:
        pass
    return Spelling().value(text.strip("()")) or text


def _day(date: CalendarDate) -> str:
    """Julian dates stay as they are. Of a dual year, as in 1 FEB 1699/00, the later counts."""
    if (date.month and not date.month_num) or (date.day or 0) > 31:
        raise ValueError(date)
    if date.calendar in (CalendarType.GREGORIAN, CalendarType.JULIAN):
        year = getattr(date, "dual_year", None) or date.year
        return date_text(year, date.month_num, date.day, "BC" * date.bc)
    year, month, day = gregorian.from_jd(_julian_day(date))
    return date_text(year, month, day) if date.day else f"{ABOUT} {year}"


def _julian_day(date: CalendarDate) -> float:
    if date.calendar is CalendarType.HEBREW and date.month_num:
        # GEDCOM counts the months from Tishri, and the converter from Nisan.
        from convertdate import hebrew

        month = date.month_num + 6 if date.month_num < 8 else date.month_num - 7
        return float(hebrew.to_jd(date.year, month, date.day or 15))
    return float(date.key()[0])
