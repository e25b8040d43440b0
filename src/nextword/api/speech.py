"""Decoding a recogniser's frames from Python: whole arrays, or chunks as they arrive."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nextword.api.arguments import Where, maybe
from nextword.base.errors import NextwordError
from nextword.uses.speech import decoder
from nextword.uses.speech.ctc.hotwords import read_hotwords
from nextword.uses.speech.ctc.labels import read_labels
from nextword.uses.speech.decoder import Transcript
from nextword.verbs.load import WordModel
from nextword.verbs.speech.decode import decode, make_decoder

GivenLabels = Where | Sequence[str] | Mapping[str, int]
# A list of names and phrases, or the path of a file of them.
GivenHotwords = Where | Iterable[str]


def _hotwords(given: GivenHotwords | None) -> Path | Iterable[str]:
    return Path(given) if isinstance(given, str | PathLike) else () if given is None else given


def decode_folder(
    opened: WordModel, emissions: Where, tune: Where | None, out: Where | None, **options: Any
) -> dict[str, Any]:
    if not isinstance(emissions, str | PathLike):
        raise NextwordError("`decode` takes a folder. For an array: decoder(labels).decode(array).")
    options |= {name: maybe(options.get(name)) for name in ("lists", "times")}
    options["hotwords"] = _hotwords(options.get("hotwords"))
    return decode(opened, Path(emissions), maybe(tune), maybe(out), **options)


class Decoder:
    """Frames are a NumPy array or a PyTorch tensor: (frames, labels). Threads may share it."""

    def __init__(
        self,
        opened: WordModel,
        labels: GivenLabels,
        weights: Sequence[float] | None,
        beam: int | None,
        hotwords: GivenHotwords | None,
    ) -> None:
        listed = read_labels(Path(labels) if isinstance(labels, str | PathLike) else labels)
        phrases = read_hotwords(_hotwords(hotwords))
        self._decoder = make_decoder(opened, listed, weights, beam, phrases)
        self._threads = opened.runtime.threads

    def decode(self, frames: Any, nbest: int = 1) -> Transcript:
        """One utterance, with `nbest - 1` alternatives at most."""
        return self._decoder.decode(frames, nbest)

    def decode_all(self, utterances: Iterable[Any], nbest: int = 1) -> list[Transcript]:
        """Several utterances, on all of the model's threads."""
        named = ((f"Utterance {number}", frames) for number, frames in enumerate(utterances))
        return list(self._decoder.decode_all(named, nbest, self._threads))

    def stream(self, nbest: int = 1) -> decoder.Stream:
        """One utterance to `feed` in chunks. Ask it for the text `so_far`, and then `finish` it."""
        return decoder.Stream(self._decoder, nbest)
