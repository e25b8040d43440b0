"""What smoothing takes from each count, chosen from how many n-grams have each small count.

Kneser-Ney: Chen and Goodman 1998, "An Empirical Study of Smoothing Techniques for Language
Modeling", equation 26. Katz 1987, "Estimation of Probabilities from Sparse Data for the Language
Model Component of a Speech Recognizer".
"""

import logging

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids
from nextword.base.vocabulary import END

# Katz discounts counts up to this one.
_RELIABLE = 5
_FALLBACK = (0.5, 1.0, 1.5)
# A tally has the number of n-grams with each count from 0; its last bin takes all the rest.
BINS = _RELIABLE + 3


def tally(counts: NDArray[np.integer]) -> NDArray[np.int64]:
    return np.bincount(np.minimum(counts, BINS - 1), minlength=BINS)


def choose_discounts(
    tallies: NDArray[np.int64], smoothing: str, quiet: bool = False
) -> NDArray[np.float64]:
    """For each order, the discount of the counts in each bin of its tally."""
    discounts, failed = np.zeros(tallies.shape), []
    for n, seen in enumerate(tallies, 1):
        if (smoothing == "katz" and n == 1) or not seen.any():
            continue
        with np.errstate(divide="ignore", invalid="ignore"):
            amounts = _good_turing(seen) if smoothing == "katz" else _kneser_ney(seen)
        if not np.all((amounts > 0) & (amounts <= np.arange(1, len(amounts) + 1))):
            amounts = np.array(_FALLBACK)
            failed.append(f"{n}-grams")
        elif smoothing == "katz":
            amounts = np.append(amounts, 0)
        discounts[n - 1, 1:] = amounts[np.minimum(np.arange(BINS - 1), len(amounts) - 1)]
    if failed and not quiet:
        logging.getLogger(__name__).warning(
            "The counts of %s give no usable discounts (the text is small or repetitive, or has no "
            "rare words): falling back to 0.5, 1 and 1.5.",
            ", ".join(failed),
        )
    return discounts


def _kneser_ney(seen: NDArray[np.int64]) -> NDArray[np.float64]:
    counts = np.arange(1, 4)
    y = seen[1] / (seen[1] + 2 * seen[2])
    return np.asarray(counts - (counts + 1) * y * seen[counts + 1] / seen[counts])


def _good_turing(seen: NDArray[np.int64]) -> NDArray[np.float64]:
    """The discounts of as many small counts as give a proper one each, up to `_RELIABLE`."""
    for k in range(_RELIABLE, 1, -1):
        counts = np.arange(1, k + 1)
        expected = (counts + 1) * seen[counts + 1] / seen[counts]
        amounts = (counts - expected) / (1 - (k + 1) * seen[k + 1] / seen[1])
        if np.all((amounts > 0) & (amounts < counts)):
            return np.asarray(amounts)
    return np.array([np.nan])


def tally_as_lmplz(tallies: NDArray[np.int64], ids: Ids, first_places: NDArray[np.int64]) -> None:
    """Move one n-gram of each lower order to the bin in which lmplz tallies it.

    lmplz numbers words as they first appear, and sorts n-grams from their last word back. It
    tallies the very last of each order by occurrences, not continuations. Where few n-grams are
    rare, as among the unigrams of a capped vocabulary, that shows in the fourth decimal.
    """
    arrival = first_places.copy()
    arrival[END] = 0
    newest, step = int(arrival.argmax()), 1 << 22
    if not arrival[newest]:
        return
    blocks = range(arrival[newest] - 1, len(ids), step)
    places = np.concatenate([np.flatnonzero(ids[at : at + step] == newest) + at for at in blocks])
    for seen in tallies[:-1]:
        before = np.unique(ids[places - 1])  # the text ends with END, so place 0 follows one too
        seen[min(len(before), BINS - 1)] -= 1
        seen[min(len(places), BINS - 1)] += 1
        newest = before[arrival[before].argmax()]
        if newest == END:
            return
        places = places[ids[places - 1] == newest] - 1
