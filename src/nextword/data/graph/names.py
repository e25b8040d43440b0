"""The names of a graph's entities and relations, and triples as their ids."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.data.sources.tables.table import normal_form
from nextword.store.results import Draft, Result

# (triples, 3): head, relation, tail.
Triples = NDArray[np.int64]
Indices = NDArray[np.int64]

NO_TRIPLES: Triples = np.empty((0, 3), np.int64)


class Ids(dict[str, int]):
    """The id of each name, in any of its spellings. That of an unknown name is -1."""

    def __init__(self, names: list[str], addresses: dict[str, str]) -> None:
        super().__init__(zip(names, count()))
        self._by_address = {addresses[name]: self[name] for name in addresses.keys() & self.keys()}

    def __missing__(self, spelling: str) -> int:
        name = normal_form(spelling)
        return self.get(name, self._by_address.get(name, self._by_normal_name.get(name, -1)))

    def of(self, names: list[str], addresses: dict[str, str]) -> Indices:
        """An address says which thing is meant, whatever label either side shows for it."""
        if not addresses:
            return np.array([self[name] for name in names], np.int64)
        ids = [self[addresses.get(name, name)] for name in names]
        if not self._by_address:
            ids = [self[name] if id_ < 0 else id_ for id_, name in zip(ids, names, strict=True)]
        return np.array(ids, np.int64)

    @cached_property
    def _by_normal_name(self) -> dict[str, int]:
        """Stored names are as they were written, which need not be normal."""
        return {normal: id_ for name, id_ in self.items() if (normal := normal_form(name)) != name}


class Addresses(NamedTuple):
    """For each name that is a label in RDF, the address that it stands for."""

    entities: dict[str, str]
    relations: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.entities or self.relations)

    def only(self, entities: list[str], relations: list[str]) -> "Addresses":
        own = zip(self, (entities, relations), strict=True)
        return Addresses(*({n: known[n] for n in names if n in known} for known, names in own))


@dataclass(frozen=True)
class Names:
    """Names are opaque text. An id is a position in its list."""

    entities: list[str]
    relations: list[str]
    addresses: Addresses = field(default_factory=lambda: Addresses({}, {}))

    @classmethod
    def load(cls, result: Result) -> "Names":
        stored = result.json("names")
        addresses = Addresses(*stored.get("addresses", ({}, {})))
        return cls(stored["entities"], stored["relations"], addresses)

    def save(self, draft: Draft) -> None:
        addresses = {"addresses": self.addresses} if self.addresses else {}
        draft.save_json(
            "names", {"entities": self.entities, "relations": self.relations, **addresses}
        )
        draft.details.update(entities=len(self.entities), relations=len(self.relations))

    @cached_property
    def entity_ids(self) -> Ids:
        return Ids(self.entities, self.addresses.entities)

    @cached_property
    def relation_ids(self) -> Ids:
        return Ids(self.relations, self.addresses.relations)

    def spell(self, triple: Iterable[int]) -> tuple[str, str, str]:
        head, relation, tail = triple
        return self.entities[head], self.relations[relation], self.entities[tail]

    def joined(self, other: "Names") -> "Names":
        """These names with their ids, followed by those that only `other` has."""
        entities, relations = self._ids(other)
        return Names(
            self.entities + [other.entities[at] for at in np.flatnonzero(entities < 0)],
            self.relations + [other.relations[at] for at in np.flatnonzero(relations < 0)],
            Addresses(*(b | a for a, b in zip(self.addresses, other.addresses, strict=True))),
        )

    def adopt(self, triples: Triples, source: "Names") -> Triples:
        """Triples that are numbered by `source`, in our ids. A name that we lack becomes -1."""
        entities, relations = self._ids(source)
        heads, links, tails = triples.T
        return np.stack([entities[heads], relations[links], entities[tails]], axis=1)

    def used_by(self, triples: Triples, *others: Indices) -> "Names":
        """The names that occur in `triples`, and those of any other entities, sorted."""
        used = np.flatnonzero(np.bincount(np.concatenate([triples[:, ::2].ravel(), *others])))
        links = np.flatnonzero(np.bincount(triples[:, 1]))
        entities = sorted(self.entities[index] for index in used.tolist())
        relations = sorted(self.relations[index] for index in links.tolist())
        return Names(entities, relations, self.addresses.only(entities, relations))

    def _ids(self, other: "Names") -> tuple[Indices, Indices]:
        return (
            self.entity_ids.of(other.entities, other.addresses.entities),
            self.relation_ids.of(other.relations, other.addresses.relations),
        )
