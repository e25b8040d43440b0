"""Measuring a model on a corpus, a graph or a file of word pairs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import UNKNOWN
from nextword.data.corpus.leaks import unseen
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource
from nextword.data.text.tokenizer import Tokenizer
from nextword.metrics.perplexity import bits_per_byte, summarize, token_scores
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.uses.keyboard.gaps import WindowRanker
from nextword.verbs.casing import refuse_other_case
from nextword.verbs.load import WordModel, holds_triple_model


def evaluate(
    model: Path,
    data: Path,
    split: str,
    runtime: Runtime,
    reading: Reading = UNSAID,
    typing: bool = False,
) -> dict[str, Any]:
    if typing or not holds_triple_model(model):
        return evaluate_words(WordModel.open(model, runtime), data, split, reading, typing)
    from nextword.data.graph.stored import Graph
    from nextword.verbs.triples.evaluate import evaluate_graph

    return evaluate_graph(open_result(model), Graph.open(data), split, runtime)


def evaluate_words(
    opened: WordModel,
    data: TableSource,
    split: str,
    reading: Reading = UNSAID,
    typing: bool = False,
) -> dict[str, Any]:
    if not isinstance(data, Path) or data.is_file():
        if typing:
            raise NextwordError("--typing is measured on a corpus: see `nextword corpus --test`.")
        from nextword.verbs.vectors import evaluate_pairs

        if not hasattr(opened.model, "word_vectors"):
            raise NextwordError(
                f"'{opened.path}' has no word vectors to test on a file of word pairs. "
                "For perplexity give a corpus folder, or use `nextword score`."
            )
        return evaluate_pairs(opened.model, data, reading)
    corpus = Corpus.open(data)
    if not len(corpus.split(split)):
        raise NextwordError(
            f"'{data}' has no {split} split, as it was built with held_out=0: build it with "
            f"some text held out, or give `nextword corpus` other text as --{split}."
        )
    # Nothing is said of leaks in a split that the model cannot score.
    if typing or isinstance(opened.model, LanguageModel):
        split_for(opened, corpus, split)
    scores = isinstance(opened.model, LanguageModel | WindowRanker)
    checked = unseen(corpus, split, [opened.result] if opened.result and scores else [])
    leak = {"overlap": checked.overlap, "left_out": checked.left_out}
    if not isinstance(opened.model, LanguageModel):
        from nextword.verbs.vectors import evaluate_windows

        return evaluate_windows(opened.model, checked.corpus, split) | leak
    scored = score_split(opened, checked.corpus, split)
    typed = typing_metrics(opened, checked.corpus, split, scored) if typing else {}
    return scored.metrics | typed | leak


@dataclass(frozen=True)
class ScoredSplit:
    """A split in a model's ids, and the natural log-probability of each.

    `sentence_scores` include the spelling of unknown words, so with `sentence_bytes` they compare
    models of any vocabulary. Both are None where that cannot be charged.
    """

    text: Tokens
    scores: NDArray[np.float32]
    sentence_scores: NDArray[np.float64] | None = None
    sentence_bytes: NDArray[np.int64] | None = None

    @property
    def metrics(self) -> dict[str, Any]:
        bits = None
        if self.sentence_scores is not None and self.sentence_bytes is not None:
            bits = bits_per_byte(self.sentence_scores, self.sentence_bytes)
        return summarize(self.scores, self.text.ids) | {"bits_per_byte": bits}


def score_split(opened: WordModel, corpus: Corpus, split: str) -> ScoredSplit:
    """Score a language model on a split, whatever the corpus's own vocabulary and units."""
    text = split_for(opened, corpus, split)
    scores = token_scores(opened.language_model, text)
    tokenized = corpus.tokenizer.get("tokenized") and not opened.model.vocabulary.is_open
    if tokenized or not corpus.has_words(split):
        return ScoredSplit(text, scores)
    words, charged = corpus.words(split), scores.astype(np.float64)
    if (unknown := text.ids == UNKNOWN).any():
        charged[unknown] += opened.spelling.log_probabilities(words.select(unknown))
    return ScoredSplit(
        text,
        scores,
        np.add.reduceat(charged, Tokens.lines(text.ids).documents[:-1]),
        np.add.reduceat(words.sizes(), np.append(0, np.flatnonzero(words.numbers == 0) + 1)[:-1]),
    )


def typing_metrics(
    opened: WordModel, corpus: Corpus, split: str, scored: ScoredSplit
) -> dict[str, float | None]:
    """`keystrokes_saved` and `top_3`, with the model's three likeliest words before each letter."""
    from nextword.uses.keyboard.keystrokes import type_text

    if not corpus.has_words(split):
        raise NextwordError(
            f"'{corpus.result.path}' was stored without its unknown words, so they cannot be "
            f"typed: build it again, with `--vocab {opened.path}`."
        )
    return type_text(opened.language_model, scored.text, scored.scores, corpus.words(split)).metrics


def split_for(opened: WordModel, corpus: Corpus, split: str) -> Tokens:
    """A split of `corpus` in the model's ids, provided that none of the model's words is lost."""
    text, ours, theirs = corpus.split(split), opened.language_model.vocabulary, corpus.vocabulary
    if ours.digest == theirs.digest:
        return text
    words = corpus.words(split)
    ids = opened.encoder.translator.ids(words)[0]
    sample = words.select(np.flatnonzero(words.numbers[:10_000]))
    refuse_other_case(opened, ids, sample.decode().replace("\n", " "))
    advice = f"build it with `corpus --vocab {opened.path}`."
    if not corpus.has_words(split) and (ours.is_open or ours.ids.keys() - theirs.ids.keys()):
        raise NextwordError(
            f"'{opened.path}' and '{corpus.result.path}' have different vocabularies, and the "
            f"corpus has lost its unknown words: {advice}"
        )
    rules = opened.encoder.tokenizer, Tokenizer.stored(corpus.tokenizer)
    if rules[0].style != rules[1].style and not any(own.tokenized for own in rules):
        raise NextwordError(
            f"'{opened.path}' and '{corpus.result.path}' have different vocabularies, of "
            f"{rules[0].style} and of {rules[1].style} style: {advice}"
        )
    return text.respelt(ids)
