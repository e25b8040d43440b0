"""Two trainings at once on two cores, beside one alone, as commands and as Python calls."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.support.harness import (
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    public_data,
    run,
    scratch,
    side_by_side,
)

# PyTorch comes first, as it may in a user's program, so OpenMP has read its environment.
CALL = (
    "import sys, torch, nextword; nextword.train('nplm', *sys.argv[1:], max_epochs=1, device='cpu')"
)


def corpus() -> Path:
    if not (scratch() / "busy-corpus").exists():
        dump = public_data() / "wikipedia/uk-sample.xml.bz2"
        nextword("corpus", dump, "-o", scratch() / "busy-corpus")
    return scratch() / "busy-corpus"


def compare(door: str, train: Callable[[Path], object]) -> Iterator[Figure]:
    def seconds(jobs: int) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(train, [scratch() / f"busy-{door}-{job}" for job in range(jobs)]))
        return time.perf_counter() - started

    one, two = side_by_side(lambda: seconds(1), lambda: seconds(2))
    yield Figure(
        f"Two `nplm` trainings at once, as {door}s",
        f"{two / one:.1f} times as long as one ({two:.1f} s against {one:.1f} s)",
        f"an epoch of the Ukrainian sample; whole processes of two threads, two cores; {medians()}",
        "2.5 times or less",
        two <= 2.5 * one,
    )


@benchmark
def commands() -> Iterator[Figure]:
    data, options = corpus(), ("--set=max_epochs=1", "--device=cpu")
    return compare("command", lambda out: nextword("train", "nplm", data, "-o", out, *options))


@benchmark
def calls() -> Iterator[Figure]:
    data = corpus()
    return compare("call", lambda out: run([sys.executable, "-c", CALL, data, out]))


if __name__ == "__main__":
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    main()
