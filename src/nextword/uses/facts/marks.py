"""Learning from the rows that a person has marked right or wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Triple = tuple[str, str, str]

# The standard deviation, before any mark, of each correction to the log-odds.
_SPREAD = 0.7


class Mark(NamedTuple):
    """A verdict, with the check and the probability that its row had, if it still says."""

    wrong: bool
    check: str = ""
    probability: float | None = None


class Lesson(NamedTuple):
    check: str
    relation: str
    log_odds: float
    wrong: bool


class Corrections:
    """What to add to the log-odds of an error: a term for the check, one for the relation, and one
    for the two together. They are a logistic regression's, with the unmarked odds as its offset."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.terms: dict[tuple[str | None, str | None], float] = {}
        if not lessons:
            return
        from scipy.optimize import minimize
        from scipy.special import expit

        ids: dict[tuple[str | None, str | None], int] = {}
        rows = np.array(
            [[ids.setdefault(key, len(ids)) for key in _keys(*own[:2])] for own in lessons]
        )
        offsets = np.array([lesson.log_odds for lesson in lessons])
        wrong = np.array([lesson.wrong for lesson in lessons])

        def loss(terms: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            logits = offsets + terms[rows].sum(axis=1)
            misses = np.bincount(rows.ravel(), np.repeat(expit(logits) - wrong, rows.shape[1]))
            surprise = (np.logaddexp(0, logits) - wrong * logits).sum()
            return surprise + terms @ terms / (2 * _SPREAD**2), misses + terms / _SPREAD**2

        fitted = minimize(loss, np.zeros(len(ids)), jac=True, method="L-BFGS-B").x
        self.terms = dict(zip(ids, fitted.tolist(), strict=True))

    def __call__(self, check: str, relation: str) -> float:
        return sum(self.terms.get(key, 0.0) for key in _keys(check, relation))


def _keys(check: str, relation: str) -> list[tuple[str | None, str | None]]:
    return [(check, None), (None, relation), (check, relation)]
