"""Relations that hold both ways, such as "borders on".

A pair that was given one way only would teach that the other way is false. And vectors learn such
a relation by remembering each pair, which a penalty that suits other relations does not allow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nextword.graph.edges import distinct, sorted_once
from nextword.graph.names import Triples
from nextword.graph.stored import Facts
from nextword.store.errors import NextwordError, nearest

# The share of a relation's triples that must be given both ways. A test split hides up to a tenth.
_SYMMETRIC = 0.85
# An entity pays the penalty for no more than this many of its partners.
_PARTNERS = 3


def find_symmetric(facts: Facts) -> tuple[str, ...]:
    """The relations that look symmetric in the training and validation splits together."""
    triples = np.concatenate([facts.train, facts.valid])
    mutual = facts.edges(facts.valid).holds(triples[:, ::-1])
    shares = np.bincount(triples[:, 1], mutual) / np.bincount(triples[:, 1]).clip(1)
    return tuple(facts.names.relations[r] for r in np.flatnonzero(shares >= _SYMMETRIC))


def mirror(facts: Facts, symmetric: Sequence[str]) -> tuple[Triples, NDArray[np.float64]]:
    """The training triples with the reverses of the `symmetric` ones, and each relation's share of
    the penalty."""
    ids = facts.names.relation_ids
    for name in symmetric:
        if name not in ids:
            raise NextwordError(
                f"'symmetric' names no relation '{name}': did you mean '{nearest(name, ids)}'?"
            )
    own = facts.train[np.isin(facts.train[:, 1], [ids[name] for name in symmetric])]
    own = distinct(np.concatenate([own, own[:, ::-1]]), facts.entities, facts.relations)
    asked = sorted_once(own[:, 0] * facts.relations + own[:, 1]) % facts.relations
    heads, pairs = (np.bincount(r, minlength=facts.relations) for r in (asked, own[:, 1]))
    shares = np.where(pairs > _PARTNERS * heads, _PARTNERS * heads / pairs.clip(1), 1)
    return np.concatenate([facts.train, own[~facts.edges().holds(own)]]), shares
