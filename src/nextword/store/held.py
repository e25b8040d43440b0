"""Files that stay as they were when opened, even once their folder is replaced or removed."""

import mmap
import os
import weakref
from collections.abc import Iterator
from pathlib import Path

_CHUNK = 1 << 20


class HeldFile:
    """A large file is kept open. A small one is read at once, since handles are few."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.size = os.fstat(file.fileno()).st_size
            self._content = file.read() if self.size <= _CHUNK else None
            if self._content is None:
                self._handle = os.dup(file.fileno())
                weakref.finalize(self, os.close, self._handle)

    def view(self) -> bytes | mmap.mmap:
        """The whole file. Each call maps it afresh, so pages are let go with the view."""
        if self._content is not None:
            return self._content
        return mmap.mmap(self._handle, 0, access=mmap.ACCESS_READ)

    def chunks(self) -> Iterator[bytes]:
        if self._content is not None:
            return iter([self._content])
        return (os.pread(self._handle, _CHUNK, start) for start in range(0, self.size, _CHUNK))
