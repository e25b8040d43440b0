"""A field's wikitext as plain lines, without tags or notes, in which a link is one character."""

import re
from collections.abc import Iterable, Iterator

from nextword.data.wiki.facts.phrases import TOKEN
from nextword.data.wiki.marks import ANY_HOLE, BREAK, HOLE
from nextword.data.wiki.prose import inline

WIKILINK = re.compile(r"\[\[([^\[\]|\n]*+)(?:\|([^\[\]\n]*+))?\]\]([a-zà-ÿа-яіїєґ]*+)")
_TOKEN = re.compile(TOKEN)
_FIRST_TOKEN, _MOST_TOKENS = 0x100000, 0xFFFF
_LINE_BREAK = re.compile(rf"(?i)</?(?:br|li|p|div|hr|ul|ol|tr|td|dd|dt)\b[^<>]*+>|{BREAK}")
_SMALL = re.compile(r"(?i)<(small|s|del|strike)\b[^<>]*+>((?:[^<]++|<(?!/?\1>))*+)</\1>")
_RAISED = re.compile(r"(?i)<sup\b[^<>]*+>(?:([23])|[^<]*+)</sup>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_ADDRESS = re.compile(r"\[(?:https?:)?//[^\s\[\]]*+ *+([^\[\]\n]*+)\]|(?:https?://|www\.)\S++")
_MARKS = re.compile("[\x03\x04\x06\x07†‡]|''+")
_HEADING = re.compile(r";.*|'''[^']*+'''\s*+:?|.*[:：]'*")
_NOTE = re.compile(r"[(（\[［][^()（）\[\]［］]*+[)）\]］]")
_OPEN_NOTE = re.compile(r"[(（].*")
_UNCLEAN = re.compile(r"[<&\x00-\x1f\xa0]|''|^ | $")
MARKUP = re.compile(r"[\x00-\x1f\[\]{}|<>]|''|&#?\w+;|__[A-Z]")


class Links:
    """The links of one field. Each has a character of a private plane for its token."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}
        self._labels: dict[int, str] = {}

    def hide(self, text: str) -> str:
        """`text` with tokens in place of its links."""
        if not text.isascii():
            text = _TOKEN.sub("", text)
        return WIKILINK.sub(self._token, text) if "[[" in text else text

    def targets(self, text: Iterable[str]) -> list[str]:
        return [self._targets[c] for c in text if c in self._targets] if self._targets else []

    def shown(self, text: str) -> str:
        """`text` as a reader sees it."""
        return text.translate(self._labels) if self._labels else text

    def _token(self, link: re.Match[str]) -> str:
        if len(self._targets) == _MOST_TOKENS:
            return HOLE
        token, label = _FIRST_TOKEN + len(self._targets), (link[2] or link[1]) + link[3]
        self._targets[chr(token)] = link[1]
        self._labels[token] = _clean(_TAG.sub(" ", label)) if _UNCLEAN.search(label) else label
        return chr(token)


def _clean(text: str) -> str:
    text = _MARKS.sub("", text)
    return " ".join(
        (text if text.isascii() and "&" not in text else inline.decode_entities(text)).split()
    )


def plain_lines(text: str) -> Iterator[str]:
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
