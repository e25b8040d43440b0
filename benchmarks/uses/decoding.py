"""`decode` on wav2vec2's frames, beside pyctcdecode and flashlight-text.

`NEXTWORD_SPEECH_PYTHON` names a Python that has those two, and KenLM's `build_binary` is on the
PATH. Each set is cut into its first and second halves. A half is scored with the weights that
suit the other.
"""

import hashlib
import json
import os
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

import nextword as api
from benchmarks.support.datasets import english_articles, english_speech
from benchmarks.support.harness import (
    REPEATS,
    Figure,
    benchmark,
    main,
    medians,
    nextword,
    program,
    public_data,
    run,
    scratch,
)
from benchmarks.uses.speech import speech_mixture, speech_model
from nextword.data.sources.archives import unpack
from nextword.metrics.bootstrap import ratio_interval
from nextword.metrics.word_errors import word_errors
from nextword.uses.speech.ctc.frames import Emissions
from nextword.uses.speech.weights import Weights

SETS = ("earnings_dev", "librispeech_dev")
HALVES = (slice(0, 50), slice(50, 100))
GRID = [(weight, bonus) for weight in (0.3, 0.5, 0.7, 0.9) for bonus in (0, 1, 2)]
BEAMS = (2, 4, 6, 8, 12, 16, 24, 50, 100)
FRAME_SECONDS = 0.02
LISTED = 50
FOUR_GRAM = "One ARPA file: a 4-gram of the 16M-word text and the earnings calls, 136,000 words."


def built(name: str, *command: object) -> Path:
    """What a command writes, once."""
    if not (scratch() / name).exists():
        nextword(*command, "-o", scratch() / name)
    return scratch() / name


def calls_text() -> Path:
    return public_data() / "text/earnings-calls.txt.xz"


def four_gram() -> Path:
    style = "--style", "speech", "--language", "en", "--set", "held_out=0"
    corpus = built("en16-and-calls", "corpus", english_articles(), calls_text(), *style)
    return built("en16-and-calls-4", "train", "ngram", corpus, "--set", "order=4")


def arpa() -> Path:
    return built("en16-and-calls-4.arpa", "export", four_gram())


@cache
def loaded(path: Path) -> api.Model:
    return api.load(path, threads=1)


@cache
def emissions(name: str) -> Emissions:
    if not (scratch() / "emissions").exists():
        unpack(public_data() / "speech/wav2vec2-emissions.tar.xz", scratch() / "emissions")
    return Emissions.open(scratch() / "emissions" / name)


def half(name: str, number: int) -> Path:
    whole, folder = emissions(name), scratch() / "emissions" / f"{name}-{number}"
    folder.mkdir(exist_ok=True)
    for file in (*whole.files[HALVES[number]], whole.labels_file, whole.path / "ref.txt"):
        shutil.copy(file, folder)
    return folder


def errors_of(name: str, texts: Sequence[str]) -> np.ndarray:
    return word_errors(texts, emissions(name).references)


def rate(name: str, errors: np.ndarray) -> str:
    words = np.array([len(reference.split()) for reference in emissions(name).references])
    low, high = ratio_interval(errors, words)
    return f"{errors.sum() / words.sum():.1%} ({100 * low:.1f} to {100 * high:.1f})"


def peer_runs(peer: str, name: str, settings: list[tuple]) -> list[dict]:
    binary = arpa().with_suffix(".klm")
    if not binary.exists():
        run([program("build_binary"), arpa(), binary])
    script = Path(__file__).parents[1] / "support/ctc_peers.py"
    inputs = binary, four_gram() / "vocabulary.txt", emissions(name).path, json.dumps(settings)
    output = run([os.environ["NEXTWORD_SPEECH_PYTHON"], script, peer, *inputs]).output
    return [json.loads(line) for line in output.splitlines()]


def peer_errors(peer: str, name: str, settings: list[tuple]) -> np.ndarray:
    """(settings, utterances). Transcripts are kept between runs."""
    key = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]
    kept = scratch() / "emissions" / f"{peer}-{name}-{key}.json"
    if not kept.exists():
        kept.write_text(json.dumps([each["texts"] for each in peer_runs(peer, name, settings)]))
    return np.array([errors_of(name, texts) for texts in json.loads(kept.read_text())])


def peer_grid(peer: str, name: str) -> np.ndarray:
    beam = 100 if peer == "pyctcdecode" else 24
    return peer_errors(peer, name, [(*weights, beam) for weights in GRID])


def pyctcdecode_crossed(name: str) -> np.ndarray:
    grid = peer_grid("pyctcdecode", name)
    pairs = zip(HALVES, HALVES[::-1], strict=True)
    return np.concatenate([grid[grid[:, other].sum(1).argmin(), own] for own, other in pairs])


