"""Sharing a busy machine's cores with other programs.

GNU OpenMP, under PyTorch and Numba, has its threads wait for each other in spin loops. That is
the quickest way while each has a core. On a busy machine, they spin away the very time that the
awaited thread needs, and a job takes many times as long.

`OMP_WAIT_POLICY` is read once, on import, and would slow a job that runs alone. But OpenMP also
stops spinning while it has more threads than cores: see `GOMP_SPINCOUNT` in its manual. So for as
long as this process has to compete for its cores, it keeps a team of threads that only sleep.
"""

import ctypes
import os
import re
import resource
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path

_MAPS = Path("/proc/self/maps")
_PERIOD_SECONDS = 0.2
# In a period, a thread that shares its core is put off it dozens of times, and otherwise seldom.
_MOST_PREEMPTIONS, _FEW_PREEMPTIONS = 20, 3


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Within the block, OpenMP's threads spin only if the machine is idle. No result changes."""
    done = threading.Event()
    watcher = threading.Thread(target=_watch, args=[done], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _watch(done: threading.Event) -> None:
    for busy, periods in groupby(_competition(done)):
        if busy and _MAPS.exists():
            with ThreadPoolExecutor(1) as leader:  # a team ends with the thread that leads it
                for _ in periods:
                    leader.submit(_form_idle_teams).result()


def _competition(done: threading.Event) -> Iterator[bool]:
    """For each period until `done`, whether other work kept taking this process's cores."""
    before = resource.getrusage(resource.RUSAGE_SELF)
    while not done.wait(_PERIOD_SECONDS):
        now = resource.getrusage(resource.RUSAGE_SELF)
        yield _competed(now.ru_nivcsw - before.ru_nivcsw, sum(now[:2]) - sum(before[:2]))
        before = now


def _competed(preemptions: int, cpu_seconds: float) -> bool:
    """On the busiest machine a process seldom runs, and so can seldom be put off its core."""
    share = min(1, cpu_seconds / _PERIOD_SECONDS)
    return preemptions > max(_FEW_PREEMPTIONS, share * _MOST_PREEMPTIONS)


def _form_idle_teams() -> None:
    for openmp in _copies_of_openmp(len(sys.modules)):
        # What `#pragma omp parallel` compiles to, around a function that changes nothing.
        openmp.GOMP_parallel(openmp.omp_get_thread_num, None, openmp.omp_get_num_procs() + 1, 0)


@lru_cache(1)
def _copies_of_openmp(imports: int) -> list[ctypes.CDLL]:
    """PyTorch brings its own. Looking stalls the process, and only an import can load another."""
    maps = os.fsdecode(_MAPS.read_bytes())
    return [*map(ctypes.CDLL, set(re.findall(r" (/.*/libgomp[^/\s]*)$", maps, re.MULTILINE)))]
