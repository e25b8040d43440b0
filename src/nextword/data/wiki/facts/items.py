"""The items in one field of an infobox: links, values and short texts, without notes or markup."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from nextword.data.values.written import Spelling
from nextword.data.wiki.dump import Site
from nextword.data.wiki.facts import phrases
from nextword.data.wiki.facts.lines import MARKUP, WIKILINK, Links, plain_lines
from nextword.data.wiki.facts.nested import Nested
from nextword.data.wiki.prose import inline, links

# A phrase has a link within it. A title is all of a field that was cut up: it may name a page.
LINK, VALUE, TEXT, PHRASE, TITLE = range(5)
# A tail, and which of those it is.
type Item = tuple[str, int]

_TITLE = re.compile(r"[^\W\d][^\[\]{}<>|\n]{0,120}")
# The commonest fields, which need no more than a glance: plain words, and a list of links to names.
_PLAIN = re.compile(r"\w++(?:(?:,? |-)\w++)*+")
_LINKS = re.compile(r"(?:\[\[[^\[\]{}<\d:\n]++\]\](?:,? and |, |<br ?/?>|\Z))++")
_DIGIT = re.compile("[0-9]")
_CACHED = 300
_WORDS_OF_AN_ITEM = 4


class Items:
    """Reads the fields of one wiki. `rules` are a user's, for templates."""

    def __init__(self, site: Site, language: str, rules: Mapping[str, str]) -> None:
        self.nested = Nested(language, rules)
        self._spelling = Spelling(language)
        self._hidden = links.hidden_namespaces(site.namespaces)
        self._converts = inline.has_converter(language)
        self._capitals = site.capital_links
        self._remembered = lru_cache(1 << 15)(self._items)
        self.title = lru_cache(1 << 15)(self._title)

    def of(self, field: str, page: str) -> tuple[Item, ...]:
        if "#" in field:
            field = field.replace(f"[[{page}#", "[[#")
        if len(field) < _CACHED and "PAGENAME" not in field:
            return self._remembered(field, "")
        return self._items(field, page)

    def _title(self, target: str) -> str:
        """The page that a link leads to, as the wiki spells it. It may be none."""
        if "&" in target or not target.isascii():
            target = inline.decode_entities(target)
        title = " ".join(target.partition("#")[0].replace("_", " ").split()).lstrip(": ")
        prefix, colon, _ = title.partition(":")
        if MARKUP.search(title) or (colon and prefix.lower() in {*self._hidden, "media"}):
            return ""
        first = title[:1].upper()
        # Georgian has capitals that no title uses, and some letters have none of one character.
        keeps = not self._capitals or len(first) != 1 or "ა" <= title[0] <= "ჿ"
        return title if keeps else first + title[1:]

    def _items(self, field: str, page: str) -> tuple[Item, ...]:
        if sole := WIKILINK.fullmatch(field):
            return self._sole_link(sole[1], sole[2] or sole[1])
        if _LINKS.fullmatch(field):
            found = ((self.title(link[0]), LINK) for link in WIKILINK.findall(field))
            return tuple(item for item in found if item[0])
        own = Links()
        lines = (
            [field] if _PLAIN.fullmatch(field) else plain_lines(own.hide(self._text(field, page)))
        )
        items = [item for line in lines for item in self._line(line, own)]
        if items and items[0] != (field, TEXT) and _TITLE.fullmatch(field):
            items.insert(0, (field, TITLE))
        return tuple(dict.fromkeys(item for item in items if item[0]))

    def _text(self, field: str, page: str) -> str:
        """A field without its templates and pictures."""
        text = self.nested.expand(field, page)
        if self._converts:
            text = inline.choose_variants(text)
        return links.remove_hidden_links(text, self._hidden, frozenset()) if ":" in text else text

    def _sole_link(self, target: str, label: str) -> tuple[Item, ...]:
        """The page that it leads to, unless that only files a year, as "1997 in film" does."""
        title = label if target.startswith(f"{label} in ") else self.title(target)
        is_value = title[:1].isdecimal() and self._spelling.value(title)
        tail = title if is_value else self.title(target)
        return ((tail, VALUE if is_value else LINK),) if tail else ()

    def _line(self, line: str, own: Links) -> Iterator[Item]:
        if len(line) == 1 and (link := own.targets(line)):
            yield from self._sole_link(link[0], own.shown(line))
            return
        if whole := self._value(own.shown(line)):
            yield whole, VALUE
            return
        pieces = phrases.split_list(line)[::-1]
        is_list = len(pieces) > 1
        while pieces:
            piece = pieces.pop()
            if piece[1:3] == ". " and own.targets(piece[0]) and len(own.shown(piece[0])) < 4:
                piece = piece[3:]  # an abbreviation that labels the item, as of its language
            text = own.shown(piece)
            # A date may have a comma before its year.
            dated = pieces and not text[-3:].isdecimal() and own.shown(pieces[-1])[-1:].isdecimal()
            if dated and (value := self._value(f"{text}, {own.shown(pieces[-1])}")):
                pieces.pop()
                yield value, VALUE
            elif is_list and (value := self._value(text)):
                yield value, VALUE
            elif named := phrases.named_links(piece):
                if not any(self._is_date(own.shown(token)) for token in named):
                    yield from ((self.title(target), LINK) for target in own.targets(named))
            else:
                targets = own.targets(piece)
                if not MARKUP.search(text) and not any(t.startswith("#") for t in targets):
                    yield phrases.short_text(text), PHRASE if targets else TEXT
                if text.count(" ") > _WORDS_OF_AN_ITEM and (targets or not phrases.is_name(text)):
                    return  # a sentence has begun, and its commas part no list

    def _value(self, text: str) -> str | None:
        return self._spelling.value(text) if _DIGIT.search(text) else None

    def _is_date(self, label: str) -> bool:
        """A year, or a day that lacks one."""
        forms = (label, f"{label} 2000", f"2000年{label}")
        return label[:1].isdecimal() | label[-1:].isdecimal() and any(
            map(self._spelling.value, forms)
        )
