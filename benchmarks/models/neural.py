"""The neural language models against the 5-gram, and against a plain PyTorch loop."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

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
from benchmarks.support.plain import PLAIN, plain_updates, with_learner
from nextword.base.learner import Learner
from nextword.base.tokens import Tokens
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.neural.network import NeuralModel
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.verbs.load import load_model

CPU = Runtime(device="cpu")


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


def our_loop(learner: Learner, every: int, check: Callable[[], dict[str, float]]) -> None:
    learner.plan = replace(learner.plan, validate_every=every, monitor=None)
    learner.validate = check
    fit(learner, CPU)


def plain_loop(learner: Learner, every: int, check: Callable[[], dict[str, float]]) -> None:
    loop = plain_updates(learner, CPU.use_torch(), learner.schedule.learning_rate)
    for update, _ in zip(range(1, learner.plan.steps), loop, strict=False):
        if update % every == 0:
            check()


def seconds_to(goal: float, corpus: Path, valid: Tokens, loop: Callable[..., None]) -> float:
    """Of training `nplm` with default settings, with the checks left out."""

    def measure(learner: Learner) -> float:
        started = time.perf_counter()

        def check() -> dict[str, float]:
            nonlocal started
            paused = time.perf_counter()
            model = NeuralModel(learner.module.eval(), learner.data.vocabulary, learner.device)
            score = perplexity(model.log_probabilities(valid))
            learner.module.train()
            started += time.perf_counter() - paused
            if score <= goal:
                raise _Reached
            return {}

        try:
            loop(learner, learner.plan.steps_per_epoch // 20, check)
        except _Reached:
            return time.perf_counter() - started
        return float("inf")

    return with_learner("nplm", corpus, {}, CPU, measure)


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
        lambda: seconds_to(goal, corpus, valid, our_loop),
        lambda: seconds_to(goal, corpus, valid, plain_loop),
    )
    yield Figure(
        "`nplm`'s time to the 5-gram's validation perplexity, WikiText-2",
        f"{ours / plain:.2f} of a plain loop's ({ours:.0f} s against {plain:.0f} s)",
        f"perplexity {goal:.0f} on {len(valid):,} tokens spread over the split, checked 20 times "
        f"an epoch off the clock; {PLAIN}, at our peak rate; {medians()}",
        "0.33 or less",
        ours <= plain / 3,
    )


if __name__ == "__main__":
    main()
