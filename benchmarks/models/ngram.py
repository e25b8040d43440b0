"""N-gram models beside KenLM: agreement, building, scoring, memory and prediction."""

import filecmp
import random
import re
import shutil
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support import datasets
from benchmarks.support.harness import (
    NEXTWORD,
    Figure,
    Timing,
    benchmark,
    main,
    medians,
    nextword,
    program,
    public_data,
    run,
    scratch,
    side_by_side,
)
from nextword.data.sources.files import open_bytes
from nextword.ngram.arpa.reader import read_arpa
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel
from nextword.verbs.predict import predict

PUBLISHED = {("WikiText-2", 3): 226.05, ("WikiText-2", 5): 220.14}
PUBLISHED |= {("Brown", 3): 203.63, ("Brown", 5): 202.05}


def place(name: str) -> Path:
    (folder := scratch() / "ngram").mkdir(exist_ok=True)
    return folder / name


def fresh(name: str) -> Path:
    """A place with nothing in it, so that no timing includes deleting the last run's output."""
    shutil.rmtree(place(name), ignore_errors=True)
    place(name).unlink(missing_ok=True)
    return place(name)


def small_text(corpus: str, split: str) -> Path:
    """A split of WikiText-2 or Brown. <unk> is written UNK, since lmplz refuses it."""
    (source,) = (public_data() / "text" / corpus.lower()).glob(f"*{split}*")
    with open_bytes(source) as file:
        place(f"{corpus}.{split}").write_bytes(file.read().replace(b"<unk>", b"UNK"))
    return place(f"{corpus}.{split}")


def make_corpus(text: Path, held_out: Path, name: str) -> Timing:
    splits = text, "--valid", held_out, "--test", held_out
    return nextword("corpus", *splits, "--tokenized", "--keep-blank-lines", "-o", fresh(name))


def train(corpus: Path, name: str, *options: object) -> Timing:
    return nextword("train", "ngram", corpus, "-o", fresh(name), *options)


def export(model: str) -> Timing:
    return nextword("export", place(model), "-o", fresh(f"{model}.arpa"))


def lmplz(text: Path, name: str, memory: str, *options: object) -> Timing:
    command = [program("lmplz"), "-o", 5, "-S", memory, "-T", place(""), *options]
    return run([*command, "--text", text, "--arpa", fresh(f"{name}.arpa")])


def build_binary(name: str) -> Timing:
    return run([program("build_binary"), place(f"{name}.arpa"), fresh(f"{name}.probing")])


def large_model() -> Path:
    if not place("large").exists():
        make_corpus(datasets.english_tokens(), datasets.english_tokens("test"), "large-corpus")
        train(place("large-corpus"), "large")
    return place("large")


@benchmark
def perplexity() -> Iterator[Figure]:
    for name, corpus in ("WikiText-2", datasets.wikitext_2()), ("Brown", datasets.brown()):
        for smoothing, order in ("katz", 3), ("kneser-ney", 3), ("kneser-ney", 5):
            train(corpus, "small", "--set", f"order={order}", "--set", f"smoothing={smoothing}")
            scores = nextword("evaluate", place("small"), corpus, "--json").json()
            what = f"{smoothing.title()} {order}-gram on {name}"
            result = f"perplexity {scores['perplexity']:.2f}"
            method = f"`train ngram`, then `evaluate` on {scores['tokens']:,} tokens"
            if smoothing == "katz":
                yield Figure(what, result, method)
            else:
                met = abs(scores["perplexity"] - PUBLISHED[name, order]) <= 0.05
                yield Figure(what, result, method, f"KenLM's {PUBLISHED[name, order]}", met)


