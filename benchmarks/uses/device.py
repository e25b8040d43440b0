"""One file for a device: merging, pruning and distilling, beside lmplz and IRSTLM.

Every perplexity is KenLM's, of an exported file. `NEXTWORD_DECODERS` names a Python that has
`pocketsphinx` and `kaldilm`, if this one has not.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.models.ngram import fresh, lmplz, place, small_text
from benchmarks.support import datasets
from benchmarks.support.harness import (
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    program,
    run,
    scratch,
    side_by_side,
)
from nextword.data.corpus.stored import Corpus
from nextword.ngram.arpa.unknown import recorded_charge
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel

_LOAD = """
import sys, kaldilm, pocketsphinx
pocketsphinx.NGramModel.readfile(sys.argv[1]).prob(["the"])
kaldilm.arpa2fst(sys.argv[1], "/dev/null", disambig_symbol="#0")
"""


def model(corpus: Path, order: int = 5) -> Path:
    if not (out := place(f"{corpus.name}-{order}")).exists():
        nextword("train", "ngram", corpus, "--set", f"order={order}", "-o", out)
    return out


def exported(folder: Path) -> Path:
    nextword("export", folder, "-o", out := fresh(f"{folder.name}.arpa"))
    return out


def loaded_by_decoders(arpa: Path) -> Path:
    run([os.environ.get("NEXTWORD_DECODERS", sys.executable), "-c", _LOAD, arpa])
    return arpa


def count_of(arpa: Path) -> int:
    with arpa.open("rb") as file:
        return sum(map(int, re.findall(rb"ngram\s+\d+=\s*(\d+)", file.read(500))))


def perplexity(arpa: Path, corpus: Path, unknown: str = "<unk>") -> float:
    """On the test split, by KenLM's `query`. What an export took from `<unk>` is given back."""
    stored = Corpus.open(corpus)
    words = np.array([unknown, "\n", *stored.vocabulary.words[2:]])[stored.split("test").ids]
    place("device.txt").write_text(" ".join(words).replace("\n ", "\n"))
    summary = run([program("query"), "-v", "summary", arpa], place("device.txt")).output
    found, _, unknowns, tokens = map(float, re.findall(r"(?:OOVs|Tokens):\s(\S+)", summary))
    with arpa.open("rb") as file:
        return found / 10 ** ((recorded_charge(file.readline()) or 0) * unknowns / tokens)


@benchmark
def merging() -> Iterator[Figure]:
    calls = datasets.earnings_calls()
    members = model(datasets.english_speech(), 4), model(calls, 4)
    nextword("merge", *members, "--corpus", calls, "-o", merged := fresh("merged"))
    ours = perplexity(exported(merged), calls)
    # A mixture needs one vocabulary: merging with next to no weight only widens it.
    nextword("merge", *members, "--weights", 1, 1e-9, "-o", wide := fresh("wide"), "--json")
    nextword("mix", wide, members[1], "--corpus", calls, "-o", fresh("live"))
    live = nextword("evaluate", place("live"), calls, "--json").json()["perplexity"]
    method = "4-grams of the 16M-word text and of the earnings calls; test split of the calls"
    result = f"perplexity {ours:.1f}, against {live:.1f} for `mix`"
    yield Figure("`merge`", result, method, "within 3% of `mix`", ours <= 1.03 * live)

    opened, ids = WordModel.open(merged, Runtime()).model, Corpus.open(calls).split("test").ids
    states = (opened.read(ids[:end]) for end in range(2000))
    error = max(abs(float(opened.distribution(state).sum()) - 1) for state in states)
    what = "Largest error in the sum of a merged model's probabilities"
    yield Figure(what, f"{error:.1g}", "after 2,000 test contexts", "0.0001 or less", error <= 1e-4)

    for size, source in (20, merged), (2, place("device-20")):
        nextword("prune", source, "--size", f"{size}M", "-o", small := fresh(f"device-{size}"))
        arpa = loaded_by_decoders(exported(small))
        share = arpa.stat().st_size / (size * 10**6)
        yield Figure(
            f"Then `prune --size {size}M`",
            f"{share:.2%} of the size; perplexity {perplexity(arpa, calls):.1f}",
            "pocketsphinx and kaldilm load the file",
            "95% to 100%",
            0.95 <= share <= 1,
        )


@benchmark
def merging_speed() -> Iterator[Figure]:
    return map(beside_interpolate_lm, (3, 5))


def beside_interpolate_lm(order: int) -> Figure:
    corpus = datasets.wikitext_2()
    files = [exported(model(corpus, order)), exported(model(datasets.brown(), order))]
    place("members").write_text("LMINTERPOLATION 2\n" + "".join(f"0.5 {f}\n" for f in files))
    text = small_text("WikiText-2", "valid").read_text().replace("UNK", "<unk>").splitlines()
    place("valid.txt").write_text("".join(f"<s> {line} </s>\n" for line in text))
    learn = [program("interpolate-lm"), place("members"), f"--learn={place('valid.txt')}"]
    merge = partial(nextword, "merge", *files, "--corpus", corpus, "-o")
    ours, theirs = side_by_side(
        lambda: merge(fresh("merged")).seconds, lambda: run([*learn, fresh("weights")]).seconds
    )
    millions = sum(map(count_of, files)) / 1e6
    return Figure(
        f"`merge` of {millions:.0f}M n-grams beside IRSTLM's `interpolate-lm --learn`",
        f"{theirs / ours:.1f} times as fast: {ours:.1f} s against {theirs:.1f} s",
        f"{order}-gram ARPA files of WikiText-2 and Brown. Both fit weights on WikiText-2's "
        f"validation split, and only `merge` then builds a model; {medians()}",
        "2 times",
        theirs >= 2 * ours,
    )


