"""Decoding a recogniser's frames from Python: whole arrays, or chunks as they arrive."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nextword.api.arguments import Where
from nextword.api.caller import as_found
from nextword.base.parallel import map_in_threads
from nextword.uses.speech import decoder
from nextword.uses.speech.ctc.hotwords import read_hotwords
from nextword.uses.speech.ctc.labels import read_labels
from nextword.uses.speech.decoder import Transcript
from nextword.verbs.decode import make_decoder
from nextword.verbs.load import WordModel

GivenLabels = Where | Sequence[str] | Mapping[str, int]
# A list of names and phrases, or the path of a file of them.
GivenHotwords = Where | Iterable[str]


def hotword_source(given: GivenHotwords | None) -> Path | Iterable[str]:
    return Path(given) if isinstance(given, str | PathLike) else () if given is None else given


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
        phrases = read_hotwords(hotword_source(hotwords))
        self._decoder = make_decoder(opened, listed, weights, beam, phrases)
        self._threads = opened.runtime.threads

    def decode(self, frames: Any, nbest: int = 1) -> Transcript:
        """One utterance, with `nbest - 1` alternatives at most."""
        stream = self.stream(nbest)
        stream.feed(frames)
        return stream.finish()

    @as_found()
    def decode_all(self, utterances: Iterable[Any], nbest: int = 1) -> list[Transcript]:
        """Several utterances, on all of the model's threads."""

        def decode(numbered: tuple[int, Any]) -> Transcript:
            return self._decoder.decode(numbered[1], nbest, f"Utterance {numbered[0]}")

        return list(map_in_threads(decode, enumerate(utterances), self._threads))

    def stream(self, nbest: int = 1) -> decoder.Stream:
        """One utterance to `feed` in chunks. Ask it for the text `so_far`, and then `finish` it."""
        return decoder.Stream(self._decoder, nbest)
