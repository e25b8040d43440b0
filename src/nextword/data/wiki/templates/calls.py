"""One use of a template, and how its wiki writes numbers and months."""

import re
from dataclasses import dataclass

from nextword.data.wiki.marks import SEAM, SILENT

_DECIMAL = re.compile(r"([-−+]?)([0-9]{1,30})(?:\.([0-9]+))?")
_BLANK = f" \t\n{SEAM}{SILENT}"


@dataclass(frozen=True)
class Conventions:
    """`months` are as a date has them. `english` allows the English names of units."""

    months: tuple[str, ...] = ()
    decimal_mark: str = "."
    thousands_mark: str = ""
    english: bool = False
    before_christ: str = "BC"

    def number(self, text: str) -> str:
        """A number as MediaWiki's `formatnum` writes it. Any other text is left as it is."""
        if not (match := _DECIMAL.fullmatch(text)):
            return text
        sign, whole, fraction = match.groups()
        if self.thousands_mark and not whole.startswith("0"):
            whole = f"{int(whole):,}".replace(",", self.thousands_mark)
        return sign + whole + (self.decimal_mark + fraction if fraction else "")

    def month(self, text: str) -> str | None:
        """The name of a month that is given by its number, or is already a name."""
        if not re.fullmatch("[0-9]{1,2}", text):
            return text
        return self.months[int(text) - 1] if 0 < int(text) <= len(self.months) else None


@dataclass(slots=True)
class Call:
    """`name` is as the page wrote it. Templates within `arguments` have been replaced."""

    name: str
    arguments: dict[str, str]
    title: str
    conventions: Conventions

    def get(self, key: str) -> str:
        """An argument without the spaces around it; empty if it is missing."""
        return self.arguments.get(key, "").strip(_BLANK)

    @property
    def unnamed(self) -> list[str]:
        """The numbered arguments that are not empty."""
        return [value for key in self.arguments if key.isdecimal() and (value := self.get(key))]
