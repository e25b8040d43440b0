"""A trained network over the facts of one graph."""

import numpy as np
import torch

from nextword.base.blas import one_blas_thread
from nextword.base.models import TripleModel
from nextword.base.parallel import map_in_threads
from nextword.data.graph.edges import Edges
from nextword.data.graph.names import Indices, Names
from nextword.metrics.ranking import Scores
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.model import PathNet
from nextword.triples.path_net.paths import best_paths
from nextword.triples.path_net.search import Trace, search, write_shares
from nextword.triples.path_net.weights import Shape, Weights
from nextword.triples.reasons import Reasons, spell

# A known answer gets this many times the evidence of all new ones together.
_KNOWN = 10.0
# Questions whose weights are held at once. Each has some for every relation.
_BLOCK = 256


class Answers(TripleModel):
    """It searches on the CPU, wherever `module` is."""

    def __init__(self, module: PathNet, edges: Edges, threads: int) -> None:
        self.module, self.threads = module, threads
        self.fans = Fans.of(edges.questions, edges.tails, edges.entities, edges.relations)
        self.most_edges = self.fans.most_edges(module.shape.widest)

    def on(self, edges: Edges) -> "Answers":
        """The same network, over other facts."""
        return Answers(self.module, edges, self.threads)

    def score_tails(self, heads: Indices, relations: Indices) -> Scores:
        """The log of each new answer's share of the evidence. Known answers stand above them."""
        scores = np.empty((len(heads), self.fans.entities), np.float32)
        traces = [self.empty_trace() for _ in range(min(self.threads, len(heads)))]
        with one_blas_thread:
            for start in range(0, len(heads), _BLOCK):
                block = slice(start, start + _BLOCK)
                self._fill(scores[block], heads[block], relations[block], traces)
        return scores

    def _fill(
        self, scores: Scores, heads: Indices, relations: Indices, traces: list[Trace]
    ) -> None:
        asked, places = np.unique(relations, return_inverse=True)
        weights, shape = self.weights(asked), self.module.shape

        def work(thread: int) -> None:
            trace = traces[thread]
            for row in range(thread, len(heads), len(traces)):
                search(weights, self.fans, shape, trace, places[row], heads[row], relations[row])
                write_shares(weights, trace, places[row], _KNOWN, scores[row])
                np.log(scores[row], out=scores[row])

        list(map_in_threads(work, range(len(traces)), len(traces)))

    def reasons(self, head: int, relation: int, tails: Indices, names: Names) -> Reasons:
        """For each tail, the path that brought it the most evidence: its share, and its facts."""
        weights, trace = self.weights(np.array([relation])), self.empty_trace()
        with one_blas_thread:
            search(weights, self.fans, self.module.shape, trace, 0, head, relation)
        found: Reasons = []
        for path in best_paths(trace, self.fans, relation, tails):
            people = [names.entities[entity] for entity in path.entities] if path else []
            words = spell(relation, path.relations, people, names, "because") if path else None
            found.append((path.share if path else 0.0, words))
        return found

    def empty_trace(self) -> Trace:
        (depth, dim, *rooms), entities = self.module.shape, self.fans.entities
        shape = Shape(depth, dim, *(min(room, entities) for room in rooms))
        return Trace.empty(shape, entities, self.most_edges)

    @torch.no_grad()
    def weights(self, asked: Indices) -> Weights:
        tensors = self.module.weights(torch.from_numpy(asked).to(self.module.codes.device))
        return Weights(*(own.cpu().contiguous().numpy() for own in tensors))
