"""The table of formats, and the one place where an input is opened and recognised."""

import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from nextword.data.sources import readers
from nextword.data.sources.archives import opens_archive
from nextword.data.sources.documents import Passage, TextOptions
from nextword.data.sources.files import as_utf8, open_bytes, plain_suffix
from nextword.data.sources.prose.subtitles import OPENINGS, subtitles
from nextword.data.sources.prose.text_column import text_column
from nextword.data.sources.prose.web_page import web_page
from nextword.data.sources.prose.word import word_document
from nextword.data.sources.readers import OpenFile, UnreadableError
from nextword.data.sources.signatures import DUMP_ROOT, HTML, PARQUET, WORD, WORKBOOK, format_name

Reader = Callable[[OpenFile], Iterator[Passage]]

_OPENING_BYTES = 1 << 16
# How the output of `extract` begins, unless it is empty.
EXTRACTED = rb'\{"id":"[0-9]*","title":"(?:[^"\\]|\\.)*+","text":"'
_EXTRACTED = re.compile(EXTRACTED + rb"|\Z")
_WIKIEXTRACTOR = re.compile(rb"\s*<doc [^\n]*>")
_SUBTITLES = re.compile(b"|".join(OPENINGS.values()))
_JSON_LINES = re.compile(rb'(?:\s|null\s)*+\{\s*"[^"\n]*"\s*:')
_JSON_ARRAY = re.compile(rb'\s*\[\s*\{\s*"[^"\n]*"\s*:')
# Excel's "Unicode text" is a table with the suffix .txt, and a pipe has no name at all.
_CELL = rb'"?(?:\w[\w .:-]{0,40})?"?'
_TEXT_HEADER = re.compile(
    rb'(?i)\s*(?=[^\n]*[,;\t])(?:%b[,;\t])*?"?text"?(?:[,;\t]%b)*+[\r\n]' % (_CELL, _CELL)
)
# A page's own word on its encoding, where it names one that cannot be told from the bytes.
_CHARSET = re.compile(
    rb"""(?i)<meta[^<>]*charset=["']?+(?!utf|unicode|iso-8859-1\b|.{0,8}1252)([\w-]+)"""
)
# Text in UTF-16 has zero bytes too, but no two in a row.
_BINARY = re.compile(rb"(?s)%PDF-|(?!\xff\xfe|\xfe\xff|\0\0\xfe\xff).{0,4096}?\0\0")
_ADVICE = "save it as plain text, HTML, .docx, JSON Lines, or a table with a column 'text'."


@dataclass(frozen=True)
class Opening:
    """The first bytes of a file, and what `signatures` calls it."""

    path: Path
    start: bytes
    form: str | None

    @classmethod
    def of(cls, path: Path, stream: io.BufferedReader) -> "Opening":
        start = stream.peek().removeprefix(BOM_UTF8)
        return cls(path, start, format_name(path, start))

    @property
    def suffix(self) -> str:
        return plain_suffix(self.path)


@dataclass(frozen=True)
class Format:
    """One without `read` is handed on by its path: an archive to be unpacked, a dump extracted."""

    recognises: Callable[[Opening], object]
    read: Reader | None = None


def _is_dump(file: Opening) -> bool:
    start = file.start
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").encode()
    return bool(DUMP_ROOT.match(start)) and file.path.is_file()


def _is_archive(file: Opening) -> bool:
    return not file.form and opens_archive(file.start) and file.path.is_file()


def _is_binary(file: Opening) -> object:
    return _BINARY.match(file.start)


def _is_subtitles(file: Opening) -> bool:
    return bool(_SUBTITLES.match(file.start))


def _is_json_lines(file: Opening) -> object:
    return _JSON_LINES.match(file.start) or file.suffix in (".jsonl", ".ndjson")


def _is_table(file: Opening) -> object:
    return not file.form and (file.suffix in (".csv", ".tsv") or _TEXT_HEADER.match(file.start))


