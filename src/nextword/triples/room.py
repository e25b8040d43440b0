"""How many answers each relation usually has, in each direction."""

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import Edges
from nextword.data.graph.names import Indices

# Heads with more answers than this are all alike.
_MOST = 4


class Room:
    """`uses` and `heads` count each relation's facts, and the entities that have it.

    `reaching[r, n]` counts the entities that have `n` answers or more.
    """

    def __init__(self, edges: Edges) -> None:
        width = 2 * edges.relations
        relations = edges.questions % width
        place = 1 + np.arange(len(relations)) - edges.questions.searchsorted(edges.questions)
        cells = (relations * (_MOST + 2) + place)[place <= _MOST + 1]
        self.reaching = np.bincount(cells, minlength=width * (_MOST + 2)).reshape(width, -1)
        self.reaching[:, 0] = self.heads = self.reaching[:, 1]
        self.uses = np.bincount(relations, minlength=width)

    def for_another(self, relations: Indices, answers: Indices) -> NDArray[np.float64]:
        """The share that have more, of the heads with so many `answers`. It is 1 for none."""
        answers = np.minimum(answers, _MOST)
        more, all_ = self.reaching[relations, answers + 1], self.reaching[relations, answers]
        return np.where(answers > 0, (more + 0.1) / (all_ + 1), 1.0)
