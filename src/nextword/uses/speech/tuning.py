"""Fitting `decode`'s weights to utterances with references.

Each round lists the best transcripts under the weights so far, and finds the weights with the
fewest expected errors on all the lists (Och 2003; Smith and Eisner 2006). A prior holds them near
the defaults, so that a few utterances move them only a little.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from nextword.uses.speech.decoder import Transcript
from nextword.uses.speech.rescoring import Floats, Lists, expected_errors
from nextword.uses.speech.weights import Weights

NBEST = 32
_ROUNDS, _SHARPNESS = 3, 2.0
# Moving a weight this far from its default must save half an error.
_SPREAD = np.array([0.15, 0.7, 1.0])
# Lists say little about weights that are many spreads from those that made them.
_REACH, _SETTLED = 2.5, 0.5


def fit_weights(
    transcribe: Callable[[Weights], Iterable[Transcript]],
    count_errors: Callable[[int, Sequence[str]], Iterable[int]],
) -> Weights:
    """`count_errors` takes an utterance's number, and some texts for it."""
    weights, rows = np.array(Weights()), {}
    for _ in range(_ROUNDS):
        for number, best in enumerate(transcribe(Weights(*weights.tolist()))):
            listed = [best, *best.alternatives]
            errors = count_errors(number, [each.text for each in listed])
            for each, count in zip(listed, errors, strict=True):
                heard = each.score - weights @ each.features
                rows[number, each.text] = number, count, heard, *each.features
        table = np.array([rows[key] for key in sorted(rows)])
        starts = np.flatnonzero(np.diff(table[:, 0], prepend=-1))
        before, weights = (
            weights,
            _least_risk(Lists(starts, table[:, 2], table[:, 3:]), table[:, 1], weights),
        )
        if (abs(weights - before) < _SETTLED * _SPREAD).all():
            break
    return Weights(*weights.round(3).tolist())


def _least_risk(lists: Lists, errors: Floats, start: Floats) -> Floats:
    from scipy.optimize import minimize

    defaults, features = np.array(Weights()), lists.features * _SPREAD
    usual = lists.scores + lists.features @ defaults

    def risk(moves: Floats) -> tuple[float, Floats]:
        expected, slopes = expected_errors(lists, (usual + features @ moves) * _SHARPNESS, errors)
        return expected + moves @ moves / 2, slopes @ features * _SHARPNESS + moves

    moves = (start - defaults) / _SPREAD
    least = np.maximum(moves - _REACH, [-defaults[0] / _SPREAD[0], -np.inf, -np.inf])
    best = minimize(risk, moves, jac=True, bounds=list(zip(least, moves + _REACH, strict=True)))
    return np.asarray(defaults + best.x * _SPREAD)
