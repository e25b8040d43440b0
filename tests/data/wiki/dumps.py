"""Small made-up dumps."""

from xml.sax.saxutils import escape

SITEINFO = """<siteinfo><dbname>{language}wiki</dbname><namespaces>
<namespace key="0" /><namespace key="1">Diskussion</namespace>
<namespace key="6" case="first-letter">Fail</namespace><namespace key="14">Klass</namespace>
</namespaces></siteinfo>"""


def revision(text, time="2020-01-01", extra=""):
    body = f'<text xml:space="preserve">{escape(text)}</text>' if text else "<text/>"
    return f"<revision><id>99</id><timestamp>{time}T00:00:00Z</timestamp>{extra}{body}</revision>"


def page(number, title, text, ns=0, extra=""):
    """`text` is wikitext, or a list of revisions. Old schemas have no `ns`."""
    revisions = "".join(text) if isinstance(text, list) else revision(text)
    namespace = "" if ns is None else f"<ns>{ns}</ns>"
    head = f"<title>{escape(title)}</title>{namespace}<id>{number}</id>{extra}"
    return f"<page>{head}{revisions}</page>\n"


def dump(pages, language="en", version="0.11", siteinfo=True):
    root = f'xmlns="http://www.mediawiki.org/xml/export-{version}/" xml:lang="{language}"'
    header = SITEINFO.format(language=language) if siteinfo else ""
    return f"<mediawiki {root}>{header}\n{''.join(pages)}</mediawiki>\n"


def mills(first, last):
    text = "Mill {0} is «old».<ref>Orr</ref> It cost {{{{Coin|{0}}}}} to build."
    return [page(n, f"Mill {n}", text.format(n)) for n in range(first, last + 1)]
