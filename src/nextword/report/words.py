"""The scores of a model of words: perplexity, sample predictions and its vectors' quality."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel, WordVectors
from nextword.base.vocabulary import END
from nextword.data.corpus.leaks import unseen
from nextword.data.corpus.stored import Corpus
from nextword.metrics.bootstrap import stretch_interval
from nextword.metrics.perplexity import perplexity, token_scores
from nextword.report.settings import Settings
from nextword.store.results import Draft, Result, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import score_split, split_for, typing_metrics
from nextword.verbs.load import WordModel
from nextword.verbs.predict import predict

logger = logging.getLogger(__name__)

_SAMPLES, _SAMPLE_WORDS, _SHOWN_CONTEXT = 4, 5, 9
_WARM_UP = 1000


def measure_words(
    model: Path,
    data: Path,
    draft: Draft,
    runtime: Runtime,
    settings: Settings,
    guest: bool,
    seen: Sequence[Path],
) -> tuple[dict[str, float], dict[str, float]]:
    """The metrics and the timings. A model that cannot read the corpus holds up no other."""
    opened, corpus = WordModel.open(model, runtime), Corpus.open(data)
    metrics: dict[str, float] = {}
    timings: dict[str, float] = {}
    if isinstance(opened.model, LanguageModel):
        try:
            new = _new_text(corpus, opened, list(map(open_result, seen)))
            split_for(opened, new, "test")
        except NextwordError as error:
            logger.warning("It has no score on '%s'. %s", data, error)
        else:
            metrics, timings = _measure_language(opened, new, draft, settings)
            if left_out := len(corpus.split("test")) - len(new.split("test")):
                metrics["left_out"] = left_out
    if isinstance(opened.model, WordVectors) and not guest:
        from nextword.report.vectors import section as vectors

        sets = [Path(name) for name in settings.word_sets]
        metrics |= vectors.measure(opened.model, corpus, draft, sets, settings.map)
    return metrics, timings


def _measure_language(
    opened: WordModel, corpus: Corpus, draft: Draft, settings: Settings
) -> tuple[dict[str, float], dict[str, float]]:
    """It also leaves each test token's score, by which models are compared."""
    metrics: dict[str, float] = {}
    timings: dict[str, float] = {}
    if len(corpus.split("valid")):
        valid = split_for(opened, corpus, "valid")
        token_scores(opened.model, valid.head(_WARM_UP))  # so that compiling is not timed
        started = time.perf_counter()
        metrics["perplexity_valid"] = perplexity(token_scores(opened.model, valid))
        timings["score_tokens_per_second"] = len(valid) / (time.perf_counter() - started)
    if not len(corpus.split("test")):
        return metrics, timings
    scored = score_split(opened, corpus, "test")
    test = scored.text
    metrics |= {key: value for key, value in scored.metrics.items() if value is not None}
    if settings.typing:
        typed = typing_metrics(opened, corpus, "test", scored)
        metrics |= {key: value for key, value in typed.items() if value is not None}
    draft.details["sentences"] = int(np.count_nonzero(test.ids == END))
    draft.save_array("token-scores", scored.scores)
    if scored.sentence_scores is not None and scored.sentence_bytes is not None:
        low, high = stretch_interval(-scored.sentence_scores / math.log(2), scored.sentence_bytes)
        metrics |= {"bits_per_byte_low": low, "bits_per_byte_high": high}
    draft.save_json("samples", _samples(opened, corpus, settings.prompts))
    if _counts_every_trigram(opened, corpus):
        draft.save_array("trigram-seen", opened.model.match_lengths(test) >= 3)
    return metrics, timings


def _new_text(corpus: Corpus, opened: WordModel, seen: Sequence[Result]) -> Corpus:
    """The corpus less what any model on its scoreboard has seen, so that all score the same text.

    Where too little would be left, only a model that has seen it goes without a score.
    """
    assert opened.result
    kept: dict[str, Any] = {}
    for split in ("valid", "test"):
        try:
            kept |= unseen(corpus, split, seen).corpus.kept
        except NextwordError:
            kept |= unseen(corpus, split, [opened.result]).corpus.kept
    return replace(corpus, kept=kept)


def _counts_every_trigram(opened: WordModel, corpus: Corpus) -> bool:
    """Whether it was counted from this corpus, and has lost none of its trigrams since."""
    assert opened.result
    settings, sketch = opened.result.settings, opened.result.details.get("sketch")
    own = opened.result.kind == "ngram" and sketch == corpus.result.details.get("sketch")
    return own and settings["order"] >= 3 and not any((settings.get("prune") or [])[:3])


def _samples(opened: WordModel, corpus: Corpus, prompts: Sequence[str]) -> list[dict[str, Any]]:
    """Predictions after the user's prompts, or else in test sentences, alike for every model."""
    samples = []
    for prompt, truth in [(prompt, None) for prompt in prompts] or _openings(corpus):
        rows = predict(opened, prompt, _SAMPLE_WORDS)
        top = [[row["word"], round(row["probability"], 4)] for row in rows]
        samples.append({"prompt": prompt, "truth": truth, "top": top})
    return samples


def _openings(corpus: Corpus) -> Iterator[tuple[str, str]]:
    """The first words of evenly spread sentences, each with the word that comes next."""
    words = corpus.words("test")
    ends = np.append(-1, np.flatnonzero(words.numbers == 0))
    lengths = np.diff(ends) - 1
    enough = min(_SHOWN_CONTEXT + 1, lengths.max())
    starts = ends[:-1][lengths >= max(enough, 1)] + 1
    picks = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * len(starts)
    for start in np.unique(starts[picks.astype(int)]) if len(starts) else ():
        *opening, truth = words.select(np.arange(start, start + enough)).decode().splitlines()
        yield " ".join(opening), truth
