"""The boxes and redirects of one batch of pages: the work that runs on every core."""

import re
from functools import lru_cache
from typing import NamedTuple

from nextword.data.wiki.dump import Batch, Site
from nextword.data.wiki.facts.boxes import Box, find_boxes, split_page
from nextword.data.wiki.facts.census import Census
from nextword.data.wiki.facts.fields import beside_pictures, is_label, is_layout
from nextword.data.wiki.facts.items import LINK, VALUE, Items
from nextword.data.wiki.facts.lines import WIKILINK
from nextword.data.wiki.pages import namespace_numbers, read_pages
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.tally import Tally
from nextword.data.wiki.templates.languages import normal_name
from nextword.data.wiki.templates.rules import INFOBOX

# A template, and its items: field, tail and kind.
type Read = tuple[str, list[tuple[str, str, int]]]
# A title, the boxes of its lead, and the later sections that may hold more, with their templates.
type Harvested = tuple[str, list[Read], list[tuple[list[str], str]]]

_WORD = re.compile(r"\w+")
_QUALIFIER = re.compile(r" \([^()]*\)$")


class Harvest(NamedTuple):
    site: Site
    pages: list[Harvested]
    # Each with its target, if it is a redirect.
    titles: list[tuple[str, str | None]]
    census: Census


def harvest(settings: Settings, limit: int | None, batch: Batch) -> tuple[Harvest, Tally]:
    reader = reader_of(batch.site, settings)
    found, tally = Harvest(batch.site, [], [], Census()), Tally()
    for page in read_pages(batch, namespace_numbers(settings.namespaces, batch)):
        if page.skipped:
            tally.skipped[page.skipped] += 1
            if target := reader.items.title(page.redirect):
                found.titles.append((page.title, target))
            continue
        found.titles.append((page.title, None))
        lead, sections = split_page(page.wikitext)
        boxes = [reader.count(box, page.title, found.census) for box in find_boxes(lead)]
        for names, _ in sections:
            found.census.elsewhere.update(names)
            for name in names:
                reader.declare(name, False, found.census)
        if boxes or sections:
            found.pages.append((page.title, boxes, sections))
        tally.articles += 1
        if tally.articles == limit:
            break
    return found, tally


class Reader:
    """Reads the boxes of one wiki."""

    def __init__(self, site: Site, language: str, rules: dict[str, str]) -> None:
        self.items = Items(site, language, rules)
        self._own = {*map(normal_name, rules)}

    def read(self, box: Box, title: str) -> Read:
        """A box repeats its page's title as its heading, which is no fact."""
        headings = title, _QUALIFIER.sub("", title)
        captions = beside_pictures(box.fields)
        items = []
        for field, text in box.fields.items():
            if not text or text in headings or is_layout(field):
                continue
            if field not in captions or WIKILINK.fullmatch(text):
                for tail, kind in self.items.of(text, title):
                    if kind in (LINK, VALUE) or not (tail in headings or is_label(field)):
                        items.append((field, tail, kind))
        return box.template, items

    def is_about(self, box: Box, title: str) -> bool:
        """Further down a page, a box under another name describes something else."""
        heading = box.fields.get("name") or box.fields.get("title") or title
        words = _WORD.findall(_QUALIFIER.sub("", title).lower())
        return "PAGENAME" in heading or any(word in heading.lower() for word in words)

    def count(self, box: Box, title: str, census: Census) -> Read:
        """`read`, for a box of the lead."""
        name, items = read = self.read(box, title)
        names_page = not {title, _QUALIFIER.sub("", title)}.isdisjoint(box.fields.values())
        (census.elsewhere if box.inner else census.leading)[name] += 1
        if not box.inner and (box.tall or names_page or any(i[2] == LINK for i in items)):
            census.telling[name] += 1
            census.naming[name] += names_page
        census.items.update([(name, field, kind) for field, _, kind in items])
        self.declare(name, names_page, census)
        return read

    def declare(self, name: str, names_page: bool, census: Census) -> None:
        """A fan wiki may give an infobox the name of one of Wikipedia's other templates."""
        rule = self.items.nested.templates.rule_of(name)
        if rule == INFOBOX or (rule is not None and (name in self._own or not names_page)):
            census.declared[name] = rule == INFOBOX


def reader_of(site: Site, settings: Settings) -> Reader:
    rules = tuple((name, rule or "") for name, rule in settings.templates.items())
    return _reader(site, settings.language_of(site), rules)


@lru_cache(maxsize=2)
def _reader(site: Site, language: str, rules: tuple[tuple[str, str], ...]) -> Reader:
    return Reader(site, language, dict(rules))
