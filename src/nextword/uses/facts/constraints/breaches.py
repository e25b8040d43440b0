"""The cases in which a database breaks a constraint that it otherwise keeps."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.names import Indices, Triples

# The share of facts that are taken to be wrong before anything is known of them.
ERROR_RATE = 0.01
NO_FACT = -1


class Breaches(NamedTuple):
    """A row for each case. Any of its `suspects` may be at fault, with the `odds` that one is.

    `witnesses` show the conflict, but take no blame. Rows are padded with `NO_FACT`.
    `instead` has what the first suspect should have been.
    """

    check: str
    suspects: Indices
    odds: NDArray[np.float64]
    reason: Callable[[int], str]
    witnesses: Indices | None = None
    instead: Triples | None = None


def odds_of_error(broken: Any, cases: Any) -> Any:
    """Errors break a constraint, and so do true exceptions: the rarer its breaches are beside the
    errors to be expected, the more of them are errors."""
    return ERROR_RATE * (cases + 1) / (broken + 1)


def padded(rows: list[list[int]]) -> Indices:
    width = max([1, *map(len, rows)])
    table = np.array([row + [NO_FACT] * (width - len(row)) for row in rows], np.int64)
    return table.reshape(-1, width)


def runs(keys: Indices) -> list[Indices]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []
