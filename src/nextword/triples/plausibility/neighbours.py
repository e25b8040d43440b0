"""What the entities most like a head say about its tail: nearest neighbours, with no training.

Two entities are alike as far as they share facts, by the cosine of their tf-idf vectors.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.data.graph.edges import Edges
from nextword.data.graph.names import Indices
from nextword.metrics.ranking import Scores

# Added to each feature before its log is taken.
_FLOORS = (1e-4, 1e-4, 1e-2, 3e-3)
FEATURES = len(_FLOORS)
# A fact that more entities share than this says too little to be worth the search.
_MOST_HOLDERS = 3000


class Neighbours:
    def __init__(self, known: Edges) -> None:
        self.known = known
        self.heads, self.relations = np.divmod(known.questions, 2 * known.relations)
        first, end = self._holders(self.relations, known.tails)
        weights = np.log((1 + known.entities) / (end - first)) ** 2 * (end - first <= _MOST_HOLDERS)
        scales = 1 / np.sqrt(np.bincount(self.heads, weights, known.entities) + 1e-6)
        starts = self.heads.searchsorted(np.arange(known.entities + 1))
        self.graph = starts, first, end, weights, scales, known.tails
        self.by_relation = np.argsort(self.relations, kind="stable")
        self.relation_starts = np.append(
            0, np.bincount(self.relations, None, 2 * known.relations).cumsum()
        )

    def features(self, heads: Indices, relations: Indices, tails: Indices) -> Scores:
        """(triples, 4), as logs. Among the entities that have the relation: the share of likeness
        that is with those that have this tail, the same for the closest few, and the greatest and
        the mean likeness with them."""
        found = np.zeros((len(heads), FEATURES))
        order = np.lexsort((heads, relations))
        for rows in np.split(order, np.flatnonzero(np.diff(relations[order])) + 1)[: len(order)]:
            relation, voters = relations[rows[0]], np.zeros(self.known.entities, bool)
            edges = self.by_relation[slice(*self.relation_starts[relation : relation + 2])]
            voters[self.heads[edges]] = True
            first, end = self._holders(relations[rows], tails[rows])
            found[rows] = _vote(self.graph, voters, heads[rows], first, end)
        return np.asarray(np.log(found + _FLOORS), np.float32)

    def _holders(self, relations: Indices, tails: Indices) -> tuple[Indices, Indices]:
        """The range of edges whose tails are the entities that have each (relation, tail)."""
        span, questions = 2 * self.known.relations, self.known.questions
        asked = tails * span + (relations + self.known.relations) % span
        return questions.searchsorted(asked), questions.searchsorted(asked, side="right")


@kernel
def _vote(
    graph: Any, voters: NDArray[np.bool_], heads: Indices, first: Indices, end: Indices
) -> NDArray[np.float64]:
    """`heads` are sorted, so that the likenesses of each are found once."""
    starts, first_holder, end_holder, weights, scales, tails = graph
    likeness, alike = np.zeros(len(voters)), np.zeros(len(voters), np.int64)
    found, count, total, close_total = np.zeros((len(heads), FEATURES)), 0, 0.0, 0.0
    for i, head in enumerate(heads):
        if i == 0 or head != heads[i - 1]:
            for k in range(count):
                likeness[alike[k]] = 0
            count, total, close_total = 0, 1e-9, 1e-12
            for fact in range(starts[head], starts[head + 1]):
                for edge in range(first_holder[fact], end_holder[fact] if weights[fact] else 0):
                    other = tails[edge]
                    if voters[other] and other != head:
                        if not likeness[other]:
                            alike[count] = other
                            count += 1
                        likeness[other] += weights[fact] * scales[head] * scales[other]
            for k in range(count):
                total += likeness[alike[k]]
                close_total += likeness[alike[k]] ** 4
        for edge in range(first[i], end[i]):
            value = likeness[tails[edge]]
            found[i, 0] += value / total
            found[i, 1] += value**4 / close_total
            found[i, 2] = max(found[i, 2], value)
            found[i, 3] += value / (end[i] - first[i])
    return found
