"""The names of formats that are neither plain text nor a table of it, so that none is misread."""

import re
from functools import cache
from pathlib import Path

from nextword.data.sources.files import COMPRESSED_SUFFIXES, plain_suffix

WORKBOOK = "an Excel workbook (.xlsx)"
PARQUET = "a Parquet file"
WORD = "a Word document (.docx)"
HTML = "an HTML page"
GEDCOM = "GEDCOM"
# How a dump begins, or pages that were cut out of one.
DUMP_ROOT = re.compile(
    rb"(?s)(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+"
    rb"<(?:mediawiki[\s>]|page>\s*+<title>.{0,2000}?<revision>)"
)

_ZIP = rb"PK\x03\x04.*?"
_TEXT = rb"(?:\xef\xbb\xbf)?\s*"
_XML = _TEXT + rb"(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
_BLOCKS = rb"p|div|h1|h2|article|section|main|ul"
_ROOT = rb"<(?!s>|unk>)[A-Za-z][\w:.-]*+(?:\s[^<>]*)?>"
# A name, the suffixes that mean nothing else, and how a file begins. The first that fits is taken.
_FORMATS = (
    ("an Excel binary workbook (.xlsb)", ".xlsb", None),
    (WORD, ".docx", _ZIP + rb"word/(?:document\.xml|_rels/)"),
    ("a PowerPoint file (.pptx)", ".pptx", _ZIP + rb"ppt/(?:presentation\.xml|slides/|_rels/)"),
    (WORKBOOK, ".xlsx .xlsm", _ZIP + rb"xl/(?:workbook\.xml|worksheets/|_rels/)"),
    ("an OpenDocument file", ".ods .odt .odp", rb"PK.{28}mimetypeapplication/vnd\.oasis"),
    ("an EPUB book", ".epub", rb"PK.{28}mimetypeapplication/epub"),
    ("an Apple Numbers or Pages file", ".numbers .pages", None),
    ("an old or locked Office file (.xls, .doc)", "", rb"\xd0\xcf\x11\xe0"),
    (PARQUET, ".parquet", rb"PAR1[\x00-\x08\x15]"),
    ("an Arrow or Feather file", ".arrow .feather", rb"ARROW1\0"),
    ("an SQLite database", "", rb"SQLite format 3\0"),
    ("a NumPy or pickle file", ".npz", rb"\x93NUMPY|\x80[\x02-\x05]"),
    ("an HDF5 file", "", rb"\x89HDF"),
    ("a 7z or RAR archive", "", rb"7z\xbc\xaf|Rar!\x1a"),
    ("a PDF file", "", rb"%PDF-\d"),
    ("a picture", "", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}\0"),
    ("an RTF document", ".rtf", _TEXT + rb"\{\\rtf"),
    (HTML, ".html .htm .xhtml", _XML + rb"(?i:<!doctype html|<(?:html|head|body|table)[\s>])"),
    (HTML, "", _XML + rb"(?i:<(?P<block>%b)(?:\s[^<>]*)?>.*?</(?P=block)>)" % _BLOCKS),
    ("a saved web archive", ".mht .mhtml .warc .webarchive", rb"WARC/1\.|From: <Saved by"),
    ("email", ".eml .mbox .msg", rb"(?:From \S+ .*?\n)?(?:Return-Path|Received|Delivered-To): "),
    ("LaTeX", ".tex", _TEXT + rb"(?:%[^\n]*+\s*)*+\\document(?:class|style)\b"),
    ("PostScript", "", rb"%!PS"),
    ("an e-book", ".mobi .azw .azw3 .fb2 .djvu", None),
    ("a Jupyter notebook", ".ipynb", None),
    ("CoNLL-U", ".conllu", None),
    ("lyrics or captions with times (.lrc, .sbv)", ".lrc .sbv", None),
    ("RDF/XML", ".owl", _XML + rb"(?:<!DOCTYPE.*?)?<rdf:RDF"),
    ("GraphML or GEXF", "", _XML + rb"<(?:graphml|gexf)"),
    ("XML", ".xml .rss .atom .tmx .xliff .xlf", _TEXT + rb"<(?:\?xml|!DOCTYPE)\s"),
    ("XML", "", _XML + _ROOT + rb"\s*<(?P<child>\w++)[\s>].*?</(?P=child)>"),
    ("JSON-LD", ".jsonld", _TEXT + rb'\[?\s*\{\s*"@(?:context|id|graph)"'),
    ("JSON", ".json .jsonl .ndjson", _TEXT + rb'\[?\s*\{\s*"[^"\n]*"\s*:|\[\s*\[\s*"'),
    ("TriG or N3", ".trig .n3", None),
    (GEDCOM, ".ged .gedcom", _TEXT + rb"0 HEAD\b|(?:\xff\xfe|\xfe\xff)?\0?0\0 \0H\0E\0A\0D"),
    ("a Graphviz or GML graph", ".gv .dot .gml", None),
    ("YAML", ".yaml .yml", None),
    ("SQL or Cypher", ".sql .cypher", None),
)
_BY_SUFFIX = {suffix: name for name, suffixes, _ in _FORMATS for suffix in suffixes.split()}
# A file that is written with one of these is expected to be in that format too.
_LOOSE_SUFFIXES = ".csv .doc .htm .html .nq .nt .pdf .png .rtf .svg .ttl .xls .zip"


def format_name(path: Path, opening: bytes) -> str | None:
    """What a file is, by its first bytes or else by its suffix. `None` may be plain text."""
    if found := _openings().match(opening):
        return _FORMATS[int(str(found.lastgroup).removeprefix("row"))][0]
    return _BY_SUFFIX.get(plain_suffix(path))


@cache
def _openings() -> re.Pattern[bytes]:
    """All as one pattern. An empty group after each names its row."""
    rows = ((start, row) for row, (_, _, start) in enumerate(_FORMATS) if start)
    return re.compile(b"|".join(b"(?:%b)(?P<row%d>)" % row for row in rows), re.DOTALL)


def names_a_format(out: Path) -> bool:
    """Whether an output's suffix promises something other than lines of plain text."""
    others = (*_LOOSE_SUFFIXES.split(), *COMPRESSED_SUFFIXES)
    return out.suffix.lower() in others or format_name(out, b"") is not None
