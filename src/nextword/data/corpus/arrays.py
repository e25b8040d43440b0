"""Arrays that are written a piece at a time, so that none has to fit in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nextword.store.results import Draft

Append = Callable[[NDArray[Any]], object]


@contextmanager
def growing_array(draft: Draft, name: str, dtype: DTypeLike) -> Iterator[Append]:
    """A function that appends to `name`.npy."""
    kind = np.dtype(dtype)
    with (draft.path / f"{name}.npy").open("wb") as file:

        def write_header(length: int) -> None:
            # NumPy pads a header so that its size does not depend on the length.
            header = {"descr": kind.str, "fortran_order": False, "shape": (length,)}
            np.lib.format.write_array_header_1_0(file, header)

        write_header(0)
        start = file.tell()
        yield lambda piece: file.write(np.ascontiguousarray(piece, kind).data)
        length = (file.tell() - start) // kind.itemsize
        file.seek(0)
        write_header(length)
