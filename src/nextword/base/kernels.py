"""Compiling a function with Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F, **options: Any) -> F:
    """Compiled once, kept on disk, and free of the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, **options)(function))


def float_kernel(function: F) -> F:
    """A kernel that may reorder its sums, so that they run on whole vectors.

    It is inlined into its callers. A call would reach one copy just after compiling and another
    when loaded from the cache, and the two would sum differently.
    """
    return kernel(function, fastmath=True, error_model="numpy", forceinline=True)
