"""The next word, the rest of a word, and sampled text."""

import re
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import largest
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN
from nextword.verbs.casing import refuse_other_case
from nextword.verbs.load import WordModel

_OPEN_JOINT = re.compile(r"[^\W\d_][-'’]")


def predict(
    opened: WordModel,
    text: str,
    k: int,
    partial: bool = False,
    words_only: bool = False,
    unknown: bool = False,
) -> list[dict[str, Any]]:
    """The `k` likeliest tokens after `text`.

    With `partial`, the last word of `text` is only begun, and the probabilities are shares among
    the words that begin so. `words_only` hides `</s>`, and `unknown` shows `<unk>`.
    """
    if k < 1:
        raise NextwordError("Ask for one prediction or more.")
    model, vocabulary = opened.language_model, opened.model.vocabulary
    # An apostrophe or a hyphen joins its word only once a letter follows.
    letter = "a" if _OPEN_JOINT.search(text[-2:]) else ""
    begun = opened.encoder.words(text + letter)[-1:] if partial and text[-1:].strip() else []
    if begun:
        context = _context(opened, text + letter)
        context = context[:-2] if context[-1] == END else context[:-1]
        candidates = vocabulary.starting_with(begun[0].removesuffix(letter))
        if not len(candidates):
            return []
        shares = model.distribution(model.read(context))[0, candidates]
        chosen = largest(shares, k)
        ids, probabilities = candidates[chosen], shares[chosen] / shares.sum()
    else:
        (ids,), (probabilities,) = model.top(model.read(_context(opened, text)), k + 2)
    pairs = zip(ids.tolist(), probabilities.tolist(), strict=True)
    return [
        {"word": vocabulary.words[word], "probability": probability}
        for word, probability in pairs
        if (word != END or not words_only) and (word != UNKNOWN or unknown)
    ][:k]


def generate(
    opened: WordModel,
    text: str = "",
    sentences: int = 1,
    seed: int = 0,
    temperature: float = 1.0,
    max_words: int = 100,
) -> list[str]:
    """Sentences that carry on from `text`, as tokens with spaces between. None holds `<unk>`."""
    if not temperature > 0 or seed < 0:
        raise NextwordError("The temperature must be above 0, and the seed 0 or more.")
    model, random = opened.language_model, np.random.default_rng(seed)
    context = _context(opened, text)
    state = model.read(context)
    lines: list[str] = []
    unfinished = len(context) - 1 - np.append(-1, np.flatnonzero(context == END))[-1]
    words = opened.encoder.words(text)[-unfinished:] if unfinished else []
    while len(lines) < sentences:
        (chances,) = model.distribution(state)
        chances[UNKNOWN] = 0
        chances[END] *= bool(words) or not chances[END + 1 :].any()
        chances = (chances / chances.max()) ** (1 / temperature)
        word = random.choice(len(chances), p=chances / chances.sum())
        word = END if len(words) >= max_words else word
        _, state = model.advance(state, np.array([word], np.int32))
        if word == END:
            lines.append(" ".join(words))
            words = []
        else:
            words.append(model.vocabulary.words[word])
    return lines


def _context(opened: WordModel, text: str) -> Ids:
    context = opened.encoder.context(text)
    refuse_other_case(opened, context, text)
    return context
