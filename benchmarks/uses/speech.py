"""Rescoring ESPnet's 10-best lists for LibriSpeech, with models of English Wikipedia."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.datasets import english_speech
from benchmarks.support.harness import Figure, benchmark, main, nextword, public_data, scratch
from nextword.data.sources.archives import unpack

TARGET = 0.0585


def lists(name: str) -> Path:
    folder = scratch() / "librispeech"
    if not folder.exists():
        unpack(public_data() / "speech/librispeech-dev-10best.tar.xz", folder)
    return folder / name


def speech_model(kind: str, *options: str) -> Path:
    """A model that is trained once."""
    out = scratch() / f"speech-{kind}"
    if not out.exists():
        nextword("train", kind, english_speech(), "-o", out, *options)
    return out


def speech_mixture() -> Path:
    out = scratch() / "speech-mix"
    if not out.exists():
        members = speech_model("ngram"), speech_model("nplm", "--set", "max_epochs=1")
        nextword("mix", *members, "--corpus", english_speech(), "-o", out)
    return out


@benchmark
def rescoring() -> Iterator[Figure]:
    ngram, mixed = speech_model("ngram"), speech_mixture()
    for name, model in {"the 5-gram": ngram, "it mixed with `nplm`": mixed}.items():
        run = nextword("rescore", model, lists("dev_clean"), "--tune", lists("dev_other"), "--json")
        rates = run.json()
        low, high = (100 * gain for gain in rates["wer_gain_interval"])
        yield Figure(
            f"Word error rate on dev_clean, rescored by {name}",
            f"{rates['wer_before']:.2%} to {rates['wer_after']:.2%} "
            f"(a fall of {low:.2f} to {high:.2f} points; at best {rates['wer_oracle']:.2%})",
            "The 16M-word English text in speech style, 50,000 words; one epoch of `nplm`. "
            "Weights tuned on dev_other; 95% bootstrap interval.",
            f"{TARGET:.2%} or less" if model == mixed else "",
            rates["wer_after"] <= TARGET if model == mixed else None,
        )


if __name__ == "__main__":
    main()
