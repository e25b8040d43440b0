"""A graph on disk, and the part of it that a model may learn from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nextword.data.graph.edges import Edges, distinct
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.store.results import Draft, Result, open_result

SPLITS = ("train", "valid", "test")
NEGATIVES = ("valid_negatives", "test_negatives")


@dataclass(frozen=True)
class Facts:
    """What a kind of model is trained on. The test split has no part in it, not even a name."""

    names: Names
    train: Triples
    valid: Triples
    valid_negatives: Triples

    @classmethod
    def of(cls, names: Names, train: Triples) -> "Facts":
        """Facts with no validation split."""
        return cls(names, train, NO_TRIPLES, NO_TRIPLES)

    @classmethod
    def load(cls, model: Result) -> "Facts":
        """What a model was trained on."""
        return cls.of(Names.load(model), model.array("train").astype(np.int64))

    def save(self, model: Draft) -> None:
        self.names.save(model)
        model.save_array("train", self.train.astype(np.int32))

    @property
    def entities(self) -> int:
        return len(self.names.entities)

    @property
    def relations(self) -> int:
        return len(self.names.relations)

    def edges(self, *others: Triples) -> Edges:
        """The training triples, with any others."""
        return Edges(np.concatenate([self.train, *others]), self.entities, self.relations)


@dataclass(frozen=True)
class Graph:
    """Triples in three splits, perhaps with false triples for two of them.

    A small graph may hold many random draws of its splits. This object shows number `draw`.
    """

    result: Result
    draw: int = 0

    @classmethod
    def open(cls, path: Path) -> "Graph":
        return cls(open_result(path, "graph"))

    @cached_property
    def names(self) -> Names:
        return Names.load(self.result)

    @property
    def draws(self) -> list["Graph"]:
        return [self, *(Graph(self.result, n) for n in range(1, self.result.details["splits"]))]

    def split(self, name: str) -> Triples:
        """One of `SPLITS` or `NEGATIVES`, which may be empty."""
        first, stop = self.result.array(f"{name}-draws")[self.draw : self.draw + 2]
        return self.result.array(name)[first:stop].astype(np.int64)

    def facts(self) -> Facts:
        """The training split, numbered by its own names, and what they can say of validation."""
        names = self.names.used_by(self.split("train"))

        def numbered(split: str) -> Triples:
            triples = names.adopt(self.split(split), self.names)
            known = triples[(triples >= 0).all(axis=1)]
            return distinct(known, len(names.entities), len(names.relations))

        return Facts(names, numbered("train"), numbered("valid"), numbered("valid_negatives"))
