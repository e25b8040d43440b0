"""The caller's process is left as it was found: its seeds, thread counts and environment.

The verbs set these freely, as a command may. No library is imported here before a verb needs it.
"""

import inspect
import multiprocessing
import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from importlib import import_module
from typing import Any

from nextword.store.cores import sharing_cores
from nextword.store.runtime import first_torch_threads

# Libraries set these as they are imported or started.
_VARIABLES = (
    "CUDA_MODULE_LOADING",
    "KMP_DUPLICATE_LIB_OK",
    "KMP_INIT_AT_FORK",
    "PYTORCH_NVML_BASED_CUDA_CHECK",
    "TORCHINDUCTOR_CACHE_DIR",
)


class _Switches:
    """What the first of overlapping calls found. A later one would find that call's own values."""

    def __init__(self) -> None:
        self.lock, self.calls = threading.Lock(), 0

    def __enter__(self) -> None:
        torch = _imported("torch")
        with self.lock:
            if not self.calls:
                self.torch_threads = torch and torch.get_num_threads()
                self.variables = {name: os.environ.get(name) for name in _VARIABLES}
                self.start_method = multiprocessing.get_start_method(allow_none=True)
            self.calls += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.calls -= 1
            # Each thread has a count of its own, so every call puts it back.
            if threads := self.torch_threads or first_torch_threads():
                _set_torch_threads(threads)
            if not self.calls:
                self._restore_process()

    def _restore_process(self) -> None:
        for name, value in self.variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        if self.start_method is None:  # its first use fixes it, and the caller could not choose
            multiprocessing.set_start_method(None, force=True)


_switches, _training = _Switches(), threading.RLock()


@contextmanager
def as_found() -> Iterator[None]:
    """For any call. Any number may overlap."""
    with _switches:
        yield


@contextmanager
def seeds_as_found() -> Iterator[None]:
    """For a call that trains. Such calls take turns, since PyTorch's layers share one generator.

    So do Numba's parallel kernels, which only training runs, and which may abort if they overlap.
    """
    with _training, as_found(), _torch_seed(), _numba_threads(), ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())  # importing Lightning draws from it
        stack.enter_context(sharing_cores())
        yield


def methods_as_found[T](model: type[T]) -> type[T]:
    """Each public method of `Model` works on that model's threads, whoever calls it."""
    for name, method in inspect.getmembers(model, inspect.isfunction):
        if not name.startswith("_"):
            setattr(model, name, _on_own_threads(method))
    return model


def _on_own_threads[T](method: Callable[..., T]) -> Callable[..., T]:
    @wraps(method)
    def call(model: Any, *arguments: Any, **keywords: Any) -> T:
        with on_threads(model._runtime.threads):
            return method(model, *arguments, **keywords)

    return call


@contextmanager
def on_threads(threads: int) -> Iterator[None]:
    """For a call of a loaded model."""
    with as_found(), ExitStack() as stack:
        if _imported("torch"):
            if threads > 1:
                stack.enter_context(sharing_cores())
            _set_torch_threads(threads)
        yield


def _set_torch_threads(threads: int) -> None:
    import torch

    if torch.get_num_threads() != threads:  # setting it empties PyTorch's caches
        torch.set_num_threads(threads)


@contextmanager
def _torch_seed() -> Iterator[None]:
    with ExitStack() as stack:
        if torch := _imported("torch"):
            cards = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
            stack.enter_context(torch.random.fork_rng(cards))
            # A card that is not yet in use will start from the latest seed that was set.
            stack.callback(torch.manual_seed, torch.initial_seed())
        else:  # unseeded, as the caller would have found it
            stack.callback(lambda: (torch := _imported("torch")) and torch.seed())
        yield


@contextmanager
def _numba_threads() -> Iterator[None]:
    found = _started_numba_threads()
    try:
        yield
    finally:
        if _started_numba_threads():
            numba = import_module("numba")
            numba.set_num_threads(found or numba.config.NUMBA_NUM_THREADS)


def _started_numba_threads() -> int:
    """0 until they have been started, which merely asking for their number would do."""
    if numba := _imported("numba"):
        with suppress(ValueError):
            numba.threading_layer()
            return int(numba.get_num_threads())
    return 0


def _imported(name: str) -> Any:
    """The module if anyone has imported it, once another thread has finished doing so."""
    return import_module(name) if name in sys.modules else None
