"""Relations that hold both ways between many pairs, such as "trades with".

Vectors answer such a relation by remembering each pair, which a penalty that suits other relations
does not allow.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError, nearest
from nextword.data.graph.edges import sorted_once
from nextword.data.graph.names import Names
from nextword.data.graph.stored import Facts

# The share of a relation's triples that must be given both ways. A test split hides up to a tenth.
_MUTUAL = 0.85
# The fewest partners that its entities have, on average. Fewer are remembered under any penalty.
_PARTNERS = 8


def dense_and_symmetric(facts: Facts) -> tuple[str, ...]:
    """The relations that look so in the training and validation splits together."""
    triples, size = np.concatenate([facts.train, facts.valid]), facts.relations
    mutual = facts.edges(facts.valid).holds(triples[:, ::-1])
    asked = sorted_once(triples[:, 0] * size + triples[:, 1]) % size
    pairs, both, heads = (
        np.bincount(own, minlength=size) for own in (triples[:, 1], triples[mutual, 1], asked)
    )
    found = (pairs > 0) & (both >= _MUTUAL * pairs) & (pairs >= _PARTNERS * heads)
    return tuple(facts.names.relations[r] for r in np.flatnonzero(found))


def penalised(names: Names, spared: Sequence[str]) -> NDArray[np.bool_]:
    """For each relation, and then each inverse, whether it is not among `spared`."""
    for name in spared:
        if name not in names.relation_ids:
            hint = nearest(name, names.relations)
            raise NextwordError(f"'spared' names no relation '{name}': did you mean '{hint}'?")
    return np.tile([name not in spared for name in names.relations], 2)
