"""Rules that few lines need, applied to those lines alone."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel

_Bytes = NDArray[np.uint8]

_CUE_BYTES, _BITS = 3, 7
_NEWLINE = 10
# Bytes as cues see them: all digits alike, and in few bits, so that the table fits the cache.
_FOLDED = np.arange(256, dtype=np.uint8) % (1 << _BITS)
_FOLDED[ord("0") : ord("9") + 1] = ord("0")


class Cues:
    """Strings to look for, in which 0 is any digit. A few lines without one are found as well."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._table = np.zeros([1 << _BITS] * _CUE_BYTES, bool)
        for opening in {cue.encode()[:_CUE_BYTES] for cue in cues}:
            self._table[..., *_FOLDED[list(opening)]] = True

    def rewrite(self, lines: bytes, rule: Callable[[str], str]) -> bytes:
        """Closed `lines`, after `rule` has read those with a cue. It must keep their line ends."""
        edges = _cued_lines(np.frombuffer(lines, np.uint8), _FOLDED, self._table.ravel()).tolist()
        # Pieces with a cue, each a line without its end, alternate with the text between them.
        pieces = list(map(lines.__getitem__, map(slice, [0, *edges], [*edges, len(lines)])))
        if edges:
            pieces[1::2] = rule(b"\n".join(pieces[1::2]).decode()).encode().split(b"\n")
        return b"".join(pieces)


@kernel
def _cued_lines(text: _Bytes, folded: _Bytes, table: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The start and the stop of each line in which the last few bytes are, somewhere, a cue."""
    edges = []
    start, cued = 0, False
    recent, mask = np.uint64(0), np.uint64(len(table) - 1)
    for at, byte in enumerate(text):
        recent = recent << np.uint64(_BITS) | folded[byte]
        cued |= table[recent & mask]
        if byte == _NEWLINE:
            if cued:
                edges.append(start)
                edges.append(at)
            start, cued = at + 1, False
    return np.array(edges, np.int64)
