"""From the counts of one order, and the probabilities of the order below, to probabilities.

With c the counts, D the discounts and h' the context h without its first word:

    u(w | h) = (c(hw) - D(c(hw))) / c(h)          spare(h) = 1 - the sum of u over the kept hw

    interpolated    p(w | h) = u(w | h) + spare(h) p(w | h')       backoff(h) = spare(h)
    Katz            p(w | h) = u(w | h)       backoff(h) = spare(h) / p(any unseen w | h')

Kneser-Ney is interpolated, and counts continuations below the highest order. This follows Heafield
et al. 2013, "Scalable Modified Kneser-Ney Language Model Estimation".
"""

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel

# Less probability than this is rounding: every word has been seen.
_NOTHING = 1e-10


@kernel
def smooth(
    contexts: NDArray[np.int32],
    context_count: int,
    counts: NDArray[np.float64],
    kept: NDArray[np.bool_],
    lower: NDArray[np.float64],
    discounts: NDArray[np.float64],
    interpolate: bool,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64]]:
    """Each n-gram's probability; and each context's back-off weight and number of kept children."""
    totals, spare = np.zeros(context_count), np.zeros(context_count)
    covered, children = np.zeros(context_count), np.zeros(context_count, np.int64)
    probabilities = np.empty(len(counts))
    for i in range(len(counts)):
        h, count = contexts[i], counts[i]
        discount = discounts[min(int(count), len(discounts) - 1)] if kept[i] else count
        probabilities[i] = count - discount
        totals[h] += count
        spare[h] += discount
        covered[h] += lower[i] * kept[i]
        children[h] += kept[i]

    backoffs = np.empty(context_count)
    for h in range(context_count):
        if spare[h] == 0:
            # No count was discounted, or there is none: unseen words share one more.
            spare[h] = 1
            totals[h] += 1
        backoffs[h] = spare[h] / totals[h]
        if not interpolate and 1 - covered[h] > _NOTHING:
            backoffs[h] /= 1 - covered[h]
            spare[h] = 0

    for i in range(len(counts)):
        h = contexts[i]
        probabilities[i] = (probabilities[i] + spare[h] * lower[i]) / totals[h]
    return probabilities, backoffs, children
