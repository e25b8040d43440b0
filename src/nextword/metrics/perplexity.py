"""Perplexity, of every token and one end mark a sentence; and bits a byte, of any units."""

import math

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.progress import progress
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import UNKNOWN

_BLOCK = 1 << 20


def token_scores(model: LanguageModel, text: Tokens) -> NDArray[np.float32]:
    """The natural log-probability of each token of a split, with progress."""
    scores = []
    with progress("scoring", len(text), " tokens") as bar:
        for block in text.blocks(_BLOCK):
            scores.append(model.log_probabilities(block))
            bar.update(len(block))
    joined = np.concatenate(scores)
    if np.isnan(joined).any():
        raise NextwordError("The model gives scores that are not numbers: train it again.")
    return joined


def perplexity(scores: NDArray[np.floating]) -> float:
    return math.exp(-scores.mean(dtype=np.float64))


def bits_per_byte(scores: NDArray[np.floating], sizes: NDArray[np.integer]) -> float:
    """`scores` are the natural log-probabilities of stretches of text, and `sizes` their bytes."""
    return float(-scores.sum(dtype=np.float64) / math.log(2) / sizes.sum())


def summarize(scores: NDArray[np.float32], ids: Ids) -> dict[str, float]:
    """`perplexity_known` leaves out the predictions of `<unk>`, as KenLM's second figure does."""
    known = ids != UNKNOWN
    return {
        "perplexity": perplexity(scores),
        "perplexity_known": perplexity(scores[known]),
        "tokens": len(ids),
        "oov_rate": float(1 - known.mean()),
    }
