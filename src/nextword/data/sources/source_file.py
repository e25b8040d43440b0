"""One file of an input, named by its checksum."""

import hashlib
import re
from pathlib import Path

import msgspec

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
    return [int(s) if i % 2 else s for i, s in enumerate(re.split("([0-9]+)", name))]


def visible_files(folder: Path) -> list[Path]:
    """The files at any depth of `folder` that are not hidden, in natural order."""
    files = (
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
    return sorted(files, key=lambda path: natural_order(path.as_posix()))