@benchmark
def agreement() -> Iterator[Figure]:
    runtime, worst, compared, gaps = Runtime(), 0.0, 0, []
    for name in "WikiText-2", "Brown":
        text, test = small_text(name, "train"), small_text(name, "test")
        make_corpus(text, test, "small-corpus")
        for prune in [0], [0, 0, 1]:
            train(place("small-corpus"), "small", "--set", f"prune={prune}")
            export("small")
            lmplz(text, "small-kenlm", "1G", "--prune", *prune)
            ours = read_arpa(place("small.arpa"), runtime)
            a, b = ours.trie, read_arpa(place("small-kenlm.arpa"), runtime, ours.vocabulary).trie
            assert np.array_equal(a.words & a.word_mask, b.words & b.word_mask)
            assert np.array_equal(a.children & a.child_mask, b.children & b.child_mask)
            errors = np.append(
                a.log10_probabilities - b.log10_probabilities, a.backoffs - b.backoffs
            )
            worst, compared = max(worst, float(np.abs(errors).max())), compared + sum(ours.sizes)
        summary = run([program("query"), "-v", "summary", place("small.arpa")], test).output
        own = nextword("evaluate", place("small"), place("small-corpus"), "--json").json()
        gaps.append(abs(float(re.findall(r"OOVs:\s(\S+)", summary)[0]) - own["perplexity"]))
    yield Figure(
        "Largest difference from lmplz in a log10 probability or back-off",
        f"{worst:.6f}",
        f"all {compared:,} entries of 5-gram ARPA files of WikiText-2 and Brown, pruned and not",
        "0.0001 or less",
        worst <= 1e-4,
    )
    yield Figure(
        "Perplexity of our ARPA file in KenLM's `query`, less our own",
        f"{max(gaps):.4f}",
        "the larger of WikiText-2 and Brown, with the pruned models",
        "the same",
        max(gaps) < 0.01,
    )


def race(
    what: str, text: Path, held_out: Path, name: str, memory: str, targets: tuple[int, int]
) -> Iterator[Figure]:
    corpus, trained, exported, estimated, binary = side_by_side(
        lambda: make_corpus(text, held_out, f"{name}-corpus").seconds,
        lambda: train(place(f"{name}-corpus"), name).seconds,
        lambda: export(name).seconds,
        lambda: lmplz(text, f"{name}-kenlm", memory).seconds,
        lambda: build_binary(f"{name}-kenlm").seconds,
    )
    for arpa in place(f"{name}.arpa"), place(f"{name}-kenlm.arpa"):
        arpa.unlink()
    peer = f"`lmplz -S {memory}`"
    for goal, ours, theirs, commands, target in [
        (
            "an ARPA file",
            [corpus, trained, exported],
            estimated,
            f"`export` against {peer}",
            targets[0],
        ),
        (
            "a model to query",
            [corpus, trained],
            estimated + binary,
            f"against {peer} + `build_binary`",
            targets[1],
        ),
    ]:
        parts = " + ".join(f"{seconds:.1f}" for seconds in ours)
        yield Figure(
            f"5-gram of {what}: text to {goal}",
            f"{theirs / sum(ours):.1f} times as fast: {parts} s against {theirs:.1f} s",
            f"`corpus` + `train` {'+ ' * (len(ours) > 2)}{commands}; {medians()}",
            f"{target} times as fast" if target > 1 else "no slower",
            theirs / sum(ours) >= target,
        )


@benchmark
def building_small() -> Iterator[Figure]:
    texts = small_text("WikiText-2", "train"), small_text("WikiText-2", "test")
    yield from race("WikiText-2", *texts, "small", "1G", (1, 1))


@benchmark
def building() -> Iterator[Figure]:
    texts = datasets.english_tokens(), datasets.english_tokens("test")
    yield from race("19M tokens", *texts, "large", "8G", (2, 4))
    model = open_result(place("large"))
    count = sum(model.details["ngrams"])
    size = model.size / count
    method = f"the whole folder, over its {count:,} n-grams"
    yield Figure(
        "Size of that model", f"{size:.1f} bytes an n-gram", method, "15 or less", size <= 15
    )


def shuffled(lines: list[bytes], name: str) -> Path:
    """Each distinct line once, in an order that leaves neither program anything in its caches."""
    distinct = list(dict.fromkeys(lines))
    random.Random(0).shuffle(distinct)
    place(name).write_bytes(b"".join(distinct))
    return place(name)


def probing(text: Path, name: str) -> Path:
    if not place(f"{name}-kenlm.probing").exists():
        lmplz(text, f"{name}-kenlm", "8G")
        build_binary(f"{name}-kenlm")
        fresh(f"{name}-kenlm.arpa")
    return place(f"{name}-kenlm.probing")


def scoring_race(what: str, model: Path, peer: Path, text: Path) -> Figure:
    command = [*NEXTWORD, "score", model, text, "--json", "--threads", 1]
    ours, theirs = side_by_side(
        lambda: run(command, None, place("out")).seconds,
        lambda: run([program("query"), "-v", "sentence", peer], text, place("out")).seconds,
    )
    return Figure(
        f"Scoring {what}",
        f"{theirs / ours:.2f} times as fast: {ours:.2f} s against {theirs:.2f} s",
        "`score --json` against `query -v sentence` on its probing model; whole commands, one "
        f"thread each; distinct sentences, shuffled; {medians()}",
        "2 times as fast",
        theirs / ours >= 2,
    )


