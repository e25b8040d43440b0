"""The documents of one file: plain text, JSON Lines or WikiExtractor's output."""

import html
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec

from nextword.base.errors import NextwordError
from nextword.data.sources.documents import Passage
from nextword.data.text.sentences import unwrap

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 16 << 20

_DOC_TAG = re.compile(r"\n(<doc [^\n]*>|</doc>)[ \t]*(?=\n)")
_TITLE = re.compile(r' title="(.*)"')
_WIKI_LANGUAGE = re.compile(r"https?://([a-z-]+)\.wik[a-z]+\.org/")


@dataclass(frozen=True)
class OpenFile:
    """`stream` is the file's bytes, decompressed, from the first."""

    path: Path
    stream: BinaryIO
    tokenized: bool


class _Article(msgspec.Struct):
    text: str
    url: object = None
    language: object = None


def plain_text(file: OpenFile) -> Iterator[Passage]:
    for index, block in enumerate(line_blocks(file.stream, file.path)):
        lines = block if file.tokenized else f"{unwrap(block.decode())}\n".encode()
        yield Passage(lines, index == 0)


def refuse_json_array(file: OpenFile) -> Iterator[Passage]:
    raise NextwordError(f"'{file.path}' is one JSON array: write an object a line instead.")


def line_blocks(file: BinaryIO, path: Path) -> Iterator[bytes]:
    """Whole lines of valid UTF-8, each closed by a line feed alone."""
    rest, opening = b"", BOM_UTF8
    while True:
        more = file.read(BLOCK_BYTES)
        text, opening = (rest + more).removeprefix(opening), b""
        if b"\0" in more:
            raise NextwordError(f"'{path}' is not UTF-8 text: save it as UTF-8.")
        if b"\r" in text:
            # A last carriage return may be half of a pair, so it waits for the next read.
            held = b"\r" if more and text.endswith(b"\r") else b""
            text = text.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        if len(text) > MAX_LINE_BYTES and text.find(b"\n", 0, MAX_LINE_BYTES + 1) < 0:
            raise NextwordError(
                f"'{path}' has a line of over {MAX_LINE_BYTES >> 20} MB: "
                "break it into sentences or paragraphs."
            )
        if not more and text and not text.endswith(b"\n"):
            text += b"\n"
        stop = _last_break(text) if len(more) == BLOCK_BYTES else 0 if more else len(text)
        block, rest = text[:stop], text[stop:]
        if block:
            block.decode()  # whoever opened the file names it if this fails
            yield block
        if not more:
            return


def _last_break(text: bytes) -> int:
    """The place after the last blank line if one is near, so that wrapped lines stay together."""
    stop = text.rfind(b"\n") + 1
    blank = text.rfind(b"\n\n", max(stop - 2**16, 0))
    return blank + 2 if blank >= 0 else stop


def json_lines(file: OpenFile) -> Iterator[Passage]:
    decoder = msgspec.json.Decoder(_Article)
    lines = (line for block in line_blocks(file.stream, file.path) for line in block.splitlines())
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            article = decoder.decode(line)
        except msgspec.DecodeError as error:
            raise NextwordError(
                f"Line {number} of '{file.path}' is not a JSON object with a string under "
                f'"text": {error}.'
            ) from None
        # Other people's files use these keys for things of their own.
        language = str(article.language)
        if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z]+)*|simple", language):
            language = _wiki_language(str(article.url)) or ""
        text = article.text.replace("\r\n", "\n").removesuffix("\n")
        yield Passage(f"{text}\n".encode(), True, language)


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
