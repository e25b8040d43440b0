"""Tar and zip archives, unpacked so that nothing lands outside the folder or fills the disk."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import IO, cast

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_bytes

MAX_MEMBERS = 100_000
# Text shrinks about tenfold. An archive may always unpack to the allowance, however small it is.
MAX_EXPANSION = 200
_ALLOWANCE = 100 * 2**20
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")


def opens_archive(opening: bytes) -> bool:
    """Whether a file that begins so, once decompressed, is a zip or tar file."""
    return opening.startswith(_ZIP) or opening[257:265] in (b"ustar\x0000", b"ustar  \x00")


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as file:
        return opens_archive(file.read(265))


def unpack(archive: Path, folder: Path) -> list[Path]:
    """Write the archive's regular files under `folder`, and return them sorted.

    Links and devices are left out, and so are hidden files such as those that macOS adds.
    """
    room = _ALLOWANCE + MAX_EXPANSION * archive.stat().st_size
    written = set()
    try:
        for count, (name, size, content) in enumerate(_members(archive), 1):
            room -= size
            if room < 0 or count > MAX_MEMBERS:
                raise NextwordError(
                    f"'{archive}' holds over {MAX_MEMBERS:,} files, or over {MAX_EXPANSION} times "
                    "its own size. If you trust it, unpack it yourself and give the folder."
                )
            member = PurePosixPath(name.replace("\\", "/"))
            if member.is_absolute() or ".." in member.parts:
                raise NextwordError(f"'{archive}' is unsafe: {name!r} would land outside it.")
            if content is None or any(p.startswith((".", "__MACOSX")) for p in member.parts):
                continue
            target = folder / member
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as out:
                shutil.copyfileobj(content, out)
            written.add(target)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise NextwordError(f"'{archive}' is cut short or damaged: get it again.") from error
    except (RuntimeError, FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        # A password, a rare compression method, or one name for both a file and a folder.
        raise NextwordError(f"'{archive}' cannot be unpacked: {error}.") from error
    return sorted(written)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with the archive's files, or `path` itself if it is no archive."""
    if not is_archive(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="nextword-") as scratch:
        folder = Path(scratch) / path.name
        folder.mkdir()
        unpack(path, folder)
        yield folder


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Each member's name, size and content. Only a regular file has content."""
    with open_bytes(archive) as file:
        if cast(BufferedReader, file).peek().startswith(_ZIP):
            with zipfile.ZipFile(archive) as bundle:
                for entry in bundle.infolist():
                    is_link = entry.external_attr >> 28 == 0o12
                    regular = not entry.is_dir() and not is_link
                    yield entry.filename, entry.file_size, bundle.open(entry) if regular else None
            return
        with tarfile.open(fileobj=file, mode="r|") as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isreg() else None
            while file.read(1 << 16):  # the compression's checksum comes last
                pass
