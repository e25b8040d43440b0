"""Which pages of a batch are articles, and their wikitext."""

import re
from collections.abc import Collection, Iterable, Iterator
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
# The running head and foot of a scanned page, on Wikisource.
_PAGE_MARGINS = re.compile(r"<noinclude>(?:[^<]++|<(?!/?noinclude>))*+</noinclude>")


class Page(NamedTuple):
    """`skipped` is the reason why the page is no article, if it is none."""

    id: str
    title: str
    wikitext: str
    skipped: str | None
    redirect: str = ""


def namespace_numbers(asked: Iterable[int | str], batch: Batch) -> frozenset[int]:
    """The numbers of namespaces that a user gave by number or by name."""
    known = {"main": 0, **batch.site.namespaces}
    numbers = set()
    for given in map(str, asked):
        name = given.replace("_", " ").strip(": ").lower()
        if not name.isdecimal() and name not in known:
            listed = ", ".join(f"{name} ({number})" for name, number in known.items())
            raise NextwordError(f"'{batch.path}' has no namespace '{given}'. It has: {listed}.")
        numbers.add(int(name) if name.isdecimal() else known[name])
    return frozenset(numbers)


def read_pages(batch: Batch, namespaces: Collection[int] = (0,)) -> Iterator[Page]:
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
        skipped = _reason_to_skip(page, title, text, batch.site, namespaces)
        if (model := newest.findtext("model", "wikitext")) == "proofread-page":
            text = _PAGE_MARGINS.sub("", text)
        elif model != "wikitext":
            skipped = skipped or "not_wikitext"
        target = _target(page, text) if skipped == "redirect" else ""
        yield Page(page.findtext("id", "").strip(), title, text, skipped, target)


def _target(redirect: ElementTree.Element, text: str) -> str:
    """Old schemas name it only in the text."""
    named = [element.get("title", "") for element in redirect.findall("redirect")]
    return "".join(named) or re.split(r"[|\]]", text.partition("[[")[2], maxsplit=1)[0]


def _reason_to_skip(
    page: ElementTree.Element, title: str, text: str, site: Site, wanted: Collection[int]
) -> str | None:
    namespace = page.findtext("ns")
    if namespace is None:
        prefix, colon, _ = title.lower().partition(":")
        standard = None if _STANDARD_NAMESPACE.fullmatch(prefix) else 0
        number = site.namespaces.get(prefix, standard) if colon else 0
    else:
        number = int(namespace) if namespace.strip().isdecimal() else None
    if number not in wanted:
        return "other_namespace"
    if page.find("redirect") is not None or (namespace is None and _REDIRECT.match(text)):
        return "redirect"
    if len(text) > MAX_PAGE_CHARACTERS:
        return "too_large"
    return None if text and not text.isspace() else "empty"
