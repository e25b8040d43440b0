"""What a misspelling does to a sentence's score, here and in KenLM on our export."""

import json
import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.support import datasets
from benchmarks.support.harness import Figure, benchmark, main, nextword, program, run, scratch
from nextword.data.corpus.stored import Corpus

SENTENCES = 2000


def misspell(word: str, rng: random.Random) -> str:
    """One letter swapped with the next, dropped, doubled or replaced."""
    while True:
        at = rng.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        swapped = head + tail[0] + letter + tail[1:]
        others = (head + new + tail for new in ("", 2 * letter, rng.choice(string.ascii_lowercase)))
        if (wrong := rng.choice([swapped, *others])) != word:
            return wrong


def pairs(corpus: Corpus) -> list[str]:
    """Test sentences with no unknown word, each followed by a copy with one word misspelt."""
    rng, words, lines = random.Random(0), corpus.vocabulary.words, []
    for sentence in " ".join(words[i] for i in corpus.split("test").ids).split("</s>"):
        tokens = sentence.split()
        places = [at for at, token in enumerate(tokens) if token.isalpha() and len(token) > 3]
        if places and "<unk>" not in tokens:
            at = rng.choice(places)
            lines += [tokens, [*tokens[:at], misspell(tokens[at], rng), *tokens[at + 1 :]]]
    return [" ".join(tokens) for tokens in lines[: 2 * SENTENCES]]


def trial(name: str, corpus: Path) -> Iterator[Figure]:
    model, arpa, text = (scratch() / f"spelling{suffix}" for suffix in ("", ".arpa", ".txt"))
    text.write_text("\n".join(pairs(Corpus.open(corpus))) + "\n")
    nextword("train", "ngram", corpus, "-o", model, "--set", "order=3")
    nextword("export", model, "-o", arpa)
    rows = map(json.loads, nextword("score", model, text, "--json").output.splitlines())
    theirs = run([program("query"), "-v", "sentence", arpa], text).output
    for scorer, scores in {
        "`score`": [row["log10_probability"] for row in rows],
        "KenLM on our export": list(map(float, re.findall(r"Total: (\S+)", theirs))),
    }.items():
        lowered = np.less(scores[1::2], scores[::2])
        yield Figure(
            f"A misspelling lowers the score, in {scorer}: {name}",
            f"in {lowered.mean():.1%} of {len(lowered):,} sentences",
            "a 3-gram of raw text; test sentences of known words, one of which has a letter "
            "swapped, dropped, doubled or replaced",
            "95%",
            bool(lowered.mean() >= 0.95),
        )


@benchmark
def misspellings() -> Iterator[Figure]:
    yield from trial("541 articles", datasets.english_sample())
    yield from trial("16M words", datasets.english_written())


if __name__ == "__main__":
    main()
