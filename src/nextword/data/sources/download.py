"""Bringing a part to a local file: resumed, verified, and only then put in place."""

import fcntl
import importlib.util
import logging
import os
import shutil
import threading
from pathlib import Path
from typing import BinaryIO

import requests

from nextword.base.errors import NextwordError
from nextword.base.progress import progress
from nextword.data.sources.source_file import SourceFile
from nextword.data.sources.web import MAX_CONNECTIONS, NotFoundError, TryAgainError, get
from nextword.data.sources.wikimedia import listed_dates
from nextword.store.replace import replacing_file

log = logging.getLogger(__name__)


def fetch(part: SourceFile, out: Path, partial: Path | None = None) -> None:
    """Write `part` to the file `out`. An unfinished download waits in the folder `partial`."""
    if out.is_file():
        if part.matches(out):
            return
        raise NextwordError(f"'{out}' exists, and is not the file to be fetched: move it away.")
    if part.url is None or part.url.startswith("package:"):
        _copy(part, out)
        return
    folder = partial or out.parent
    folder.mkdir(parents=True, exist_ok=True)
    # Named by its checksum, so that it is never continued with another file's bytes.
    unfinished = folder / f".{part.checksum.replace(':', '-')}.partial"
    with unfinished.open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NextwordError(f"Another run is fetching {part.url}: wait for it.") from None
        try:
            _download_verified(part, part.url, file, unfinished)
        finally:
            if _size(file) == 0:
                unfinished.unlink()
        with replacing_file(out) as scratch:
            shutil.move(unfinished, scratch)


def fetch_all(parts: list[SourceFile], folder: Path) -> list[Path]:
    """Fetch into `folder`, a few parts at once. The first failure is raised when the rest end."""
    waiting = iter(parts)
    failures: list[Exception] = []

    def work() -> None:
        while not failures and (part := next(waiting, None)):
            try:
                fetch(part, folder / part.name)
            except Exception as error:
                failures.append(error)

    # Daemon threads, unlike a pool's, let Ctrl-C end a download at once.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(MAX_CONNECTIONS)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return [folder / part.name for part in parts]


def local_file(part: SourceFile) -> Path:
    """Where a part that needs no download lies. Its package is found without being imported."""
    if part.path is not None:
        return Path(part.path)
    package, _, inside = str(part.url).removeprefix("package:").partition("/")
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise NextwordError(f"The input '{part.name}' comes with {package}: install that package.")
    return Path(spec.origin).parent / inside


def _copy(part: SourceFile, out: Path) -> None:
    original = local_file(part)
    if not original.is_file():
        raise NextwordError(f"There is no file '{original}'.")
    with replacing_file(out, [original]) as scratch:
        shutil.copyfile(original, scratch)
        if not part.matches(scratch):
            raise NextwordError(f"'{original}' has changed: its checksum is not {part.checksum}.")


def _size(file: BinaryIO) -> int:
    file.flush()
    return os.fstat(file.fileno()).st_size


def _download_verified(part: SourceFile, url: str, file: BinaryIO, path: Path) -> None:
    # The fault may lie in bytes kept from an earlier run, so one fresh start is worth its cost.
    for last in (False, True):
        try:
            get(url, lambda response: _receive(response, part, file), lambda: _size(file))
        except NotFoundError:
            if part.listing is None:
                raise
            dates = ", ".join(listed_dates(part.listing)) or "none"
            raise NextwordError(
                f"The server no longer has {part.name} of {part.date}. Its dates are: {dates}. "
                "Set `date` to one of them."
            ) from None
        if part.matches(path):
            return
        file.truncate(0)
        if not last:
            log.warning("%s arrived with the wrong checksum. Starting it again.", part.name)
    raise NextwordError(
        f"{url} arrived twice without the checksum {part.checksum}: "
        "check that, or try another mirror."
    )


def _receive(response: requests.Response, part: SourceFile, file: BinaryIO) -> None:
    if response.status_code == 416:
        return  # nothing lies beyond the bytes that are here
    if response.status_code != 206:
        file.truncate(0)
    elif not response.headers.get("Content-Range", "").startswith(f"bytes {_size(file)}-"):
        file.truncate(0)
        raise TryAgainError("the server sent another range than was asked for")
    length = response.raw.length_remaining
    total = part.size or (_size(file) + length if length else None)
    with progress(part.name, total, "B", _size(file)) as bar:
        # The checksum is of the file as it is stored, whatever encoding the server declares.
        while block := response.raw.read1(1 << 20, decode_content=False):
            file.write(block)
            bar.update(len(block))
            if part.size is not None and _size(file) > part.size:
                return
    if total is not None and _size(file) < total and length is None:
        raise TryAgainError("the connection broke")
