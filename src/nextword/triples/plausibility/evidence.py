"""What other models, and the graph itself, say about a triple: the input of `plausibility`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from nextword.base.matrices import largest_of_rows, log_sum_exp
from nextword.base.models import TripleModel
from nextword.data.graph.edges import Edges, both_ways
from nextword.data.graph.names import Indices, Triples
from nextword.metrics.ranking import Scores, blocks, checked_scores
from nextword.triples.plausibility.neighbours import FEATURES, Neighbours

_RIVALS = 10
_PER_MODEL, _OF_GRAPH = 5, 5 + FEATURES


def width(models: int) -> int:
    """The number of features for one direction of a triple."""
    return _PER_MODEL * models + _OF_GRAPH


class Rows:
    """Every model's scores for some questions, and the yardsticks that a score is held to."""

    def __init__(self, evidence: "Evidence", heads: Indices, relations: Indices) -> None:
        self.evidence, self.heads, self.relations = evidence, heads, relations
        self.answers = evidence.known.answers(heads, relations)
        self.scores = [checked_scores(model, heads, relations) for model in evidence.models]
        self.yardsticks = [self._yardsticks(torch.from_numpy(own)) for own in self.scores]

    def _yardsticks(self, scores: Tensor) -> Scores:
        """(questions, 5): zero, the softmax's divisor with and without the known answers, and
        the scores of the first and tenth rivals that are not known answers."""
        known, top = scores[self.answers], scores.amax(1, keepdim=True)
        scores[self.answers] = scores.amin(1)[self.answers[0]] - 20
        rivals = largest_of_rows(scores, _RIVALS).values
        unknown = log_sum_exp(scores.clone())
        scores[self.answers] = known
        mass = np.bincount(self.answers[0], (known - top[self.answers[0], 0]).exp(), len(scores))
        everyone = torch.logaddexp(unknown, torch.from_numpy(mass).float().log() + top[:, 0])
        columns = torch.zeros(len(scores)), everyone, unknown, rivals[:, 0], rivals[:, -1]
        return torch.stack(columns, dim=1).numpy()

    def features(self, rows: Indices, tails: Indices) -> Scores:
        """(answers, width) for the answer `tails[i]` to question `rows[i]`."""
        known, degrees = self.evidence.known, self.evidence.degrees
        heads, relations = self.heads[rows], self.relations[rows]
        inverses = (relations + known.relations) % (2 * known.relations)
        counts = known.count(heads, relations), known.count(tails, inverses)
        # A triple that is known already does not count as its own company.
        itself = known.holds(np.column_stack([heads, relations, tails]))
        company = np.log1p(np.stack([*counts, degrees[heads], degrees[tails]]) - itself).T
        margins = [
            scores[rows, tails, None] - yardsticks[rows]
            for scores, yardsticks in zip(self.scores, self.yardsticks, strict=True)
        ]
        votes = self.evidence.neighbours.features(heads, relations, tails)
        return np.hstack([*margins, company, (heads == tails)[:, None], votes], dtype=np.float32)


class Evidence:
    """`models` were trained on the triples in `known`."""

    def __init__(self, models: Sequence[TripleModel], known: Edges) -> None:
        self.models, self.known, self.neighbours = models, known, Neighbours(known)
        self.degrees = np.bincount(known.tails, minlength=known.entities)

    def of(self, triples: Triples) -> Scores:
        """(triples, 2, width): the features of the tail given the head, and of the reverse."""
        heads, relations, tails = both_ways(triples, self.known.relations).T
        asked = relations * self.known.entities + heads
        order = np.argsort(asked, kind="stable")
        questions, rows = np.unique(asked[order], return_inverse=True)
        features = np.empty((len(heads), width(len(self.models))), np.float32)
        for block in blocks(len(questions), self.known.entities, "weighing triples"):
            share = slice(*rows.searchsorted([block.start, block.stop]))
            scored = Rows(self, *np.divmod(questions[block], self.known.entities)[::-1])
            features[order[share]] = scored.features(rows[share] - block.start, tails[order[share]])
        return np.stack(np.split(features, 2), axis=1)

    def tempting(self, triples: Triples, random: np.random.Generator) -> Triples:
        """Each triple with a tail that the first model favours and that is not known."""
        swapped = triples.copy()
        for block in blocks(len(triples), self.known.entities, "finding hard negatives"):
            heads, relations, _ = triples[block].T
            scores = checked_scores(self.models[0], heads, relations)
            scores[self.known.answers(heads, relations)] = -np.inf
            best = largest_of_rows(torch.from_numpy(scores), _RIVALS).indices.numpy()
            swapped[block, 2] = best[
                np.arange(len(best)), random.integers(best.shape[1], size=len(best))
            ]
        return swapped
