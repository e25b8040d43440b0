"""Digests of values, files and result folders."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from nextword.data.sources.source_file import file_checksum
from nextword.pipeline import files
from nextword.pipeline.layout import STATE

_CACHE = STATE / "checksums.json"
# A path, with the stamp and the checksum of its file.
_Entries = dict[str, tuple[list[int], str]]


def digest(value: Any) -> str:
    """Twelve hexadecimal digits that stand for a JSON value, whatever the order of its keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]


class Checksums:
    """Checksums of files, each read again only when the file system says that it was touched."""

    def __init__(self) -> None:
        self._known: _Entries = files.load(_CACHE, _Entries) or {}
        self._used: _Entries = {}

    def __call__(self, path: Path) -> str:
        status = path.stat()
        # The time of the last change of status catches an edit that puts the file's time back.
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        entry = self._used.get(str(path)) or self._known.get(str(path))
        if entry is None or entry[0] != stamp:
            entry = stamp, file_checksum(path)
        self._used[str(path)] = entry
        return entry[1]

    def save(self) -> None:
        files.save(_CACHE, self._used)
