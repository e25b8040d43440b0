"""Putting a finished file or folder in place, so that a kill or a full disk loses nothing."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nextword.base.errors import NextwordError


def beside(out: Path, suffix: str) -> Path:
    """A hidden neighbour of `out`, on the same disk."""
    out = out.resolve()
    return out.with_name(f".{out.name}.{suffix}")


def refuse_inputs(out: Path, inputs: Iterable[Path]) -> None:
    """Stop if replacing `out` would remove an input, or the folder that we run in."""
    target = out.resolve()
    if Path.cwd().is_relative_to(target):
        raise NextwordError(f"The output '{out}' holds the current folder: name a new one.")
    for path in inputs:
        if path.resolve().is_relative_to(target):
            raise NextwordError(f"The output '{out}' would replace the input '{path}'.")


@contextmanager
def _scratch(out: Path) -> Iterator[Path]:
    """An empty folder beside `out`, locked for as long as `out` is being built."""
    import fcntl

    scratch = beside(out, "building")
    scratch.mkdir(parents=True, exist_ok=True)
    handle = os.open(scratch, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NextwordError(f"Another run is writing '{out}': wait for it to end.") from None
        try:
            # A run that was killed between its two moves left the only copy here.
            if (scratch / "old").exists() and not out.exists():
                (scratch / "old").rename(out.resolve())
            for leftover in scratch.iterdir():
                shutil.rmtree(leftover)
            yield scratch
        finally:
            if out.exists() or not (scratch / "old").exists():
                # NFS cannot remove a folder while a loaded model holds a file of it.
                shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os.close(handle)


@contextmanager
def replacing_folder(out: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `out` if the block ends well."""
    with _scratch(out) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new"
        target = out.resolve()
        if target.exists():
            target.rename(scratch / "old")
        (scratch / "new").rename(target)


@contextmanager
def replacing_file(out: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A path with `out`'s name, whose file takes the place of `out` if the block ends well."""
    if out.is_dir():
        raise NextwordError(f"The output '{out}' is a folder: name a file.")
    if out.exists() and not out.is_file():
        yield out  # a pipe, or /dev/stdout
        return
    refuse_inputs(out, inputs)
    with _scratch(out) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new" / out.name
        (scratch / "new" / out.name).replace(out.resolve())
