"""The links that a database most likely lacks.

Each of its links is hidden in turn, and its clues are set beside those of the candidates. Where
the hidden are common beside the candidates, a candidate is likely true.
"""

from typing import Any

import numpy as np

from nextword.data.graph.names import Triples
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.constraints.answers import limits
from nextword.uses.facts.inference import unlabelled
from nextword.uses.facts.inference.evidence import Clues, Evidence, Floats, Panel
from nextword.uses.facts.inference.reasons import grounds

COLUMNS = ("head", "relation", "tail", "probability", "reason")

# A relation is asked of an entity if this share of those with one of its traits have it.
_SUITED = 0.05
# With no `k`, the list ends at this probability.
_LEAST = 0.05


def suggestions(facts: Catalogue, k: int | None, seed: int) -> list[dict[str, Any]]:
    evidence = Evidence(facts, wholly=False, seed=seed)
    width = 2 * facts.relations
    questions = [facts.traits.suited(r, _SUITED) * width + r for r in evidence.asked.tolist()]
    candidates = evidence.proposals(np.sort(np.concatenate(questions)))
    triples = np.concatenate([evidence.oriented(facts.triples), candidates])
    clues = evidence.of(triples)
    rows = np.flatnonzero(_eligible(facts, triples, clues))
    hidden, heads = rows < facts.links, triples[rows, 0]
    if hidden.all() or not hidden.any():
        return []
    features = clues.features[rows]
    scores = Panel(features, hidden, heads, facts.entities, seed).log_odds(features, heads)
    chances = unlabelled.chances(scores, hidden, triples[rows, 1])[~hidden]
    rows, scores = rows[~hidden], scores[~hidden]
    chances = _exclusive(facts, triples[rows], chances)
    order = np.lexsort((-scores, -chances))[: k or int((chances >= _LEAST).sum())]
    return [
        dict(zip(COLUMNS, (*facts.names.spell(triple), chance, f"{reason}."), strict=True))
        for triple, chance, reason in zip(
            facts.stored(triples[rows[order]]).tolist(),
            chances[order].tolist(),
            (grounds(facts, evidence, triples, clues, row) for row in rows[order]),
            strict=True,
        )
    ]


def _eligible(facts: Catalogue, triples: Triples, clues: Clues) -> np.ndarray:
    """A hidden fact counts only if it would have been found, so both sorts pass one test."""
    has_others = facts.edges.count(*triples[:, :2].T) > facts.edges.holds(triples)
    return np.asarray(clues.promising() & (has_others | (clues.of_head.features[:, 4] >= _SUITED)))


def _exclusive(facts: Catalogue, triples: Triples, chances: Floats) -> Floats:
    """The answers to a question that allows only one share a probability of 1."""
    questions = np.unique(triples[:, 0] * 2 * facts.relations + triples[:, 1], return_inverse=True)[
        1
    ]
    totals = np.bincount(questions, chances)[questions]
    is_single = limits(facts)[triples[:, 1]] == 1
    odds = chances / (1 - chances)
    shared = odds / (1 + np.bincount(questions, odds)[questions])
    return np.where(is_single & (totals > 1), shared, chances)
