"""True and false triples, each with the evidence of models that never trained on it."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.edges import both_ways
from nextword.data.graph.names import Indices, Triples
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores
from nextword.store.job import Services
from nextword.store.results import Draft
from nextword.triples.plausibility.evidence import Evidence

# A kind of model with its settings.
Recipe = tuple[str, Mapping[str, Any]]


class Examples(NamedTuple):
    """`evidence` is (triples, 2, features). One network of the panel leaves out each `group`."""

    triples: Triples
    evidence: Scores
    true: NDArray[np.bool_]
    weight: Scores
    group: Indices

    @classmethod
    def of(cls, true: Triples, false: Triples, evidence: Evidence, groups: int) -> "Examples":
        """A true triple weighs 1, and the false ones together weigh as much as the true."""
        triples = np.concatenate([true, false])
        labels = np.arange(len(triples)) < len(true)
        weight = np.where(labels, 1, len(true) / max(len(false), 1)).astype(np.float32)
        # Triples about one head stay together, so that none is judged by its near twin.
        return cls(triples, evidence.of(triples), labels, weight, triples[:, 0] % groups)

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Indices) -> "Examples":
        return Examples._make(column[rows] for column in self)


def folds(
    facts: Facts, count: int, recipes: Sequence[Recipe], seed: int, services: Services
) -> Iterator[tuple[Triples, Evidence]]:
    """Each fold of the training triples, shuffled, with models trained on all the other folds."""
    if len(facts.train) < 4 * count:
        raise NextwordError(
            f"{len(facts.train)} triples are too few to judge each by the others: "
            f"{count} folds need {4 * count} or more."
        )
    triples = np.random.default_rng(seed).permutation(facts.train)
    for fold in range(count):
        held = np.arange(len(triples)) % count == fold
        rest = Facts.of(facts.names, triples[~held])
        with tempfile.TemporaryDirectory(prefix="nextword-") as folder:
            scratch = Draft(Path(folder), {})
            trained = [
                services.train_submodel(kind, rest, values, scratch) for kind, values in recipes
            ]
            yield triples[held], Evidence([services.load(base) for base in trained], rest.edges())


def negatives(true: Triples, corrupter: Corrupter, evidence: Evidence | None) -> Triples:
    """Wrong versions of `true`, of several kinds.

    With `evidence`, they include the answers that tempt its models.
    """
    questions = both_ways(true, corrupter.known.relations)
    # A small graph has few questions, so each is spoilt several times.
    questions = corrupter.random.permutation(np.tile(questions, (1 + 200 // len(true), 1)))
    half, eighth = len(questions) // 2, len(questions) // 8
    spoilt = [
        corrupter.other_answer(questions),
        corrupter.usual_answer(questions[: 2 * eighth]),
        corrupter.any_entity(questions[:eighth]),
        corrupter.other_relation(questions[eighth : 2 * eighth]),
    ]
    if evidence:
        spoilt.append(evidence.tempting(questions[half:], corrupter.random))
    return corrupter.false_only(np.concatenate(spoilt))
