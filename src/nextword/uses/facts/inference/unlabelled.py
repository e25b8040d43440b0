"""Probabilities from hidden facts and unlabelled candidates (Elkan and Noto 2008).

The true candidates look like the hidden facts, and are `gap` times as many. So at any score, a
candidate's chance is `gap` times the number of hidden facts for each candidate there. The gap shows
where the clues are surest, if all candidates there are true (Garg et al. 2021).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.isotonic import IsotonicRegression

from nextword.data.graph.names import Indices
from nextword.uses.facts.constraints.breaches import runs

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# The missing facts for each known one: what any relation may have, and the most that one is
# believed to have.
_USUAL_GAP, _WIDEST_GAP = 1 / 9, 0.5
# A relation's gap may be this many times the database's.
_LEEWAY = 1.25
# The surest scores differ by noise alone. They are taken together, unless fewer of them do better
# by this many standard errors.
_CAUTION = 3
_CUTS, _TRUSTED = 50, 0.88
# A relation with so many hidden facts is calibrated half by itself, and half with the others.
_ENOUGH = 50
_SUREST = 0.99


class _Top(NamedTuple):
    """The surest scores of a relation start at `score`, and have `hidden` facts."""

    score: float
    gap: float
    hidden: int


def chances(scores: Floats, hidden: Flags, relations: Indices) -> Floats:
    """For each row, the probability that a candidate with its score and relation is true."""
    groups = runs(relations)
    tops = [_top(scores[own], hidden[own]) for own in groups]
    widest = _LEEWAY * max(_usual_gap(tops), _USUAL_GAP)
    pooled, found = _shares(scores, hidden), np.empty(len(scores))
    for own, top in zip(groups, tops, strict=True):
        weight = hidden[own].sum() / (hidden[own].sum() + _ENOUGH)
        levelled = np.minimum(scores[own], top.score) if top.gap <= widest else scores[own]
        shares = weight * _shares(levelled, hidden[own]) + (1 - weight) * pooled[own]
        found[own] = min(top.gap, widest) * shares / (1 - shares)
    return np.minimum(found, _SUREST)


def _top(scores: Floats, hidden: Flags) -> _Top:
    """The longest run of top scores in which no first part has clearly fewer candidates."""
    if not hidden.any():
        return _Top(np.inf, np.inf, 0)
    cuts = np.unique(np.quantile(scores[hidden], np.linspace(0, 1, _CUTS), method="lower"))[::-1]
    known, rows = ((own[:, None] >= cuts).sum(axis=0) for own in (scores[hidden], scores))
    new = rows - known
    # [i, j]: the candidates that run i lacks, at the rate of the longer run j, and their variance.
    lacking = rows[:, None] * new / rows - new[:, None]
    variance = (new + 1) * known / rows**2 * rows[:, None] * (1 - rows[:, None] / rows)
    differs = np.triu(lacking > _CAUTION * np.sqrt(abs(variance)) + 1, 1).any(axis=0)
    # The end of the run may have begun to fall off, too little to show.
    last = int(np.flatnonzero(~differs)[-1] * _TRUSTED)
    return _Top(cuts[last], (new[last] + 1 + np.sqrt(new[last]) / 2) / known[last], known[last])


def _usual_gap(tops: list[_Top]) -> float:
    """A relation with no sure pattern shows only a bound. Those with one show what is usual."""
    sure = [top for top in tops if _USUAL_GAP / 4 < top.gap < _WIDEST_GAP]
    if not sure:
        return 0.0
    _, gaps, sizes = zip(*sure, strict=True)
    return float(np.quantile(gaps, 0.4, weights=sizes, method="inverted_cdf"))


def _shares(scores: Floats, hidden: Flags) -> Floats:
    """The share of hidden facts at each score. An imagined top candidate keeps it below 1."""
    fit = IsotonicRegression().fit(np.append(scores, scores.max()), np.append(hidden, False))
    return np.asarray(fit.predict(scores))
