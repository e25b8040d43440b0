"""The templates of a page that have an infobox's shape: a list of named fields, set apart."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nextword.data.wiki.facts.nested import MAX_DEPTH, parse_call
from nextword.data.wiki.prose.tags import hide_extensions
from nextword.data.wiki.templates.braces import outermost
from nextword.data.wiki.templates.languages import normal_name

_HEADING = re.compile(r"\n(?===)")
_COMMENT = re.compile(r"<!--(?:[^-]++|-(?!->))*+(?:-->)?")
# The opening of a template whose fields have lines of their own, perhaps after the first.
_TALL = r"\{\{([^{}|\n#]++)(?:\|[^\n{}]*+)?\n[\s|]*+[^\s|={}*][^|={}\n]*+="
_TALL_OPENING = re.compile(rf"\s*+{_TALL}")
_TALL_ON_ITS_LINE = re.compile(rf"\n[ \t]*+{_TALL}")
_ANY_TALL = re.compile(_TALL)
_NOTICES = re.compile(r"(?:\s++|__\w+__|\{\{[^{}]*+\}\})*+")
# A template on one line needs so many named fields to be set apart from a notice.
_FIELDS_ON_A_LINE = 3


class Box(NamedTuple):
    """`tall` ones have a field a line. An `inner` one is within another box."""

    template: str
    fields: dict[str, str]
    tall: bool
    inner: bool


def split_page(wikitext: str) -> tuple[str, list[tuple[list[str], str]]]:
    """The lead, and each later section that has tall templates, with their names."""
    if "<!--" in wikitext:
        wikitext = _COMMENT.sub("", wikitext)
    lead, *sections = _HEADING.split(wikitext)
    # A heading may stand above the box, with only notices before it, or inside the box.
    if sections and _NOTICES.fullmatch(lead) and not _ANY_TALL.search(lead):
        lead += "\n" + sections.pop(0)
    opened, taken = lead.count("{{") - lead.count("}}"), 0
    while opened > 0 and taken < min(len(sections), 5):
        opened += sections[taken].count("{{") - sections[taken].count("}}")
        taken += 1
    if opened <= 0:
        lead, sections = "\n".join([lead, *sections[:taken]]), sections[taken:]
    found = ((_TALL_ON_ITS_LINE.findall(section), section) for section in sections)
    return lead, [([*map(normal_name, names)], section) for names, section in found if names]


def find_boxes(section: str) -> Iterator[Box]:
    return _boxes(hide_extensions(section), False, 0)


def _boxes(text: str, inner: bool, depth: int) -> Iterator[Box]:
    for start, end in outermost(text):
        tall = bool(_TALL_OPENING.match(text, start, end))
        if text.count("=", start, end) < _FIELDS_ON_A_LINE and not _ANY_TALL.search(
            text, start, end
        ):
            continue
        name, arguments = parse_call(text[start + 2 : end - 2])
        fields = {key: value for key, value in arguments.items() if not key.isdecimal()}
        is_box = (
            bool(name)
            and not name.startswith("#")
            and 2 * len(fields) > sum(map(bool, map(str.strip, arguments.values())))
            and (tall or (len(fields) >= _FIELDS_ON_A_LINE and _starts_line(text, start)))
        )
        if is_box:
            yield Box(name, fields, tall, inner)
        for value in arguments.values() if depth < MAX_DEPTH else ():
            if "\n" in value and _ANY_TALL.search(value):
                yield from _boxes(value, inner or is_box, depth + 1)


def _starts_line(text: str, start: int) -> bool:
    return text[max(start - 20, 0) : start].rstrip(" \t")[-1:] in "\n}>"
