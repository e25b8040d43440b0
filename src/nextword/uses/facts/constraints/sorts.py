"""An entity of the wrong sort: it has a role that those with one of its traits nearly never have.

No list of sorts is needed. That fathers are not women shows in how seldom the two go together.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from nextword.data.graph.edges import spans
from nextword.data.graph.names import Indices
from nextword.uses.facts.catalogue import Catalogue, share
from nextword.uses.facts.constraints.breaches import Breaches, odds_of_error, runs
from nextword.uses.facts.inference.traits import ANY

_LEAST_HOLDERS = 10
# A role and a trait exclude each other if they meet no more than this share as often as by chance.
_MOST_BROKEN = 0.08
# An entity that has a role in more facts than this was meant to have it.
_MOST_USES = 2
# Each entity is tried against many traits, so that some rare pair is often there by chance.
_MANY_TRIES = 0.3


def wrong_sorts(facts: Catalogue) -> Iterator[Breaches]:
    yield from _of_entities(facts)
    yield from _of_values(facts)


def _of_entities(facts: Catalogue) -> Iterator[Breaches]:
    traits = facts.traits
    sizes = np.diff(traits.holders.indptr)
    common = np.flatnonzero(sizes >= _LEAST_HOLDERS)
    roles = common[
        (traits.answers[common] == ANY) & (traits.relations[common] < 2 * facts.relations)
    ]
    together = (traits.holders[roles] @ traits.held[:, common]).tocoo()
    role, trait = roles[together.coords[0]], common[together.coords[1]]
    expected = sizes[role].astype(float) * sizes[trait] / facts.entities
    rare = together.data <= _MOST_BROKEN * expected
    rare &= traits.relations[role] != traits.relations[trait]
    role, trait, met = role[rare], trait[rare], together.data[rare].astype(np.int64)
    odds = _MANY_TRIES * odds_of_error(met, expected[rare])

    starts = traits.holders.indptr.astype(np.int64)
    smaller = np.where(sizes[role] < sizes[trait], role, trait)
    pair, places = spans(starts[smaller], starts[smaller + 1])
    entities = traits.holders.indices[places].astype(np.int64)
    if not len(entities):
        return
    both = traits.held[entities, (role + trait - smaller)[pair]] > 0
    uses = facts.edges.count(entities, traits.relations[role[pair]])
    both &= (uses <= _MOST_USES) | (traits.answers[trait[pair]] != ANY)
    pair, entities = pair[both], entities[both]
    # Of the traits that exclude one role of one entity, the strongest stands for all.
    order = np.argsort(-odds[pair], kind="stable")
    order = order[np.unique((entities * len(sizes) + role[pair])[order], return_index=True)[1]]
    pair, entities = pair[order], entities[order]

    own = facts.first_of(entities, traits.relations[role[pair]])
    relations, answers = traits.relations[trait[pair]], traits.answers[trait[pair]]
    other = facts.first_of(entities, relations)
    fixed = answers != ANY
    other[fixed] = facts.numbers(np.c_[entities, relations, answers][fixed])
    cases = np.c_[entities, role[pair], trait[pair], met[pair], sizes[role[pair]], other]
    # A role that rests on many facts is not in doubt.
    blamed = np.where(fixed | (facts.edges.count(entities, relations) == 1), other, -1)
    blamed[other >= facts.links] = -1
    reason = partial(_reason, facts, cases)
    yield Breaches("wrong sort", np.c_[own, blamed], odds[pair], reason, other[:, None])


def _reason(facts: Catalogue, cases: Indices, row: int) -> str:
    entity, role, trait, met, holders, other = cases[row].tolist()
    traits, name = facts.traits, facts.names.entities[entity]
    relation, second = traits.relations[[role, trait]].tolist()
    end = facts.end(relation)
    said = facts.quote(other)
    if traits.answers[trait] == ANY:
        said = f"also the {facts.end(second)} of {facts.name(second)} ({said})"
    kept = share(holders - met, holders, f"{end}s of {facts.name(relation)}")
    return f"{name} is the {end} of {facts.name(relation)}, yet {said}; that is not so for {kept}."


def _of_values(facts: Catalogue) -> Iterator[Breaches]:
    """A text that stands there again and again, such as "unknown", is a convention."""
    values = facts.values
    for rows in runs(values.links):
        texts = rows[np.isnan(values.low[rows])]
        uses = Counter(values.texts[row] for row in texts)
        odd = facts.links + np.array([r for r in texts if uses[values.texts[r]] < 3], np.int64)
        if len(odd) and len(rows) >= _LEAST_HOLDERS:
            odds = np.full(len(odd), _MANY_TRIES * odds_of_error(len(texts), len(rows)))
            what = "date" if values.dated[values.links[rows[0]]] else "number"
            reason = partial(_no_value, facts, odd, what, share(len(rows) - len(texts), len(rows)))
            yield Breaches("wrong sort", odd[:, None], np.minimum(odds, 0.1), reason)


def _no_value(facts: Catalogue, odd: Indices, what: str, kept: str, row: int) -> str:
    _, relation, text = facts.spell(int(odd[row]))
    return f"“{text}” cannot be read as a {what}; “{relation}” holds one in {kept}."
