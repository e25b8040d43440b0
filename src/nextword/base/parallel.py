"""Work on a stream in several threads or processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice

from nextword.base.errors import NextwordError

# Any other way runs a user's script again in each worker, and loads the kernels anew.
_START_METHOD = "fork" if sys.platform == "linux" else None


def map_in_threads[A, B](
    function: Callable[[A], B], items: Iterable[A], threads: int
) -> Iterator[B]:
    """Like `map`, for work that lets go of the GIL. It reads one item a thread ahead."""
    if threads == 1:
        return map(function, items)
    return _in_order(ThreadPoolExecutor(threads), function, items, threads)


def map_in_processes[A, B](
    function: Callable[[A], B], items: Iterable[A], workers: int
) -> Generator[B, None, None]:
    """Like `map`. Only a few items a worker are read ahead, and one item starts no process."""
    stream = iter(items)
    first = list(islice(stream, 2))
    if workers == 1 or len(first) < 2:
        yield from map(function, chain(first, stream))
        return
    context = multiprocessing.get_context(_START_METHOD)
    pool = ProcessPoolExecutor(workers, context, initializer=_follow_parent)
    try:
        yield from _in_order(pool, function, chain(first, stream), 3 * workers)
    except BrokenProcessPool:
        raise NextwordError(
            "A worker process was killed, perhaps for lack of memory: use fewer --threads."
        ) from None


def _in_order[A, B](
    pool: Executor, function: Callable[[A], B], items: Iterable[A], ahead: int
) -> Iterator[B]:
    pending: deque[Future[B]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: an orphan would keep the output locked."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
