"""The documents of one file: plain text, JSON Lines or WikiExtractor's output."""

import html
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from nextword.base.errors import NextwordError
from nextword.data.sources.documents import Passage, TextOptions
from nextword.data.sources.files import check_utf8, read_up_to
from nextword.data.text.sentences import unwrap

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 16 << 20
# The formats that their libraries read whole.
MAX_DOCUMENT_BYTES = 256 << 20
# A line of plain text is broken up past these lengths, by whether the text is tokenized.
_LONG_LINE = {False: 64 << 10, True: 1 << 20}
_PIECE_BYTES = 6000
# Matched from a piece's start to its last stop after a whole word, else space, else character.
_PIECE = re.compile(
    rb"(?s).*(?:[a-z\x80-\xff]{4}[.!?][\"']? (?![a-z])| [.!?] |\xe3\x80\x82)"
    rb"|.*[ \t]|.+(?=[^\x80-\xbf])|.+"
)

logger = logging.getLogger(__name__)

# CirrusSearch's dumps have one of these lines, for Elasticsearch, before each page.
_BULK_ACTION = re.compile(rb'\s*\{\s*"index"\s*:\s*\{')
_DOC_TAG = re.compile(r"\n(<doc [^\n]*>|</doc>)[ \t]*(?=\n)")
_TITLE = re.compile(r' title="(.*)"')
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z]+)*|simple")
_WIKI_LANGUAGE = re.compile(r"https?://([a-z-]+)\.wik[a-z]+\.org/")


class UnreadableError(NextwordError):
    """A file holds no text that we read. In a folder it is left out, and alone it is refused."""

    def __init__(self, path: Path, what: str, advice: str) -> None:
        super().__init__(f"'{path}' is {what}: {advice}")
        self.path, self.what = path, what


@dataclass(frozen=True)
class OpenFile:
    """`stream` is decompressed and, if it is text, in UTF-8. `form` is its name in `signatures`."""

    path: Path
    stream: io.BufferedReader
    form: str | None
    options: TextOptions


class _Article(msgspec.Struct):
    text: str | None
    url: object = None
    language: object = None


def plain_text(file: OpenFile) -> Iterator[Passage]:
    tokenized, language = file.options.tokenized, file.options.language or "en"
    for index, block in enumerate(line_blocks(file.stream, file.path, _LONG_LINE[tokenized])):
        if not tokenized:
            block = f"{unwrap(block.decode(), language)}\n".encode()
        yield Passage(block, index == 0)


def read_whole(file: OpenFile) -> bytes:
    pieces = list(
        islice(iter(lambda: file.stream.read(1 << 20), b""), (MAX_DOCUMENT_BYTES >> 20) + 1)
    )
    if sum(map(len, pieces)) > MAX_DOCUMENT_BYTES:
        raise too_large(file)
    return b"".join(pieces)


def too_large(file: OpenFile) -> NextwordError:
    return NextwordError(
        f"'{file.path}' is one document of over {MAX_DOCUMENT_BYTES >> 20} MB: "
        "save it as plain text."
    )


def line_blocks(file: BinaryIO, path: Path, long_line: int | None = None) -> Iterator[bytes]:
    """Whole lines of valid UTF-8, each closed by a line feed alone. `file` is from `as_utf8`.

    A line of over `long_line` bytes is broken up.
    """
    rest = b""
    while True:
        more = read_up_to(file, BLOCK_BYTES)
        text, last = rest + more, len(more) < BLOCK_BYTES
        if b"\0" in more:
            raise NextwordError(f"'{path}' holds zero bytes, so it is damaged or is not text.")
        if b"\r" in text:
            # A last carriage return may be half of a pair, so it waits for the next read.
            held = b"\r" if not last and text.endswith(b"\r") else b""
            text = text.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        if long_line and len(text) > long_line:
            text = b"\n".join(_broken(text, long_line))
        if len(text) > MAX_LINE_BYTES and text.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
            raise NextwordError(
                f"'{path}' has a line of over {MAX_LINE_BYTES >> 20} MB: "
                "break it into sentences or paragraphs."
            )
        if last and text and not text.endswith(b"\n"):
            text += b"\n"
        stop = len(text) if last else _last_break(text)
        block, rest = text[:stop], text[stop:]
        if block:
            check_utf8(block)  # whoever opened the file names it if this fails
            yield block
        if last:
            return


def _broken(text: bytes, long_line: int) -> Iterator[bytes]:
    """`text`, cut about every thousand words within its long lines."""
    done = start = 0
    while start + long_line < len(text):
        if (end := text.rfind(b"\n", start, start + long_line + 1)) < 0:
            end = text.find(b"\n", start) % (len(text) + 1)
            while end - start > _PIECE_BYTES:
                piece = _PIECE.match(text, start, start + _PIECE_BYTES)
                assert piece, "the pattern matches any bytes"
                yield text[done : piece.end()]
                done = start = piece.end()
        start = end + 1
    yield text[done:]


def _last_break(text: bytes) -> int:
    """The place after a near blank line, or else full stop, so that wrapped lines stay together."""
    stop = text.rfind(b"\n") + 1
    places = (text.rfind(mark, max(stop - 2**16, 0)) for mark in (b"\n\n", b".\n"))
    return next((place + 2 for place in places if place >= 0), stop)


def json_lines(file: OpenFile) -> Iterator[Passage]:
    decoder = msgspec.json.Decoder(_Article | None)
    lines = (line for block in line_blocks(file.stream, file.path) for line in block.splitlines())
    nulls = []
    read = False
    for number, line in enumerate(lines, 1):
        try:
            article = decoder.decode(line)
        except msgspec.DecodeError as error:
            if not line.strip() or _BULK_ACTION.match(line):
                continue
            if not read:
                what = 'JSON, but not an object with a string under "text" on each line'
                raise UnreadableError(file.path, what, f"see line {number} ({error}).") from None
            raise NextwordError(
                f"Line {number} of '{file.path}' is not a JSON object with a string under "
                f'"text": {error}.'
            ) from None
        if article is None or article.text is None:
            nulls.append(number)
            continue
        read = True
        language = language_code(article.language) or _wiki_language(str(article.url))
        yield document(article.text, language)
    if nulls:
        logger.warning(
            "Left out the null records of '%s': line %d (%d in all).",
            file.path,
            nulls[0],
            len(nulls),
        )


def document(text: str, language: str | None = None) -> Passage:
    return Passage(text.replace("\r\n", "\n").removesuffix("\n").encode() + b"\n", True, language)


def language_code(value: object) -> str | None:
    """Other people's files use the name `language` for things of their own."""
    return value if isinstance(value, str) and _LANGUAGE_CODE.fullmatch(value) else None


def wikiextractor(file: OpenFile) -> Iterator[Passage]:
    """`<doc>` blocks. The first line of each repeats its title, and is no sentence."""
    opens, title, language = True, "", None
    for block in line_blocks(file.stream, file.path):
        for index, piece in enumerate(_DOC_TAG.split("\n" + block.decode())):
            if index % 2:
                match = _TITLE.search(piece)
                opens, title = True, html.unescape(match[1]) if match else ""
                language = _wiki_language(piece)
            elif text := html.unescape(piece).strip():
                first, _, rest = text.partition("\n")
                if opens and first.strip() == title:
                    text = rest
                yield Passage(f"{text}\n".encode(), opens, language)
                opens = False


def _wiki_language(text: str) -> str | None:
    match = _WIKI_LANGUAGE.search(text)
    return match[1] if match else None
