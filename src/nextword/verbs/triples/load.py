"""A triple model together with the names and facts that it was trained on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import Edges
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.data.graph.stored import Facts, load_triples
from nextword.metrics.ranking import blocks, by_question, checked_scores
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.triples.calibration import Calibration
from nextword.verbs.load import load_model
from nextword.verbs.triples.train import CALIBRATION, HELD_OUT, draw_models


@dataclass(frozen=True)
class GraphModel:
    """`held_out` has the graph's other true triples. They shape no score."""

    result: Result
    model: Any
    facts: Facts
    held_out: Triples

    @classmethod
    def open(cls, result: Result, runtime: Runtime) -> "GraphModel":
        (result,) = draw_models(result, 1)
        facts = Facts.load(result)
        stored = f"{HELD_OUT}.npy" in result.files
        held_out = load_triples(result, HELD_OUT, facts.names) if stored else NO_TRIPLES
        opened = cls(result, load_model(result, runtime), facts, held_out)
        _ = opened.columns, facts.names.entity_ids  # so that the first question is as quick as any
        return opened

    @property
    def names(self) -> Names:
        return self.facts.names

    @cached_property
    def known(self) -> Edges:
        return self.facts.edges()

    @cached_property
    def columns(self) -> NDArray[np.int32]:
        """(3, triples) of every split. A column is then quick to search."""
        return np.hstack([self.facts.train.T, self.held_out.T], dtype=np.int32).copy(order="C")

    @property
    def calibrated(self) -> bool:
        return hasattr(self.model, "probabilities")

    def chances(self, triples: Triples) -> NDArray[np.float64]:
        """That each claim is true, as the validation split taught; or else `probabilities`."""
        if f"{CALIBRATION}.json" not in self.result.files or not len(triples):
            return self.probabilities(triples)
        calibration = Calibration(**self.result.json(CALIBRATION))
        return calibration.probabilities(self.model, self.known, triples)

    def probabilities(self, triples: Triples) -> NDArray[np.float64]:
        """That each is true, at even odds; or, from most kinds, P(tail | head, relation)."""
        if self.calibrated:
            return np.asarray(self.model.probabilities(triples), np.float64)
        return np.exp(self.scores(triples, normalised=True))

    def scores(self, triples: Triples, normalised: bool = False) -> NDArray[np.float64]:
        """The score of each triple's tail."""
        found, order = np.empty(len(triples)), by_question(triples)
        for block in blocks(len(triples), self.facts.entities, "scoring"):
            heads, relations, tails = triples[order[block]].T
            scores, rows = checked_scores(self.model, heads, relations), np.arange(len(heads))
            own = scores[rows, tails]
            if normalised:
                top = scores.max(axis=1)
                scores -= top[:, None]
                own = own - top - np.log(np.exp(scores, out=scores).sum(axis=1))
            found[order[block]] = own
        return found
