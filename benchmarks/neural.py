"""The neural language models against the 5-gram, and against a plain PyTorch loop."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.support.datasets import brown, wikitext_2
from benchmarks.support.harness import (
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    scratch,
    side_by_side,
)
from benchmarks.support.plain import AdaptiveNplm, adaptive_steps, with_learner
from nextword.base.tokens import Tokens
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.neural.network import NeuralModel
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import load_model

CPU = Runtime(device="cpu")
# The plain loop is given this many seconds to reach the 5-gram.
PATIENCE = 120


def folder(corpus: Path, name: str) -> Path:
    return scratch() / f"neural-{corpus.name}-{name}"


def tested(corpus: Path, name: str) -> float:
    return nextword("evaluate", folder(corpus, name), corpus, "--json").json()["perplexity"]


def five_gram(corpus: Path) -> float:
    nextword("train", "ngram", corpus, "-o", folder(corpus, "ngram"), "--set", "order=5")
    return tested(corpus, "ngram")


def trained(corpus: Path, kind: str) -> tuple[float, float]:
    """The test perplexity with default settings, and the processor-minutes of training."""
    timing = nextword("train", kind, corpus, "-o", folder(corpus, kind), "--device", "cpu")
    return tested(corpus, kind), timing.cpu_seconds / 60


def mixed(corpus: Path, *options: str) -> float:
    members = folder(corpus, "nplm"), folder(corpus, "ngram")
    nextword("mix", *members, "--corpus", corpus, "-o", folder(corpus, "mix"), *options)
    return tested(corpus, "mix")


@benchmark
def wikitext() -> Iterator[Figure]:
    corpus = wikitext_2()
    counted = five_gram(corpus)
    score, used = trained(corpus, "nplm")
    yield Figure(
        "`nplm`, WikiText-2",
        f"perplexity {score:.1f} (5-gram {counted:.1f}), in {used:.1f} processor-minutes",
        "default settings, test split; one run, timed as a whole command over all its threads",
        "135 or less, within 20 min",
        score <= 135 and used <= 20,
    )
    score = mixed(corpus, "--cache")
    yield Figure(
        "`nplm` + 5-gram + cache, WikiText-2",
        f"perplexity {score:.1f}",
        "`mix --cache`, test split",
        "100 or less",
        score <= 100,
    )


@benchmark
def brown_corpus() -> Iterator[Figure]:
    corpus = brown()
    counted = five_gram(corpus)
    alone = trained(corpus, "nplm")[0]
    for name, score, most in [("`nplm`", alone, 0.86), ("`nplm` + 5-gram", mixed(corpus), 0.74)]:
        yield Figure(
            f"{name}, Brown",
            f"{score / counted:.3f} of the 5-gram's perplexity ({score:.1f} / {counted:.1f})",
            "default settings, no cache, test split",
            f"{most} or less",
            score / counted <= most,
        )


@benchmark
def other_kinds() -> Iterator[Figure]:
    corpus = wikitext_2()
    counted = five_gram(corpus)
    for kind in ("lbl", "serial"):
        score, used = trained(corpus, kind)
        recall = open_result(folder(corpus, kind)).details.get("shortlist_recall")
        note = (
            f"; the shortlist holds {recall:.1%} of the validation split's words" if recall else ""
        )
        yield Figure(
            f"`{kind}`, WikiText-2",
            f"perplexity {score:.1f}{note}",
            f"default settings, test split; one run, of {used:.1f} processor-minutes",
            f"below the 5-gram's {counted:.1f}",
            score < counted,
        )


class _Reached(Exception):
    pass


def our_seconds(corpus: Path, valid: Tokens, goal: float) -> float:
    """From the start of `train`, with default settings, and with the checks left out."""
    started, checking = time.perf_counter(), 0.0
    from nextword.training.loop import fit

    def measure(learner) -> float:
        def validate() -> dict[str, float]:
            nonlocal checking
            paused = time.perf_counter()
            model = NeuralModel(learner.module, learner.data.vocabulary, learner.device)
            score = perplexity(model.log_probabilities(valid))
            checking += time.perf_counter() - paused
            if score <= goal:
                raise _Reached
            return {}

        every = learner.plan.steps_per_epoch // 10
        learner.plan = replace(learner.plan, validate_every=every, monitor=None)
        learner.validate = validate
        try:
            fit(learner, CPU)
        except _Reached:
            return time.perf_counter() - started - checking
        return float("inf")

    return with_learner("nplm", corpus, {}, CPU, measure)


def plain_seconds(corpus: Path, valid: Tokens, goal: float) -> float:
    started, data = time.perf_counter(), Corpus.open(corpus)
    torch.manual_seed(0)
    model = AdaptiveNplm(len(data.vocabulary))
    every = len(data.split("train")) // 1024 // 10
    for step, _ in enumerate(adaptive_steps(model, data, 1024, CPU.use_torch()), 1):
        if step % every == 0:
            paused = time.perf_counter()
            with torch.no_grad():
                scores = torch.cat(
                    [model.eval()(part) for part in model.windows(valid).split(1024)]
                )
            if perplexity(scores.numpy()) <= goal or paused - started > PATIENCE:
                break
            model.train()
            started += time.perf_counter() - paused
    return paused - started


@benchmark
def time_to_five_gram() -> Iterator[Figure]:
    corpus = wikitext_2()
    five_gram(corpus)
    blocks = list(Tokens.lines(Corpus.open(corpus).split("valid").ids).blocks(1000))[::12]
    edges = np.cumsum([0, *map(len, blocks)])
    valid = Tokens(np.concatenate([block.ids for block in blocks]), edges)
    counts = load_model(open_result(folder(corpus, "ngram")), CPU)
    goal = perplexity(counts.log_probabilities(valid))
    ours, plain = side_by_side(
        lambda: our_seconds(corpus, valid, goal), lambda: plain_seconds(corpus, valid, goal)
    )
    stopped = ", when it was stopped" if plain > PATIENCE else ""
    yield Figure(
        "`nplm`'s time to the 5-gram's validation perplexity, WikiText-2",
        f"{ours / plain:.2f} of a plain loop's ({ours:.0f} s against {plain:.0f} s{stopped})",
        f"perplexity {goal:.0f} on {len(valid):,} tokens spread over the split, checked ten times "
        "an epoch off the clock; the plain loop has the same window, features, hidden units and "
        f"batch, with `AdaptiveLogSoftmaxWithLoss` and AdamW; {medians()}",
        "0.33 or less",
        ours <= plain / 3,
    )


if __name__ == "__main__":
    main()
