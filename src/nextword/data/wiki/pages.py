"""Which pages of a batch are articles, and their wikitext."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from nextword.base.errors import NextwordError
from nextword.data.wiki.dump import Batch, Site

# Wikimedia lets a page hold 2 MiB. Nothing but markup, this many take about 400 MB to render.
MAX_PAGE_CHARACTERS = 2_500_000

# Every wiki knows these names beside its own.
_STANDARD_NAMESPACE = re.compile(
    "talk|media|special|"
    "(user|project|wikipedia|file|image|mediawiki|template|help|category|portal|module)( talk)?"
)
# Schemas before 0.4 have no element for it, and its keyword differs by language.
_REDIRECT = re.compile(r"\s*[#＃](?:REDIRECT|[^\W\d]+)\s*+:?\s*+\[\[")


class Page(NamedTuple):
    """`skipped` is the reason why the page is no article, if it is none."""

    id: str
    title: str
    wikitext: str
    skipped: str | None


def read_pages(batch: Batch) -> Iterator[Page]:
    for xml in batch.xml.split(b"</page>")[:-1]:
        try:
            page = ElementTree.fromstring(xml[max(xml.find(b"<page>"), 0) :] + b"</page>")
        except ElementTree.ParseError as error:
            title = xml.partition(b"<title>")[2].partition(b"<")[0][:100].decode(errors="replace")
            raise NextwordError(
                f"'{batch.path}' is damaged: the page '{title}' is not XML in UTF-8 "
                f"({str(error).partition(':')[0]})."
            ) from None
        revisions = reversed(page.findall("revision"))
        newest = max(revisions, key=lambda r: r.findtext("timestamp", ""), default=page)
        title, text = page.findtext("title", ""), newest.findtext("text", "")
        skipped = _reason_to_skip(page, title, text, batch.site)
        if newest.findtext("model", "wikitext") != "wikitext":
            skipped = skipped or "not_wikitext"
        yield Page(page.findtext("id", "").strip(), title, text, skipped)


def _reason_to_skip(page: ElementTree.Element, title: str, text: str, site: Site) -> str | None:
    namespace = page.findtext("ns")
    if namespace is None:
        prefix, colon, _ = title.lower().partition(":")
        if colon and (prefix in site.namespaces or _STANDARD_NAMESPACE.fullmatch(prefix)):
            return "other_namespace"
    elif namespace.strip() != "0":
        return "other_namespace"
    if page.find("redirect") is not None or (namespace is None and _REDIRECT.match(text)):
        return "redirect"
    if len(text) > MAX_PAGE_CHARACTERS:
        return "too_large"
    return None if text and not text.isspace() else "empty"
