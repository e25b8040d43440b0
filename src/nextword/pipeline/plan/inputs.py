"""Inputs from outside the project, and `sources.lock`, which pins them."""

import logging
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from nextword.base.errors import NextwordError
from nextword.data.sources.formats import is_dump
from nextword.data.sources.inputs import text_files
from nextword.data.sources.resolve import Source, resolve
from nextword.data.sources.source_file import SourceFile
from nextword.pipeline import files
from nextword.pipeline.digests import Checksums, digest
from nextword.pipeline.layout import DATA, SOURCES_LOCK, real_project

log = logging.getLogger(__name__)


class Origin(Source, frozen=True):
    """A source as `params.yaml` gives it."""

    # One file or folder inside an archive.
    member: str | None = None


class Piece(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file or a whole folder. Each part of a `dump` is extracted by a job of its own."""

    part: SourceFile
    dump: bool = False


class _Pin(msgspec.Struct):
    source: dict[str, Any]
    pieces: list[Piece]


class SourcesLock:
    """A wiki is looked up once. A local input is hashed wherever it is present."""

    def __init__(self, checksums: Checksums) -> None:
        pins = files.load(SOURCES_LOCK, list[_Pin])
        if pins is None and SOURCES_LOCK.exists():
            raise NextwordError(
                f"{SOURCES_LOCK} cannot be read: restore it with git, or delete it to pin afresh."
            )
        self._checksums = checksums
        self._recorded = {digest(pin.source): pin for pin in pins or []}
        # A wiki's pin outlives a change of preset, since `newest` could not find it again.
        self._kept = {key: pin for key, pin in self._recorded.items() if "wiki" in pin.source}

    def pieces(self, origin: Origin) -> list[Piece]:
        if origin.path is not None:
            return self._local(origin, Path(origin.path).expanduser())
        if origin.wiki is None:
            return [Piece(part, ".xml" in part.name) for part in resolve(origin)]
        whole = replace(origin, parts=None)
        pieces = self._pinned(whole) or [Piece(part, True) for part in resolve(whole)]
        self._pin(whole, pieces)
        return pieces[: origin.parts]

    def save(self) -> None:
        files.save(SOURCES_LOCK, list(self._kept.values()))

    def _local(self, origin: Origin, path: Path) -> list[Piece]:
        if not path.exists() and (real_project() / path).exists():
            path = real_project() / path  # DVC copies only tracked files for a queued experiment
        if not path.exists() and (pieces := self._pinned(origin)):
            log.warning("'%s' is absent: its checksum is taken from %s.", path, SOURCES_LOCK)
            self._pin(origin, pieces)
            return [replace(p, part=replace(p.part, path=str(path))) for p in pieces]
        if DATA.resolve().is_relative_to(path.resolve()):
            raise NextwordError(
                f"The input '{path}' holds the pipeline's own results: "
                "move your files to a folder of their own, such as data/mine."
            )
        parts = resolve(replace(origin, path=str(path)), self._checksums)
        pieces = [Piece(part, is_dump(Path(str(part.path)))) for part in parts]
        if path.is_dir() and (origin.parts or any(piece.dump for piece in pieces)):
            texts = set(map(str, text_files(path)))
            pieces = [piece for piece in pieces if piece.part.path in texts]
        elif path.is_dir():
            size = sum(part.size or 0 for part in parts)
            pieces = [Piece(SourceFile("folder", _folder_checksum(parts), size, path=str(path)))]
        self._pin(origin, [replace(p, part=replace(p.part, path=None)) for p in pieces])
        return pieces

    def _pinned(self, origin: Origin) -> list[Piece] | None:
        pin = self._recorded.get(digest(_given(origin)))
        return pin.pieces if pin else None

    def _pin(self, origin: Origin, pieces: list[Piece]) -> None:
        self._kept[digest(_given(origin))] = _Pin(_given(origin), pieces)


def check_local(path: Path, checksum: str, checksums: Checksums) -> None:
    """Stop unless a local input is the very one that was fingerprinted."""
    if not path.exists():
        raise NextwordError(f"This step reads '{path}', which is absent: put it back.")
    if path.is_dir():
        same = _folder_checksum(resolve(Source(path=str(path)), checksums)) == checksum
    else:
        same = checksums(path) == checksum or SourceFile(path.name, checksum).matches(path)
    if not same:
        raise NextwordError(f"'{path}' was edited during the run: run again.")


def _folder_checksum(parts: list[SourceFile]) -> str:
    return "folder:" + digest([(part.name, part.checksum) for part in parts])


def _given(origin: Origin) -> dict[str, Any]:
    """The keys that say which files are meant, less those left at their defaults."""
    defaults = Origin().as_dict()
    return {k: v for k, v in origin.as_dict().items() if v != defaults[k] and k != "member"}
