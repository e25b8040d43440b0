"""The table of formats, and the one place where an input is opened and recognised."""

import io
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources import readers
from nextword.data.sources.archives import opens_archive
from nextword.data.sources.documents import Passage
from nextword.data.sources.files import open_bytes, plain_name
from nextword.data.sources.readers import OpenFile

_OPENING_BYTES = 1 << 16
# A dump, or pages that were cut out of one.
DUMP_ROOT = re.compile(
    rb"(?s)(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+"
    rb"<(?:mediawiki[\s>]|page>\s*+<title>.{0,2000}?<revision>)"
)


@dataclass(frozen=True)
class Format:
    """`recognises` is given the file's path and its first bytes, after any UTF-8 byte-order mark.

    A format without `read` is handed on by its path: an archive to be unpacked, a dump extracted.
    """

    recognises: Callable[[Path, bytes], object]
    read: Callable[[OpenFile], Iterator[Passage]] | None = None


def _opens_dump(path: Path, opening: bytes) -> bool:
    if opening.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        opening = opening.decode("utf-16", "replace").encode()
    return path.is_file() and bool(DUMP_ROOT.match(opening))


def _opens_json_lines(path: Path, opening: bytes) -> object:
    return re.match(rb'\s*\{\s*"[^"\n]*"\s*:', opening) or plain_name(path).endswith(".jsonl")


def _opens_with(pattern: bytes) -> Callable[[Path, bytes], object]:
    return lambda _, opening: re.match(pattern, opening)


ARCHIVE = Format(lambda path, opening: path.is_file() and opens_archive(opening))
DUMP = Format(_opens_dump)
# The first that recognises a file is its format.
FORMATS = (
    ARCHIVE,
    DUMP,
    Format(_opens_with(rb'\s*\[\s*\{\s*"[^"\n]*"\s*:'), readers.refuse_json_array),
    Format(_opens_json_lines, readers.json_lines),
    Format(_opens_with(rb"\s*<doc [^\n]*>"), readers.wikiextractor),
    Format(_opens_with(b""), readers.plain_text),
)


@contextmanager
def open_input(
    path: Path, tokenized: bool = False, threads: int = 1
) -> Iterator[tuple[Format, Iterator[Passage]]]:
    """A file's format, and its text if that format has a reader."""
    with open_bytes(path, threads) as raw:
        # A second buffer makes `peek` wait for the whole opening, which a pipe gives in pieces.
        stream = io.BufferedReader(raw, _OPENING_BYTES)  # type: ignore[type-var]
        opening = stream.peek().removeprefix(BOM_UTF8)
        found = next(each for each in FORMATS if each.recognises(path, opening))
        yield found, _passages(found, OpenFile(path, stream, tokenized))


def _passages(found: Format, file: OpenFile) -> Iterator[Passage]:
    if found.read:
        try:
            yield from found.read(file)
        except UnicodeDecodeError:
            raise NextwordError(f"'{file.path}' is not UTF-8 text: save it as UTF-8.") from None


def is_dump(path: Path) -> bool:
    with open_input(path) as (found, _):
        return found is DUMP
