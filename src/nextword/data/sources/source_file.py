"""One file of an input, named by its checksum."""

import hashlib
import logging
import os
import re
from collections import deque
from pathlib import Path

import msgspec

logger = logging.getLogger(__name__)

_DIGITS = re.compile("([0-9]+)")
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}


class SourceFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file at a `url` or a local `path`. The address `package:NAME/FILE` is in a Python package.

    A part of a Wikimedia dump also has its run's `date`, and the `listing` of the wiki's runs.
    """

    name: str
    checksum: str
    size: int | None = None
    url: str | None = None
    path: str | None = None
    date: str | None = None
    listing: str | None = None

    def matches(self, file: Path) -> bool:
        return file_checksum(file, self.checksum.partition(":")[0]) == self.checksum


def file_checksum(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


def parse_checksum(text: str) -> str:
    """`algorithm:digits`, from that or from the digits alone. Raises `ValueError`."""
    named, _, digits = text.strip().lower().rpartition(":")
    algorithm = _ALGORITHMS.get(len(digits))
    if not algorithm or named not in ("", algorithm) or not re.fullmatch("[0-9a-f]+", digits):
        raise ValueError(f"'{text}' is not an MD5, SHA-1, SHA-256 or SHA-512 checksum.")
    return f"{algorithm}:{digits}"


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts part 10 after part 2."""
    pieces: list[str | int] = [*_DIGITS.split(name)]
    pieces[1::2] = map(int, pieces[1::2])
    return pieces


def visible_files(folder: Path) -> list[Path]:
    """The files at any depth of `folder` that are not hidden, in natural order.

    Links to folders are followed, but none is entered twice, nor one that holds `folder`.
    """
    files = []
    entered = set(folder.resolve().parents)
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        if (real := current.resolve()) in entered:
            continue
        entered.add(real)
        for entry in _visible_entries(current):
            path = current / entry.name
            if entry.is_file(follow_symlinks=False) or path.is_file():
                files.append(path)
            elif not path.is_dir():
                logger.warning("Left out '%s', which is a broken link or no ordinary file.", path)
            elif path.is_symlink():
                waiting.append(path)  # last, so that a folder is known by its own name
            else:
                waiting.appendleft(path)
    return sorted(files, key=lambda path: natural_order(path.as_posix()))


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        visible = (entry for entry in os.scandir(folder) if not entry.name.startswith("."))
        return sorted(visible, key=lambda entry: entry.name)
    except OSError as error:
        logger.warning("Left out '%s', which cannot be read: %s.", folder, error.strerror)
        return []
