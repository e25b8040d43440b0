"""The prose of an HTML page."""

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


def web_page(file: OpenFile) -> Iterator[Passage]:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(read_whole(file).decode())
    if page.root is None or page.body is None:
        return
    # Inner elements go first, since removing one frees all that it holds.
    for element in reversed(list(dict.fromkeys(page.body.css(_NOT_PROSE)))):
        if element.tag != "body":
            element.decompose()
    for element in page.body.css(_BLOCKS):
        element.insert_before(_BREAK)
        element.insert_after(_BREAK)
    for element in reversed(page.body.css("pre")):
        element.replace_with(unwrap(element.text()).replace("\n", _BREAK))
    paragraphs = (" ".join(piece.split()) for piece in page.body.text().split(_BREAK))
    lines = "".join(f"{paragraph}\n" for paragraph in paragraphs if paragraph)
    yield Passage(lines.encode(), True, language_code(page.root.attributes.get("lang")))
