"""Mixture weights that depend on the context (Jelinek and Mercer 1980).

A context is described by a few small whole numbers, its features. Each value of each feature
adds to the logit of each component.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Every feature is below this.
LEVELS = 10


@dataclass(frozen=True)
class Gate:
    logits: Floats  # (features, LEVELS, components)

    def weights(self, features: NDArray[np.int64], able: NDArray[np.bool_]) -> Floats:
        """A row of weights for each row of features. A component that is not `able` gets none."""
        logits = np.zeros(able.shape)
        for table, values in zip(self.logits, features.T, strict=True):
            logits += table[values]
        weights = np.exp(logits - logits.max(axis=1, keepdims=True)) * able
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def fit_gate(probabilities: Floats, features: NDArray[np.int64], able: NDArray[np.bool_]) -> Gate:
    """The gate under which the tokens are likeliest. The features must decide `able`."""
    from scipy.optimize import minimize

    shape = (features.shape[1], LEVELS, probabilities.shape[1])
    codes = np.ravel_multi_index(tuple(features.T), (LEVELS,) * shape[0])
    _, firsts, state, sizes = np.unique(codes, True, True, True)
    features, able = features[firsts], able[firsts]

    def objective(flat: Floats) -> tuple[float, Floats]:
        weights = Gate(flat.reshape(shape)).weights(features, able)
        joint = weights[state] * probabilities
        mixed = joint.sum(axis=1) + np.finfo(float).tiny
        credit = np.stack([np.bincount(state, column / mixed) for column in joint.T], axis=1)
        gradient = flat.reshape(shape).copy()  # of a unit Gaussian prior, for rare contexts
        for table, values in zip(gradient, features.T, strict=True):
            np.add.at(table, values, weights * sizes[:, None] - credit)
        loss = flat @ flat / 2 - np.log(mixed).sum()
        return loss / len(state), gradient.ravel() / len(state)

    start = np.zeros(np.prod(shape))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return Gate(best.x.reshape(shape))
