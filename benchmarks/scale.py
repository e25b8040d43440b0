"""Load: the pipeline on one part of a generated dump and on eight, and two trainings at once."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.support.datasets import growing_dump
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
from benchmarks.support.projects import Cost, costs_of_a_run, new_project
from nextword.data.sources.files import open_bytes
from nextword.store.results import open_result

PARTS, BUDGET_MB = 8, 600
ONE_EPOCH = {"max_epochs": 1}
MODELS = {
    "ngram": {"kind": "ngram", "prune": [0, 0, 1]},
    "hlbl": {"kind": "hlbl", "tree": "huffman"} | ONE_EPOCH,
    "window": {"kind": "window", "scorer": "bilinear"} | ONE_EPOCH,
    "mix": {"kind": "mix", "from": ["ngram", "hlbl"], "cache": True},
}
TREES = {"huffman": {"kind": "huffman"}, "learned": {"kind": "learned", "from": "hlbl"}}
# The folders of each step's jobs, and whether `memory` bounds it.
STEPS = {
    "Extracting": (("articles",), True),
    "Tokenizing and the corpus": (("tokens", "corpus"), True),
    "A pruned 5-gram": (("models/ngram",), True),
    "An epoch of `hlbl`": (("models/hlbl",), False),
    "An epoch of `window`, `bilinear`": (("models/window",), False),
    "A Huffman and a learned tree": (("trees",), False),
    "Mixing, with a cache": (("models/mix",), False),
    "Scoring the four models, and the report": (("scores", "report"), False),
}
# PyTorch comes first, as it may in a user's program, so OpenMP has read its environment.
CALL = (
    "import sys, torch, nextword; nextword.train('nplm', *sys.argv[1:], max_epochs=1, device='cpu')"
)


def project(parts: int) -> Path:
    return scratch() / f"scale-{parts}"


def built(parts: int) -> dict[str, Cost]:
    corpus = {"source": growing_dump(PARTS)[:parts], "max_vocab": 100_000}
    settings = {"memory": f"{BUDGET_MB}M", "tracking": False}
    params = {"corpus": corpus, "trees": TREES, "models": MODELS, "run": settings}
    new_project(project(parts), params)
    return costs_of_a_run(project(parts))


def total(costs: dict[str, Cost], folders: tuple[str, ...]) -> tuple[float, float]:
    """The CPU seconds of all of a step's jobs, and the memory of its largest."""
    jobs = [cost for name, cost in costs.items() if name.startswith(folders)]
    return sum(sum(job.cpu.values()) for job in jobs), max(job.private_mb for job in jobs)


def tokens(parts: int) -> int:
    return open_result(project(parts) / "data/corpus").details["card"]["tokens"]


def xml_bytes() -> int:
    size = 0
    for path in growing_dump(PARTS):
        with open_bytes(path, 2) as file:
            size += sum(map(len, iter(lambda: file.read(1 << 20), b"")))
    return size


@benchmark
def steps() -> Iterator[Figure]:
    small, large = built(1), built(PARTS)
    method = (
        f"The pipeline on {tokens(1) / 1e6:.0f}M tokens, then on {tokens(PARTS) / 1e6:.0f}M from "
        f"{xml_bytes() / 1e9:.2f} GB of XML in {PARTS} parts. Each respells half of the words, "
        f"and 100,000 are kept. `memory: {BUDGET_MB}M`. CPU time of all of a step's jobs, and peak "
        "private memory of the largest; one run each."
    )
    for name, (folders, bounded) in STEPS.items():
        (before, little), (after, much) = total(small, folders), total(large, folders)
        limit = BUDGET_MB if bounded else 1.5 * little
        yield Figure(
            name,
            f"{before:.0f} s and {little:,.0f} MB, then {after:.0f} s and {much:,.0f} MB",
            method,
            "about linear, " + ("within the budget" if bounded else "flat memory"),
            after <= 1.25 * PARTS * before and much <= limit,
        )


@benchmark
def nplm() -> Iterator[Figure]:
    """Needs the corpora that `steps` leaves. An epoch would take an hour, so it is cut short."""
    program = [sys.executable, "-c", f"from {__spec__.name} import some_steps; some_steps()"]
    runs = [run([*program, project(parts) / "data/corpus"]) for parts in (1, PARTS)]
    (before, little), (after, much) = ((each.json(), each.private_mb) for each in runs)
    yield Figure(
        "Training `nplm`",
        f"{before:,.0f} tokens/s and {little:,.0f} MB, then {after:,.0f} and {much:,.0f} MB",
        "The same two corpora; 200 steps of 4,096 tokens, after 100 that are not timed.",
        "a steady rate, flat memory",
        after >= 0.8 * before and much <= 1.5 * little,
    )


def some_steps() -> None:
    from benchmarks.support.plain import loop_speed, with_learner
    from nextword.store.runtime import Runtime

    runtime, settings = Runtime(), {"batch_size": 4096}
    speed = with_learner(
        "nplm", Path(sys.argv[1]), settings, runtime, lambda own: loop_speed(own, 100, runtime)
    )
    print(json.dumps(4096 * speed))


def busy_corpus() -> Path:
    if not (scratch() / "busy-corpus").exists():
        dump = public_data() / "wikipedia/uk-sample.xml.bz2"
        nextword("corpus", dump, "-o", scratch() / "busy-corpus")
    return scratch() / "busy-corpus"


def two_at_once(door: str, train: Callable[[Path], object]) -> Iterator[Figure]:
    two_cores = 0, sorted(os.sched_getaffinity(0))[:2]

    def seconds(jobs: int) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(jobs, initializer=os.sched_setaffinity, initargs=two_cores) as pool:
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
def busy_commands() -> Iterator[Figure]:
    data, options = busy_corpus(), ("--set=max_epochs=1", "--device=cpu")
    return two_at_once("command", lambda out: nextword("train", "nplm", data, "-o", out, *options))


@benchmark
def busy_calls() -> Iterator[Figure]:
    data = busy_corpus()
    return two_at_once("call", lambda out: run([sys.executable, "-c", CALL, data, out]))


if __name__ == "__main__":
    main()
