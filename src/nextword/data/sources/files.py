"""Opening a user's file, however it is compressed and encoded, with errors that name it."""

import codecs
import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from nextword.base.errors import NextwordError

COMPRESSED_SUFFIXES = (".bz2", ".gz", ".xz", ".zst")
_BZIP2 = tuple(b"BZh%d" % level for level in range(1, 10))
_OTHER_FORMATS = (b"\x1f\x8b", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd")
# Other code pages look too much like Windows-1252 to be told from it: the user names them.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_SAMPLE_BYTES = 16 << 20
_BUFFER_BYTES = 1 << 16
_CHECKED_BYTES = _SMALL_BYTES = 1 << 15


class _Decompressed(io.RawIOBase):
    """A decoder's output. Each library has errors of its own for the same two faults."""

    def __init__(self, decoder: Any, path: Path) -> None:
        self._decoder = decoder
        self._path = path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._decoder.readinto(buffer))
        except Exception as error:
            raise _cut_short(self._path) from error


class _Joined(io.RawIOBase):
    """Pieces of bytes as one stream."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._piece = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._piece.readinto(buffer):
            return size
        self._piece = io.BytesIO(next(self._pieces, b""))
        return self._piece.readinto(buffer)


def read_up_to(file: BinaryIO, size: int) -> bytes:
    """`file.read(size)`. Setting megabytes aside takes longer than reading a small file does."""
    start = file.read(min(size, _SMALL_BYTES))
    return start if len(start) < _SMALL_BYTES else start + file.read(size - _SMALL_BYTES)


def _cut_short(path: Path) -> NextwordError:
    return NextwordError(f"'{path}' is cut short or damaged: download or copy it again.")


def plain_name(path: Path) -> str:
    """The file's name without its compression suffix: `a.csv` for `a.csv.gz`."""
    return path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name


