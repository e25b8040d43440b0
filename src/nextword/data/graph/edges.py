"""Triples as sorted edges, to look up the known answers of many questions at once."""

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.names import Indices, Triples


def inverted(triples: Triples, relations: int) -> Triples:
    """The same facts read from the tail. With R relations, `r + R` is the inverse of `r`."""
    heads, links, tails = triples.T
    return np.stack([tails, (links + relations) % (2 * relations), heads], axis=1)


def both_ways(triples: Triples, relations: int) -> Triples:
    """The triples, and then their inverses."""
    return np.concatenate([triples, inverted(triples, relations)])


def spans(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every position of every range, and before it the number of the range that holds it."""
    sizes = stops - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(sizes))[owners]


def matches(keys: Indices, wanted: Indices) -> tuple[Indices, Indices]:
    """Each pair of a position in `wanted` and a position in sorted `keys` with equal values."""
    return spans(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, side="right"))


def among(keys: Indices, wanted: Indices) -> NDArray[np.bool_]:
    """Whether each wanted value is one of the sorted `keys`."""
    if not len(keys):
        return np.zeros(wanted.shape, bool)
    found: NDArray[np.bool_] = keys.take(np.searchsorted(keys, wanted), mode="clip") == wanted
    return found


def sorted_once(keys: Indices) -> Indices:
    """`np.unique`, which hashes integers and is then many times slower than a sort."""
    keys = np.sort(keys)
    return np.compress(np.diff(keys, prepend=-1) != 0, keys)


def pack(triples: Triples, entities: int, relations: int) -> Indices:
    """One number for each triple, which sorts as the triples do. Inverses have room too."""
    if 2 * relations * entities**2 >= 2**63:
        raise NextwordError(
            f"A graph of {entities:,} entities and {relations:,} relations is too large: "
            "entities² × relations must stay under 2⁶²."
        )
    return (triples[:, 0] * (2 * relations) + triples[:, 1]) * entities + triples[:, 2]


def distinct(triples: Triples, entities: int, relations: int) -> Triples:
    """The triples in order, each once."""
    questions, tails = np.divmod(sorted_once(pack(triples, entities, relations)), entities)
    return np.stack([*np.divmod(questions, 2 * relations), tails], axis=1)


class Edges:
    """A set of triples and their inverses, sorted by head, relation and tail."""

    def __init__(self, triples: Triples, entities: int, relations: int) -> None:
        self.entities, self.relations = entities, relations
        self.keys = sorted_once(pack(both_ways(triples, relations), entities, relations))
        # A question is a head and a relation, as head * 2R + relation.
        self.questions, self.tails = np.divmod(self.keys, entities)

    def answers(self, heads: Indices, relations: Indices) -> tuple[Indices, Indices]:
        """(number of the question, tail) for every known answer."""
        owners, positions = matches(self.questions, heads * (2 * self.relations) + relations)
        return owners, self.tails[positions]

    def count(self, heads: Indices, relations: Indices) -> Indices:
        """How many answers each question has."""
        asked = heads * (2 * self.relations) + relations
        stops = np.searchsorted(self.questions, asked, side="right")
        return stops - np.searchsorted(self.questions, asked)

    def holds(self, triples: Triples) -> NDArray[np.bool_]:
        return among(self.keys, pack(triples, self.entities, self.relations))
