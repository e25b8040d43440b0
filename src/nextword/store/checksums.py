"""The checksums that a result keeps of its files: a line for each, with its name and its CRC-32.

That is the SFV format. A CRC finds accidental damage, and is the fastest check that Python ships.
"""

import zlib
from collections.abc import Iterator, Mapping

from nextword.store.held import HeldFile

CHECKSUMS = "nextword.sfv"


def checksum(file: HeldFile) -> int:
    value = 0
    for chunk in file.chunks():
        value = zlib.crc32(chunk, value)
    return value


def listing(checksums: Mapping[str, int]) -> bytes:
    return b"".join(_line(name, value) for name, value in sorted(checksums.items()))


def changed(files: Mapping[str, HeldFile], budget: float) -> Iterator[str]:
    """The files that differ from their checksums, among the smallest that fit in `budget` bytes."""
    lines = set(bytes(files[CHECKSUMS].view()).splitlines(keepends=True))
    for name in sorted(files.keys() - {CHECKSUMS}, key=lambda name: (files[name].size, name)):
        budget -= files[name].size
        if budget >= 0 and _line(name, checksum(files[name])) not in lines:
            yield name


def _line(name: str, value: int) -> bytes:
    return f"{name} {value:08X}\n".encode()
