"""Work on a stream in several processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import TypeVar

from nextword.store.errors import NextwordError

A = TypeVar("A")
B = TypeVar("B")


def ordered_map(
    function: Callable[[A], B], items: Iterable[A], workers: int
) -> Generator[B, None, None]:
    """Like `map`. Only a few items a worker are read ahead, and one item starts no process."""
    stream = iter(items)
    first = list(islice(stream, 2))
    if workers == 1 or len(first) < 2:
        yield from map(function, chain(first, stream))
        return
    pending: deque[Future[B]] = deque()
    pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    try:
        for item in chain(first, stream):
            pending.append(pool.submit(function, item))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise NextwordError(
            "A worker process was killed, perhaps for lack of memory: use fewer --threads."
        ) from None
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
