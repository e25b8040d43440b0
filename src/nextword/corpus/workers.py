"""Work on a few blocks at once, within the memory budget."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from nextword.store.runtime import Runtime

T = TypeVar("T")
R = TypeVar("R")

# What one worker holds while it reads a block.
THREAD_BYTES, PROCESS_BYTES = 64 << 20, 200 << 20


def affordable(runtime: Runtime, each: int) -> int:
    """The number of workers of `each` bytes that half of the memory pays for."""
    return max(1, min(runtime.threads, runtime.memory // 2 // each))


def map_ahead(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`map(function, items)`, working on up to `threads` items at once."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
