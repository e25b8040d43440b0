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
Ints = NDArray[np.int32]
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


@kernel
def best_text(events: Records) -> tuple[Ints, Ints, Ints, Ints, float]:
    """What leads to the last event without loss: the fields of a `lattice.Path`."""
    columns = np.empty((4, len(events)), np.int32)
    characters, frames, ids, ends = columns[0], columns[1], columns[2], columns[3]
    letters, tokens, log_probability, number = 0, 0, 0.0, len(events) - 1
    while number != NOTHING:
        event = events[number]
        if event.token != MERGE:
            ids[tokens], ends[tokens], letter = event.token, letters, event.other
            tokens += 1
            log_probability += event.log_probability + event.spelling
            while letter != NOTHING:
                characters[letters], frames[letters] = (
                    events[letter].character,
                    events[letter].frame,
                )
                letter, letters = events[letter].before, letters + 1
        number = event.before
    for token in range(tokens):
        ends[token] = letters - ends[token]
    written, closed = slice(0, letters), slice(0, tokens)
    return (
        characters[written][::-1],
        frames[written][::-1],
        ids[closed][::-1],
        ends[closed][::-1],
        log_probability,
    )
