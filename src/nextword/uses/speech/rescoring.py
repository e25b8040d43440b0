"""Choosing among a recogniser's hypotheses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Chosen by cross-validation over the speakers of LibriSpeech's dev-other.
_SHARPNESS = 8.0


@dataclass(frozen=True)
class Lists:
    """Hypotheses laid end to end; those of utterance `u` begin at `starts[u]`, best first.

    `features` has a row for each. Its first column is the language model's log-probability.
    """

    starts: NDArray[np.int64]
    scores: Floats
    features: Floats

    @property
    def utterances(self) -> NDArray[np.int64]:
        """The utterance of each hypothesis."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.scores)))

    def choose(self, weights: Floats) -> NDArray[np.int64]:
        """The best hypothesis of each utterance. A tie goes to the recogniser's choice."""
        totals = self.scores + self.features @ weights
        return np.lexsort((-totals, self.utterances))[self.starts]


def tune_weights(lists: Lists, errors: NDArray[np.int64]) -> Floats:
    """The weights that minimise the expected errors under a softmax over each list.

    Counting the errors of the best hypotheses gives a jagged surface, whose lowest point is luck.
    The softmax's scale is `_SHARPNESS` times that under which the best hypotheses are likeliest.
    """
    from scipy.optimize import minimize

    starts, utterances = lists.starts, lists.utterances
    columns = np.column_stack([lists.scores, lists.features])
    columns = columns - columns[starts][utterances]
    spread = columns.std(axis=0)
    spread[spread == 0] = 1
    columns /= spread
    excess = errors - np.minimum.reduceat(errors, starts)[utterances]
    best = (excess == 0) / np.add.reduceat(excess == 0, starts)[utterances]

    def log_softmax(weights: Floats) -> Floats:
        totals = columns @ weights
        return np.asarray(totals - np.logaddexp.reduceat(totals, starts)[utterances])

    def surprise(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax(weights)
        return weights @ weights / 2 - best @ logs, weights + (np.exp(logs) - best) @ columns

    bounds = [(1e-3, None), (0, None)] + [(None, None)] * (len(spread) - 2)
    scale, *start = minimize(surprise, np.eye(len(spread))[0], jac=True, bounds=bounds).x

    def risk(weights: Floats) -> tuple[float, Floats]:
        chances = np.exp(log_softmax(np.append(scale, weights)) * _SHARPNESS)
        chances /= np.add.reduceat(chances, starts)[utterances]
        risks = np.add.reduceat(chances * excess, starts)
        gradient = (chances * (excess - risks[utterances])) @ columns[:, 1:] * _SHARPNESS
        return risks.sum() + weights @ weights / 2, gradient + weights

    weights = minimize(risk, np.array(start), jac=True, bounds=bounds[1:]).x
    return np.asarray(weights / spread[1:] * spread[0] / scale)
