"""Finding the wrong triples of a database: `plausibility`, with each fold judged by the others."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.names import Triples
from nextword.data.graph.stored import Facts
from nextword.metrics.ranking import Scores
from nextword.store.job import Services
from nextword.triples.plausibility.evidence import Evidence
from nextword.triples.plausibility.folds import Examples, folds, negatives
from nextword.triples.plausibility.judge import Settings, Training
from nextword.triples.plausibility.model import Plausibility, own_bases
from nextword.triples.rules.model import Rules
from nextword.uses.facts.replacements import Replacer

# Each triple is weighed against every entity, so the work grows with their product.
MAX_WORK = 10**11
# A replacement is sought for each triple of a lower probability.
_DOUBTED = 0.75
# True triples weigh this much more in training, so that the network spends its effort on the few
# that look false. The probabilities are then put back to even odds.
_ODDS = 4
_CUTS = 8
# A cut of more triples than this teaches as well with a third as many mistakes.
_PLENTY = 200


class Findings(NamedTuple):
    """A replacement with probability 0 is none."""

    triples: Triples
    probabilities: NDArray[np.float64]
    replacements: Triples
    replacement_probabilities: NDArray[np.float64]


def find_suspects(facts: Facts, settings: Settings, services: Services) -> Findings:
    """Every triple, most suspect first."""
    if len(facts.train) * facts.entities > MAX_WORK:
        raise NextwordError(
            f"{len(facts.train):,} triples over {facts.entities:,} entities are too many to audit: "
            f"their product must stay under {MAX_WORK:,}. Audit a part of them at a time."
        )
    known, share = facts.edges(), settings.max_triples / len(facts.train)
    corrupter = Corrupter(known, np.random.default_rng(settings.seed))
    recipes, lessons = own_bases(facts, settings), []
    held: list[tuple[Triples, Scores, Evidence]] = []
    for true, of_fold in folds(facts, settings.folds, recipes, settings.seed, services):
        seen = []
        for cut, evidence in _cuts(true, of_fold, facts):
            taught, rest = np.split(cut, [math.ceil(share * len(cut))])
            false = _mistakes(taught, facts, corrupter)
            lesson = Examples.of(taught, false, evidence, settings.folds)
            lessons.append(lesson._replace(group=np.full_like(lesson.group, len(held))))
            seen += [lesson.evidence[lesson.true], evidence.of(rest)]
        held.append((true, np.concatenate(seen), of_fold))

    examples = Examples.join(lessons)
    weight = np.where(examples.true, _ODDS * examples.weight, examples.weight)
    training = Training(examples._replace(weight=weight), None, facts.relations, settings)
    services.fit(training)
    judge, found = training.module, []
    judge.offsets.fill_(-math.log(_ODDS))
    verdicts = [
        judge.probabilities(true, clues, np.full(len(true), fold))
        for fold, (true, clues, _) in enumerate(held)
    ]
    replace = Replacer(known, np.concatenate([fold[0] for fold in held]), np.concatenate(verdicts))
    for (true, _, evidence), own in zip(held, verdicts, strict=True):
        better, theirs = true.copy(), np.zeros(len(true))
        if (doubted := own < _DOUBTED).any():
            better[doubted], theirs[doubted] = replace(true[doubted], Plausibility(judge, evidence))
        found.append((true, own, better, np.where(theirs > own, theirs, 0)))
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = np.argsort(columns[1], kind="stable")
    return Findings(*(column[order] for column in columns))


def _mistakes(true: Triples, facts: Facts, corrupter: Corrupter) -> Triples:
    """Most are a wrong tail that was added beside the right one. The rest replace one of `true`.

    Mistakes in a database are not drawn to what a model favours, so no model is asked.
    """
    replacing = negatives(true, corrupter, None)
    replacing = replacing[:: 3 if len(true) > _PLENTY else 1]
    kept = facts.train[corrupter.random.integers(len(facts.train), size=3 * len(replacing) // 2)]
    return np.concatenate([replacing, corrupter.false_only(corrupter.other_answer(kept))])


def _cuts(fold: Triples, evidence: Evidence, facts: Facts) -> Iterator[tuple[Triples, Evidence]]:
    """Small parts of a fold. The fold's models stay as they are, but the rules and the neighbours
    may look at the rest of the fold too, which often holds the very fact that explains a triple."""
    vectors, rules, *more = evidence.models
    assert isinstance(rules, Rules)
    for cut in np.array_split(fold, min(_CUTS, len(fold))):
        others = ~Facts.of(facts.names, cut).edges().holds(facts.train)
        edges = Facts.of(facts.names, facts.train[others]).edges()
        yield cut, Evidence([vectors, rules.on(edges), *more], edges)
