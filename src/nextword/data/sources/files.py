"""Opening a user's file, compressed or not, with errors that name it."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from nextword.base.errors import NextwordError

COMPRESSED_SUFFIXES = (".bz2", ".gz", ".xz", ".zst")
_BZIP2 = tuple(b"BZh%d" % level for level in range(1, 10))
_OTHER_FORMATS = (b"\x1f\x8b", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd")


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


def _cut_short(path: Path) -> NextwordError:
    return NextwordError(f"'{path}' is cut short or damaged: download or copy it again.")


def plain_name(path: Path) -> str:
    """The file's name without its compression suffix: `a.csv` for `a.csv.gz`."""
    return path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name


def _open(path: Path) -> io.BufferedReader:
    try:
        if str(path) == "-":
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return path.open("rb")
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
    with ExitStack() as stack:
        file = stack.enter_context(_open(path))
        try:
            decoder = _decoder(file, path, threads)
        except (ValueError, RuntimeError, EOFError) as error:
            raise _cut_short(path) from error
        if decoder is not None:
            stack.enter_context(decoder)
            file = io.BufferedReader(_Decompressed(decoder, path), 1 << 16)
        try:
            yield file
        except UnicodeDecodeError:
            raise NextwordError(f"'{path}' is not UTF-8 text: save it as UTF-8.") from None


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """The text of a UTF-8 file, without its byte-order mark. `newline` is as for `open`."""
    with open_bytes(path) as file:
        yield io.TextIOWrapper(file, encoding="utf-8-sig", newline=newline)


def refuse_other_file(out: Path, what: str, opening: bytes) -> None:
    """Stop a slip in `-o` from replacing a file, unless it is empty or begins as ours would."""
    if out.is_file() and out.stat().st_size:
        with open_bytes(out) as file:
            if not re.match(opening, file.read(1000)):
                raise NextwordError(
                    f"The output '{out}' exists, and does not hold {what}: "
                    "name another file, or delete that one."
                )
