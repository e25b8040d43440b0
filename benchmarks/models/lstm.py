"""`lstm` and `transformer`: perplexity, mixtures, adapting, memory, and a plain PyTorch LSTM."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.models.neural import CPU, five_gram, folder, tested, trained
from benchmarks.support import plain_lstm
from benchmarks.support.datasets import calls_in_words_of_novels, novels, wikitext_2
from benchmarks.support.harness import Figure, benchmark, main, nextword, scratch
from benchmarks.support.plain import with_learner
from nextword.base.learner import Learner
from nextword.data.corpus.stored import Corpus
from nextword.training.loop import fit

GOAL = 130


def on_wikitext(kind: str, most: int) -> Figure:
    score, used = trained(wikitext_2(), kind)
    return Figure(
        f"`{kind}`, WikiText-2",
        f"perplexity {score:.1f}, in {used:.1f} processor-minutes",
        "default settings, test split; one run, timed as a whole command over all its threads",
        f"{most} or less, within 20 min of two cores",
        score <= most and used <= 40,
    )


@benchmark
def lstm() -> Iterator[Figure]:
    yield on_wikitext("lstm", 85)


@benchmark
def transformer() -> Iterator[Figure]:
    yield on_wikitext("transformer", 95)


@benchmark
def mixture() -> Iterator[Figure]:
    """Of the models that the benchmarks above have left."""
    corpus = wikitext_2()
    five_gram(corpus)
    members = [folder(corpus, name) for name in ("lstm", "transformer", "ngram")]
    nextword("mix", *members, "--corpus", corpus, "-o", folder(corpus, "best"), "--cache")
    score = tested(corpus, "best")
    yield Figure(
        "`lstm` + `transformer` + 5-gram + caches, WikiText-2",
        f"perplexity {score:.1f}",
        "`mix --cache`, test split. AWD-LSTM scores 65.8 alone and 52.0 with its cache, after 750 "
        "epochs (Merity et al. 2018)",
        "58 or less",
        score <= 58,
    )


class _Reached(Exception):
    pass


@benchmark
def beside_a_plain_lstm() -> Iterator[Figure]:
    corpus, clock = wikitext_2(), time.process_time

    def measure(learner: Learner) -> tuple[float, torch.Tensor]:
        validate, started = learner.validate, clock()

        def check() -> dict[str, float]:
            nonlocal started
            paused, score = clock(), validate()["valid_perplexity"]
            started += clock() - paused
            if score <= GOAL:
                raise _Reached
            return {}

        every, learner.validate = learner.plan.steps_per_epoch // 10, check
        learner.plan = replace(learner.plan, validate_every=every, monitor=None)
        try:
            fit(learner, CPU)
        except _Reached:
            return clock() - started, learner.valid
        raise SystemExit(f"`lstm` never reached {GOAL}.")

    ours, valid = with_learner("lstm", corpus, {}, CPU, measure)
    score, epochs = plain_lstm.perplexity_after(5 * ours, Corpus.open(corpus), valid)
    yield Figure(
        f"`lstm`'s time to a validation perplexity of {GOAL}, WikiText-2",
        f"{ours:.0f} processor-seconds; after five times that, a plain LSTM is at {score:.0f}, "
        f"{epochs:.1f} epochs in",
        f"{len(valid):,} tokens spread over the split, checked ten times an epoch off the clock; "
        f"{plain_lstm.METHOD}; one run each",
        "a fifth of the plain LSTM's",
        score > GOAL,
    )


@benchmark
def adapting() -> Iterator[Figure]:
    source, corpus = novels(), calls_in_words_of_novels()
    base = folder(corpus, "base")
    nextword("train", "lstm", source, "-o", base)
    nextword("train", "lstm", corpus, "-o", folder(corpus, "adapted"), "--from", base)
    afresh, unadapted = trained(corpus, "lstm")[0], tested(corpus, "base")
    adapted = tested(corpus, "adapted")
    gain = 1 - adapted / min(afresh, unadapted)
    yield Figure(
        "`lstm` of the novels, then `--from` on the earnings calls",
        f"{gain:.0%} lower: perplexity {adapted:.1f}, against {afresh:.1f} afresh and "
        f"{unadapted:.1f} unadapted",
        "speech style, the novels' vocabulary, the calls' test split; default settings",
        "15% below the better of the two",
        gain >= 0.15,
    )


def _repeated(times: int) -> Path:
    """The opening lines of WikiText-2 several times over, so that only the length differs."""
    out = scratch() / f"wt2-opening-{times}"
    corpus = Corpus.open(wikitext_2())
    words = [corpus.vocabulary.words[i] for i in corpus.split("train").head(100_000).ids]
    text = " ".join(words).replace("</s>", "\n")
    out.with_suffix(".txt").write_text(text * times)
    options = "--set", "tokenized=true", "--set", "held_out=0", "--vocab", wikitext_2()
    nextword("corpus", out.with_suffix(".txt"), "-o", out, *options)
    return out


@benchmark
def memory() -> Iterator[Figure]:
    settings = ["dim=32", "hidden=32", "batch_size=1024", "samples=255", "max_epochs=1"]
    options = [word for setting in settings for word in ("--set", setting)]
    small, large = (
        nextword("train", "lstm", corpus, "-o", folder(corpus, "lstm"), *options).private_mb
        for corpus in (_repeated(1), _repeated(10))
    )
    yield Figure(
        "`lstm`'s training memory, at ten times the text",
        f"{small:.0f} MB, then {large:.0f} MB",
        "peak private memory of the whole command, on 100,000 and a million tokens, with one "
        "vocabulary and one small network",
        "the same, beside the mapped tokens",
        large <= 1.1 * small,
    )


if __name__ == "__main__":
    main()
