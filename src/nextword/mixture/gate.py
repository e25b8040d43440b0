"""Mixture weights that depend on the context (Jelinek and Mercer 1980).

A context is described by a few small whole numbers, its features. Each value of each feature
adds to the logit of each component. So does each of its signals, such as a network's hidden
units, times a slope.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Signals = NDArray[np.float32]
# Every feature is below this.
LEVELS = 10
# The spread of the prior on a slope. That on a feature's logit is 1.
_SLOPE_SPREAD = 0.05


@dataclass(frozen=True)
class Gate:
    logits: Floats  # (features, LEVELS, components)
    slopes: Signals  # (signals, components)

    def weights(
        self, features: NDArray[np.int64], able: NDArray[np.bool_], offsets: Signals
    ) -> Floats:
        """A row of weights for each row of features. A component that is not `able` gets none.

        `offsets` are the product of the signals and the slopes.
        """
        logits = np.zeros(able.shape) + offsets
        for table, values in zip(self.logits, features.T, strict=True):
            logits += table[values]
        logits = np.where(able, logits, -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def fit_gate(
    probabilities: Floats, features: NDArray[np.int64], able: NDArray[np.bool_], signals: Signals
) -> Gate:
    """The gate under which the tokens are likeliest. The features must decide `able`."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    tokens, components = probabilities.shape
    shape = (features.shape[1], LEVELS, components)
    size = shape[0] * LEVELS
    # Without signals, tokens with the same features have the same weights.
    rows: Any = slice(None)
    context: Any = slice(None)
    if not signals.shape[1]:
        codes = np.ravel_multi_index(tuple(features.T), (LEVELS,) * shape[0])
        _, rows, context = np.unique(codes, True, True)
    columns = (features + LEVELS * np.arange(shape[0])).ravel()
    design = csr_array((np.ones(len(columns)), columns, np.arange(tokens + 1) * shape[0]))
    design.resize(tokens, size)

    def gate(flat: Floats) -> Gate:
        table = flat.reshape(-1, components)
        return Gate(table[:size].reshape(shape), (table[size:] * _SLOPE_SPREAD).astype(np.float32))

    def objective(flat: Floats) -> tuple[float, Floats]:
        own = gate(flat)
        weights = own.weights(features[rows], able[rows], signals[rows] @ own.slopes)[context]
        joint = weights * probabilities
        mixed = joint.sum(axis=1, keepdims=True) + np.finfo(float).tiny
        errors = weights - joint / mixed
        parts = design.T @ errors, _SLOPE_SPREAD * (signals.T @ errors.astype(np.float32))
        loss = flat @ flat / 2 - np.log(mixed).sum()
        return loss / tokens, (flat + np.vstack(parts).ravel()) / tokens

    start = np.zeros((size + signals.shape[1]) * components)
    return gate(minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x)
