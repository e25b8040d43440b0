"""Facts that are not answered from their other end, where nearly all of their relation are."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nextword.data.graph.edges import matches
from nextword.data.graph.names import Indices
from nextword.uses.facts.catalogue import Catalogue, listed, share
from nextword.uses.facts.constraints.breaches import Breaches, odds_of_error, padded, runs

_LEAST_CASES = 10
_MOST_BROKEN = 0.3
# A relation is an inverse of another if it answers this share of the facts that any answers.
_LEAST_SHARE = 0.1
_SHOWN = 4
# A tail that gives other answers contradicts a fact. One that gives none may only be incomplete,
# and all the more if nothing at all is said of it.
_CONTRARY, _SILENT, _UNDESCRIBED = 1.5, 1.0, 0.2


def unanswered(facts: Catalogue) -> Iterator[Breaches]:
    heads, relations, tails = facts.triples.T
    pairs = heads * facts.entities + tails
    order = np.argsort(pairs, kind="stable")
    asking, places = matches(pairs[order], tails * facts.entities + heads)
    apart = heads[asking] != tails[asking]
    asking, replies = asking[apart], relations[order[places[apart]]]
    for own in runs(relations[asking]):
        counts = np.bincount(replies[own])
        inverses = np.flatnonzero(counts >= max(_LEAST_SHARE * len(np.unique(asking[own])), 3))
        if len(inverses):
            rows = np.flatnonzero((relations == relations[asking[own[0]]]) & (heads != tails))
            answered = np.isin(rows, asking[own][np.isin(replies[own], inverses)])
            yield from _of_relation(facts, rows, answered, inverses)


def _of_relation(
    facts: Catalogue,
    rows: Indices,
    answered: NDArray[np.bool_],
    inverses: Indices,
) -> Iterator[Breaches]:
    """Each fact is compared with those whose tails say at least as much as its own."""
    tails = facts.triples[rows, 2]
    described = facts.described[tails]
    sizes = np.sum([facts.edges.count(tails, inverse) for inverse in inverses], axis=0)
    speaks = sizes > 0
    strata = [
        ("contradicted inverse", speaks, speaks, _CONTRARY),
        ("missing inverse", described & ~speaks, described, _SILENT),
        ("missing inverse", ~described, np.ones(len(rows), bool), _UNDESCRIBED),
    ]
    for check, members, compared, weight in strata:
        cases, broken = int(compared.sum()), int((compared & ~answered).sum())
        suspects = rows[members & ~answered]
        if len(suspects) and cases >= _LEAST_CASES and broken <= _MOST_BROKEN * cases:
            others = [_answers(facts, tail, inverses) for tail in facts.triples[suspects, 2]]
            # A long list of answers more easily lacks one.
            length = np.maximum(sizes[members & ~answered] / _SHOWN, 1)
            odds = weight * odds_of_error(broken, cases) / length
            reason = partial(_reason, facts, suspects, others, inverses, cases - broken, cases)
            yield Breaches(check, suspects[:, None], odds, reason, padded(others))


def _answers(facts: Catalogue, entity: int, relations: Indices) -> list[int]:
    asked, tails = facts.edges.answers(np.full(len(relations), entity), relations)
    triples = np.c_[np.full(len(asked), entity), relations[asked], tails][: _SHOWN + 1]
    return [int(fact) for fact in facts.numbers(triples)]


def _reason(
    facts: Catalogue,
    suspects: Indices,
    others: list[list[int]],
    inverses: Indices,
    kept: int,
    cases: int,
    row: int,
) -> str:
    head, relation, tail = facts.spell(int(suspects[row]))
    back = listed((facts.name(int(inverse)) for inverse in inverses), "or")
    answers = [facts.spell(fact)[2] for fact in others[row]]
    shown = ", ".join(answers[:_SHOWN]) + " and more" * (len(answers) > _SHOWN)
    said = f"Under {back}, {tail} has {shown}, but not {head}" if answers else ""
    return (
        f"{said or f'{tail} has no {back} back to {head}'}; “{relation}” is answered by {back} "
        f"in {share(kept, cases, 'such cases')}."
    )
