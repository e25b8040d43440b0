"""More answers than a relation allows: a second father, a third parent, two dates of birth."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nextword.data.graph.names import Indices
from nextword.uses.facts.catalogue import Catalogue, share
from nextword.uses.facts.constraints.breaches import Breaches, odds_of_error, padded, runs

_LEAST_CASES = 10
_MOST_BROKEN = 0.1
_NUMBERS = {1: "one", 2: "two"}
# A head with more answers than this is of another sort, and not a slip.
_MOST_ANSWERS = 5
# Answers that were written as one list, or that are linked as a town and its country are, were
# mostly meant. So was a mere word, such as a nickname, that two heads share.
_MEANT = 0.15


def surplus_answers(facts: Catalogue) -> Iterator[Breaches]:
    yield from _of_links(facts)
    yield from _of_values(facts)


def limits(facts: Catalogue) -> Indices:
    """For each relation and inverse, the one or two answers that it allows, or else 0."""
    reaching, found = facts.room.reaching, np.zeros(2 * facts.relations, np.int64)
    for limit in (2, 1):
        # Two are a limit only where they are usual, as parents are.
        usual = (reaching[:, limit] >= _LEAST_CASES) & (2 * reaching[:, limit] >= reaching[:, 1])
        found[usual & (reaching[:, limit + 1] <= _MOST_BROKEN * reaching[:, limit])] = limit
    return found


def _of_links(facts: Catalogue) -> Iterator[Breaches]:
    edges, allowed = facts.edges, limits(facts)
    heads, relations = np.divmod(edges.questions, 2 * facts.relations)
    sizes = edges.count(heads, relations)
    over = np.flatnonzero((allowed[relations] > 0) & (allowed[relations] < sizes))
    over = over[sizes[over] <= _MOST_ANSWERS]
    for own in runs(relations[over]):
        rows, relation = over[own], int(relations[over[own[0]]])
        numbers = facts.numbers(np.c_[heads[rows], relations[rows], edges.tails[rows]])
        groups, limit = runs(heads[rows]), int(allowed[relation])
        cases, broken = facts.room.reaching[relation, limit : limit + 2].tolist()
        rivals = [numbers[group].tolist() for group in groups]
        meant = [
            _is_one_list(facts, own) or _are_linked(facts, edges.tails[rows[group]])
            for own, group in zip(rivals, groups, strict=True)
        ]
        odds = _odds(broken, cases) * np.where(meant, _MEANT, 1)
        counts = limit, int(facts.room.heads[relation]), broken
        owners = [int(heads[rows[group[0]]]) for group in groups]
        if relation >= facts.relations:
            odds *= np.where(facts.described[owners], 1, _MEANT)
        reason = partial(_reason, facts, relation, counts, owners, rivals)
        yield Breaches("too many answers", padded(rivals), odds, reason)


def _of_values(facts: Catalogue) -> Iterator[Breaches]:
    """Values that overlap, such as 1819 and 1819-05-24, are one answer."""
    values = facts.values
    for rows in runs(values.links):
        heads = values.heads[rows]
        cases = len(np.unique(heads))
        rows = rows[np.bincount(heads)[heads] > 1]
        several = [rows[group] for group in runs(values.heads[rows])]
        if cases < _LEAST_CASES or len(several) > _MOST_BROKEN * cases:
            continue
        rivals = [
            (facts.links + own).tolist()
            for own in several
            if len(own) <= _MOST_ANSWERS
            and np.ptp(values.scales[own]) == 0
            and values.low[own].max() > values.high[own].min()
        ]
        if rivals:
            meant = [_is_one_list(facts, own) for own in rivals]
            odds = _odds(len(several), cases) * np.where(meant, _MEANT, 1)
            relation = 2 * facts.relations + int(values.links[rows[0]])
            owners = [int(values.heads[own[0] - facts.links]) for own in rivals]
            reason = partial(_reason, facts, relation, (1, cases, len(several)), owners, rivals)
            yield Breaches("too many answers", padded(rivals), odds, reason)


def _odds(broken: int, cases: int) -> float:
    """A limit that is often passed is only a tendency."""
    rarity = odds_of_error(broken, cases)
    return float(rarity * min(2 * rarity, 1))


def _is_one_list(facts: Catalogue, rivals: list[int]) -> bool:
    sources = {facts.source(fact) for fact in rivals}
    return len(sources) == 1 and "" not in sources


def _are_linked(facts: Catalogue, answers: Indices) -> bool:
    questions, width = facts.edges.questions, 2 * facts.relations
    first, end = questions.searchsorted([answers[0] * width, (answers[0] + 1) * width])
    return bool((facts.edges.tails[first:end] == answers[1]).any())


def _reason(
    facts: Catalogue,
    relation: int,
    counts: tuple[int, int, int],
    owners: list[int],
    rivals: list[list[int]],
    row: int,
) -> str:
    limit, cases, broken = counts
    end = facts.end(relation)
    answers = ", ".join(facts.spell(fact)[2 if end == "head" else 0] for fact in rivals[row])
    return (
        f"{facts.names.entities[owners[row]]} is the {end} of {len(rivals[row])} "
        f"{facts.name(relation)} facts ({answers}); {share(cases - broken, cases, end + 's')} "
        f"have no more than {_NUMBERS[limit]}."
    )
