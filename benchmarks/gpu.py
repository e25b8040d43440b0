"""Training speed of every kind that PyTorch trains, beside a plain loop.

    python -m benchmarks.gpu

It runs on the GPU if there is one, and otherwise on the CPU. The data is generated, so it needs no
download, and of the project's dependencies neither Snakemake, DVC, MLflow nor gensim.
"""

import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from benchmarks.support.harness import Figure, benchmark, main
from benchmarks.support.plain import (
    AdaptiveNplm,
    adaptive_steps,
    learner_steps,
    loop_speed,
    with_learner,
)
from nextword.base.learner import Learner
from nextword.data.corpus.settings import Settings as CorpusSettings
from nextword.data.corpus.stored import Corpus
from nextword.data.graph import build as graphs
from nextword.store.runtime import Runtime
from nextword.verbs import corpus as corpora

RUNTIME = Runtime()
DEVICE = RUNTIME.use_torch()
ON_GPU = DEVICE.type == "cuda"
# Each loop is timed for about this many seconds, after it has warmed up.
SECONDS = 5 if ON_GPU else 2
TOKENS = 1_000_000 if ON_GPU else 300_000
# What the defaults choose for 100M tokens, and for 2M.
BATCH = 8192 if ON_GPU else 1024


def zipf(size: int, count: int, seed: int) -> np.ndarray:
    chances = 1 / np.arange(2, size + 2)
    return np.random.default_rng(seed).choice(size, count, p=chances / chances.sum())


def make_corpus(folder: Path) -> Path:
    lines = zipf(33_000, TOKENS, 0).reshape(-1, 20)
    np.savetxt(folder / "text.txt", lines, fmt="w%d")
    settings = CorpusSettings(tokenized=True, max_held_out=10_000)
    corpora.build_corpus([folder / "text.txt"], folder / "corpus", settings, RUNTIME)
    return folder / "corpus"


def make_graph(folder: Path) -> Path:
    count = TOKENS // 20
    columns = [zipf(size, count, seed) for seed, size in enumerate([count // 8, 40, count // 8])]
    np.savetxt(folder / "triples.tsv", np.stack(columns, 1), fmt="e%d\tr%d\te%d")
    graphs.build_graph(folder / "triples.tsv", folder / "graph", graphs.Settings())
    return folder / "graph"


def plain_speed(steps: Iterator[float]) -> float:
    """Steps a second."""
    list(islice(steps, 3))
    started = time.perf_counter()
    for done, _ in enumerate(steps, 1):
        if (seconds := time.perf_counter() - started) > SECONDS:
            return done / seconds
    raise AssertionError("a plain loop has no end")


def compare(kind: str, data: Path, size: int, unit: str, settings: dict[str, int]) -> Figure:
    """`size` is the number of training examples, in `unit`."""

    def plain(learner: Learner) -> tuple[float, float]:
        if kind == "nplm":
            corpus = Corpus.open(data)
            steps = adaptive_steps(AdaptiveNplm(len(corpus.vocabulary)), corpus, BATCH, DEVICE)
        else:
            steps = learner_steps(learner, DEVICE)
        return plain_speed(steps), size / learner.plan.steps_per_epoch

    theirs, per_step = with_learner(kind, data, settings, RUNTIME, plain)
    steps = max(4, round(theirs * SECONDS))
    ours = with_learner(
        kind, data, settings, RUNTIME, lambda learner: loop_speed(learner, steps, RUNTIME)
    )
    peer = "`AdaptiveLogSoftmaxWithLoss`" if kind == "nplm" else "the same module and batches"
    judged = ON_GPU and kind == "nplm"
    return Figure(
        f"`{kind}` training, {torch.cuda.get_device_name(DEVICE) if ON_GPU else 'CPU'}",
        f"{ours * per_step:,.0f} {unit}/s, {ours / theirs:.1f} times a plain loop",
        f"generated data; the plain loop has {peer}, in eager float32 with dense Adam; one run",
        "2 times or more" if judged else "",
        ours >= 2 * theirs if judged else None,
    )


@benchmark
def training_speed() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus, graph = make_corpus(folder), make_graph(folder)
        tokens = len(Corpus.open(corpus).split("train"))
        for kind in ("nplm", "lbl", "serial"):
            yield compare(kind, corpus, tokens, "tokens", {"batch_size": BATCH})
        for kind in ("hlbl", "window"):
            yield compare(kind, corpus, tokens, "tokens", {})
        triples = len(graphs.Graph.open(graph).split("train"))
        for kind in ("complex", "plausibility"):
            yield compare(kind, graph, triples, "triples", {})
        family = graphs.build_graph("family-trees", folder / "family", graphs.Settings())
        yield compare("family-net", folder / "family", len(family.split("train")), "triples", {})


if __name__ == "__main__":
    main()
