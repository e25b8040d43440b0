"""What each wiki's templates become. A table maps a rule to the names that follow it.

Names are parted by lines, or by a comma and a space. In a name, `*` stands for any text and `[0-9]`
for one character of a set.
"""

import re

from nextword.data.wiki.templates.calls import Conventions
from nextword.data.wiki.templates.languages import (
    common,
    east_asian,
    english,
    germanic,
    romance,
    slavic,
)

_FAMILIES = (english, east_asian, germanic, romance, slavic)
_TABLES = {code: table for family in _FAMILIES for code, table in family.TABLES.items()}
_CONVENTIONS: dict[str, Conventions] = {
    code: value for family in _FAMILIES for code, value in family.CONVENTIONS.items()
}
LANGUAGES = sorted(_TABLES)
_BORROWS_FROM = {"simple": "en", "sco": "en", "yue": "zh", "wuu": "zh", "gan": "zh", "lzh": "zh"}


def normal_name(name: str) -> str:
    """A template's name as tables have it, whatever its case and spacing."""
    return " ".join(name.replace("_", " ").lower().split()).removeprefix("template:")


def _code(language: str) -> str:
    code = language.partition("-")[0]
    return _BORROWS_FROM.get(code, code)


def default_table(language: str) -> dict[str, str]:
    """The rule for each name: first those that most wikis share, then the language's own."""
    return {
        name.strip(): rule
        for table in (common.TABLE, _TABLES.get(_code(language), {}))
        for rule, names in table.items()
        for name in re.split(r", |\n", names)
        if name.strip()
    }


def conventions_of(language: str) -> Conventions:
    return _CONVENTIONS.get(_code(language), Conventions())
