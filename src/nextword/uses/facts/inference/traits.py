"""What an entity's other facts say of it: association rules (Agrawal et al. 1993).

A trait is a relation with an answer, such as (speaks, French), or a role: that the entity has the
relation at all. Each count leaves out the entity that is being judged.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nextword.base.kernels import Integer, kernel
from nextword.data.graph.database import Database
from nextword.data.graph.edges import Edges, sorted_once
from nextword.data.graph.names import NO_TRIPLES, Indices, Triples

# The answer of a role.
ANY = -1
# Being one of more answers than this says little about an entity, and is costly to count.
_MOST_ANSWERS = 100
# Imagined entities, of which none bears a rule out.
_SMOOTHING = 2.0


class Votes(NamedTuple):
    """Of each triple, from the traits of its head.

    `features` holds the confidence of the best rule; the mean of all; the least and the mean log
    of their lifts; and how usual it is, with the head's traits, to have the relation at all.
    `grounds` holds the best rule's trait, the entities that bear it out, and those it applies to.
    """

    features: NDArray[np.float32]
    grounds: Indices


class Traits:
    """Relations are numbered as in `edges`, and those of values follow."""

    def __init__(self, database: Database, edges: Edges) -> None:
        values, width = database.values, 2 * edges.relations
        self.entities, self.span = edges.entities, edges.entities + 1
        heads, relations = np.divmod(edges.questions, width)
        sizes = edges.count(heads, relations)
        few, first = sizes <= _MOST_ANSWERS, np.diff(edges.questions, prepend=-1) != 0
        valued, fields = np.divmod(
            sorted_once(values.heads * len(values.relations) + values.links),
            max(len(values.relations), 1),
        )
        owners = np.concatenate([heads[few], heads[first], valued])
        links = np.concatenate([relations[few], relations[first], width + fields])
        answers = np.append(edges.tails[few], np.full(len(owners) - few.sum(), ANY))
        # The entity that a trait is owed to, if there is just one.
        owed = np.where(sizes == 1, edges.tails, ANY)[first]
        owed = np.concatenate([edges.tails[few], owed, np.full(len(valued), ANY)])

        self.keys, traits = np.unique(links * self.span + answers + 1, return_inverse=True)
        self.relations, self.answers = self.keys // self.span, self.keys % self.span - 1
        self.held = csr_array(
            (np.ones(len(owners)), (owners, traits)), (self.entities, len(self.keys))
        )
        self.holders = self.held.T.tocsr()
        order = np.lexsort((traits, owners))
        self._graph = (
            *(self.held.indptr.astype(np.int64), traits[order], owed[order], self.relations),
            *(self.holders.indptr.astype(np.int64), self.holders.indices.astype(np.int64)),
        )

    def find(self, relations: Indices, answers: Indices | int) -> Indices:
        """The number of each trait, or -1 if no entity has it."""
        keys = relations * self.span + answers + 1
        places = self.keys.searchsorted(keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places, -1)

    def votes(self, triples: Triples, apart: Indices, wholly: bool) -> Votes:
        """As if the head did not have the answer `apart`, or `wholly` had no link with it."""
        heads, relations, tails = triples.T
        roles, targets = self.find(relations, ANY), self.find(relations, tails)
        order = np.lexsort((targets, roles))
        found = Votes(np.zeros((len(heads), 5), np.float32), np.full((len(heads), 3), -1))
        asked = tuple(column[order] for column in (heads, roles, targets, apart))
        _vote(self._graph, asked, wholly, order, *found)
        return found

    def suited(self, relation: int, least: float) -> Indices:
        """The entities with a role whose holders have `relation` at `least` that often."""
        has = self.holders[self.find(np.array([relation]), ANY)]
        roles = np.flatnonzero(self.answers == ANY)
        holders = self.holders[roles]
        shares = (holders @ has.T).toarray()[:, 0] / np.diff(holders.indptr)
        return sorted_once(holders[shares >= least].indices.astype(np.int64))

    def proposals(self, heads: Indices, relation: int, least: float) -> Triples:
        """The answers that a rule of confidence `least` or more gives for each head."""
        role, end = self.relations.searchsorted([relation, relation + 1])
        if end - role < 2:
            return NO_TRIPLES
        together = (self.holders[role:end] @ self.held).tocoo()
        applies = together.tocsr()[[0]].toarray()[0]
        target, trait = together.coords
        strong = (together.data >= least * (applies[trait] + _SMOOTHING)) & (target > 0)
        shape = len(self.keys), end - role
        rules = csr_array((together.data[strong], (trait[strong], target[strong])), shape)
        rows, targets = (self.held[heads] @ rules).tocoo().coords
        tails = self.answers[role + targets]
        return np.column_stack([heads[rows], np.full(len(rows), relation), tails])


@kernel
def _tally(graph: Any, trait: Integer, counts: Indices, step: Integer) -> None:
    """Add `step` to the count of each trait of each holder of `trait`."""
    starts, traits, _, _, first_holder, holders = graph
    if trait >= 0:
        for holder in holders[first_holder[trait] : first_holder[trait + 1]]:
            for other in traits[starts[holder] : starts[holder + 1]]:
                counts[other] += step


@kernel
def _vote(
    graph: Any, asked: Any, wholly: bool, rows: Indices, features: Any, grounds: Indices
) -> None:
    """The questions are sorted by role and target, so that each is tallied once."""
    starts, traits, owed, relations, first_holder, _ = graph
    heads, roles, targets, apart = asked
    with_role, with_target = np.zeros(len(relations), np.int64), np.zeros(len(relations), np.int64)
    role = target = np.int64(-1)
    for i, row in enumerate(rows):
        if roles[i] != role:
            _tally(graph, role, with_role, -1)
            role = roles[i]
            _tally(graph, role, with_role, 1)
        if targets[i] != target:
            _tally(graph, target, with_target, -1)
            target = targets[i]
            _tally(graph, target, with_target, 1)
        first, end = starts[heads[i]], starts[heads[i] + 1]
        has_role = has_target = 0
        for trait in traits[first:end]:
            has_role += trait == role
            has_target += trait == target
        holders = with_target[target] - has_target if target >= 0 else 0
        usual = holders / max(with_role[role] - has_role, 1)
        best = total = least = lifts = suited = weights = 0.0
        for place in range(first, end):
            trait = traits[place]
            others = first_holder[trait + 1] - first_holder[trait] - 1
            is_apart = owed[place] == apart[i] and (wholly or relations[trait] == relations[role])
            if is_apart or not others:
                continue
            applies, agree = with_role[trait] - has_role, with_target[trait] - has_target
            suited = max(suited, applies / (others + _SMOOTHING))
            confidence = agree / (applies + _SMOOTHING)
            lift = np.log((agree + 0.5) / (applies * usual + 0.5))
            weight = 1 / np.log(others + 3.0) if applies else 0.0
            total, lifts = total + weight * confidence, lifts + weight * lift
            least, weights = min(least, lift), weights + weight
            if confidence > best:
                best = confidence
                grounds[row, 0], grounds[row, 1], grounds[row, 2] = trait, agree, applies
        features[row, 0], features[row, 2], features[row, 4] = best, least, suited
        features[row, 1], features[row, 3] = total / (weights + 0.1), lifts / (weights + 0.1)
