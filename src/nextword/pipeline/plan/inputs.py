"""Inputs from outside the project, and `sources.lock`, which pins them."""

import dataclasses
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


class SourceEntry(Source):
    """A source as `params.yaml` gives it."""

    # One file or folder inside an archive.
    member: str | None = None


class InputFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file or a whole folder. Each part of a `dump` is extracted by a job of its own."""

    part: SourceFile
    dump: bool = False


class _Pin(msgspec.Struct):
    source: dict[str, Any]
    files: list[InputFile] = msgspec.field(name="pieces")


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

    def resolve(self, source: SourceEntry) -> list[InputFile]:
        if source.path is not None:
            return self._local(source, Path(source.path).expanduser())
        if source.wiki is None:
            return [InputFile(part, ".xml" in part.name) for part in resolve(source)]
        whole = dataclasses.replace(source, parts=None)
        found = self._pinned(whole) or [InputFile(part, True) for part in resolve(whole)]
        self._pin(whole, found)
        return found[: source.parts]

    def save(self) -> None:
        files.save(SOURCES_LOCK, list(self._kept.values()))

    def _local(self, source: SourceEntry, path: Path) -> list[InputFile]:
        if not path.exists() and (real_project() / path).exists():
            path = real_project() / path  # DVC copies only tracked files for a queued experiment
        if not path.exists() and (found := self._pinned(source)):
            log.warning("'%s' is absent: its checksum is taken from %s.", path, SOURCES_LOCK)
            self._pin(source, found)
            return [replace(p, part=replace(p.part, path=str(path))) for p in found]
        if DATA.resolve().is_relative_to(path.resolve()):
            raise NextwordError(
                f"The input '{path}' holds the pipeline's own results: "
                "move your files to a folder of their own, such as data/mine."
            )
        parts = resolve(dataclasses.replace(source, path=str(path)), self._checksums)
        found = [InputFile(part, is_dump(Path(str(part.path)))) for part in parts]
        if path.is_dir() and (source.parts or any(file.dump for file in found)):
            texts = set(map(str, text_files(path)))
            found = [file for file in found if file.part.path in texts]
        elif path.is_dir():
            size = sum(part.size or 0 for part in parts)
            found = [InputFile(SourceFile("folder", _folder_checksum(parts), size, path=str(path)))]
        self._pin(source, [replace(p, part=replace(p.part, path=None)) for p in found])
        return found

    def _pinned(self, source: SourceEntry) -> list[InputFile] | None:
        pin = self._recorded.get(digest(_given(source)))
        return pin.files if pin else None

    def _pin(self, source: SourceEntry, found: list[InputFile]) -> None:
        self._kept[digest(_given(source))] = _Pin(_given(source), found)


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


def _given(source: SourceEntry) -> dict[str, Any]:
    """The keys that say which files are meant, less those left at their defaults."""
    defaults = SourceEntry().as_dict()
    return {k: v for k, v in source.as_dict().items() if v != defaults[k] and k != "member"}
