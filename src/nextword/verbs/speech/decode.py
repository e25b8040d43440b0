"""Transcribing a CTC recogniser's frames with a language model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.progress import progress
from nextword.metrics.word_errors import error_rates, error_unit, word_errors
from nextword.store.runtime import Runtime
from nextword.uses.speech import outputs
from nextword.uses.speech.ctc.frames import Emissions
from nextword.uses.speech.ctc.hotwords import read_hotwords
from nextword.uses.speech.ctc.labels import Labels
from nextword.uses.speech.ctc.lexicon import Lexicon
from nextword.uses.speech.decoder import BEAM, HOTWORD_BEAM, LATTICE_BEAM, Decoder, Transcript
from nextword.uses.speech.first_model import first_model
from nextword.uses.speech.tuning import NBEST, fit_weights
from nextword.uses.speech.weights import Weights
from nextword.verbs.load import WordModel
from nextword.verbs.speech.rescore import reference_overlap

Hotwords = Path | Iterable[str]


def decode(
    model: Path | WordModel,
    emissions: Path,
    tune: Path | None = None,
    out: Path | None = None,
    runtime: Runtime | None = None,
    *,
    weights: Sequence[float] | None = None,
    beam: int | None = None,
    hotwords: Hotwords | None = None,
    lists: Path | None = None,
    nbest: int = 10,
    times: Path | None = None,
    frame_seconds: float = 0.02,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Transcribe each utterance of `emissions`, with `weights` or those that are best on `tune`.

    Gives the weights and word error rates, and the `transcripts` unless `out` gets them. `lists`
    gets the `nbest` transcripts of each utterance, and `times` the times of its words.
    """
    if tune is not None and weights is not None:
        raise NextwordError("Give frames to tune on (--tune) or the weights (--weights), not both.")
    if not 0 < frame_seconds < math.inf:
        raise NextwordError("A frame lasts some seconds above 0, such as 0.02.")
    Weights.of(weights)
    target = Emissions.open(emissions, encoding)
    tuning = Emissions.open(tune, encoding) if tune else None
    if tuning and tuning.references is None:
        raise NextwordError(f"'{tune}' has no ref.txt to tune on.")
    phrases = read_hotwords(hotwords or (), encoding)
    inputs = [model if isinstance(model, Path) else model.path, hotwords]
    inputs += [file for each in (target, tuning) if each for file in each.inputs]
    _refuse_outputs([out, lists, times], [path for path in inputs if isinstance(path, Path)])

    opened = WordModel.open(model, runtime or Runtime()) if isinstance(model, Path) else model
    decoder = make_decoder(opened, target.labels, weights, beam, phrases)
    greedy = _greedy_texts(decoder, target)
    overlaps = {"overlap": _overlap(opened, decoder, target)} if target.references else {}
    if tuning:
        other = tuning.labels != target.labels
        own = make_decoder(opened, tuning.labels, None, beam, phrases) if other else decoder
        overlaps["tune_overlap"] = _overlap(opened, own, tuning)
        decoder = replace(decoder, weights=tuned_weights(own, tuning, opened.runtime.threads))
    heard = _transcribe(decoder, target, nbest if lists else 1, opened.runtime.threads, "Decoding")
    transcripts = dict(zip(target.names, heard, strict=True))
    texts = {name: transcript.text for name, transcript in transcripts.items()}
    for path, lines in (
        (out, outputs.transcript_lines(texts, out)),
        (lists, outputs.list_lines(transcripts)),
        (times, outputs.time_lines(transcripts, frame_seconds)),
    ):
        if path:
            outputs.write_lines(path, lines)
    return {
        **_error_rates(decoder, target, greedy, list(texts.values())),
        **overlaps,
        "utterances": len(texts),
        "beam": decoder.beam,
        "weights": list(decoder.weights),
        **({} if out else {"transcripts": texts}),
    }


def make_decoder(
    opened: WordModel,
    labels: Labels,
    weights: Sequence[float] | None = None,
    beam: int | None = None,
    hotwords: Sequence[str] = (),
) -> Decoder:
    model = opened.language_model
    first = first_model(model, opened.result)
    second = None if first is model else model
    if beam is None:
        beam = LATTICE_BEAM if second else HOTWORD_BEAM if hotwords else BEAM
    lexicon = Lexicon(first, opened.spelling, labels, hotwords)
    return Decoder(lexicon, second, Weights.of(weights), beam)


def tuned_weights(decoder: Decoder, tuning: Emissions, threads: int) -> Weights:
    _greedy_texts(decoder, tuning)
    comparable = decoder.lexicon.alphabet.comparable
    references = [comparable(reference) for reference in tuning.references or ()]
    unit = error_unit(references)

    def transcribe(weights: Weights) -> Iterator[Transcript]:
        return _transcribe(replace(decoder, weights=weights), tuning, NBEST, threads, "Tuning")

    def count_errors(number: int, texts: Sequence[str]) -> Iterable[int]:
        return word_errors([*map(comparable, texts)], [references[number]] * len(texts), unit)

    return fit_weights(transcribe, count_errors)


def _transcribe(
    decoder: Decoder, emissions: Emissions, nbest: int, threads: int, what: str
) -> Iterator[Transcript]:
    utterances = ((f"'{file}'", emissions.frames(file)) for file in emissions.files)
    with progress(what, len(emissions.files), "utterances") as bar:
        for transcript in decoder.decode_all(utterances, nbest, threads):
            bar.update()
            yield transcript


def _greedy_texts(decoder: Decoder, emissions: Emissions) -> list[str]:
    """Faults in the frames show here, before the long work."""
    texts = emissions.greedy_texts()
    decoder.lexicon.alphabet.refuse_other_script("".join(texts), f"The words of '{emissions.path}'")
    return texts


def _refuse_outputs(given: list[Path | None], inputs: list[Path]) -> None:
    paths = [path for path in given if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise NextwordError("Transcripts, lists and times each need a file of their own.")
    for path in paths:
        outputs.refuse_unwritable(path, inputs)


def _overlap(opened: WordModel, decoder: Decoder, emissions: Emissions) -> float | None:
    lowercase = decoder.lexicon.alphabet.model_case == "lower"
    return reference_overlap(opened, emissions.references or [], f"'{emissions.path}'", lowercase)


def _error_rates(
    decoder: Decoder, emissions: Emissions, greedy: list[str], texts: list[str]
) -> dict[str, Any]:
    if emissions.references is None:
        return {"wer_greedy": None, "wer": None}
    comparable = decoder.lexicon.alphabet.comparable
    references = [comparable(reference) for reference in emissions.references]
    unit = error_unit(references)
    before, after = (word_errors([*map(comparable, t)], references, unit) for t in (greedy, texts))
    return error_rates({"wer_greedy": before, "wer": after, "wer_gain": before - after}, references)
