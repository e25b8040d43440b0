"""Dates that are written day first, in any of the forms that editors give them in."""

import re

from nextword.data.wiki.templates.calls import Call

_MARKUP = re.compile(r"\[\[(?:[^\[\]|]*+\|)?|\]\]|[\x00-\x08]")
_YEAR_FIRST = re.compile(r"([0-9]{3,4})-([0-9]{1,2})(?:-([0-9]{1,2}))?")
# The arguments, joined by pipes. What follows the date is a second one, or the topic of a link.
_DAY_FIRST = re.compile(
    r"""(?:0?([1-9][0-9]?(?:er|º|°)?)[|/ .-]|\|)?
    (?:(1[0-2]|0?[1-9]|[^\W\d]+\.?)(?:[|/ .-]|$)|\|)?
    (?:(-?[0-9]{1,4})(?:\ av\.\ J\.-C\.)?(?=\||$))?""",
    re.VERBOSE,
)


def date(call: Call) -> str | None:
    """`1|juin|1950`, `1 juin 1950`, `1950-06-01` or `01/06/1950`; the day or year may be absent."""
    given = [_MARKUP.sub("", call.get(key)) for key in "123"]
    if match := _YEAR_FIRST.fullmatch(given[0]):
        given = [part or "" for part in reversed(match.groups())]
    match = _DAY_FIRST.match("|".join(given))
    assert match, "the pattern matches the empty string"
    day, month, year = match.groups("")
    name = call.conventions.month(month)
    if name is None or not (name or year) or (day and not name):
        return None
    if year.startswith("-") or " av. " in match[0]:
        year = f"{year.lstrip('-')} {call.conventions.before_christ}"
    return " ".join(filter(None, [day, name, year]))
