"""All that a database says of a triple, as features, and the trees that weigh them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from nextword.base.progress import progress
from nextword.data.graph.edges import distinct, inverted
from nextword.data.graph.names import Indices, Triples
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.inference.paths import Paths, Support
from nextword.uses.facts.inference.traits import Votes

Floats = NDArray[np.float64]

# Whether more of each feature speaks for a triple (1) or against it (-1). The trees are held to
# that. Otherwise they would learn that a fact about which nothing is known must be true, since
# made-up ones are about entities that have other facts.
_TRENDS = (
    *(1, 1, 1, -1, -1),  # paths
    *(1,) * 10,  # the traits of the head, and of the tail
    *(1, 1, 1, 1),  # room at each end, and how usual each end is
    *(0, 0, 0, 0),  # a loop; the relation's size, and its answers each way
)
# An answer is promising if its paths give this much evidence and few rivals have more, or if a
# trait gives it with this confidence.
_LEAST_EVIDENCE, _MOST_AHEAD, _LEAST_CONFIDENCE = 0.04, 5, 0.35
_LIFTS = (7, 8, 12, 13)
_BLUR = 0.06
_FOLDS = 3
# The trees learn from about so many rows.
_MOST_ROWS = 150_000


class Clues(NamedTuple):
    features: NDArray[np.float32]
    paths: Support
    of_head: Votes
    of_tail: Votes

    def promising(self) -> NDArray[np.bool_]:
        _, _, evidence, _, ahead = self.paths.features.T
        by_path = (evidence >= _LEAST_EVIDENCE) & (ahead < _MOST_AHEAD)
        return np.asarray(by_path | (self.of_head.features[:, 0] >= _LEAST_CONFIDENCE))


class Evidence:
    """Each relation is asked in the direction that has fewer answers: `oriented` turns triples so.

    With `wholly`, the facts that join one pair of entities count as one claim, and none of them is
    evidence for another: they are often written together, and are then wrong together.
    """

    def __init__(self, facts: Catalogue, wholly: bool, seed: int) -> None:
        self.edges, self.room, self.traits = facts.edges, facts.room, facts.traits
        forward, backward = np.split(self.room.heads, 2)
        self.asked = np.arange(facts.relations) + facts.relations * (backward > forward)
        self.paths, self.wholly = Paths(self.edges, self.asked, not wholly, seed), wholly

    def oriented(self, triples: Triples) -> Triples:
        turned = self.asked[triples[:, 1] % self.edges.relations] != triples[:, 1]
        return np.where(turned[:, None], inverted(triples, self.edges.relations), triples)

    def proposals(self, questions: Indices) -> Triples:
        """New answers that a path or a trait gives. They include all that are `promising`."""
        heads, relations = np.divmod(questions, 2 * self.edges.relations)
        found = [self.paths.proposals(questions, _LEAST_EVIDENCE, 2 * _MOST_AHEAD)]
        for relation in np.unique(relations).tolist():
            own = heads[relations == relation]
            found.append(self.traits.proposals(own, relation, _LEAST_CONFIDENCE))
        triples = distinct(np.concatenate(found), self.edges.entities, self.edges.relations)
        new: Triples = triples[~self.edges.holds(triples) & (triples[:, 0] != triples[:, 2])]
        return new

    def of(self, triples: Triples, apart: Indices | None = None) -> Clues:
        """For oriented triples, as if each were no fact, or its head lacked the answer `apart`."""
        edges, room = self.edges, self.room
        heads, relations, tails = triples.T
        apart = tails if apart is None else apart
        backward = inverted(triples, edges.relations)
        paths = self.paths.support(triples, apart)
        of_head = self.traits.votes(triples, apart, self.wholly)
        of_tail = self.traits.votes(backward, heads, self.wholly)
        inverses = backward[:, 1]
        answers = edges.count(heads, relations) - edges.holds(np.c_[heads, relations, apart])
        askers = edges.count(tails, inverses) - edges.holds(triples)
        uses = room.uses[relations]
        counts = [
            room.for_another(relations, answers),
            room.for_another(inverses, askers),
            answers * room.heads[relations] / uses,
            askers * room.heads[inverses] / uses,
            *(heads == tails, uses, uses / room.heads[relations], uses / room.heads[inverses]),
        ]
        columns = [paths.features, of_head.features, of_tail.features, np.column_stack(counts)]
        return Clues(np.hstack(columns, dtype=np.float32), paths, of_head, of_tail)


def support(features: NDArray[np.float32]) -> Floats:
    """The mean of the paths' evidence, and the best and mean confidence of the head's traits."""
    return np.asarray(features[:, [2, 5, 6]].mean(axis=1), np.float64)


class Panel:
    """Boosted trees that tell `true` rows from the rest. A row is judged by those of the panel that
    learnt from no row about its head. With `even`, the two sides count as equally common."""

    def __init__(
        self,
        features: NDArray[np.float32],
        true: NDArray[np.bool_],
        heads: Indices,
        entities: int,
        seed: int,
        even: bool = False,
    ) -> None:
        random = np.random.default_rng(seed)
        self.folds = random.permutation(entities) % _FOLDS
        # A side that is too numerous is thinned, and the odds are then put back.
        sizes = np.maximum(np.bincount(true, minlength=2), 1)
        rates = np.minimum(_MOST_ROWS / 2 / sizes, 1)
        taught = random.random(len(true)) < rates[true.astype(int)]
        false_share, true_share = rates * sizes if even else rates
        self.offset = float(np.log(false_share / true_share))
        self.members: list[HistGradientBoostingClassifier | None] = []
        with progress("learning", _FOLDS, "folds") as bar:
            for fold in range(_FOLDS):
                rows = taught & (self.folds[heads] != fold)
                has_both = 0 < true[rows].sum() < rows.sum()
                self.members.append(_trees(features[rows], true[rows], seed) if has_both else None)
                bar.update()

    def log_odds(self, features: NDArray[np.float32], heads: Indices) -> Floats:
        found = np.zeros(len(heads))
        for fold, trees in enumerate(self.members):
            if (own := self.folds[heads] == fold).any() and trees is not None:
                found[own] = trees.decision_function(features[own]) + self.offset
        return found


def _trees(
    features: NDArray[np.float32], true: NDArray[np.bool_], seed: int
) -> HistGradientBoostingClassifier:
    """A fact is left out of its own counts, which are then lower by one than a candidate's. The
    features are blurred, so that the trees cannot tell the two apart by that."""
    noise = _BLUR * np.random.default_rng(seed).standard_normal(features.shape, np.float32)
    is_log = np.isin(np.arange(len(_TRENDS)), _LIFTS)
    features = features + noise * np.where(is_log, 1, features) * np.abs(_TRENDS)
    return HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=80,
        min_samples_leaf=int(np.clip(len(true) // 50, 2, 40)),
        l2_regularization=5,
        max_bins=63,
        monotonic_cst=_TRENDS,
        early_stopping=False,
        random_state=seed,
    ).fit(features, true)
