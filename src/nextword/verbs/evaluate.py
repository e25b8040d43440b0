"""Measuring a model on a corpus, a graph or a file of word pairs."""

from pathlib import Path
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.corpus.leaks import unseen
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource
from nextword.metrics.perplexity import summarize, token_scores
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.uses.keyboard.gaps import WindowRanker
from nextword.verbs.casing import refuse_other_case
from nextword.verbs.load import WordModel, holds_triple_model


def evaluate(
    model: Path, data: Path, split: str, runtime: Runtime, reading: Reading = UNSAID
) -> dict[str, Any]:
    if not holds_triple_model(model):
        return evaluate_words(WordModel.open(model, runtime), data, split, reading)
    from nextword.data.graph.stored import Graph
    from nextword.verbs.triples.evaluate import evaluate_graph

    return evaluate_graph(open_result(model), Graph.open(data), split, runtime)


def evaluate_words(
    opened: WordModel, data: TableSource, split: str, reading: Reading = UNSAID
) -> dict[str, Any]:
    if not isinstance(data, Path) or data.is_file():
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
    if isinstance(opened.model, LanguageModel):
        split_for(opened, corpus, split)
    scores = isinstance(opened.model, LanguageModel | WindowRanker)
    checked = unseen(corpus, split, [opened.result] if opened.result and scores else [])
    leak = {"overlap": checked.overlap, "left_out": checked.left_out}
    if not isinstance(opened.model, LanguageModel):
        from nextword.verbs.vectors import evaluate_windows

        return evaluate_windows(opened.model, checked.corpus, split) | leak
    text = split_for(opened, checked.corpus, split)
    return summarize(token_scores(opened.model, text), text.ids) | leak


def split_for(opened: WordModel, corpus: Corpus, split: str) -> Tokens:
    """A split of `corpus` in the model's ids, provided that none of the model's words is lost."""
    text, ours, theirs = corpus.split(split), opened.model.vocabulary, corpus.vocabulary
    if ours.digest == theirs.digest:
        return text
    translation = ours.encode(theirs.words)
    ids = translation[text.ids]
    refuse_other_case(opened, ids, " ".join(theirs.words[i] for i in text.ids[:10_000] if i > END))
    has_all_our_words = np.count_nonzero(translation) == len(ours) - 1
    if not has_all_our_words and (text.ids == UNKNOWN).any():
        raise NextwordError(
            f"'{opened.path}' and '{corpus.result.path}' have different vocabularies, and the "
            f"corpus has lost its unknown words: build it with `corpus --vocab {opened.path}`."
        )
    return Tokens(ids, text.documents)
