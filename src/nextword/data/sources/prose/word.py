"""The prose of a Word document."""

import io
import zipfile
import zlib
from collections.abc import Iterator

from nextword.base.errors import NextwordError
from nextword.data.sources.documents import Passage
from nextword.data.sources.readers import MAX_DOCUMENT_BYTES, OpenFile, read_whole, too_large

# A text box is stored twice, the second time for older programs. Contents only repeat headings.
_PARAGRAPHS = """
    .//w:p[not(ancestor::*[local-name() = "Fallback"])]
    [not(starts-with(w:pPr/w:pStyle/@w:val, "TOC"))]
"""
# A paragraph's own runs, as they stand once tracked changes are accepted, less hidden text.
_RUNS = """
    (w:r | *[not(self::w:r or self::w:del or self::w:moveFrom)]//w:r)
    [not(w:rPr/w:vanish)]
"""


def word_document(file: OpenFile) -> Iterator[Passage]:
    import docx
    from lxml.etree import XMLSyntaxError

    content = io.BytesIO(read_whole(file))
    try:
        with zipfile.ZipFile(content) as package:
            if sum(part.file_size for part in package.infolist()) > MAX_DOCUMENT_BYTES:
                raise too_large(file)
        body = docx.Document(content).element.body
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, XMLSyntaxError):
        raise NextwordError(
            f"'{file.path}' is not a whole Word document: save it again as .docx."
        ) from None
    paragraphs = ("".join(run.text for run in p.xpath(_RUNS)) for p in body.xpath(_PARAGRAPHS))
    yield Passage("".join(f"{text}\n" for text in paragraphs if text.strip()).encode(), True)
