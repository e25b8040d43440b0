"""Our kernels multiply small matrices, which BLAS's threads slow tenfold on a busy machine."""

import threading
from functools import cached_property
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneThread:
    """The limit holds for the whole process, so the last of overlapping users lifts it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @cached_property
    def _libraries(self) -> Any:
        import scipy.linalg  # noqa: F401 (it loads the library that Numba calls)

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._libraries.limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneThread()
