"""Compiling a function with Numba."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba

log = logging.getLogger(__name__)

# A whole number within a kernel, where its width is chosen so that a function compiles only once.
type Integer = Any


def kernel[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compiled once, kept on disk, and free of the GIL."""
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's cache can be written
        _say_nothing_is_kept()
        return cast(F, numba.njit(nogil=True, **options)(function))


@cache
def _say_nothing_is_kept() -> None:
    log.warning("Each run compiles afresh: set NUMBA_CACHE_DIR to a folder that you can write to.")


def float_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that may reorder its sums, so that they run on whole vectors.

    It is inlined into its callers. A call would reach one copy just after compiling and another
    when loaded from the cache, and the two would sum differently.
    """
    return kernel(function, fastmath=True, error_model="numpy", forceinline=True)
