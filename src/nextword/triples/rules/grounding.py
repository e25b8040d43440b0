"""Following the rules from the head of a question to the answers that they propose."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.data.graph.edges import sorted_once
from nextword.data.graph.names import Indices
from nextword.metrics.ranking import Scores
from nextword.triples.rules.paths import Walker

# An answer's evidence sums its strongest rules. Rules overlap, so each counts for less.
WEIGHTS = (1.0, 1 / 4, 1 / 16, 1 / 64)
# The search for one question ends after this many paths.
_MOST_PATHS = 5_000_000


class Trie(NamedTuple):
    """Rules with one relation share the nodes of the steps that their bodies start with.

    A node's children lie together, in the order of their steps. One that is no rule has
    confidence 0, as the roots do.
    """

    roots: Indices
    first_child: Indices
    end_child: Indices
    steps: Indices
    confidences: NDArray[np.float64]


class _Scratch(NamedTuple):
    """What a search writes to. Each call has its own, so that threads can share a model."""

    stack: Indices
    # For each entity, the nodes of its strongest rules, and the path of the strongest.
    strongest: Indices
    trails: Indices
    answers: Indices


class Grounding:
    """Takes the same paths as `walker`, but only those that a question's rules ask for."""

    def __init__(
        self, walker: Walker, length: int, rules: Indices, confidences: NDArray[np.float64]
    ) -> None:
        base, room = walker.base, walker.base**length
        bodies, relations = np.divmod(rules, base - 1)
        roots = np.arange(base - 1) * room
        openings = [relations * room + bodies // base**cut for cut in range(length)]
        nodes = sorted_once(np.concatenate([roots, *openings]))
        self.bodies = nodes % room
        children = nodes - self.bodies + np.minimum(self.bodies, room // base) * base
        first = nodes.searchsorted(children + 1)
        end = np.where(self.bodies < room // base, nodes.searchsorted(children + base), first)
        weights = np.zeros(len(nodes))
        # Of two rules with one confidence, the shorter gives the better reason.
        weights[nodes.searchsorted(openings[0])] = confidences * (1 - 1e-12 * np.log(bodies))
        self.trie = Trie(nodes.searchsorted(roots), first, end, self.bodies % base - 1, weights)

        edges = walker.edges
        self.graph = walker.first_fan, walker.relations, walker.starts, walker.narrow, edges.tails
        self.entities, self.length = edges.entities, length
        self.most_waiting = 1 + length * int(walker.counts(1).max())

    def add_evidence(self, heads: Indices, relations: Indices, evidence: Scores) -> None:
        """Add each question's evidence to its row."""
        scratch = self._scratch()
        for head, relation, row in zip(heads, relations, evidence, strict=True):
            answers = self._search(head, relation, scratch)
            row[answers] += self.trie.confidences[scratch.strongest[answers]] @ WEIGHTS
            scratch.strongest[answers] = 0

    def proposals(
        self, heads: Indices, relations: Indices
    ) -> Iterator[tuple[Indices, Indices, Indices]]:
        """For each question: its answers, the nodes of their strongest rules, and the strongest's
        path. The work does not grow with the number of entities."""
        scratch = self._scratch()
        for head, relation in zip(heads, relations, strict=True):
            answers = self._search(head, relation, scratch).copy()
            nodes = scratch.strongest[answers]
            scratch.strongest[answers] = 0
            yield answers, nodes, scratch.trails[answers]

    def proofs(self, head: int, relation: int, tails: Indices) -> list[tuple[float, int, Indices]]:
        """For each tail, its strongest rule's confidence and body, and the path's entities."""
        scratch = self._scratch()
        self._search(head, relation, scratch)
        nodes = scratch.strongest[tails, 0]
        confidences, bodies = self.trie.confidences[nodes].tolist(), self.bodies[nodes].tolist()
        return list(zip(confidences, bodies, scratch.trails[tails], strict=True))

    def _scratch(self) -> _Scratch:
        return _Scratch(
            np.empty((self.most_waiting, 3), np.int64),
            np.zeros((self.entities, len(WEIGHTS)), np.int64),
            np.zeros((self.entities, self.length + 1), np.int64),
            np.empty(self.entities, np.int64),
        )

    def _search(self, head: int, relation: int, scratch: _Scratch) -> Indices:
        scratch.stack[0] = head, self.trie.roots[relation], 0
        return scratch.answers[: _search(self.graph, tuple(self.trie), *scratch)]


@kernel
def _search(
    graph: Any, trie: Any, stack: Indices, strongest: Indices, trails: Indices, answers: Indices
) -> int:
    """Depth first from `stack[0]`, which is (entity, node, depth). Returns the answers' number."""
    first_fan, relations, starts, narrow, tails = graph
    _, first_child, end_child, steps, confidences = trie
    trail = np.zeros(trails.shape[1], np.int64)
    waiting, found, paths = 1, 0, 0
    while waiting and paths < _MOST_PATHS:
        waiting -= 1
        entity, node, depth = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2]
        trail[depth] = entity
        child = first_child[node]
        for fan in range(first_fan[entity], first_fan[entity + 1]):
            while child < end_child[node] and steps[child] < relations[fan]:
                child += 1
            if child == end_child[node]:
                break
            if steps[child] != relations[fan] or (depth and not narrow[fan]):
                continue
            paths += starts[fan + 1] - starts[fan]
            confidence, goes_on = confidences[child], first_child[child] < end_child[child]
            for edge in range(starts[fan], starts[fan + 1]):
                tail, fresh = tails[edge], True
                for place in range(depth + 1):
                    fresh &= trail[place] != tail
                if fresh and goes_on:
                    stack[waiting, 0], stack[waiting, 1], stack[waiting, 2] = tail, child, depth + 1
                    waiting += 1
                if not fresh or confidence <= confidences[strongest[tail, -1]]:
                    continue
                if not strongest[tail, 0]:
                    answers[found] = tail
                    found += 1
                place = 0
                while strongest[tail, place] != child and (
                    confidences[strongest[tail, place]] >= confidence
                ):
                    place += 1
                if strongest[tail, place] == child:
                    continue
                for later in range(strongest.shape[1] - 1, place, -1):
                    strongest[tail, later] = strongest[tail, later - 1]
                strongest[tail, place] = child
                if place == 0:
                    trail[depth + 1] = tail
                    for place in range(depth + 2):
                        trails[tail, place] = trail[place]
    return found
