"""Compiling a function with Numba, so that a short command does not wait for it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

# `_LoadOnly` leans on Numba's internals, so it is used only up to the release it was tried on.
_TRIED_UP_TO = (0, 68)


class _LoadOnly(FunctionCache):
    """Numba's own cache sets up the whole compiler before it loads anything, which imports 200
    modules and takes a third of a second. Compiled code needs only the memory allocator."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: F, **options: Any) -> F:
    """`njit(cache=True, nogil=True)`, with a quicker start."""
    dispatcher: Any = numba.njit(cache=True, nogil=True, **options)(function)
    if dispatcher is not function and numba.version_info.short <= _TRIED_UP_TO:
        dispatcher._cache = _LoadOnly(function)
    return cast(F, dispatcher)


def float_kernel(function: F) -> F:
    """A kernel that may reorder its sums, so that they run on whole vectors.

    It is inlined into its callers. A call would reach one copy just after compiling and another
    when loaded from the cache, and the two would sum differently.
    """
    return kernel(function, fastmath=True, error_model="numpy", forceinline=True)
