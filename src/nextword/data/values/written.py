"""Dates and numbers as people write them, brought into the one form."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

from nextword.data.values.form import ABOUT, AFTER, BEFORE, ERA, TO, UNIT, date_text, parse_value

# No value is longer, and the patterns are spared a paragraph.
_LONGEST = 70
_QUALIFIERS = {
    ABOUT: r"about|abt|around|approx(?:imately)?|circa|ca?|est|cal|~|≈|um|etwa|vers|environ|hacia"
    r"|ok|около|ок|близько|бл|приблизно|прибл|約|约",
    BEFORE: r"before|bef|by|vor|avant|antes de|prima del|przed|до|не пізніше|не позднее",
    AFTER: r"after|aft|nach|après|después de|dopo il|после|після|не раніше|не ранее",
}
_QUALIFIER = re.compile(
    "(?i)(?:{})(?:\\.\\s*|\\s+|(?=[0-9]))".format(
        "|".join(f"(?P<{word}>{spellings})" for word, spellings in _QUALIFIERS.items())
    )
)
_ABOUT_AFTER = re.compile(r"\s*(?:\?|頃|ごろ|左右|경)$")
_BETWEEN = re.compile(r"(?i)(?:between|bet\.?|from) (.+?) (?:and|to) (.+)")
_DASH = re.compile(r"\s*[–—〜～]\s*| (?:-|to|or) |(?<=[0-9]{3})-(?=[0-9]{3,4}$)")
_BEFORE_CHRIST = re.compile(
    r"(?i)^(?:紀元前|公元前|前|기원전 ?)|\s*(?:(?<![a-z])b\.?c\.?(?:e\.?)?|v\. ?chr\.|av\. j\.-c\."
    r"|a\. ?c\.|p\.n\.e\.|до н\. ?[эе]\.)$"
)
# What says only that a number is a year, or a time of day.
_FILLER = re.compile(
    r"(?i)^a\.?d\.? | (?:a\.?d\.?|c\.?e\.?|року|роки|рік|года?|рр?\.?|гг?\.?|r\.|gods|godā)$"
    r"|[T ][0-9]{1,2}:[0-9]{2}[-+0-9:.]*Z?$"
)
_NAME = r"(?P<name>[^\W\d][^\s\d.,]*)\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|º|\.)?"
_YEAR = rf"(?:(?P<era>{ERA}) )?(?P<year>[0-9]{{1,4}})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{_DAY}(?: de | of |[ -]))?{_NAME}(?: de |,? |-){_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})",
        r"(?P<year>[0-9]{1,4}) ?[年년] ?"
        r"(?:(?P<month>[0-9]+) ?[月월] ?(?:(?P<day>[0-9]+) ?[日일])?)?",
        rf"(?P<year>[0-9]{{3,4}})\.(?: gada| goda)? (?:{_DAY} )?{_NAME}",
    )
]
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2([0-9]{4})")
_AMOUNT = re.compile(rf"([-−+]?)([0-9][0-9 .,'’]*?)(?: ?({UNIT}))?")
_UNITS = str.maketrans({"²": "2", "³": "3", "\xa0": " ", "\u202f": " ", "\u2009": " "})
_UNIT_NAMES = {"км": "km", "м": "m", "см": "cm", "мм": "mm", "кг": "kg", "га": "ha", "хв": "min"}
_UNIT_NAMES |= {"minutes": "min", "分": "min", "metres": "m", "meters": "m", "人": ""}
_UNIT_NAME = re.compile(rf"(?<=[0-9]) ?({'|'.join(_UNIT_NAMES)})([23]?)\.?$")


class Spelling:
    """How one language writes values. English months, and ISO dates, are known in all."""

    def __init__(self, language: str = "en", month_first: bool = False) -> None:
        self.language, self.month_first = language, month_first

    def value(self, text: str) -> str | None:
        """The one form of `text`, if all of it is a date or a number."""
        if len(text) > _LONGEST:
            return None
        text = " ".join(text.translate(_UNITS).split())
        if found := self._qualified(text):
            return found
        between = _BETWEEN.fullmatch(text)
        parts = between.groups() if between else _DASH.split(text)
        ends = [*map(self._qualified, parts)] if len(parts) == 2 else [None]
        return None if None in ends else _span(str(ends[0]), str(ends[1]))

    def _qualified(self, text: str) -> str | None:
        if match := _QUALIFIER.match(text):
            word, text = match.lastgroup, text[match.end() :]
        elif match := _ABOUT_AFTER.search(text):
            word, text = ABOUT, text[: match.start()]
        else:
            return self._date(text) or self._number(text)
        found = self._date(text) or self._number(text)
        return found and f"{word} {found}"

    def _date(self, text: str) -> str | None:
        text, before_christ = _BEFORE_CHRIST.subn("", text)
        bare = _FILLER.sub("", text)
        era = "BC" if before_christ else ""
        if bare.isascii() and bare.isdecimal():
            return (
                date_text(int(bare), era=era) if len(bare) < 5 and (era or bare != text) else None
            )
        if (value := parse_value(bare)) and value.date and value.exact:
            return f"{bare} {era}".rstrip()
        for parts in self._readings(bare):
            month = parts.get("month") or month_numbers(self.language).get(parts["name"].lower())
            day = int(parts["day"]) if parts["day"] else None
            if (month or not parts["name"]) and 0 < int(month or 1) < 13 and 0 < (day or 1) < 32:
                return date_text(int(parts["year"]), int(month or 0), day, era or parts["era"])
        return None

    def _readings(self, text: str) -> Iterator[dict[str, str]]:
        absent = {"name": "", "era": ""}
        if match := _NUMERIC_DATE.fullmatch(text):
            day, month = match.group(3, 1) if self.month_first else match.group(1, 3)
            yield absent | {"day": day, "month": month, "year": match[4]}
        for pattern in _DATES:
            if match := pattern.fullmatch(text):
                yield absent | match.groupdict("")

    def _number(self, text: str) -> str | None:
        text = _UNIT_NAME.sub(lambda name: f" {_UNIT_NAMES[name[1]]}{name[2]}".rstrip(), text)
        if not (match := _AMOUNT.fullmatch(text)):
            return text if "e" in text and text[-1].isdecimal() and parse_value(text) else None
        sign, digits, unit = match.groups("")
        for mark in decimal_mark(self.language), ".", ",":
            whole, _, fraction = digits.partition(mark)
            grouped = r"0|[1-9][0-9]*|[1-9][0-9]{0,2}([ .,'’])[0-9]{3}(?:\1[0-9]{3})*"
            if re.fullmatch(grouped, whole) and (fraction.isdecimal() or whole == digits):
                number = re.sub(r"\D", "", whole) + f".{fraction}".rstrip("0").rstrip(".")
                return f"{'-' * (sign in ('-', '−'))}{number} {unit}".rstrip()
        return None


def _span(first: str, last: str) -> str | None:
    """An era or a unit that is named once holds for both ends, as in "384–322 BC"."""
    if first.removeprefix(f"{ABOUT} ").replace(".", "").isdecimal():
        first += "".join(re.findall(rf" (?:BC|{UNIT})$", last))
    if last.isdecimal():
        if len(last) == 2 and re.fullmatch("[0-9]{4}", first):
            last = first[:2] + last
        last = "".join(re.findall(rf"\b(?!BC){ERA} ", first)) + last
    return f"{first} {TO} {last}"


def puts_month_first(texts: list[str]) -> bool:
    """Whether dates such as 05/24/1819 show that the month leads."""
    dates = [match for text in texts if (match := _NUMERIC_DATE.fullmatch(text))]
    return sum(int(date[3]) > 12 for date in dates) > sum(int(date[1]) > 12 for date in dates)


def _formatted(pattern: str, language: str, value: object) -> str:
    from icu4py.messageformat import MessageFormat

    return str(MessageFormat(pattern, language).format({"x": value}))


@cache
def decimal_mark(language: str) -> str:
    return "," if language != "en" and "," in _formatted("{x,number}", language, 0.5) else "."


@cache
def month_numbers(language: str) -> dict[str, int]:
    """The months' names in lower case, long and short, alone and as a date inflects them."""
    numbers = {"sept": 9}
    for own in dict.fromkeys(("en", language)):
        for month in range(1, 13):
            date = datetime.datetime(2001, month, 15, tzinfo=datetime.UTC)
            for form in ("MMMM", "LLLL", "MMM"):
                name = _formatted(f"{{x,date,{form}}}", own, date).lower().rstrip(".")
                numbers[re.split("[ ’]", name)[-1]] = month
    return numbers
