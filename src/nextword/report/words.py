"""The scores of a model of words: perplexity, sample predictions and its vectors' quality."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nextword.base.models import LanguageModel, WordVectors
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity, summarize, token_scores
from nextword.store.results import Draft
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import split_for
from nextword.verbs.load import WordModel

_SAMPLES, _SAMPLE_WORDS, _SHOWN_CONTEXT = 4, 5, 9


def measure_words(
    model: Path,
    data: Path,
    draft: Draft,
    runtime: Runtime,
    prompts: Sequence[str],
    sets: Sequence[Path],
    with_map: bool,
) -> tuple[dict[str, float], dict[str, float]]:
    """The metrics and the timings. A language model also leaves each test token's score."""
    opened, corpus = WordModel.open(model, runtime), Corpus.open(data)
    metrics: dict[str, float] = {}
    timings: dict[str, float] = {}
    # The validation split goes first, so that compiling a kernel is not timed.
    if isinstance(opened.model, LanguageModel) and len(corpus.split("valid")):
        valid = token_scores(opened.model, split_for(opened, corpus, "valid"))
        metrics["perplexity_valid"] = perplexity(valid)
    if isinstance(opened.model, LanguageModel) and len(corpus.split("test")):
        test, started = split_for(opened, corpus, "test"), time.perf_counter()
        scores = token_scores(opened.model, test)
        timings["score_tokens_per_second"] = len(test) / (time.perf_counter() - started)
        metrics |= summarize(scores, test.ids)
        draft.save_array("token-scores", scores)
        draft.save_json("samples", _samples(opened, test, prompts))
        if _counts_every_trigram(opened):
            draft.save_array("trigram-seen", opened.model.match_lengths(test) >= 3)  # type: ignore[attr-defined]
    if isinstance(opened.model, WordVectors):
        from nextword.report.vectors import section as vectors

        metrics |= vectors.measure(opened.model, corpus, draft, sets, with_map)
    return metrics, timings


def _counts_every_trigram(opened: WordModel) -> bool:
    assert opened.result
    settings = opened.result.settings
    unpruned = not any((settings.get("prune") or [])[:3])
    return opened.result.kind == "ngram" and settings["order"] >= 3 and unpruned


def _samples(opened: WordModel, test: Tokens, prompts: Sequence[str]) -> list[dict[str, Any]]:
    model, words = opened.language_model, opened.model.vocabulary.words

    def sample(prompt: str, context: Ids, truth: str | None = None) -> dict[str, Any]:
        (ids,), (probabilities,) = model.top(model.read(context), _SAMPLE_WORDS + 1)
        pairs = zip(ids, probabilities, strict=True)
        top = [[words[i], round(float(p), 4)] for i, p in pairs if i != UNKNOWN]
        return {"prompt": prompt, "truth": truth, "top": top[:_SAMPLE_WORDS]}

    if prompts:
        return [sample(prompt, opened.encoder.context(prompt)) for prompt in prompts]
    samples = []
    for position in _readable_positions(test.ids):
        start = test.documents[np.searchsorted(test.documents, position, "right") - 1]
        context = test.ids[start:position]
        shown = " ".join(words[i] for i in context[-_SHOWN_CONTEXT:])
        samples.append(sample(shown, context, words[test.ids[position]]))
    return samples


def _readable_positions(ids: Ids) -> list[int]:
    """Evenly spread places where the word, and those shown before it, are known words."""
    marks = np.append(-1, np.flatnonzero(ids <= END))
    clear = np.diff(marks) - 1
    enough = min(_SHOWN_CONTEXT + 1, clear.max())
    places = (marks[:-1] + max(enough, 1))[clear >= enough]
    picks = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * len(places)
    return [int(place) for place in np.unique(places[picks.astype(int)])]
