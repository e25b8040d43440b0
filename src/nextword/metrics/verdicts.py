"""Measures of true-or-false verdicts."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]

_BINS = 10
# A relation with fewer validation triples than this uses the threshold of all relations.
_ENOUGH = 10


def agreement(said: Flags, true: Flags) -> dict[str, float]:
    hits = int((said & true).sum())
    f1 = 2 * hits / max(int(said.sum() + true.sum()), 1)
    return {"accuracy": float(np.mean(said == true)), "f1": f1}


def reliability(probabilities: Values, true: Flags) -> tuple[Values, Values, Values]:
    """For each tenth of the range that holds any: its size, mean probability and share true."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(np.int64)
    sizes = np.bincount(bins).astype(np.float64)
    said, found = (np.bincount(bins, v)[sizes > 0] for v in (probabilities, true))
    sizes = sizes[sizes > 0]
    return sizes, said / sizes, found / sizes


def calibration(probabilities: Values, true: Flags) -> dict[str, float]:
    sizes, said, found = reliability(probabilities, true)
    return {
        "brier": float(np.mean((probabilities - true) ** 2)),
        "calibration_error": float(np.average(abs(said - found), weights=sizes)),
    }


def thresholds(scores: Values, true: Flags, relations: NDArray[np.int64], count: int) -> Values:
    """The most accurate threshold for each of `count` relations (Socher et al. 2013)."""
    found = np.full(count, _threshold(scores, true))
    for relation in np.flatnonzero(np.bincount(relations) >= _ENOUGH):
        own = relations == relation
        found[relation] = _threshold(scores[own], true[own])
    return found


def _threshold(scores: Values, true: Flags) -> float:
    """Scores above it are called true."""
    values, places = np.unique(scores, return_inverse=True)
    gains = np.concatenate([[0], np.cumsum(np.bincount(places, np.where(true, -1, 1)))])
    cuts = np.concatenate([[-np.inf], (values[:-1] + values[1:]) / 2, [np.inf]])
    return float(cuts[gains.argmax()])
