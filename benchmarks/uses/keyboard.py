"""An open vocabulary and a keyboard: bits a byte, keystrokes saved, and the wait for a word."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import in_units
from benchmarks.support.harness import Figure, benchmark, main, nextword, scratch
from nextword.api.model import Model, load
from nextword.data.corpus.stored import Corpus
from nextword.uses.keyboard.lexicon import has_letter

TEXTS = {"uk": "the Ukrainian sample", "novels": "the novels"}
NAMES = {
    "trigram": "word trigram",
    "5-gram": "word 5-gram",
    "subword-5-gram": "subword 5-gram",
    "subword-cache": "subword 5-gram with caches",
    "subword-lstm": "subword `lstm`",
    "subword-mix": "subword `lstm` and 5-gram, mixed with caches",
}
MEMBERS = {"subword-cache": ["subword-5-gram"], "subword-mix": ["subword-lstm", "subword-5-gram"]}
TYPED_TOKENS = 500


def model(text: str, name: str) -> Path:
    """A model with default settings, trained once."""
    out = scratch() / f"{text}-{name}"
    corpus = in_units(text, "subwords" if name.startswith("subword") else "words")
    if out.exists():
        return out
    if name in MEMBERS:
        members = [model(text, member) for member in MEMBERS[name]]
        nextword("mix", *members, "--cache", "--corpus", corpus, "-o", out)
    else:
        order = ("--set", "order=3") if name == "trigram" else ()
        nextword("train", "lstm" if name.endswith("lstm") else "ngram", corpus, "-o", out, *order)
    return out


def evaluated(text: str, name: str, *options: str) -> dict[str, float]:
    return nextword(
        "evaluate", model(text, name), in_units(text, "words"), "--json", *options
    ).json()


def documents(text: str, split: str = "test") -> Iterator[list[str]]:
    """The words of each document, with a line end after each sentence."""
    corpus = Corpus.open(in_units(text, "words"))
    block = corpus.words(split)
    spellings = np.array(["\n", *block.words.decode().split("\n")], object)
    return map(list, np.split(spellings[block.numbers], corpus.split(split).documents[1:-1]))


def typist(loaded: Model, texts: list[list[str]]) -> tuple[float, list[float]]:
    """The keystrokes that a `Keyboard` saves, and the seconds that it takes after each."""
    keyboard, taps, letters, waits = loaded.keyboard(), 0, 0, []
    for words in texts:
        for word in words:
            before = keyboard.text
            for typed in range(len(word) if has_letter(word) else 1):
                started = time.perf_counter()
                keyboard.text = before + word[:typed]
                offered = keyboard.suggest()
                waits.append(time.perf_counter() - started)
                if word in offered or not has_letter(word):
                    break
                taps += 1
            taps, letters = taps + has_letter(word), letters + has_letter(word) * (len(word) + 1)
            keyboard.text = f"{before}{word} "
        keyboard.finish()
    return 1 - taps / letters, waits


def opening(text: str, tokens: int, split: str = "test") -> list[list[str]]:
    """The first documents of a split, cut off after so many tokens in all."""
    kept = []
    for words in documents(text, split):
        kept.append(words[: tokens - sum(map(len, kept))])
    return list(filter(None, kept))


def milliseconds(waits: list[float]) -> tuple[float, float]:
    """The median and the 95th percentile."""
    median, high = np.percentile(waits, [50, 95]) * 1000
    return median, high


def seconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


@benchmark
def bits_a_byte() -> Iterator[Figure]:
    words = evaluated("uk", "5-gram")["bits_per_byte"]
    for name in ("subword-5-gram", "subword-lstm"):
        bits, aimed = evaluated("uk", name)["bits_per_byte"], name == "subword-lstm"
        yield Figure(
            f"Bits a byte on the Ukrainian sample: {NAMES[name]}",
            f"{bits:.3f}, {1 - bits / words:.1%} below the word 5-gram's {words:.3f}",
            "Default settings, test split. The word model pays for spelling its unknown words.",
            "12% below" if aimed else "",
            bits <= 0.88 * words if aimed else None,
        )


def keystrokes(text: str) -> Iterator[Figure]:
    trigram = evaluated(text, "trigram", "--typing")["keystrokes_saved"]
    for name in ("subword-5-gram", "subword-cache", "subword-mix"):
        saved, aimed = evaluated(text, name, "--typing")["keystrokes_saved"], name == "subword-mix"
        yield Figure(
            f"Keystrokes saved on {TEXTS[text]}: {NAMES[name]}",
            f"{saved:.1%}, and the word trigram {trigram:.1%}",
            "`evaluate --typing` on the test split; default settings, written style.",
            "5 points above" if aimed else "",
            saved >= trigram + 0.05 if aimed else None,
        )


@benchmark
def ukrainian_keystrokes() -> Iterator[Figure]:
    return keystrokes("uk")


@benchmark
def english_keystrokes() -> Iterator[Figure]:
    return keystrokes("novels")


@benchmark
def learning_keyboard() -> Iterator[Figure]:
    for name in ("trigram", "subword-lstm", "subword-mix"):
        loaded = load(model("uk", name), threads=1, device="cpu")
        typist(loaded, opening("uk", 50, "valid"))
        saved, waits = typist(loaded, opening("uk", TYPED_TOKENS))
        (median, high), aimed = milliseconds(waits), name == "subword-mix"
        yield Figure(
            f"A `Keyboard` that learns: {NAMES[name]}",
            f"{median:.1f} ms a keystroke, and {high:.1f} at the 95th percentile; "
            f"{saved:.1%} of keystrokes saved",
            f"One thread. It types the first {TYPED_TOKENS:,} tokens of the Ukrainian test split.",
            "under 10 ms at the 95th percentile" if aimed else "",
            high < 10 if aimed else None,
        )


@benchmark
def top_ten() -> Iterator[Figure]:
    loaded = load(model("uk", "subword-lstm"), threads=1, device="cpu")
    lines = (line.split() for words in documents("uk") for line in " ".join(words).split("\n"))
    prompts = [" ".join(words[: len(words) // 2]) for words in islice(filter(None, lines), 201)]
    median, high = milliseconds([seconds(loaded.predict, prompt) for prompt in prompts][1:])
    yield Figure(
        "The top ten whole words from a loaded subword `lstm`",
        f"{median:.1f} ms, and {high:.1f} at the 95th percentile",
        "`predict` on one thread, after the first half of each of 200 Ukrainian test sentences.",
        "under 10 ms",
        median < 10,
    )


if __name__ == "__main__":
    main()