def crossed(model: api.Model, name: str) -> np.ndarray:
    results = [model.decode(half(name, n), tune=half(name, 1 - n)) for n in (0, 1)]
    return errors_of(name, [text for each in results for text in each["transcripts"].values()])


def transcribed(model: api.Model, name: str, repeats: int = 1, **options) -> tuple[list, float]:
    """The texts, and the median seconds from arrays in memory, with the decoder made."""
    decoder = model.decoder(emissions(name).labels_file, **options)
    arrays, seconds = [np.load(file) for file in emissions(name).files], []
    decoder.decode(arrays[0])
    for _ in range(repeats):
        started = time.perf_counter()
        texts = [decoder.decode(array).text for array in arrays]
        seconds.append(time.perf_counter() - started)
    return texts, statistics.median(seconds)


@benchmark
def accuracy() -> Iterator[Figure]:
    for name in SETS:
        ours, theirs = crossed(loaded(arpa()), name), pyctcdecode_crossed(name)
        plain = errors_of(name, transcribed(loaded(arpa()), name)[0])
        yield Figure(
            f"Word errors on `{name}`",
            f"{rate(name, ours)}; pyctcdecode {rate(name, theirs)}; its excess "
            f"{rate(name, theirs - ours)}. Without `--tune` {rate(name, plain)}",
            f"{FOUR_GRAM} Tuned on one half and scored on the other, both ways; pyctcdecode at "
            "beam 100, over 12 pairs of weights. 95% bootstrap intervals. Our default weights "
            "were chosen with both sets in view.",
            "no more than pyctcdecode",
            bool(ours.sum() <= theirs.sum()),
        )


@benchmark
def speed() -> Iterator[Figure]:
    model = loaded(arpa())
    for name in SETS:
        totals = {peer: peer_grid(peer, name).sum(1) for peer in ("pyctcdecode", "flashlight")}
        best = {peer: GRID[own.argmin()] for peer, own in totals.items()}
        goal, folder = totals["pyctcdecode"].min(), emissions(name).path
        tuned = model.decode(folder, tune=folder)["weights"]

        def ours(beam: int | None, repeats: int = 1, name=name, tuned=tuned) -> tuple[list, float]:
            return transcribed(model, name, repeats, weights=tuned, beam=beam)

        beam = next(b for b in BEAMS if errors_of(name, ours(b)[0]).sum() <= goal or b == 100)
        ladder = peer_errors("flashlight", name, [(*best["flashlight"], b) for b in BEAMS]).sum(1)
        # Where no beam reaches the goal, the narrowest that comes within 5% of its own best.
        rung = np.argmax(ladder <= (goal if ladder.min() <= goal else 1.05 * ladder.min()))
        narrow, usual = ours(beam, REPEATS)[1], ours(None, REPEATS)[1]
        for peer, wide, errors, target in (
            ("pyctcdecode", 100, goal, 10),
            ("flashlight", BEAMS[rung], ladder[rung], 2),
        ):
            runs = peer_runs(peer, name, [(*best[peer], wide)] * REPEATS)
            seconds = statistics.median(each["seconds"] for each in runs)
            yield Figure(
                f"Speed on `{name}` at {goal} errors or fewer, beside {peer}",
                f"{seconds / narrow:.1f} times: {narrow:.3f} s at beam {beam}, and {seconds:.2f} s "
                f"at beam {wide} for {errors} errors. "
                f"At our default beam {seconds / usual:.1f} times",
                "The same ARPA file; one thread, from arrays in memory, without loading; "
                f"{medians()}. Each decoder has its best weights for the set, and the narrowest "
                "beam that matches pyctcdecode's errors or, if none does, is within 5% of its own "
                "fewest.",
                f"{target} times",
                seconds / narrow >= target,
            )


def merged() -> Path:
    words = "--vocab", english_speech(), "--add-words", "--min-count", 1
    calls = built("speech-calls", "corpus", calls_text(), *words)
    domain = built("speech-calls-ngram", "train", "ngram", calls, "--set", "order=4")
    return built("speech-merged", "merge", speech_model("ngram"), domain, "--corpus", calls)


def whole_command(model: Path, name: str, *options: object) -> tuple[np.ndarray, float]:
    """The errors, and how many times faster than real time it ran on one thread."""
    command = nextword("decode", model, emissions(name).path, "--threads", 1, "--json", *options)
    audio = FRAME_SECONDS * sum(len(np.load(file)) for file in emissions(name).files)
    return errors_of(name, [*command.json()["transcripts"].values()]), audio / command.seconds


