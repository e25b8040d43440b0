"""False triples, made from true ones in the ways that databases go wrong."""

import numpy as np

from nextword.data.graph.edges import Edges, inverted, sorted_once
from nextword.data.graph.names import Indices, Triples


class Corrupter:
    """Each method changes one member of each triple. The result may happen to be true."""

    def __init__(self, known: Edges, random: np.random.Generator) -> None:
        self.known, self.random = known, random
        # relation * entities + answer, with and without repeats.
        self._uses = np.sort(known.questions % (2 * known.relations) * known.entities + known.tails)
        self._answers = sorted_once(self._uses)

    def other_answer(self, triples: Triples) -> Triples:
        """The tail becomes any tail of that relation."""
        return self._draw(triples, self._answers)

    def usual_answer(self, triples: Triples) -> Triples:
        """The tail becomes that of any triple of that relation, so mostly a common one."""
        return self._draw(triples, self._uses)

    def any_entity(self, triples: Triples) -> Triples:
        tails = self.random.integers(self.known.entities, size=len(triples))
        return np.column_stack([triples[:, :2], tails])

    def other_relation(self, triples: Triples) -> Triples:
        """Any relation in either direction: so also the head and tail in each other's places."""
        relations = self.random.integers(2 * self.known.relations, size=len(triples))
        return np.column_stack([triples[:, 0], relations, triples[:, 2]])

    def false_only(self, triples: Triples) -> Triples:
        """Those that are not known to be true, each in its forward direction."""
        triples = triples[~self.known.holds(triples)]
        backward = triples[:, 1:2] >= self.known.relations
        return np.where(backward, inverted(triples, self.known.relations), triples)

    def _draw(self, triples: Triples, keys: Indices) -> Triples:
        entities, relations = self.known.entities, triples[:, 1]
        first, end = keys.searchsorted(np.stack([relations, relations + 1]) * entities)
        return np.column_stack([triples[:, :2], keys[self.random.integers(first, end)] % entities])
