"""Reordering a recogniser's n-best lists with a language model."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.sources.files import refuse_other_file
from nextword.metrics.bootstrap import ratio_interval
from nextword.metrics.word_errors import word_errors
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime
from nextword.uses.speech.nbest import NBest, read_nbest
from nextword.uses.speech.rescoring import Lists, tune_weights
from nextword.verbs.load import WordModel
from nextword.verbs.score import score_lines

WEIGHTS = ("lm_weight", "word_bonus", "unknown_penalty", "rarity_bonus")


def rescore(
    model: Path | WordModel,
    nbest: Path,
    tune: Path | None = None,
    out: Path | None = None,
    runtime: Runtime | None = None,
    *,
    references: Path | None = None,
    tune_references: Path | None = None,
    weights: Sequence[float] | None = None,
    lowercase: bool = False,
) -> dict[str, Any]:
    """Choose a transcript for each utterance of `nbest`, with `weights` or those best on `tune`.

    Gives the weights and, where there are references, word error rates. `out` gets the choices.
    """
    if (tune is None) == (weights is None):
        raise NextwordError("Give either lists to tune on (--tune), or the weights (--weights).")
    if weights is not None and len(weights) != len(WEIGHTS):
        raise NextwordError(f"The weights are {', '.join(WEIGHTS)}: give all {len(WEIGHTS)}.")
    opened = WordModel.open(model, runtime or Runtime()) if isinstance(model, Path) else model
    target = read_nbest(nbest, references)
    if target.references is None and out is None:
        raise NextwordError(
            f"'{nbest}' has no references: give --references, or -o for the choices."
        )
    if tune is not None:
        tuning = read_nbest(tune, tune_references)
        if tuning.references is None:
            raise NextwordError(f"'{tune}' has no references to tune on: give --tune-references.")
        weights = tune_weights(_lists(opened, tuning, lowercase), _errors(tuning)).tolist()
    lists = _lists(opened, target, lowercase)
    chosen = lists.choose(np.array(weights, np.float64))
    if out is not None:
        inputs = [path for path in (opened.path, nbest, tune, references, tune_references) if path]
        _write(target, chosen, out, inputs)
    return {
        **(_error_rates(target, chosen) if target.references else {}),
        "utterances": len(chosen),
        "changed": int((chosen != lists.starts).sum()),
        **dict(zip(WEIGHTS, weights or (), strict=True)),
    }


def _write(nbest: NBest, chosen: NDArray[np.int64], out: Path, inputs: list[Path]) -> None:
    inside = [file for path in inputs for file in path.rglob("*")]
    with replacing_file(out, [*inputs, *inside]) as scratch:
        refuse_other_file(out, "these transcripts", re.escape(f"{nbest.names[0]} ".encode()))
        lines = (f"{name} {nbest.texts[i]}\n" for name, i in zip(nbest.names, chosen, strict=True))
        scratch.write_text("".join(lines), encoding="utf-8")


def _lists(opened: WordModel, nbest: NBest, lowercase: bool) -> Lists:
    scores = score_lines(opened, nbest.texts, lowercase)
    # The recogniser already prefers common words, and the model would count that a second time.
    rarity = np.zeros(len(scores.tokens))
    if opened.result:
        counts = opened.result.array("counts") + 0.5
        surprise = np.log(counts.sum() / counts)[scores.ids]
        rarity = np.add.reduceat(surprise, np.cumsum(scores.tokens) - scores.tokens)
    features = [scores.log10_probability * math.log(10), scores.tokens - 1, -scores.oov, rarity]
    return Lists(nbest.starts, nbest.scores, np.column_stack(features))


def _errors(nbest: NBest) -> NDArray[np.int64]:
    references = np.array(nbest.references, object)
    sizes = np.diff(nbest.starts, append=len(nbest.texts))
    return word_errors(nbest.texts, np.repeat(references, sizes).tolist())


def _error_rates(nbest: NBest, chosen: NDArray[np.int64]) -> dict[str, Any]:
    errors = _errors(nbest)
    words = np.array([len(reference.split()) for reference in nbest.references or ()])
    counts = {
        "wer_before": errors[nbest.starts],
        "wer_after": errors[chosen],
        "wer_oracle": np.minimum.reduceat(errors, nbest.starts),
        "wer_gain": errors[nbest.starts] - errors[chosen],
    }
    rates = {name: float(count.sum() / max(words.sum(), 1)) for name, count in counts.items()}
    return rates | {
        f"{name}_interval": list(ratio_interval(count, words)) for name, count in counts.items()
    }
