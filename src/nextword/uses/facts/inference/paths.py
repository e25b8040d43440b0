"""What the paths from a head say of its tails: the rules of `triples.rules`, cross-fitted.

The entities are dealt into folds, and each is judged by rules that were counted from the others.
A path visits no entity twice, so no fact is its own evidence, and none need be taken out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.progress import progress
from nextword.data.graph.edges import Edges, sorted_once
from nextword.data.graph.names import NO_TRIPLES, Indices, Triples
from nextword.triples.rules.grounding import WEIGHTS, Grounding
from nextword.triples.rules.mining import mine
from nextword.triples.rules.paths import Walker

_FAN_OUT = 50
_SMOOTHING = 3
_LEAST_CONFIDENCE = 0.005
# Paths are as long as they can be while an entity starts no more than these, on average.
_USUAL_PATHS = {3: 20_000, 4: 2000}
# The paths that are counted, for all folds together.
_COUNTED = 30_000_000
_WEIGHTS = np.array(WEIGHTS)


class Support(NamedTuple):
    """`features` holds the confidences of the two best rules, the evidence of the best four, and
    that of the best rival that is not a fact; then how many such rivals have more.

    `grounds` holds the best rule's body, the pairs that bear it out, those that it applies to, and
    then the entities along its path.
    """

    features: NDArray[np.float32]
    grounds: Indices


class _Fold(NamedTuple):
    grounding: Grounding
    # For each node of the grounding: its body, support and pairs.
    counts: Indices


class Paths:
    """Rules for the `asked` relations. Those of one step are kept only with `direct`."""

    def __init__(self, edges: Edges, asked: Indices, direct: bool, seed: int) -> None:
        self.edges, self.walker = edges, Walker(edges, _FAN_OUT)
        cheap = [n for n, most in _USUAL_PATHS.items() if self.walker.counts(n).mean() <= most]
        self.length = max(filter(self.walker.fits, [2, *cheap]), default=1)
        sources = np.random.default_rng(seed).permutation(edges.entities)
        costs = self.walker.counts(self.length)[sources]
        # Where all paths can be counted several times over, more folds waste less of the graph.
        count = int(np.clip(_COUNTED // (10 * costs.sum() + 1), 3, 8))
        self.fold_of = sources.argsort() % count
        self.folds = []
        for fold in range(count):
            others = self.fold_of[sources] != fold
            affordable = np.cumsum(costs[others]).searchsorted(_COUNTED / count) + 1
            self.folds.append(self._learn(sources[others][:affordable], asked, direct))

    def _learn(self, sources: Indices, asked: Indices, direct: bool) -> _Fold:
        walker = self.walker
        rules, support, pairs = mine(walker, sources, self.length, 2)
        bodies, relations = np.divmod(rules, walker.base - 1)
        confidences = support / (pairs + _SMOOTHING)
        keep = np.isin(relations, asked) & (confidences >= _LEAST_CONFIDENCE)
        keep &= (bodies != relations + 1) & (direct | (bodies >= walker.base))
        grounding = Grounding(walker, self.length, rules[keep], confidences[keep])
        nodes = np.flatnonzero(grounding.trie.confidences)
        counts = np.zeros((len(grounding.bodies), 3), np.int64)
        by_node = np.lexsort((bodies[keep], relations[keep]))
        counts[nodes] = np.column_stack([bodies, support, pairs])[keep][by_node]
        return _Fold(grounding, counts)

    def support(self, triples: Triples, apart: Indices) -> Support:
        """As if the head did not have the answer `apart`."""
        found = Support(
            np.zeros((len(triples), 5), np.float32),
            np.zeros((len(triples), 4 + self.length), np.int64),
        )
        asked = triples[:, 0] * (self.walker.base - 1) + triples[:, 1]
        order = np.argsort(asked, kind="stable")
        questions = sorted_once(asked)
        starts = np.append(asked[order].searchsorted(questions), len(order))
        place = np.full(self.edges.entities, -1)
        for number, fold, answers, nodes, trails, new in self._answers(questions, "weighing"):
            rows = order[starts[number] : starts[number + 1]]
            confidences = fold.grounding.trie.confidences[nodes]
            evidence = np.append(confidences @ _WEIGHTS, 0)
            place[answers] = np.arange(len(answers))
            own, removed = place[triples[rows, 2]], place[apart[rows]]
            place[answers] = -1
            rivals = np.sort(np.append(evidence[:-1][new], (0, 0)))
            leads = (own >= 0) & new[own] & (evidence[own] == rivals[-1])
            rival = np.where(leads, rivals[-2], rivals[-1])
            returning = evidence[removed] * (removed != own)
            ahead = len(rivals) - rivals.searchsorted(evidence[own], side="right")
            found.features[rows, 2] = evidence[own]
            found.features[rows, 3] = np.maximum(rival, returning)
            found.features[rows, 4] = ahead + (returning > evidence[own])
            rows, own = rows[own >= 0], own[own >= 0]
            found.features[rows, :2] = confidences[own, :2]
            found.grounds[rows, :3] = fold.counts[nodes[own, 0]]
            found.grounds[rows, 3:] = trails[own]
        return found

    def proposals(self, questions: Indices, least: float, most: int) -> Triples:
        """For each question, up to `most` new answers with evidence of `least` or more."""
        tails, sizes, numbers = [], [], []
        for number, fold, answers, nodes, _, new in self._answers(questions, "searching"):
            evidence = fold.grounding.trie.confidences[nodes] @ _WEIGHTS * new
            best = np.argsort(-evidence, kind="stable")[:most]
            tails.append(answers[best[evidence[best] >= least]])
            sizes.append(len(tails[-1]))
            numbers.append(number)
        if not tails:
            return NO_TRIPLES
        asked = np.divmod(np.repeat(questions[numbers], sizes), self.walker.base - 1)
        return np.column_stack([*asked, np.concatenate(tails)])

    def _answers(
        self, questions: Indices, what: str
    ) -> Iterator[tuple[int, _Fold, Indices, Indices, Indices, NDArray[np.bool_]]]:
        """For each question that has any, the answers of its fold's rules, and which are new."""
        edges, is_new = self.edges, np.ones(self.edges.entities, bool)
        heads, relations = np.divmod(questions, self.walker.base - 1)
        first, end = (edges.questions.searchsorted(questions + side) for side in (0, 1))
        with progress(f"{what} paths", len(questions), "questions") as bar:
            for index, fold in enumerate(self.folds):
                numbers = np.flatnonzero(self.fold_of[heads] == index)
                found = fold.grounding.proposals(heads[numbers], relations[numbers])
                for number, (answers, nodes, trails) in zip(numbers, found, strict=True):
                    bar.update()
                    if len(answers):
                        known = edges.tails[first[number] : end[number]]
                        is_new[known] = False
                        new = is_new[answers]
                        is_new[known] = True
                        yield int(number), fold, answers, nodes, trails, new
