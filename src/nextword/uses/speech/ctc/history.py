"""What the hypotheses of a search have written, as events that point back to earlier ones.

    a letter    `before` is the letter before it in its token
    a token     `before` is the text before it, and `other` its last letter
    a merge     `before` and `other` are two texts with one future; `other` scored `loss` less

Event 0 is the empty text. Merges make the events a lattice.
"""

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel

Records = NDArray[np.void]
NOTHING = 0
# What `token` holds in the other events.
LETTER, MERGE = -1, -2
EVENT = np.dtype(
    [(name, "i4") for name in ("before", "other", "token", "character", "frame")]
    + [(name, "f4") for name in ("log_probability", "spelling", "loss")]
)


@kernel
def keep_reachable(events: Records, beam: Records, margin: float) -> NDArray[np.float32]:
    """Move to the front the events that lead to `beam` at a loss under `margin`.

    Gives the least loss of a text through each of them.
    """
    losses = np.full(len(events), np.inf, np.float32)
    losses[NOTHING] = 0
    for hypothesis in beam:
        losses[hypothesis.history] = losses[hypothesis.letters] = 0
    for number in range(len(events) - 1, NOTHING, -1):
        event, loss = events[number], losses[number]
        if loss < np.inf:
            losses[event.before] = min(losses[event.before], loss)
            if event.token == MERGE and loss + event.loss >= margin:
                event.other = event.before
            losses[event.other] = min(losses[event.other], loss + event.loss)
    places, size = np.zeros(len(events), np.int32), 0
    for number in range(len(events)):
        if losses[number] < np.inf:
            places[number], losses[size], events[size] = size, losses[number], events[number]
            event = events[size]
            event.before, event.other = places[event.before], places[event.other]
            size += 1
    for hypothesis in beam:
        hypothesis.history = places[hypothesis.history]
        hypothesis.letters = places[hypothesis.letters]
    return losses[:size]
