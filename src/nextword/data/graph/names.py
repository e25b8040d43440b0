"""The names of a graph's entities and relations, and triples as their ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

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

    def __missing__(self, spelling: str) -> int:
        name = normal_form(spelling)
        return self.get(name, self._by_normal_name.get(name, -1))

    @cached_property
    def _by_normal_name(self) -> dict[str, int]:
        """Stored names are as they were written, which need not be normal."""
        return {normal: id_ for name, id_ in self.items() if (normal := normal_form(name)) != name}


@dataclass(frozen=True)
class Names:
    """Names are opaque text. An id is a position in its list."""

    entities: list[str]
    relations: list[str]

    @classmethod
    def load(cls, result: Result) -> "Names":
        return cls(**result.json("names"))

    def save(self, draft: Draft) -> None:
        draft.save_json("names", {"entities": self.entities, "relations": self.relations})
        draft.details.update(entities=len(self.entities), relations=len(self.relations))

    @cached_property
    def entity_ids(self) -> Ids:
        return Ids(zip(self.entities, count()))

    @cached_property
    def relation_ids(self) -> Ids:
        return Ids(zip(self.relations, count()))

    def spell(self, triple: Iterable[int]) -> tuple[str, str, str]:
        head, relation, tail = triple
        return self.entities[head], self.relations[relation], self.entities[tail]

    def joined(self, other: "Names") -> "Names":
        """These names with their ids, followed by those that only `other` has."""
        return Names(
            self.entities + [name for name in other.entities if self.entity_ids[name] < 0],
            self.relations + [name for name in other.relations if self.relation_ids[name] < 0],
        )

    def adopt(self, triples: Triples, source: "Names") -> Triples:
        """Triples that are numbered by `source`, in our ids. A name that we lack becomes -1."""
        entities = np.array([self.entity_ids[name] for name in source.entities], np.int64)
        relations = np.array([self.relation_ids[name] for name in source.relations], np.int64)
        heads, links, tails = triples.T
        return np.stack([entities[heads], relations[links], entities[tails]], axis=1)

    def used_by(self, triples: Triples) -> "Names":
        """The names that occur in `triples`, sorted."""
        entities = np.flatnonzero(np.bincount(triples[:, ::2].ravel()))
        relations = np.flatnonzero(np.bincount(triples[:, 1]))
        return Names(
            sorted(self.entities[index] for index in entities.tolist()),
            sorted(self.relations[index] for index in relations.tolist()),
        )
