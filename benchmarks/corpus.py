"""`nextword corpus`: words a second, gensim's WikiCorpus, growth with the text, and leaks."""

import random
import re
import shutil
import sys
from collections.abc import Iterator
from itertools import pairwise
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
from nextword.base.tokens import Ids, Tokens
from nextword.data.corpus.stored import Corpus

# An empty dictionary stops WikiCorpus from reading the dump twice.
WIKICORPUS = """
import sys
from gensim.corpora import WikiCorpus
print(sum(map(len, WikiCorpus(sys.argv[1], dictionary={}, processes=2).get_texts())))
"""
COPIES = 8
FILES = 10_000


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
def small_files() -> Iterator[Figure]:
    folder = scratch() / "paragraphs"
    if not folder.exists():
        folder.mkdir()
        paragraphs = re.findall(r"(?m)^[^<\n].{100,}\n", english_articles().read_text())
        for number, paragraph in enumerate(paragraphs[:FILES]):
            (folder / f"{number}.txt").write_text(paragraph)
    (seconds,) = side_by_side(lambda: corpus(folder).seconds)
    yield Figure(
        f"Corpus from {FILES:,} files of one paragraph",
        f"{seconds:.1f} s",
        f"raw English; the whole command, two threads, {medians()}",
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


@benchmark
def leaks() -> Iterator[Figure]:
    for share in (0.02, 0.1, 0.25):
        sentences, phrases = _in_training(_drafts(share))
        yield Figure(
            f"Test text in training: three drafts of 100 articles, {share:.0%} of words changed",
            f"{sentences:.1%} of sentences, {phrases:.1%} of 6-grams",
            "each draft has its own title and its own changes to the lower-case words; equal ids "
            "are counted, so all unknown words are equal",
            "under 5% of sentences",
            sentences < 0.05,
        )
    sentences, phrases = _in_training(public_data() / "wikipedia/uk-sample.xml.bz2")
    yield Figure(
        "Test text in training: the Ukrainian sample",
        f"{sentences:.1%} of sentences, {phrases:.1%} of 6-grams",
        "many of its articles follow templates; counted as above",
    )


@benchmark
def stability() -> Iterator[Figure]:
    articles = re.findall(r"<doc .*?</doc>\n", english_articles().read_text(), re.DOTALL)
    text, words = scratch() / "some-articles.txt", scratch() / "some-words.txt"
    text.write_text("".join(articles[:1000]))
    first = _built(text)
    before = _sentences(first.split("test").ids)
    words.write_bytes(first.vocabulary.lines)
    text.write_text("".join(articles[:2000]))
    after = _sentences(_built(text, "--vocab", words).split("test").ids)
    yield Figure(
        "Test sentences that stay in the test when the articles are doubled",
        f"{_share_in(after, before):.1%}",
        f"{len(before):,} sentences; 1,000 English articles, then 2,000",
    )


def _drafts(share: float) -> Path:
    articles = re.findall(r"<doc .*?>(.*?)</doc>", english_articles().read_text(), re.DOTALL)
    articles = [article for article in articles if 3000 < len(article) < 15_000][:100]
    folder, chance = scratch() / "drafts", random.Random(0)
    folder.mkdir(exist_ok=True)
    for number, article in enumerate(articles * 3):
        words = re.findall("[a-z]+", article)
        parts = re.split(r"\b([a-z]+)\b", article)
        parts[1::2] = [chance.choice(words) if chance.random() < share else w for w in parts[1::2]]
        (folder / f"{number}.txt").write_text(f"Draft {number}\n{''.join(parts)}")
    return folder


def _built(text: Path, *flags: object) -> Corpus:
    nextword("corpus", text, "-o", scratch() / "dealt-corpus", *flags)
    return Corpus.open(scratch() / "dealt-corpus")


def _sentences(ids: Ids) -> list[tuple[int, ...]]:
    return [tuple(ids[a:b].tolist()) for a, b in pairwise(Tokens.lines(ids).documents)]


def _in_training(text: Path) -> tuple[float, float]:
    """The shares of the test's sentences, and of its 6-grams, that the training split holds."""
    built = _built(text)
    sentences = [_sentences(built.split(name).ids) for name in ("train", "test")]
    phrases = [[s[at : at + 6] for s in own for at in range(len(s) - 5)] for own in sentences]
    return _share_in(*sentences), _share_in(*phrases)


def _share_in(known: list[tuple[int, ...]], items: list[tuple[int, ...]]) -> float:
    return sum(map(set(known).__contains__, items)) / len(items)


if __name__ == "__main__":
    main()
