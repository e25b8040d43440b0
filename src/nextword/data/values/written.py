"""Dates and numbers as people write them, brought into the one form."""

import re
from collections.abc import Iterator

from nextword.data.values.amounts import number_text
from nextword.data.values.form import ABOUT, AFTER, BEFORE, ERA, TO, date_text, parse_value
from nextword.data.values.locales import month_numbers
from nextword.data.values.spans import join_span, split_span

# No value is longer, and the patterns are spared a paragraph.
_LONGEST = 70
_QUALIFIERS = {
    ABOUT: r"(?:before or )?around|possibly|probably|presumably"
    r"|about|abt|approx(?:imately)?|circa|ca?|est|cal|~|≈|um|etwa|vers|environ|hacia"
    r"|ok|около|ок|близько|бл|приблизно|прибл|約|约",
    BEFORE: r"before|bef|by|until|vor|avant|antes de|prima del|przed|до|не пізніше|не позднее",
    AFTER: r"after|aft|from|since|nach|après|después de|dopo il|после|після|не раніше|не ранее",
}
_QUALIFIER = re.compile(
    "(?i)(?:{})(?:\\.\\s*|\\s+|(?=[0-9]))".format(
        "|".join(f"(?P<{word}>{spellings})" for word, spellings in _QUALIFIERS.items())
    )
)
_ABOUT_AFTER = re.compile(r"\s*(?:\?|頃|ごろ|左右|경)$")
# What only narrows a date down, to a part that has no form.
_VAGUE = re.compile(
    r"(?i)\b(?:soon|shortly|sometime|in or|early|mid|late|(?:end|start) of|spring|summer|autumn"
    r"|winter)[ -](?:of )?"
)
# An era, as in "T.A. 3019".
_INITIALS = re.compile(r"\b(?!A\.D)([A-Z])\.([A-Z])\. (?=[0-9])")
_OPEN_END = re.compile(r"(?i)|\?|unknown|present|now|heute|現在|дотепер|досі")
_LAST_YEAR = re.compile(rf" (?:{ERA} )?[0-9]{{1,4}}$")
_CENTURY = re.compile(r"([0-9]{1,2})(?:(?:st|nd|rd|th)[ -]century|\. Jahrhundert|世[紀纪]|세기)")
_BEFORE_CHRIST = re.compile(
    r"(?i)^(?:紀元前|公元前|前|기원전 ?)|\s*(?:(?<![a-z])b\.?c\.?(?:e\.?)?|v\. ?chr\.|av\. j\.-c\."
    r"|a\. ?c\.|p\.n\.e\.|до н\. ?[эе]\.)$"
)
# What says only that a number is a year, or a time of day.
_FILLER = re.compile(
    r"(?i)^a\.?d\.? | (?:a\.?d\.?|c\.?e\.?|року|роки|рік|года?|рр?\.?|гг?\.?|r\.|gods|godā)$"
    r"|(?<=[0-9]{2})Z$|[T ][0-9]{1,2}:[0-9]{2}[-+0-9:.]*(?:Z| [ap]m)?$"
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
_DECIMAL_COMMA = re.compile(r"-?[0-9.]+,(?:[0-9]{1,2}|[0-9]{4,})")
# As in RDF, which may add a time of day.
_SIGNED_DATE = re.compile("([-+])([0-9]{4}-[0-9]{2}-[0-9]{2})(?:T|Z|$)")
_SIGNS = str.maketrans({"²": "2", "³": "3", "\xa0": " ", "\u202f": " ", "\u2009": " "})


class Spelling:
    """How one language writes values. English months, and ISO dates, are known in all.

    Unless `month_first` says, 01/02/2024 in English is the span between its two readings.
    """

    def __init__(self, language: str = "en", month_first: bool | None = None) -> None:
        self.language, self.month_first = language, month_first

    def value(self, text: str) -> str | None:
        """The one form of `text`, if all of it is a date or a number."""
        if len(text) > _LONGEST:
            return None
        if (value := parse_value(text)) and (value.date or text.isdecimal()):
            return text
        if " " in text and (date := self._calendar_date(text, "")):
            return date
        if signed := _SIGNED_DATE.match(text):
            text = signed[2] + " BC" * (signed[1] == "-")
        text = " ".join(text.translate(_SIGNS).split())
        text = _VAGUE.sub("", _INITIALS.sub(r"\1\2 ", text))
        return self._qualified(text) or self._span(text)

    def _qualified(self, text: str) -> str | None:
        """Of "possibly before" and "before about", only "before" counts."""
        words = []
        while match := _QUALIFIER.match(text):
            words.append(str(match.lastgroup))
            text = text[match.end() :]
        if match := _ABOUT_AFTER.search(text):
            words.append(ABOUT)
            text = text[: match.start()]
        found = self._date(text) or number_text(text, self.language)
        return found and " ".join([*sorted(words, key=ABOUT.__eq__)[:1], found])

    def _span(self, text: str) -> str | None:
        if len(ends := split_span(text)) != 2:
            return None
        last = self._qualified(ends[1])
        # "8 March – 30 August 1981"
        year = "".join(_LAST_YEAR.findall(ends[1]))
        first = self._qualified(ends[0]) or (self._qualified(ends[0] + year) if year else None)
        if first and last:
            return None if TO in f"{first} {last}".split() else join_span(first, last)
        if first and _OPEN_END.fullmatch(ends[1]):
            return self._qualified(f"{AFTER} {ends[0]}")
        return self._qualified(f"{BEFORE} {ends[1]}") if _OPEN_END.fullmatch(ends[0]) else None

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
        if match := _CENTURY.fullmatch(bare):
            years = [100 * int(match[1]) - 99, 100 * int(match[1])][:: -1 if era else 1]
            return f" {TO} ".join(date_text(year, era=era) for year in years)
        if self.month_first is None and self.language == "en" and (either := _either(bare)):
            return either
        return self._calendar_date(bare, era)

    def _calendar_date(self, text: str, era: str) -> str | None:
        for parts in self._readings(text):
            if parts["name"] and int(parts["year"]) < 32 and not (era or parts["era"]):
                continue  # "April 27" has no year
            month = parts.get("month") or month_numbers(self.language).get(parts["name"].lower())
            day = int(parts["day"]) if parts["day"] else None
            if (month or not parts["name"]) and 0 < int(month or 1) < 13 and 0 < (day or 1) < 32:
                return date_text(int(parts["year"]), int(month or 0), day, era or parts["era"])
        return None

    def _readings(self, text: str) -> Iterator[dict[str, str]]:
        absent = {"name": "", "era": ""}
        if match := _NUMERIC_DATE.fullmatch(text):
            month_first = self.month_first or int(match[3]) > 12
            day, month = match.group(3, 1) if month_first else match.group(1, 3)
            yield absent | {"day": day, "month": month, "year": match[4]}
        for pattern in _DATES:
            if match := pattern.fullmatch(text):
                yield absent | match.groupdict("")


def _either(text: str) -> str | None:
    """Only a date with full stops is sure to have its day first."""
    if not (match := _NUMERIC_DATE.fullmatch(text)) or match[2] == ".":
        return None
    year, (low, high) = int(match[4]), sorted(map(int, match.group(1, 3)))
    if not 0 < low < high < 13:
        return None
    return f"{date_text(year, low, high)} {TO} {date_text(year, high, low)}"


def spelling_of(texts: list[str]) -> Spelling:
    """What a column shows of its habits: by 05/24/1819, by 24/05/1819, or by 1,5."""
    dates = [match for text in texts if (match := _NUMERIC_DATE.match(text))]
    months, days = (sum(int(date[part]) > 12 for date in dates) for part in (3, 1))
    language = "de" if any(map(_DECIMAL_COMMA.fullmatch, texts)) else "en"
    return Spelling(language, None if months == days else months > days)