@benchmark
def scale() -> Iterator[Figure]:
    calls, rows = datasets.earnings_calls(), []
    for order in 3, 4:
        members = model(datasets.english_speech(), order), model(calls, order)
        options = "--memory", "400M", "--json", "-o"
        merge = nextword("merge", *members, "--corpus", calls, *options, fresh("merged"))
        prune = nextword("prune", place("merged"), "--size", "20M", *options, fresh("device"))
        rows.append((sum(merge.json()["ngrams"]) / 1e6, merge, prune))
    for verb, column in ("merge", 1), ("prune", 2):
        (few, first), (many, second) = ((row[0], row[column]) for row in rows)
        growth, peak = second.cpu_seconds / first.cpu_seconds, second.private_mb
        yield Figure(
            f"`{verb} --memory 400M`, of {few:.0f}M and of {many:.0f}M n-grams",
            f"{first.cpu_seconds:.1f} and {second.cpu_seconds:.1f} processor-seconds; "
            f"{peak:.0f} MB",
            "the 16M-word text with the earnings calls, at orders 3 and 4; the peak of anonymous "
            "memory; one run each",
            "linear, and within the budget",
            growth <= 1.25 * many / few and peak <= 400,
        )


def by_irstlm(arpa: Path, count: int) -> Path:
    """`prune-lm` takes a threshold. Find one that leaves `count` n-grams, or up to half more."""
    threshold, out = 0.1 / count, place("irstlm.arpa")
    for _ in range(6):
        run([program("prune-lm"), f"--threshold={threshold:.12f}", arpa, fresh(out.name)])
        if count <= (found := count_of(out)) < 1.5 * count:
            break
        threshold *= found / (1.15 * count)
    return out


def pruning(name: str, corpus: Path, text: Path) -> Iterator[Figure]:
    whole = exported(model(corpus))  # lmplz's entries, in the order that IRSTLM needs
    for thresholds in "0 0 1", "0 2 3":
        lmplz(text, "counted", "1G", "--prune", *thresholds.split())
        count = count_of(place("counted.arpa"))
        nextword("prune", model(corpus), "--ngrams", count, "-o", fresh("pruned"))
        ours = perplexity(loaded_by_decoders(exported(place("pruned"))), corpus)
        counted = perplexity(place("counted.arpa"), corpus, "UNK")
        peer = by_irstlm(whole, count)
        irstlm = perplexity(peer, corpus)
        yield Figure(
            f"`prune` of {name} to the {count:,} n-grams of `lmplz --prune {thresholds}`",
            f"perplexity {ours:.1f}, against {counted:.1f} ({ours / counted - 1:+.1%}); "
            f"`prune-lm` has {irstlm:.1f} with {count_of(peer):,}",
            "Kneser-Ney 5-grams, test split; pocketsphinx and kaldilm load our file",
            "3% below lmplz, and below IRSTLM",
            ours <= 0.97 * counted and ours < irstlm,
        )


@benchmark
def pruning_wikitext() -> Iterator[Figure]:
    return pruning("WikiText-2", datasets.wikitext_2(), small_text("WikiText-2", "train"))


@benchmark
def pruning_articles() -> Iterator[Figure]:
    return pruning("the 16M-word text", datasets.english_speech(), datasets.english_speech_text())


@benchmark
def distilling() -> Iterator[Figure]:
    corpus, teacher = datasets.wikitext_2(), scratch() / "neural-wt2-lstm"
    if not teacher.exists():
        nextword("train", "lstm", corpus, "-o", teacher)
    whole = count_of(exported(model(corpus)))
    for count in whole, whole // 10:
        nextword("prune", model(corpus), "--ngrams", count, "-o", fresh("pruned"))
        counted = perplexity(exported(place("pruned")), corpus)
        timing = nextword("distill", teacher, corpus, "--ngrams", count, "-o", fresh("student"))
        ours = perplexity(loaded_by_decoders(exported(place("student"))), corpus)
        yield Figure(
            f"`distill` of WikiText-2's `lstm` to {count:,} n-grams",
            f"perplexity {ours:.1f}, against the 5-gram's {counted:.1f} at that size; "
            f"{timing.cpu_seconds / 60:.1f} processor-minutes",
            "default settings, test split; pocketsphinx and kaldilm load the file",
            "10% below, within 20 min",
            ours <= 0.9 * counted and timing.seconds <= 1200,
        )


if __name__ == "__main__":
    main()
