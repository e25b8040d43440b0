"""The pipeline's own small JSON files, written whole or not at all."""

from pathlib import Path
from typing import Any

import msgspec

from nextword.store.replace import replacing_file


def save(path: Path, value: Any) -> None:
    """Write `value`, unless the file already says the same."""
    content = msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
    if not path.is_file() or path.read_bytes() != content:
        with replacing_file(path) as scratch:
            scratch.write_bytes(content)


def load[T](path: Path, type: type[T]) -> T | None:
    """The value in `path`, or `None` if the file is missing or is not of that type."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=type)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
