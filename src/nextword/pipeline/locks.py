"""Locks between processes. The kernel frees them after any kill, so none is ever stale."""

import fcntl
import logging
from pathlib import Path
from typing import IO

from nextword.base.errors import NextwordError
from nextword.pipeline.layout import STATE

log = logging.getLogger(__name__)


def try_lock(path: Path) -> IO[bytes] | None:
    """An open file that holds the lock until it is closed, or `None` if another holds it."""
    file = _open(path)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def wait_for_lock(path: Path, waiting: str | None = None) -> IO[bytes]:
    """As `try_lock`, but it waits, and says `waiting` if it has to."""
    if file := try_lock(path):
        return file
    if waiting:
        log.warning(waiting)
    file = _open(path)
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def hold_project() -> IO[bytes]:
    """The right to change this project's results."""
    file = try_lock(STATE / "run.lock")
    if file is None:
        raise NextwordError(
            "Another run is at work in this folder: wait for it to end, or stop it."
        )
    return file


def _open(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("ab")
