"""For a suspect link, a likelier one that differs from it at one end."""

import numpy as np

from nextword.data.graph.edges import distinct, matches, sorted_once
from nextword.data.graph.names import Indices, Triples
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.constraints.answers import limits
from nextword.uses.facts.inference.doubts import Doubts, doubt_of
from nextword.uses.facts.inference.evidence import Evidence, Floats

# A replacement's clues must be this much commoner among facts than among mistakes, as a log.
_CONVINCING = 1.0


def replacements(
    facts: Catalogue, evidence: Evidence, doubts: Doubts, suspects: Indices, trusted: Indices
) -> tuple[Indices, Triples, Floats]:
    """The suspects that have a replacement, each one's, and its ratio as in `Doubts`.

    Where a relation takes one answer and the head has another that is `trusted`, it is that one.
    """
    edges, width = facts.edges, 2 * facts.relations
    doubted = evidence.oriented(facts.triples[suspects])
    asked = doubted[:, 0] * width + doubted[:, 1]
    new = distinct(evidence.proposals(sorted_once(asked)), edges.entities, edges.relations)
    owners, places = matches(new[:, 0] * width + new[:, 1], asked)
    new = new[places]
    ratios = doubt_of(doubts.panel, evidence.of(new, doubted[owners, 2]).features, new[:, 0])
    good = (ratios < -_CONVINCING) & (ratios < doubts.ratios[suspects[owners]])
    owners, new, ratios = owners[good], new[good], ratios[good]

    single = np.flatnonzero(limits(facts)[doubted[:, 1]] == 1)
    rows, tails = edges.answers(*doubted[single, :2].T)
    old = np.c_[doubted[single[rows], :2], tails]
    numbers = facts.numbers(old)
    settled = np.isin(numbers, trusted)
    owners = np.append(single[rows][settled], owners)
    both = np.concatenate([old[settled], new])
    ratios = np.append(doubts.ratios[numbers[settled]], ratios)
    order = np.lexsort((ratios, np.arange(len(both)) >= settled.sum()))
    best = order[np.unique(owners[order], return_index=True)[1]]
    return suspects[owners[best]], facts.stored(both[best]), ratios[best]
