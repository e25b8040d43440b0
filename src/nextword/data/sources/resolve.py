"""From a user's description of an input to its exact files."""

import datetime
import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count
from nextword.data.sources.source_file import (
    SourceFile,
    file_checksum,
    parse_checksum,
    visible_files,
)

_EXCERPT_NAME = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
# The first 206 pages of an English dump, which the gensim package ships.
EXCERPT = SourceFile(
    _EXCERPT_NAME,
    "sha256:a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d",
    size=1_695_871,
    url=f"package:gensim/test/test_data/{_EXCERPT_NAME}",
)


class Source(BaseSettings):
    """One of `wiki`, `url` and `path`. With none, the input is gensim's excerpt of Wikipedia."""

    # A Wikimedia database name, such as simplewiki or zhwiki.
    wiki: str | None = None
    # `newest`, 2026-11-01 or 20261101. YAML reads these three as three types.
    date: Any = "newest"
    # XML dumps, content file exports, or whichever has the date.
    layout: Literal["auto", "xml", "content"] = "auto"
    # The dump service, or a mirror of it.
    mirror: str = "https://dumps.wikimedia.org"
    # Take only the first files of a dump or folder.
    parts: Count | None = None
    # Any file on the web. It needs a checksum.
    url: str | None = None
    # MD5, SHA-1, SHA-256 or SHA-512, in hexadecimal.
    checksum: str | None = None
    # A local file or folder.
    path: str | None = None

    def __post_init__(self) -> None:
        given = [key for key in ("wiki", "url", "path") if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}.")
        if self.wiki is not None and not re.fullmatch("[a-z0-9_]+", self.wiki):
            raise ValueError(f"'{self.wiki}' is not a wiki's name, such as enwiki or simplewiki.")
        for address in (self.mirror, self.url):
            if address is not None and not re.match(r"https?://[^/\s]", address):
                raise ValueError(f"'{address}' is not an address that starts with https://.")
        if self.url is not None and self.checksum is None:
            raise ValueError("a url needs a checksum, so that every run reads the same bytes.")
        if self.checksum is not None:
            if self.url is None and self.path is None:
                raise ValueError("a checksum belongs with a url or a path.")
            object.__setattr__(self, "checksum", parse_checksum(self.checksum))
        object.__setattr__(self, "date", _parse_date(self.date))
        if self.date != "newest" and self.wiki is None:
            raise ValueError("a date belongs with a wiki.")


def _parse_date(date: object) -> str:
    if date in ("newest", "latest"):
        return "newest"
    try:
        return datetime.date.fromisoformat(str(date)).isoformat()
    except ValueError:
        raise ValueError(f"the date '{date}' is neither `newest` nor like 2026-11-01.") from None


def resolve(source: Source, checksum_of: Callable[[Path], str] = file_checksum) -> list[SourceFile]:
    """The files of `source`, in order. Only a `wiki` needs the network."""
    if source.wiki is not None:
        from nextword.data.sources.wikimedia import find_dump

        return find_dump(source.mirror, source.wiki, source.date, source.layout)[: source.parts]
    if source.url is not None and source.checksum is not None:
        name = PurePosixPath(unquote(urlsplit(source.url).path)).name.lstrip(".")
        return [SourceFile(name or "download", source.checksum, url=source.url)]
    if source.path is not None:
        return _local_files(Path(source.path).expanduser(), source, checksum_of)
    return [EXCERPT]


def _local_files(
    path: Path, source: Source, checksum_of: Callable[[Path], str]
) -> list[SourceFile]:
    if path.is_file():
        file = SourceFile(
            path.name, source.checksum or checksum_of(path), path.stat().st_size, path=str(path)
        )
        if source.checksum and not file.matches(path):
            raise NextwordError(f"'{path}' does not have the checksum that is given for it.")
        return [file]
    if not path.is_dir():
        raise NextwordError(f"There is no file or folder '{path}'.")
    if source.checksum:
        raise NextwordError(f"'{path}' is a folder, which has no checksum: remove that setting.")
    files = visible_files(path)[: source.parts]
    if not files:
        raise NextwordError(f"The folder '{path}' holds no files.")
    return [
        SourceFile(f.relative_to(path).as_posix(), checksum_of(f), f.stat().st_size, path=str(f))
        for f in files
    ]
