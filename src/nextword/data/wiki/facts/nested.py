"""The templates within a field: lists become lines, and dates and amounts become their text."""

import re
from collections.abc import Mapping

from nextword.data.values.form import ERA, date_text
from nextword.data.wiki.marks import SEAM, SILENT
from nextword.data.wiki.templates.braces import outermost, split_arguments
from nextword.data.wiki.templates.expansion import Templates
from nextword.data.wiki.templates.languages import normal_name

MAX_DEPTH = 10

# Within an inner template these stand for a pipe and an equals sign, which so part nothing.
_PIPE, _EQUALS = "\x0e", "\x0f"
_LIST = re.compile(r".*(?:list|список|リスト|列表).*|ubl|ubil|ulist|csv|cslist|enum|grid")
_BREAKS = {"br", "break", "-", "clear", "·", "•", "dot", "middot", "bull", ",", "*"}
# Their first argument is the title of a page.
_LINKS = re.compile(r"flag(?:country|u)?|ill[m2]?|interlanguage link.*|仮リンク")
# Their first argument is the fact, and the others are notes on it.
_FIRST = re.compile(r"marriage|married|(?:birth|death|start|end)[- ](?:date|year).*|longitem")
_NOTES = {"small", "smaller", "sup", "sub"}
_AMOUNTS = {"convert", "cvt"}
_ERA = re.compile(ERA)
_ERA_ALONE = re.compile(r"\{\{([A-Z]{2})\}\} ?(?=[0-9])")
_YEAR_FIRST = re.compile(r"([0-9]{3,4})\|(0?[1-9]|1[0-2])\|(0?[1-9]|[12][0-9]|3[01])")
_DAY_FIRST = re.compile(r"(0?[1-9]|[12][0-9]|3[01])\|(0?[1-9]|1[0-2])\|([0-9]{3,4})")
_COUNTRY = re.compile(r"\s*\{\{([A-Z]{3})\}\}\s*")


def parse_call(body: str) -> tuple[str, dict[str, str]]:
    """The name and the arguments of what stands between a template's braces."""
    spans = outermost(body) if "{{" in body else []
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += body[done:start], body[start:end].replace("|", _PIPE).replace("=", _EQUALS)
        done = end
    name, pipe, rest = "".join([*pieces, body[done:]]).partition("|")
    arguments = split_arguments(pipe + rest)
    if spans:
        for key, value in arguments.items():
            if "{{" in value:
                arguments[key] = value.replace(_PIPE, "|").replace(_EQUALS, "=")
    return normal_name(name.replace(SILENT, "")), arguments


class Nested:
    """What no rule here covers is left to the table of templates that prose is read with."""

    def __init__(self, language: str, rules: Mapping[str, str]) -> None:
        self.templates = Templates(language, rules)
        self._own = {*map(normal_name, rules)}

    def expand(self, text: str, title: str, depth: int = 0) -> str:
        if "{{" not in text:
            return text
        if country := _COUNTRY.fullmatch(text):
            return f"[[{country[1]}]]" if self.templates.rule_of(country[1]) is None else ""
        text = _ERA_ALONE.sub(r"\1 ", text)
        pieces: list[str] = []
        done = 0
        for start, end in outermost(text):
            call = text[start:end]
            pieces += (
                text[done:start],
                self._render(call, title, depth) if depth < MAX_DEPTH else "",
            )
            done = end
        return "".join([*pieces, text[done:]])

    def _render(self, call: str, title: str, depth: int) -> str:
        name, arguments = parse_call(call[2:-2])
        if name in self._own:
            return self.templates.expand(call, title)
        if name in _BREAKS:
            return "\n"
        unnamed = [value.strip() for key, value in arguments.items() if key.isdecimal()]
        first = unnamed[0] if unnamed else ""
        if date := _date(call, unnamed):
            return date
        if name in _AMOUNTS and len(unnamed) > 1 and not "".join(unnamed[2:3])[:1].isdecimal():
            return f"{first} {unnamed[1]}"
        if first and _LINKS.fullmatch(name) and "{" not in first:
            return f"[[{first}]]"
        if name in _NOTES:
            return f"<small>{self.expand(first, title, depth + 1)}</small>"
        if _FIRST.fullmatch(name) and not first.isdecimal():
            unnamed = unnamed[:1]
        elif not _LIST.fullmatch(name):
            rule = self.templates.rule_of(name)
            if rule is not None or ":" in name:
                return self._by_rule(call, name, arguments, title, depth)
            # Of an unknown template, only links are sure to be more than its settings.
            if not (unnamed := [value for value in unnamed if "[[" in value or "{{" in value]):
                return self.templates.expand(call, title) if arguments else SILENT
        return "\n".join(self.expand(value, title, depth + 1) for value in unnamed)

    def _by_rule(
        self, call: str, name: str, arguments: dict[str, str], title: str, depth: int
    ) -> str:
        if ":" not in name and "{{" in call[2:]:
            inner = (f"{key}={self.expand(v, title, depth + 1)}" for key, v in arguments.items())
            call = "{{" + "|".join([name, *inner]) + "}}"
        return self.templates.expand(call, title).replace(SEAM, "")


def _date(call: str, unnamed: list[str]) -> str:
    """A date by the shape of its arguments, or a year whose template is named for its era."""
    if not unnamed or not unnamed[0].isdecimal():
        return ""
    # With two dates it tells of a death and the age then, whichever of them it has first.
    if dates := [*filter(None, (_day("|".join(unnamed[at : at + 3])) for at in (0, 3)))]:
        return date_text(*max(dates))
    era = call[2:].partition("|")[0].strip()
    if _ERA.fullmatch(era) and len(unnamed[0]) < 5 and not any(map(str.isdecimal, unnamed[1:])):
        return date_text(int(unnamed[0]), era={"BCE": "BC", "AD": "", "CE": ""}.get(era, era))
    return ""


def _day(arguments: str) -> tuple[int, int, int] | None:
    if match := _YEAR_FIRST.fullmatch(arguments):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _DAY_FIRST.fullmatch(arguments):
        return int(match[3]), int(match[2]), int(match[1])
    return None
