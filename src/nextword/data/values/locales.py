"""What ICU knows of a language's months and numbers."""

import datetime
import re
from functools import cache


def _formatted(pattern: str, language: str, value: float | datetime.date) -> str:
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
