"""`nextword corpus`: words a second, gensim's WikiCorpus, and growth with the size of the text."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.datasets import english_articles, english_tokens, growing_tokens
from benchmarks.support.harness import (
    Figure,
    Timing,
    benchmark,
    main,
    medians,
    nextword,
    public_data,
    run,
    scratch,
    side_by_side,
)

# An empty dictionary stops WikiCorpus from reading the dump twice.
WIKICORPUS = """
import sys
from gensim.corpora import WikiCorpus
print(sum(map(len, WikiCorpus(sys.argv[1], dictionary={}, processes=2).get_texts())))
"""
COPIES = 8


def corpus(text: Path, *flags: str) -> Timing:
    out = scratch() / "timed-corpus"
    timing = nextword("corpus", text, "-o", out, "--threads", 2, "--json", *flags)
    shutil.rmtree(out)
    return timing


def millions_of_words(path: Path) -> float:
    with path.open("rb") as file:
        return sum(len(line.split()) for line in file) / 1e6


@benchmark
def speed() -> Iterator[Figure]:
    for what, text, flags, target in [
        ("raw English", english_articles(), [], 2),
        ("raw English, speech style", english_articles(), ["--style", "speech"], 2),
        ("tokenized text", english_tokens(), ["--tokenized"], 8),
    ]:
        words = millions_of_words(text)
        (seconds,) = side_by_side(lambda text=text, flags=flags: corpus(text, *flags).seconds)
        yield Figure(
            f"Corpus from {what}",
            f"{words / seconds:.1f}M words/s",
            f"{words:.1f}M words in {seconds:.2f} s; the whole command, two threads, {medians()}",
            f"{target}M words/s",
            words / seconds >= target,
        )
    chinese = corpus(public_data() / "text/zhwiki-extracted.txt.bz2")
    tokens = chinese.json()["tokens"] / 1e6
    yield Figure(
        "Corpus from raw Chinese",
        f"{tokens / chinese.seconds:.1f}M tokens/s",
        f"{tokens:.1f}M tokens from .bz2 in {chinese.seconds:.2f} s; the whole command, one run",
    )


@benchmark
def wikicorpus() -> Iterator[Figure]:
    dump = public_data() / "wikipedia/en-sample.xml.bz2"
    ours, gensim = side_by_side(
        lambda: corpus(dump).seconds, lambda: run([sys.executable, "-c", WIKICORPUS, dump]).seconds
    )
    yield Figure(
        "Dump to tokens, against gensim's WikiCorpus",
        f"{gensim / ours:.1f} times as fast",
        f"19 MB of XML from .bz2: {ours:.2f} s to a finished corpus, against {gensim:.2f} s for "
        f"tokens that are only counted; whole commands, two workers each, {medians()}",
        "no slower",
        ours <= gensim,
    )


@benchmark
def scaling() -> Iterator[Figure]:
    for what, flags in [("tokenized text", ["--tokenized"]), ("raw text", [])]:
        small, large = (
            corpus(text, "--memory", "500M", *flags)
            for text in (english_tokens(), growing_tokens(COPIES))
        )
        card = large.json()
        size = card["tokens"] / small.json()["tokens"]
        time = large.seconds / small.seconds
        yield Figure(
            f"Corpus from {size:.1f} times as much {what}, with --memory 500M",
            f"{time:.1f} times as long, in {large.private_mb:.0f} MB",
            f"{card['tokens'] / 1e6:.0f}M tokens and {card['vocabulary'] / 1e6:.2f}M "
            f"words in {large.seconds:.1f} s, against {small.seconds:.1f} s and "
            f"{small.private_mb:.0f} MB; peak private memory; one run each",
            "about linear, within the budget",
            time <= 1.25 * size and large.private_mb <= 500,
        )


if __name__ == "__main__":
    main()
