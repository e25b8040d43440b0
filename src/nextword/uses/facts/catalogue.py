"""A database's facts under one numbering, and how a reason quotes them."""

from collections.abc import Iterable

import numpy as np

from nextword.data.graph.database import Database
from nextword.data.graph.edges import Edges, inverted, pack
from nextword.data.graph.names import Indices, Triples
from nextword.triples.room import Room
from nextword.uses.facts.inference.traits import Traits


class Catalogue:
    """Links are numbered first, and values from `links` on.

    Relations are numbered as in `edges`, with their inverses, and then come those of values.
    """

    def __init__(self, database: Database) -> None:
        self.database, self.names, self.values = database, database.names, database.values
        self.triples, self.links = database.triples, len(database.triples)
        self.entities, self.relations = len(self.names.entities), len(self.names.relations)
        self.edges = Edges(self.triples, self.entities, self.relations)
        self.room, self.traits = Room(self.edges), Traits(database, self.edges)
        self.heads = np.append(self.triples[:, 0], self.values.heads)
        # Whether each entity is the head of any fact, and not only mentioned.
        self.described = np.bincount(self.heads, minlength=self.entities) > 0
        self._keys = pack(self.triples, self.entities, self.relations)

    def __len__(self) -> int:
        return self.links + len(self.values)

    def stored(self, triples: Triples) -> Triples:
        """Each triple in the direction in which the database would hold it."""
        turned = triples[:, 1:2] >= self.relations
        return np.where(turned, inverted(triples, self.relations), triples)

    def numbers(self, triples: Triples) -> Indices:
        """Of links that the database holds, in either direction."""
        return self._keys.searchsorted(pack(self.stored(triples), self.entities, self.relations))

    def first_of(self, entities: Indices, relations: Indices) -> Indices:
        """For each entity, one of its facts with a relation that it has."""
        width, found = 2 * self.relations, np.empty(len(entities), np.int64)
        link, fields = relations < width, len(self.values.relations)
        places = self.edges.questions.searchsorted(entities[link] * width + relations[link])
        found[link] = self.numbers(np.c_[entities[link], relations[link], self.edges.tails[places]])
        asked = entities[~link] * fields + relations[~link] - width
        keys = self.values.heads * fields + self.values.links
        found[~link] = self.links + keys.searchsorted(asked)
        return found

    def spell(self, fact: int) -> tuple[str, str, str]:
        if fact < self.links:
            return self.names.spell(self.triples[fact].tolist())
        return self.values.spell(fact - self.links, self.names)

    def source(self, fact: int) -> str:
        if fact < self.links:
            return self.database.sources[fact]
        return self.values.sources[fact - self.links]

    def quote(self, fact: int) -> str:
        return arrow(*self.spell(fact))

    def quote_link(self, head: str, relation: int, tail: str) -> str:
        """As it would be stored, though `relation` may be an inverse."""
        inverse, relation = divmod(relation, self.relations)
        head, tail = (tail, head) if inverse else (head, tail)
        return arrow(head, self.names.relations[relation], tail)

    def name(self, relation: int) -> str:
        """In quotation marks."""
        if relation >= 2 * self.relations:
            return f"“{self.values.relations[relation - 2 * self.relations]}”"
        return f"“{self.names.relations[relation % self.relations]}”"

    def end(self, relation: int) -> str:
        """Which end of its facts an entity with `relation` is."""
        return "tail" if self.relations <= relation < 2 * self.relations else "head"


def arrow(head: str, relation: str, tail: str) -> str:
    """A fact with no grammar, so that it reads alike for a noun or a verb, in any language."""
    return f"{head} —{relation}→ {tail}"


def listed(parts: Iterable[str], word: str = "and") -> str:
    return f" {word} ".join(parts)


def share(count: int, cases: int, what: str = "cases") -> str:
    """Such as "1,198 of 1,200 cases", which a person can count again."""
    return f"{count:,} of {cases:,} {what}" if count < cases else f"all {cases:,} {what}"