@benchmark
def scoring() -> Iterator[Figure]:
    lines = datasets.english_tokens().read_bytes().splitlines(keepends=True)
    half, middle = place("half.txt"), len(lines) // 2
    if not place("half").exists():
        half.write_bytes(b"".join(lines[:middle]))
        make_corpus(half, datasets.english_tokens("test"), "half-corpus")
        train(place("half-corpus"), "half")
    models = place("half"), probing(half, "half")
    unseen = shuffled(lines[middle:], "unseen.txt")
    yield scoring_race("9M unseen tokens, with a 5-gram of the other 9M", *models, unseen)
    models = large_model(), probing(datasets.english_tokens(), "large")
    yield scoring_race("19M tokens, with their own 5-gram", *models, shuffled(lines, "seen.txt"))
    few = shuffled(datasets.english_tokens("test").read_bytes().splitlines(True), "few.txt")
    yield scoring_race("0.1M unseen tokens, with that model", *models, few)


@benchmark
def memory() -> Iterator[Figure]:
    model, corpus, peaks = large_model(), place("large-corpus"), []

    def bounded() -> float:
        timing = train(corpus, "bounded", "--memory", "500M")
        peaks.append(timing.private_mb)
        return timing.seconds

    tight, free = side_by_side(bounded, lambda: train(corpus, "large").seconds)
    files = [path.name for path in model.iterdir()]
    same = filecmp.cmpfiles(model, place("bounded"), files, shallow=False)[0] == files
    fresh("bounded")
    yield Figure(
        "5-gram of 19M tokens with `--memory 500M`",
        f"{max(peaks):.0f} MB, {'the same' if same else 'other'} bytes, "
        f"{tight:.1f} s against {free:.1f} s",
        f"peak private memory of `train`, and its time against a run with no budget; {medians()}",
        "under 600 MB, the same model, at most twice as long",
        max(peaks) < 600 and same and tight <= 2 * free,
    )


@benchmark
def scale() -> Iterator[Figure]:
    large_model()
    if not place("huge-corpus").exists():
        make_corpus(datasets.growing_tokens(8), datasets.english_tokens("test"), "huge-corpus")
    names = "large-corpus", "huge-corpus"
    small, large = (train(place(name), "bounded", "--memory", "500M") for name in names)
    few, many = (len(open_result(place(name)).array("train")) for name in names)
    model = open_result(place("bounded"))
    fresh("bounded")
    growth = large.seconds / many / (small.seconds / few)
    yield Figure(
        f"5-gram of {many / 1e6:.0f}M tokens with `--memory 500M`",
        f"{large.seconds:.0f} s, {growth:.2f} times the time a token of {few / 1e6:.1f}M; "
        f"{large.private_mb:.0f} MB; {sum(model.details['ngrams']) / 1e6:.0f}M n-grams "
        f"in {model.size / 1e9:.1f} GB",
        "`train` on eight copies of the text with a growing vocabulary; one run each",
        "about linear, under 600 MB",
        growth < 1.5 and large.private_mb < 600,
    )


@benchmark
def prediction() -> Iterator[Figure]:
    model = large_model()
    (cold,) = side_by_side(lambda: nextword("predict", model, "It is one of the").seconds)
    method = f"the 5-gram of 19M tokens; {medians()}"
    yield Figure(
        "`predict` with an n-gram, from a cold start",
        f"{cold:.2f} s",
        method,
        "under 1 s",
        cold < 1,
    )

    def milliseconds(text: str) -> float:
        started = time.perf_counter()
        top_ten(text)
        return 1000 * (time.perf_counter() - started)

    top_ten = partial(predict, WordModel.open(model, Runtime()), k=10)
    lines = [
        line.split() for line in datasets.english_tokens("test").read_text().splitlines()[:100]
    ]
    times = [milliseconds(" ".join(line[:i])) for line in lines for i in range(len(line))]
    median, slow = statistics.median(times), np.percentile(times, 99)
    yield Figure(
        "Top 10 words from a loaded n-gram",
        f"{median:.2f} ms; {slow:.2f} ms at the 99th percentile",
        f"the same model, at {len(times):,} places in held-out text, tokenizing included",
        "under 1 ms",
        bool(slow < 1),
    )


if __name__ == "__main__":
    main()
