"""Parsing the lines of one section of an ARPA file: a number, n words and perhaps a number."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel

_NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E, _I, _N, _F = b"\n +-.0einf"
_LOWER_CASE = 32
# What ARPA files write for the logarithm of zero, and the largest size of any logarithm.
_NEVER, _LARGEST = -99.0, 999.0


class Lines(NamedTuple):
    """`words` holds a word a line. `lines` says on which line of the block each n-gram stood.

    A line of the wrong shape has NaN for its probability.
    """

    words: bytes
    log10_probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32]
    lines: NDArray[np.int32]


def count_lines(block: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == _NEWLINE))


def parse_lines(block: bytes, n: int) -> Lines:
    """`block` ends with a line end. Any run of bytes up to a space parts two fields."""
    parsed = _parse(np.frombuffer(block, np.uint8), count_lines(block), n)
    return Lines(parsed[0].tobytes(), *parsed[1:])


@kernel
def _parse(
    text: NDArray[np.uint8], line_count: int, n: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32], NDArray[np.int32]]:
    words, lines = np.empty(len(text), np.uint8), np.empty(line_count, np.int32)
    probabilities, backoffs = np.empty(line_count, np.float32), np.zeros(line_count, np.float32)
    at = written = rows = 0
    for line in range(line_count):
        fields = 0
        while text[at] != _NEWLINE:
            if text[at] <= _SPACE:
                at += 1
                continue
            start = at
            while text[np.uint64(at)] > _SPACE:
                words[np.uint64(written + at - start)] = text[np.uint64(at)]
                at += 1
            if fields == 0:
                probabilities[rows] = _number(text, start, at)
            elif fields > n:
                backoffs[rows] = _number(text, start, at)
            else:
                written += at - start + 1
                words[written - 1] = _NEWLINE
            fields += 1
        at += 1
        if fields:
            if not n < fields <= n + 2 or math.isnan(backoffs[rows]):
                probabilities[rows] = math.nan
            lines[rows] = line
            rows += 1
    return words[:written], probabilities[:rows], backoffs[:rows], lines[:rows]


@njit(inline="always")
def _number(text: NDArray[np.uint8], at: int, stop: int) -> float:
    """A decimal number, perhaps with an exponent, or -inf. Anything else is NaN."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    at += text[at] == _MINUS or text[at] == _PLUS
    if sign < 0 and stop - at == 3 and text[at] | _LOWER_CASE == _I:
        infinite = text[at + 1] | _LOWER_CASE == _N and text[at + 2] | _LOWER_CASE == _F
        return _NEVER if infinite else math.nan
    value, divisor, digits, fractional = 0.0, 1.0, 0, False
    while _ZERO <= text[at] < _ZERO + 10 or (text[at] == _POINT and not fractional):
        if text[at] == _POINT:
            fractional = True
        else:
            value, digits = value * 10 + (text[at] - _ZERO), digits + 1
            divisor *= 10 if fractional else 1
        at += 1
    if digits and text[at] | _LOWER_CASE == _E:
        base = 10.0 if text[at + 1] == _MINUS else 0.1
        at += 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        exponent, digits = 0.0, 0
        while _ZERO <= text[at] < _ZERO + 10:
            exponent, digits, at = exponent * 10 + (text[at] - _ZERO), digits + 1, at + 1
        divisor *= base ** min(exponent, 99.0)
    return sign * min(value / divisor, _LARGEST) if digits and at == stop else math.nan
