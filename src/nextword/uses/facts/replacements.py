"""For a suspect triple, a likelier one that differs from it in one end."""

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.data.graph.edges import Edges, both_ways, inverted, pack, sorted_once
from nextword.data.graph.names import Triples
from nextword.metrics.ranking import blocks, checked_scores
from nextword.triples.plausibility.evidence import Evidence
from nextword.triples.plausibility.model import Plausibility

Chances = NDArray[np.float64]

# A relation has a closed set of answers if each is used this often, on average.
_CLOSED = 2
# A relation has one answer if its questions have fewer than this, on average.
_SINGLE = 1.25
_NEVER = np.finfo(np.float32).min


class Replacer:
    """`verdicts` are those on all of the database's `triples`, from models that never saw them."""

    def __init__(self, known: Edges, triples: Triples, verdicts: Chances) -> None:
        self.known, width = known, 2 * known.relations
        keys = pack(triples, known.entities, known.relations)
        order = np.argsort(keys)
        self.keys, self.verdicts = keys[order], verdicts[order]
        heads, relations = np.divmod(known.questions, width)
        uses = np.bincount(relations, minlength=width)
        asked = np.bincount(sorted_once(known.questions) % width, minlength=width)
        self.single = uses < _SINGLE * asked
        self.closed = uses >= _CLOSED * np.roll(asked, known.relations)
        self.loops = np.bincount(relations[heads == known.tails], minlength=width) > 0

    def __call__(self, triples: Triples, model: Plausibility) -> tuple[Triples, Chances]:
        """The likeliest new triple, and its probability. Another tail that the database has already
        is preferred if the relation takes just one, or if the new triple is doubtful."""
        size, relations = len(triples), self.known.relations
        new, shares, old = self._best_answers(both_ways(triples, relations), model.evidence)
        by_head = shares[size:] > shares[:size]
        new = np.where(by_head[:, None], inverted(new[size:], relations), new[:size])
        old = old[:size]
        of_new, of_old = self._judge(np.concatenate([new, old]), model).reshape(2, -1)
        settled = self.single[triples[:, 1]] & (of_old > 0.5)
        keep_old = (old != triples).any(axis=1) & (settled | ((of_new < 0.5) & (of_new < of_old)))
        return np.where(keep_old[:, None], old, new), np.where(keep_old, of_old, of_new)

    def _judge(self, triples: Triples, model: Plausibility) -> Chances:
        """`model` may have been trained on one that is in the database, and so believe it."""
        chances, held = model.probabilities(triples), self.known.holds(triples)
        keys = pack(triples[held], self.known.entities, self.known.relations)
        chances[held] = self.verdicts[self.keys.searchsorted(keys)]
        return chances

    def _best_answers(self, triples: Triples, by: Evidence) -> tuple[Triples, Chances, Triples]:
        """The best new tail, its share of a softmax, and the best other known one (or the same)."""
        known = self.known
        new, shares, old = triples.copy(), np.empty(len(triples)), triples.copy()
        for block in blocks(len(triples), known.entities, "finding replacements"):
            heads, relations, tails = triples[block].T
            scores = np.mean([checked_scores(model, heads, relations) for model in by.models], 0)
            answers, rows = known.answers(heads, relations), np.arange(len(heads))
            of_known = np.full_like(scores, -np.inf)
            of_known[answers] = scores[answers]
            of_known[rows, tails] = scores[answers] = _NEVER
            scores[rows, heads] = np.where(self.loops[relations], scores[rows, heads], _NEVER)
            for relation in np.unique(relations[self.closed[relations]]):
                inverse = (relation + known.relations) % (2 * known.relations)
                strangers = known.count(np.arange(known.entities), inverse) == 0
                scores[np.ix_(relations == relation, strangers)] = _NEVER
            possible = scores.max(axis=1) > _NEVER
            new[block, 2] = np.where(possible, scores.argmax(axis=1), tails)
            old[block, 2] = of_known.argmax(axis=1)
            shares[block] = torch.from_numpy(scores).softmax(1).amax(1).numpy() * possible
        return new, shares, old
