"""Scoring text a line at a time. Each line starts afresh."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.parallel import map_in_threads
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, END_WORD, UNKNOWN
from nextword.data.sources.formats import plain_lines
from nextword.data.text.encode import BREAK
from nextword.verbs.casing import refuse_other_case
from nextword.verbs.load import WordModel


@dataclass(frozen=True)
class LineScores:
    """A value for each line of `text`. `tokens` counts the model's units and the end mark.

    With a model of raw text, `log10_probability` includes the spelling of unknown words.
    """

    text: bytes
    ids: Ids
    log10_probability: NDArray[np.float64]
    tokens: NDArray[np.int64]
    words: NDArray[np.int64]
    oov: NDArray[np.int64]
    # For each unknown word, the natural log-probability of its letters, where that is charged.
    spelling: NDArray[np.float64]

    @property
    def perplexity(self) -> NDArray[np.float64]:
        return np.power(10.0, -self.log10_probability / self.tokens)


def score_blocks(
    opened: WordModel, blocks: Iterable[bytes], lowercase: bool = False
) -> Iterator[LineScores]:
    """Score blocks of whole lines of UTF-8. The first block must be in the model's case."""
    model, encoder = opened.language_model, opened.encoder

    def encode(block: bytes) -> tuple[bytes, Tokens, bytes]:
        lines = block.decode().lower().encode() if lowercase else block
        if opened.charges_spelling:
            return block, *encoder.lines_and_unknown_words(lines)
        return block, encoder.lines(lines), b""

    # One block is encoded while the one before it is scored and written.
    encoded = map_in_threads(encode, blocks, min(2, opened.runtime.threads))
    for number, (block, text, to_spell) in enumerate(encoded):
        if number == 0 and not lowercase:
            refuse_other_case(opened, text.ids, block[:50_000].decode(errors="ignore"))
        scores, unknown = model.log_probabilities(text), np.flatnonzero(text.ids == UNKNOWN)
        spelling = np.zeros(len(unknown))
        if to_spell:
            spelling += opened.spelling.log_probabilities(to_spell)
        scores[unknown] += spelling
        logs = np.add.reduceat(scores, text.documents[:-1], dtype=np.float64)
        oov = np.diff(np.searchsorted(unknown, text.documents))
        tokens = np.diff(text.documents)
        words = tokens - 1
        if model.vocabulary.is_open:
            closes = encoder.units.closes[text.ids]
            words = np.add.reduceat(closes, text.documents[:-1], dtype=np.int64) - 1
        yield LineScores(block, text.ids, logs / math.log(10), tokens, words, oov, spelling)


def score_file(
    opened: WordModel, path: Path, lowercase: bool = False, encoding: str | None = None
) -> Iterator[LineScores]:
    """Score a file of any size, or standard input for the path `-`."""
    return score_blocks(opened, plain_lines(path, encoding), lowercase)


def score_lines(opened: WordModel, lines: Iterable[str], lowercase: bool = False) -> LineScores:
    """Score strings, each as one line whatever it holds."""
    block = "".join(line.replace("\n", " ") + "\n" for line in lines).encode()
    if not block:
        none = np.empty(0, np.int64)
        return LineScores(block, np.empty(0, np.int32), np.empty(0), none, none, none, np.empty(0))
    (scores,) = score_blocks(opened, [block], lowercase)
    return scores


def score_words(opened: WordModel, text: str) -> list[dict[str, Any]]:
    """A row for each whole word and end mark of raw text, which is read as one document.

    `log_probability` is natural, and includes an `unknown` word's spelling where `score` does.
    """
    model, tokens = opened.language_model, opened.encoder.tokens(text)
    if not tokens:
        return []
    ids = opened.encoder.ids(tokens)
    refuse_other_case(opened, ids, text)
    scores = model.log_probabilities(Tokens.document(np.append(ids, np.int32(END))))[:-1]
    starts = np.append(0, np.flatnonzero(opened.encoder.units.closes[ids])[:-1] + 1)
    logs, unknown = np.add.reduceat(scores, starts, dtype=np.float64), ids[starts] == UNKNOWN
    if opened.charges_spelling and unknown.any():
        lines = "".join(f"{word}\n" for word in compress(tokens, unknown))
        logs[unknown] += opened.spelling.log_probabilities(lines.encode(errors="replace"))
    return [
        {"word": END_WORD if token == BREAK else token, "log_probability": log, "unknown": lost}
        for token, log, lost in zip(tokens, logs.tolist(), unknown.tolist(), strict=True)
    ]