@benchmark
def best_model() -> Iterator[Figure]:
    name = "earnings_dev"
    ours, theirs = crossed(loaded(merged()), name), pyctcdecode_crossed(name)
    plain, times = whole_command(merged(), name)
    fewer, (low, high) = 1 - ours.sum() / theirs.sum(), ratio_interval(theirs - ours, theirs)
    yield Figure(
        f"Word errors on `{name}`, with a merged model",
        f"{rate(name, ours)}: {fewer:.0%} fewer than pyctcdecode with the 4-gram ({low:.0%} to "
        f"{high:.0%}), at {times:.0f} times real time. Without `--tune` {rate(name, plain)}",
        "A 5-gram of the 16M-word text, merged with a 4-gram of the calls. Tuned on one half and "
        "scored on the other. The time is one whole command's, with loading, on one thread.",
        "5% fewer, at 20 times real time",
        bool(fewer >= 0.05 and times >= 20),
    )


@benchmark
def network() -> Iterator[Figure]:
    name = "earnings_dev"
    alone = whole_command(speech_model("ngram"), name, "--beam", 128)[0]
    mixed, times = whole_command(speech_mixture(), name)
    yield Figure(
        f"Word errors on `{name}`, with Wikipedia's 5-gram and `nplm` mixed",
        f"{rate(name, mixed)}, at {times:.0f} times real time; the 5-gram alone has "
        f"{rate(name, alone - mixed)} more",
        "The models of the rescoring benchmark, which never saw a call. Default weights, beam 128. "
        "One whole command, on one thread.",
    )
    listed, seconds = rescored(name)
    yield Figure(
        "The same mixture on the 5-gram's n-best lists, in place of its lattice",
        f"{rate(name, listed)}, in {seconds:.0f} s: {rate(name, listed - mixed)} more",
        f"The {LISTED} best texts of each utterance, with the mixture's score in place of the "
        "5-gram's, at the same weights. The time is that of `score` alone.",
    )


def rescored(name: str) -> tuple[np.ndarray, float]:
    """The errors when the mixture chooses among finished texts, and the seconds that it takes."""
    first, second = loaded(speech_model("ngram")), loaded(speech_mixture())
    decoder, chosen, seconds = first.decoder(emissions(name).labels_file, beam=128), [], 0.0
    weight = Weights.of(None).lm_weight
    for file in emissions(name).files:
        best = decoder.decode(np.load(file), nbest=LISTED)
        texts = [each.text for each in (best, *best.alternatives)]
        started = time.perf_counter()
        gains = second.score(texts).log10_probability
        seconds += time.perf_counter() - started
        gains = np.log(10) * (gains - first.score(texts).log10_probability)
        scores = [each.score for each in (best, *best.alternatives)] + weight * gains
        chosen.append(texts[np.argmax(scores)])
    return errors_of(name, chosen), seconds


@benchmark
def hotwords() -> Iterator[Figure]:
    for what, path in {
        "the 4-gram": four_gram(),
        "Wikipedia's 5-gram": speech_model("ngram"),
    }.items():
        model, missed, others = loaded(path), ([], []), ([], [])
        for name in SETS:
            said = [reference.split() for reference in emissions(name).references]
            lacking = {word for words in said for word in words} - {*model.vocabulary}
            for run_number, given in enumerate(([], sorted(lacking))):
                texts = transcribed(model, name, hotwords=given)[0]
                for words, text, errors in zip(said, texts, errors_of(name, texts), strict=True):
                    hot = Counter(word for word in words if word in lacking)
                    missed[run_number].append((hot - Counter(text.split())).total())
                    others[run_number].append(errors - missed[run_number][-1])
        (before, after), other = np.array(missed), np.sum(others, axis=1)
        low, high = ratio_interval(before - after, before)
        yield Figure(
            f"Hotwords, with {what}",
            f"{before.sum() - after.sum()} of {before.sum()} missed words recovered ({low:.0%} to "
            f"{high:.0%}); other errors go from {other[0]} to {other[1]}",
            "Both sets, with default weights. A set's hotwords are its reference words that the "
            "model lacks. The bonus was chosen on these same sets.",
            "half, and no more other errors",
            bool(2 * after.sum() <= before.sum() and other[1] <= other[0]),
        )


@benchmark
def long_utterance() -> Iterator[Figure]:
    calls, results = emissions("earnings_dev"), []
    joined, folder = np.concatenate([*map(np.load, calls.files)]), scratch() / "emissions/long"
    folder.mkdir(exist_ok=True)
    shutil.copy(calls.labels_file, folder)
    for minutes in (1, 30, 60):
        frames = round(60 * minutes / FRAME_SECONDS)
        np.save(folder / "call.npy", np.resize(joined, (frames, joined.shape[1])))
        command = nextword("decode", four_gram(), folder, "--threads", 1)
        results.append(f"{minutes} min: {command.seconds:.1f} s, {command.private_mb:.0f} MB")
    yield Figure(
        "One long utterance",
        "; ".join(results),
        "The frames of `earnings_dev`, joined and repeated. Whole commands with the 4-gram, on one "
        "thread; private memory.",
    )


if __name__ == "__main__":
    main()