def plain_suffix(path: Path) -> str:
    """The suffix of `plain_name`, in lower case."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in COMPRESSED_SUFFIXES else suffix


def _open(path: Path) -> io.BufferedReader:
    try:
        if str(path) == "-":
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return io.BufferedReader(io.FileIO(path), _BUFFER_BYTES)
    except FileNotFoundError:
        raise NextwordError(f"There is no file '{path}'.") from None
    except IsADirectoryError:
        raise NextwordError(f"'{path}' is a folder, where a file is needed.") from None
    except OSError as error:
        raise NextwordError(f"'{path}' cannot be read: {error.strerror}.") from None


def _decoder(file: io.BufferedReader, path: Path, threads: int) -> Any:
    """A decoder for the format that the first bytes announce, or None for a plain file."""
    start = file.peek(6)
    if start.startswith(_BZIP2) and file.seekable() and str(path) != "-":
        import indexed_bzip2

        return indexed_bzip2.open(str(path), parallelization=threads)
    if start.startswith(_BZIP2 + _OTHER_FORMATS):
        from xopen import xopen

        return xopen(file, "rb", threads=0)
    return None


@contextmanager
def open_bytes(path: Path, threads: int = 1) -> Iterator[BinaryIO]:
    """The bytes of a plain, bzip2, gzip, xz or Zstandard file. The path `-` is standard input.

    The stream is buffered, so it has `peek`. `threads` share the work on bzip2. A
    `UnicodeDecodeError` in the block is reported as this file's fault.
    """
    with _open(path) as file:
        try:
            decoder = _decoder(file, path, threads)
        except (ValueError, RuntimeError, EOFError) as error:
            raise _cut_short(path) from error
        try:
            if decoder is None:
                yield file
            else:
                with decoder:
                    yield io.BufferedReader(_Decompressed(decoder, path), _BUFFER_BYTES)
        except UnicodeDecodeError:
            raise NextwordError(
                f"'{path}' is not UTF-8 text{_bad_line(path, 'utf-8')}: save it as UTF-8."
            ) from None


def _bad_line(path: Path, codec: str, opening: bytes = b"") -> str:
    """Words that name the first line not in `codec`. Of a pipe, only the `opening` is left."""
    with (
        open_bytes(path) if path.is_file() else io.BytesIO(opening) as file,
        suppress(UnicodeError),
    ):
        for number, line in enumerate(io.TextIOWrapper(file, codec, "surrogateescape"), 1):
            if bad := _ESCAPED_BYTE.search(line):
                return f" at line {number} (byte 0x{ord(bad[0]) & 0xFF:02X})"
    return ""


@contextmanager
def as_utf8(file: BinaryIO, path: Path, encoding: str | None = None) -> Iterator[BinaryIO]:
    """The text of `file`, which `open_bytes(path)` gave, as UTF-8 with no byte-order mark.

    Without an `encoding`, the opening tells it. UTF-8 is passed on unchecked: a
    `UnicodeDecodeError` in the block is reported as this file's fault.
    """
    opening = read_up_to(file, _SAMPLE_BYTES + 1)
    name = encoding or _detect(opening)
    codec = text_codec(name)
    pieces = iter([opening.removeprefix(codecs.BOM_UTF8)])
    if len(opening) > _SAMPLE_BYTES:
        pieces = chain(pieces, iter(lambda: file.read(1 << 20), b""))
    try:
        if not codec.startswith("utf-8"):
            texts = codecs.iterdecode(pieces, codec)
            first = next(texts, "").removeprefix("\ufeff")
            pieces = chain([first.encode()], map(str.encode, texts))
            if not encoding:
                logging.getLogger(__name__).warning(
                    f"'{path}' is read as {name}. If that is wrong, give --encoding."
                )
        yield io.BufferedReader(_Joined(pieces), _BUFFER_BYTES)
    except UnicodeError:
        raise NextwordError(
            f"'{path}' is not {name.upper().removesuffix('-SIG')} text"
            f"{_bad_line(path, codec, opening)}: correct it or, if the whole file is in "
            "another encoding, name that with --encoding, such as cp1252."
        ) from None


@contextmanager
def open_utf8(path: Path, encoding: str | None = None, threads: int = 1) -> Iterator[BinaryIO]:
    """`open_bytes`, then `as_utf8`."""
    with open_bytes(path, threads) as file, as_utf8(file, path, encoding) as text:
        yield text


@contextmanager
def open_text(
    path: Path, newline: str | None = None, encoding: str | None = None
) -> Iterator[TextIO]:
    """The text of a file. `newline` is as for `open`."""
    with open_utf8(path, encoding) as file:
        yield io.TextIOWrapper(file, encoding="utf-8", newline=newline)


def text_codec(encoding: str) -> str:
    """Python's own name for an encoding that a user named."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise NextwordError(
            f"There is no encoding '{encoding}': name one such as utf-8, cp1251 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name


def check_utf8(text: bytes, whole: bool = True) -> None:
    """Raises `UnicodeDecodeError`. Pieces that fit the processor's cache decode the fastest."""
    done = 0
    while done + _CHECKED_BYTES < len(text):
        done += codecs.utf_8_decode(text[done : done + _CHECKED_BYTES])[1]
    codecs.utf_8_decode(text[done:], "strict", whole)


def _detect(opening: bytes) -> str:
    # Valid UTF-8 needs no guess, unless its zero bytes make it UTF-16.
    if b"\0" not in opening:
        with suppress(UnicodeDecodeError):
            check_utf8(opening, whole=len(opening) <= _SAMPLE_BYTES)
            return "utf-8"
        # Windows-1252 seldom spells a character of UTF-8 by chance, so this is UTF-8 with faults.
        valid = opening.decode(errors="ignore")
        wide = len(valid) - len(valid.encode("ascii", "ignore"))
        if 10 * wide >= len(opening) - len(valid.encode()):
            return "utf-8"
    import chardet

    found = chardet.detect(opening, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    # ASCII is a part of UTF-8, and the rest of the file may use more of that.
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def refuse_other_file(out: Path, what: str, opening: bytes, within: int = 1 << 16) -> None:
    """Stop a slip in `-o` from replacing a file, unless it is empty or begins as ours would."""
    if holds_anything(out):
        with open_bytes(out) as file:
            if not re.match(opening, file.read(within)):
                raise other_file(out, what)


def holds_anything(out: Path) -> bool:
    return out.is_file() and out.stat().st_size > 0


def other_file(out: Path, what: str) -> NextwordError:
    return NextwordError(
        f"The output '{out}' exists, and does not hold {what} that nextword wrote: "
        "name another file, or delete that one."
    )
