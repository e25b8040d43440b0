"""The verbs of word vectors: neighbours, guesses at a missing word, scores and export."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel, WordVectors, largest
from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.corpus.stored import Corpus
from nextword.data.sources.files import plain_name, refuse_other_file
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource, source_name
from nextword.data.text.encode import TextEncoder
from nextword.metrics.similarity import Space
from nextword.metrics.word_sets import read_word_set
from nextword.store.arrays import word_counts
from nextword.store.replace import replacing_file
from nextword.uses.keyboard.gaps import (
    Gap,
    WindowRanker,
    fill_from_language,
    fill_from_units,
    fill_from_windows,
)
from nextword.verbs.load import WordModel

Rows = list[dict[str, Any]]

_BLANK = re.compile(r"_{2,}|(?<!\S)_(?!\w)")
# Stands for a blank among a sentence's tokens, none of which is empty.
_MISSING = ""


def similar(opened: WordModel, word: str, k: int = 10) -> Rows:
    """The `k` words nearest to `word`, by cosine. It is first spelt as the corpus would."""
    _check_count(k)
    space = Space(opened.model)
    tokens = [word] if word in space.rows else opened.encoder.words(word)
    if len(tokens) != 1:
        raise NextwordError(f"'{word}' is {len(tokens)} tokens to this model: give one word.")
    if tokens[0] not in space.rows:
        close = difflib.get_close_matches(tokens[0], space.words, n=1)
        hint = f": did you mean '{close[0]}'?" if close else "."
        raise NextwordError(
            f"'{word}' is not in the model's vocabulary{hint} `guess` can place it from a sentence."
        )
    neighbours = space.neighbours(space.rows[tokens[0]], k)
    return [{"word": other, "similarity": cosine} for other, cosine in neighbours]


def guess(opened: WordModel, sentences: Sequence[str], k: int = 10) -> Rows:
    """The `k` words that best fill the blank `___`, or the one unknown word, of every sentence."""
    _check_count(k)
    model, encoder = opened.model, opened.encoder
    if not isinstance(model, WindowRanker | LanguageModel):
        raise NextwordError("This model cannot guess: use a `window` model or a language model.")
    vocabulary = encoder.vocabulary
    gaps = _find_gaps(encoder, [sentences] if isinstance(sentences, str) else sentences)
    words = list(vocabulary.whole_words) if vocabulary.is_open else vocabulary.words
    if vocabulary.is_open:
        if not isinstance(model, LanguageModel) or not words:
            raise NextwordError(
                f"'{opened.path}' cannot guess a whole word from its units: use the folder of a "
                "language model, or a model of whole words."
            )
        counted = np.array(list(vocabulary.whole_words.values()))
        probabilities = fill_from_units(model, gaps, words, counted)
    elif isinstance(model, WindowRanker):
        probabilities = fill_from_windows(model, gaps)
    else:
        counts = word_counts(opened.result) if opened.result else None
        probabilities = fill_from_language(model, gaps, counts)
    best = (word for word in largest(probabilities, k) if probabilities[word] > 0)
    return [{"word": words[word], "probability": float(probabilities[word])} for word in best]


def export_vectors(model: WordVectors, path: Path) -> None:
    """word2vec's binary format for a `.bin`, and otherwise its text format."""
    from xopen import xopen

    space, binary = Space(model), plain_name(path).endswith(".bin")
    # The format has no room for a mark. An earlier export shares the first word and a size.
    words, dim = space.vectors.shape
    ours = rb"(?:%d \d+|\d+ %d)\n%b " % (words, dim, re.escape(space.words[0].encode()))
    refuse_other_file(path, "such vectors", ours)
    with replacing_file(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        file.write(b"%d %d\n" % space.vectors.shape)
        for word, vector in zip(space.words, space.vectors.astype(np.float32), strict=True):
            numbers = vector.tobytes() if binary else f"{' '.join(map(str, vector))}\n".encode()
            file.write(f"{word} ".encode() + numbers)


def evaluate_pairs(
    model: WordVectors, source: TableSource, reading: Reading = UNSAID
) -> dict[str, float]:
    """`spearman` for a file of rated pairs or `accuracy` for analogies, with their `coverage`."""
    scores = Space(model).score(read_word_set(source, reading))
    if "spearman" not in scores and "accuracy" not in scores:
        raise NextwordError(
            f"{source_name(source)} gives no score: the model knows the words of "
            f"{scores['coverage']:.0%} of its lines, and a correlation needs two pairs that are "
            "rated differently."
        )
    return scores


def evaluate_windows(model: object, corpus: Corpus, split: str) -> dict[str, float]:
    """How often the true middle word of a held-out window scores above a random word."""
    if not isinstance(model, WindowRanker):
        raise NextwordError(
            "This model has only word vectors: evaluate it on a file of word pairs."
        )
    text = corpus.split(split)
    if model.vocabulary.digest != corpus.vocabulary.digest:
        from nextword.data.text.block import Translator

        text = text.respelt(Translator(model.vocabulary).ids(corpus.words(split))[0])
    return model.rank_windows(text)


def _check_count(k: int) -> None:
    if k < 1:
        raise NextwordError(f"k cannot be {k}: ask for 1 word or more.")


def _find_gaps(encoder: TextEncoder, sentences: Sequence[str]) -> list[Gap]:
    """Every blank. Sentences with none must share exactly one unknown word, which stands for it."""
    lines = [line for text in sentences for line in text.split("\n") if line.strip()]
    if not lines:
        raise NextwordError("Give a sentence with a blank, such as 'she ___ him with the pan'.")
    tokenized = [_tokens(encoder, line) for line in lines]
    unmarked = [tokens for tokens in tokenized if _MISSING not in tokens]
    missing = {_MISSING, _shared_unknown(encoder, unmarked)} if unmarked else {_MISSING}
    gaps = []
    for tokens in tokenized:
        units = [[UNKNOWN] if t in missing else encoder.units.split([t]).ids for t in tokens]
        ids, places = np.concatenate([*units, [END]], dtype=np.int32), np.cumsum([*map(len, units)])
        gaps += [Gap(ids, at - 1) for at, t in zip(places, tokens, strict=True) if t in missing]
    if not any((gap.sentence > END).any() for gap in gaps):
        raise NextwordError("The model knows no word around the blank, so it has nothing to go on.")
    return gaps


def _tokens(encoder: TextEncoder, line: str) -> list[str]:
    pieces = _BLANK.split(line)
    return [token for piece in pieces for token in [_MISSING, *encoder.words(piece)]][1:]


def _shared_unknown(encoder: TextEncoder, sentences: list[list[str]]) -> str:
    shared = set(sentences[0]).intersection(*sentences[1:])
    vocabulary = encoder.vocabulary
    known = vocabulary.whole_words if vocabulary.is_open else vocabulary.ids
    unknown = sorted(word for word in shared if not known.get(word))
    if len(unknown) != 1:
        where = "The sentence has" if len(sentences) == 1 else "The sentences share"
        found = (
            f"several unknown words ({', '.join(unknown[:5])})" if unknown else "no unknown word"
        )
        raise NextwordError(f"{where} {found}: write ___ in place of the word to guess.")
    return unknown[0]
