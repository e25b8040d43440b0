"""The prose of an HTML page."""

import re
from collections.abc import Iterator

from nextword.data.sources.documents import Passage
from nextword.data.sources.readers import OpenFile, language_code, read_whole
from nextword.data.text.sentences import unwrap

# What a reader does not see, or sees around every page of a site.
_NOT_PROSE = """
    script, style, noscript, template, iframe, object, svg, math, canvas, audio, video, rt, rp,
    nav, footer, button, select, textarea, [hidden], [aria-hidden=true], [role=navigation],
    [role=banner], [role=contentinfo], [role=search], [style*="display:none"],
    [style*="display: none"]
"""
_BLOCKS = """
    address, article, aside, blockquote, br, caption, center, dd, details, div, dl, dt, fieldset,
    figcaption, figure, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, ol, p, pre,
    section, summary, table, td, th, ul
"""
# White space in the source parts only words, so paragraphs are parted by a mark of their own.
_BREAK = "\u2029"
# Around the words of a link.
_LINK, _END_LINK = "\ufdd0", "\ufdd1"
_LINKED = re.compile(f"{_LINK}[^{_END_LINK}]*+")
_LETTER = re.compile(r"[^\W\d_]")
_MARKUP = re.compile(r"(?i)<br\s*/?>|</(?:[abipu]|em|strong|div|span|li|h[1-6])>")


def web_page(file: OpenFile) -> Iterator[Passage]:
    lines, language = _prose(read_whole(file).decode())
    yield Passage(lines.encode(), True, language)


def without_markup(text: str) -> str:
    """Text that was copied from a page may have kept its tags, as reviews keep `<br />`."""
    return _prose(text.replace("\n", _BREAK))[0] if _MARKUP.search(text) else text


def _prose(source: str) -> tuple[str, str | None]:
    """A paragraph a line, and the language that the page names."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(source)
    if page.root is None or page.body is None:
        return "", None
    # Inner elements go first, since removing one frees all that it holds.
    for element in reversed(list(dict.fromkeys(page.body.css(_NOT_PROSE)))):
        if element.tag != "body":
            element.decompose()
    for selector, before, after in [(_BLOCKS, _BREAK, _BREAK), ("a[href]", _LINK, _END_LINK)]:
        for element in page.body.css(selector):
            element.insert_before(before)
            element.insert_after(after)
    for element in reversed(page.body.css("pre")):
        element.replace_with(unwrap(element.text()).replace("\n", _BREAK))
    paragraphs = filter(None, map(_paragraph, page.body.text().split(_BREAK)))
    lines = "".join(f"{paragraph}\n" for paragraph in paragraphs)
    return lines, language_code(page.root.attributes.get("lang"))


def _paragraph(text: str) -> str:
    """Nothing, if all its words are in links: it is then a menu or a list of contents."""
    if _LINK in text and not _LETTER.search(_LINKED.sub("", text)):
        return ""
    return " ".join(text.replace(_LINK, "").replace(_END_LINK, "").split())
