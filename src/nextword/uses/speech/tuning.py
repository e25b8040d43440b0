"""Fitting `decode`'s weights to utterances with references.

The weights with the fewest errors on a small set owe much to luck. So many are drawn from around
the defaults, and averaged: each error that a draw makes divides its share by e. A few utterances
then move the weights only a little.

Errors are counted on n-best lists. Each round adds those of the latest weights (Och 2003).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from nextword.uses.speech.decoder import Transcript
from nextword.uses.speech.weights import Weights

NBEST = 32
_ROUNDS, _DRAWS = 3, 2000
# The standard deviation of each weight's draws. A round that moves less than a share of it is last.
_SPREAD, _SETTLED = np.array([0.25, 1.2, 1.5]), 0.4


def fit_weights(
    transcribe: Callable[[Weights], Iterable[Transcript]],
    count_errors: Callable[[int, Sequence[str]], Iterable[int]],
) -> Weights:
    """`count_errors` takes an utterance's number, and some texts for it."""
    weights, moves = np.array(Weights()), np.random.default_rng(0).normal(0, _SPREAD, (_DRAWS, 3))
    draws = np.maximum(weights + np.vstack([moves, -moves]), [0, -np.inf, -np.inf])
    # For each utterance and text: its errors, its score without the weights, and its features.
    lists: dict[int, dict[str, tuple[float, ...]]] = defaultdict(dict)
    for _ in range(_ROUNDS):
        for number, best in enumerate(transcribe(Weights.of(weights.tolist()))):
            listed = [best, *best.alternatives]
            counts = count_errors(number, [each.text for each in listed])
            for each, count in zip(listed, counts, strict=True):
                features = each.features
                lists[number][each.text] = count, each.score - weights @ features, *features
        errors = np.zeros(len(draws))
        for table in (np.array([*own.values()]) for own in lists.values()):
            errors += table[(table[:, 1] + draws @ table[:, 2:].T).argmax(axis=1), 0]
        before, weights = weights, np.average(draws, 0, np.exp(errors.min() - errors))
        if (abs(weights - before) < _SETTLED * _SPREAD).all():
            break
    return Weights.of(weights.round(3).tolist())
