"""The items in one field of an infobox: links, values and short texts, without notes or markup."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from nextword.data.values.written import Spelling
from nextword.data.wiki.dump import Site
from nextword.data.wiki.facts import phrases
from nextword.data.wiki.facts.nested import Nested
from nextword.data.wiki.marks import ANY_HOLE, BREAK, HOLE
from nextword.data.wiki.prose import inline, links

LINK, VALUE, TEXT = range(3)
# A tail, and which of those it is.
type Item = tuple[str, int]

_LINK = re.compile(r"\[\[([^\[\]|\n]*+)(?:\|([^\[\]\n]*+))?\]\]([a-zà-ÿа-яіїєґ]*+)")
# While a line is cut up, each link is one character of a private plane.
_FIRST_TOKEN = 0x100000
_TOKEN = re.compile(phrases.TOKEN)
_LINE_BREAK = re.compile(rf"(?i)</?(?:br|li|p|div|hr|ul|ol|tr|td|dd|dt)\b[^<>]*+>|{BREAK}")
_SMALL = re.compile(r"(?i)<(small|s|del|strike)\b[^<>]*+>((?:[^<]++|<(?!/?\1>))*+)</\1>")
_RAISED = re.compile(r"(?i)<sup\b[^<>]*+>(?:([23])|[^<]*+)</sup>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_ADDRESS = re.compile(r"\[(?:https?:)?//[^\s\]]*+ *+([^\[\]\n]*+)\]|(?:https?://|www\.)\S++")
_MARKS = re.compile("[\x03\x04\x06\x07†‡]|''+")
_HEADING = re.compile(r";.*|'''[^']*+'''\s*+:?|.*[:：]'*")
_NOTE = re.compile(r"[(（\[［][^()（）\[\]［］]*+[)）\]］]")
_OPEN_NOTE = re.compile(r"[(（].*")
_MARKUP = re.compile(r"[\x00-\x1f\[\]{}|<>]|''|&#?\w+;|__[A-Z]")
_DIGIT = re.compile("[0-9]")
_CACHED = 300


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
        if len(field) < _CACHED and "PAGENAME" not in field:
            return self._remembered(field, "")
        return self._items(field, page)

    def _title(self, target: str) -> str:
        """The page that a link leads to, as the wiki spells it. It may be none."""
        if "&" in target or not target.isascii():
            target = inline.decode_entities(target)
        title = " ".join(target.partition("#")[0].replace("_", " ").split()).lstrip(": ")
        prefix, colon, _ = title.partition(":")
        if _MARKUP.search(title) or (colon and prefix.lower() in {*self._hidden, "media"}):
            return ""
        first = title[:1].upper()
        # Georgian has capitals that no title uses, and some letters have none of one character.
        keeps = not self._capitals or len(first) != 1 or "ა" <= title[0] <= "ჿ"
        return title if keeps else first + title[1:]

    def _items(self, field: str, page: str) -> tuple[Item, ...]:
        text = self.nested.expand(field, page)
        if self._converts:
            text = inline.choose_variants(text)
        if ":" in text:
            text = links.remove_hidden_links(text, self._hidden, frozenset())
        found: list[tuple[str, str]] = []

        def token(link: re.Match[str]) -> str:
            found.append((link[1], (link[2] or link[1]) + link[3]))
            return chr(_FIRST_TOKEN + len(found) - 1) if len(found) < 1 << 15 else HOLE

        if not text.isascii():
            text = _TOKEN.sub("", text)
        if "[[" in text:
            text = _LINK.sub(token, text)
        items = [item for line in _lines(text) for item in self._line(line, found)]
        return tuple(dict.fromkeys(item for item in items if item[0]))

    def _line(self, line: str, found: list[tuple[str, str]]) -> Iterator[Item]:
        def shown(text: str) -> str:
            if not found:
                return text
            labels = _TOKEN.sub(lambda token: found[ord(token[0]) - _FIRST_TOKEN][1], text)
            return _clean(_TAG.sub("", labels))

        def value(text: str) -> str | None:
            if len(text) == 1 and _TOKEN.match(text):
                # A link is a value only if it leads to that value's page, and is no mere number.
                target, label = found[ord(text) - _FIRST_TOKEN]
                if label[:4] not in target:
                    return None
            text = shown(text)
            return self._spelling.value(text) if _DIGIT.search(text) else None

        if whole := value(line):
            yield whole, VALUE
            return
        pieces = phrases.split_list(line)
        at = 0
        while at < len(pieces):
            # A date may have a comma in it.
            pair = pieces[at : at + 2]
            if (
                len(pair) == 2
                and _ends_date(*map(shown, pair))
                and (date := value(", ".join(pair)))
            ):
                yield date, VALUE
                at += 2
                continue
            piece, at = pieces[at], at + 1
            if len(pieces) > 1 and (own := value(piece)):
                yield own, VALUE
            elif named := phrases.named_links(piece):
                own_links = [found[ord(token) - _FIRST_TOKEN] for token in named]
                if len(piece) == 1 or not any(self._is_date(label) for _, label in own_links):
                    yield from ((self.title(target), LINK) for target, _ in own_links)
            elif not any(found[ord(t) - _FIRST_TOKEN][0][:1] == "#" for t in _TOKEN.findall(piece)):
                text = phrases.short_text(shown(piece))
                yield "" if _MARKUP.search(text) else text, TEXT

    def _is_date(self, label: str) -> bool:
        """A year, or a day that lacks one."""
        forms = (label, f"{label} 2000", f"2000年{label}")
        return label[:1].isdecimal() | label[-1:].isdecimal() and any(
            map(self._spelling.value, forms)
        )


def _ends_date(day: str, year: str) -> bool:
    return year[-1:].isdecimal() and not day[-3:].isdecimal()


def _clean(text: str) -> str:
    text = _MARKS.sub("", text)
    return " ".join(
        (text if text.isascii() and "&" not in text else inline.decode_entities(text)).split()
    )


def _lines(text: str) -> Iterator[str]:
    """Each line of a field, with nothing in it but words and the tokens of links."""
    if "<" in text or BREAK in text:
        if _MARKS.sub("", _TAG.sub("", bare := _SMALL.sub("", text))).strip():
            text = bare
        text = _TAG.sub("", _LINE_BREAK.sub("\n", _RAISED.sub(r"\1", text)))
    if HOLE in text:
        text = ANY_HOLE.sub(HOLE, text)
    if "//" in text or "www." in text:
        text = _ADDRESS.sub(lambda link: "" if "." in (link[1] or ".") else link[1], text)
    if "(" in text or "（" in text or "[" in text:
        # A note may run over lines, and hold another.
        text = _OPEN_NOTE.sub("", _NOTE.sub("", _NOTE.sub("", text)))
    lines = [line for raw in text.split("\n") if (line := raw.strip().lstrip("*#:•・ "))]
    for line in lines:
        if (
            len(lines) > 1
            and _HEADING.fullmatch(line)
            and (line[-1] in ":：" or not _TOKEN.search(line))
        ):
            continue
        if line := _clean(line).strip(f" ,;{HOLE}"):
            yield line
