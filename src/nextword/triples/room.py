"""Whether an entity has room for another fact: by its number of answers, and by its roles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import Edges, sorted_once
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
        self.reaching = np.bincount(cells, minlength=width * (_MOST + 2)).reshape(-1, _MOST + 2)
        self.reaching[:, 0] = self.heads = self.reaching[:, 1]
        self.uses = np.bincount(relations, minlength=width)

    def for_another(self, relations: Indices, answers: Indices) -> NDArray[np.float64]:
        """The share that have more, of the heads with so many `answers`. It is 1 for none."""
        answers = np.minimum(answers, _MOST)
        more, all_ = self.reaching[relations, answers + 1], self.reaching[relations, answers]
        return np.where(answers > 0, (more + 0.1) / (all_ + 1), 1.0)


class Roles:
    """An entity's roles are the relations that it has. It fits a relation as far as those with its
    other roles have that one too."""

    def __init__(self, edges: Edges) -> None:
        from scipy.sparse import csr_array

        width = 2 * edges.relations
        entities, roles = np.divmod(sorted_once(edges.questions), width)
        held = csr_array((np.ones(len(roles)), (entities, roles)), (edges.entities, width))
        together = (held.T @ held).tocoo()
        role, relation = together.coords
        shares = together.data / np.bincount(roles)[role] * (role != relation)
        self._shares = csr_array((shares, (role, relation)), (width, width))
        self._means = held.multiply(1 / np.maximum(held.sum(axis=1), 1)[:, None]).tocsr()

    def fits(self, entities: Indices) -> Any:
        """A sparse (entities, 2R) matrix."""
        return self._means[entities] @ self._shares

    def fit(self, entities: Indices, relations: Indices) -> NDArray[np.float64]:
        rows = self._means[entities].tocoo()
        owners, roles = rows.coords
        shares = self._shares[roles, relations[owners]] if len(roles) else np.zeros(0)
        return np.bincount(owners, rows.data * shares, len(entities)).astype(np.float64)