def _refuse_json_array(file: OpenFile) -> Iterator[Passage]:
    raise UnreadableError(file.path, "one JSON array", "write an object a line instead.")


def _refuse(file: OpenFile) -> Iterator[Passage]:
    raise UnreadableError(file.path, file.form or "a binary file", _ADVICE)


def _decoded(file: OpenFile) -> Iterator[Passage]:
    """A text file, whose format can be told only once it is in UTF-8."""
    encoding, start = file.options.encoding, file.stream.peek()
    if file.form == HTML and (declared := _CHARSET.search(start, 0, 1024)):
        encoding = encoding or declared[1].decode()
    with as_utf8(file.stream, file.path, encoding) as text:
        stream = _peekable(text)
        same = stream.peek() == start
        opening = Opening(file.path, start, file.form) if same else Opening.of(file.path, stream)
        read = next(read for recognises, read in TEXT_FORMATS if recognises(opening))
        yield from read(OpenFile(file.path, stream, opening.form, file.options))


def _extracted(file: OpenFile) -> Iterator[Passage]:
    """The user's encoding is that of the other inputs."""
    return _decoded(replace(file, options=replace(file.options, encoding="utf-8")))


ARCHIVE = Format(_is_archive)
DUMP = Format(_is_dump)
ARTICLES = Format(lambda file: _EXTRACTED.match(file.start), _extracted)
# In both tables, the first that recognises a file is its format.
FORMATS = (
    ARCHIVE,
    DUMP,
    Format(lambda file: file.form == WORD, word_document),
    Format(lambda file: file.form in (WORKBOOK, PARQUET), text_column),
    Format(_is_binary, _refuse),
    ARTICLES,
    Format(lambda file: True, _decoded),
)
TEXT_FORMATS: tuple[tuple[Callable[[Opening], object], Reader], ...] = (
    (lambda file: _JSON_ARRAY.match(file.start), _refuse_json_array),
    (_is_json_lines, readers.json_lines),
    (lambda file: _WIKIEXTRACTOR.match(file.start), readers.wikiextractor),
    (_is_subtitles, subtitles),
    (lambda file: file.form == HTML, web_page),
    (_is_table, text_column),
    (lambda file: file.form, _refuse),
    (lambda file: True, readers.plain_text),
)


@contextmanager
def open_input(path: Path, options: TextOptions) -> Iterator[tuple[Format, Iterator[Passage]]]:
    """A file's format, and its text if that format has a reader."""
    with open_bytes(path, options.threads) as raw:
        stream = _peekable(raw)
        opening = Opening.of(path, stream)
        found = next(each for each in FORMATS if each.recognises(opening))
        file = OpenFile(path, stream, opening.form, options)
        yield found, found.read(file) if found.read else iter(())


def plain_lines(path: Path, encoding: str | None = None) -> Iterator[bytes]:
    """Blocks of the lines of a file that must be plain text."""
    advice = "give plain text, with a sentence on each line."
    with open_bytes(path) as raw:
        stream = _peekable(raw)
        opening = Opening.of(path, stream)
        if _is_binary(opening):
            raise UnreadableError(path, opening.form or "a binary file", advice)
        with as_utf8(stream, path, encoding) as text:
            stream = _peekable(text)
            opening = Opening.of(path, stream)
            # Lines that are to be filtered may well begin with a scrap of markup.
            scrap = opening.form in (HTML, "XML", "JSON") and opening.suffix in ("", ".txt")
            if not scrap and (form := "subtitles" if _is_subtitles(opening) else opening.form):
                raise UnreadableError(path, form, advice)
            yield from readers.line_blocks(stream, path)


def _peekable(stream: BinaryIO) -> io.BufferedReader:
    """A second buffer makes `peek` wait for the whole opening, which a pipe gives in pieces."""
    return io.BufferedReader(stream, _OPENING_BYTES)  # type: ignore[arg-type]


def is_dump(path: Path) -> bool:
    with open_bytes(path) as raw:
        return _is_dump(Opening.of(path, _peekable(raw)))
