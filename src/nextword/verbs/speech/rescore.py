"""Reordering a recogniser's n-best lists with a language model."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import UNKNOWN
from nextword.data.corpus.leaks import lines_overlap
from nextword.data.sources.files import holds_anything, other_file
from nextword.data.sources.signatures import names_a_format
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource, source_name
from nextword.metrics.word_errors import error_rates, error_unit, word_errors
from nextword.store.arrays import word_counts
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime
from nextword.uses.speech.nbest import NBest, read_nbest
from nextword.uses.speech.rescoring import Lists, tune_weights
from nextword.verbs.load import WordModel
from nextword.verbs.score import score_lines

WEIGHTS = ("lm_weight", "word_bonus", "unknown_penalty", "rarity_bonus")


def rescore(
    model: Path | WordModel,
    nbest: TableSource,
    tune: "TableSource | None" = None,
    out: Path | None = None,
    runtime: Runtime | None = None,
    *,
    references: Path | None = None,
    tune_references: Path | None = None,
    weights: Sequence[float] | None = None,
    lowercase: bool = False,
    reading: Reading = UNSAID,
) -> dict[str, Any]:
    """Choose a transcript for each utterance of `nbest`, with `weights` or those best on `tune`.

    Gives the weights and, where there are references, word error rates. `out` gets the choices.
    """
    if (tune is None) == (weights is None):
        raise NextwordError("Give either lists to tune on (--tune), or the weights (--weights).")
    if weights is not None and len(weights) != len(WEIGHTS):
        raise NextwordError(f"The weights are {', '.join(WEIGHTS)}: give all {len(WEIGHTS)}.")
    if out and names_a_format(out):
        raise NextwordError(f"Transcripts are lines of plain text: end '{out}' in .txt or .tsv.")
    opened = WordModel.open(model, runtime or Runtime()) if isinstance(model, Path) else model
    target = read_nbest(nbest, references, reading)
    if target.references is None and out is None:
        raise NextwordError(
            f"{source_name(nbest)} has no references: give --references, or -o for the choices."
        )
    overlaps = {}
    if target.references:
        overlaps["overlap"] = reference_overlap(
            opened, target.references, source_name(nbest), lowercase
        )
    if tune is not None:
        tuning = read_nbest(tune, tune_references, reading)
        if tuning.references is None:
            raise NextwordError(
                f"{source_name(tune)} has no references to tune on: give --tune-references."
            )
        overlaps["tune_overlap"] = reference_overlap(
            opened, tuning.references, source_name(tune), lowercase
        )
        weights = tune_weights(_lists(opened, tuning, lowercase), _errors(tuning)).tolist()
    lists = _lists(opened, target, lowercase)
    chosen = lists.choose(np.array(weights, np.float64))
    if out is not None:
        inputs = opened.path, nbest, tune, references, tune_references
        _write(target, chosen, out, [path for path in inputs if isinstance(path, Path)])
    return {
        **(_error_rates(target, chosen) if target.references else {}),
        **overlaps,
        "utterances": len(chosen),
        "changed": int((chosen != lists.starts).sum()),
        **dict(zip(WEIGHTS, weights or (), strict=True)),
    }


def _write(nbest: NBest, chosen: NDArray[np.int64], out: Path, inputs: list[Path]) -> None:
    inside = [file for path in inputs for file in path.rglob("*")]
    with replacing_file(out, [*inputs, *inside]) as scratch:
        if holds_anything(out) and not _holds_choices(out, nbest):
            raise other_file(out, "a choice among these hypotheses")
        gap = "\t" if out.suffix.lower() == ".tsv" else " "
        lines = (
            f"{name}{gap}{nbest.texts[i]}\n" for name, i in zip(nbest.names, chosen, strict=True)
        )
        scratch.write_text("".join(lines), encoding="utf-8")


def _holds_choices(out: Path, nbest: NBest) -> bool:
    """References, and another recogniser's transcripts, have the same form and the same names."""
    names = np.repeat(np.array(nbest.names, object), nbest.sizes)
    possible = {f"{name} {text}\n".encode() for name, text in zip(names, nbest.texts, strict=True)}
    with out.open("rb") as file:
        return all(line.replace(b"\t", b" ") in possible for line in file)


def _lists(opened: WordModel, nbest: NBest, lowercase: bool) -> Lists:
    scores = score_lines(opened, nbest.texts, lowercase)
    # The recogniser already prefers common words, and the model would count that a second time.
    rarity = np.zeros(len(scores.tokens))
    if opened.result:
        counts = word_counts(opened.result) + 0.5
        surprise = np.log(counts.sum() / counts)[scores.ids]
        surprise[scores.ids == UNKNOWN] -= scores.spelling
        rarity = np.add.reduceat(surprise, np.cumsum(scores.tokens) - scores.tokens)
    features = [scores.log10_probability * math.log(10), scores.words, -scores.oov, rarity]
    return Lists(nbest.starts, nbest.scores, np.column_stack(features))


def reference_overlap(
    opened: WordModel, references: Sequence[str], source: str, lowercase: bool
) -> float | None:
    """The share of the references that the model was trained on, if that can be known."""
    if not opened.result:
        return None
    text = "".join(line.replace("\n", " ") + "\n" for line in references)
    lines = (text.lower() if lowercase else text).encode()
    name = f"the reference text of {source}"
    return lines_overlap(opened.result, lines, opened.encoder.tokenizer, name)


def _errors(nbest: NBest) -> NDArray[np.int64]:
    references = np.array(nbest.references, object)
    unit = error_unit(nbest.references or ())
    return word_errors(nbest.texts, np.repeat(references, nbest.sizes).tolist(), unit)


def _error_rates(nbest: NBest, chosen: NDArray[np.int64]) -> dict[str, Any]:
    errors = _errors(nbest)
    counts = {
        "wer_before": errors[nbest.starts],
        "wer_after": errors[chosen],
        "wer_oracle": np.minimum.reduceat(errors, nbest.starts),
        "wer_gain": errors[nbest.starts] - errors[chosen],
    }
    return error_rates(counts, nbest.references or ())
