"""A graph on disk, and the part of it that a model may learn from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nextword.data.graph.edges import Edges, distinct
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.store.results import Draft, Result, damaged, open_result

SPLITS = ("train", "valid", "test")
NEGATIVES = ("valid_negatives", "test_negatives")


def load_triples(result: Result, name: str, names: Names, rows: slice = slice(None)) -> Triples:
    """Compiled code looks these ids up with no check of its own."""
    triples = result.array(name)[rows].astype(np.int64)
    sizes = [len(names.entities), len(names.relations), len(names.entities)]
    if triples.shape[1:] != (3,) or (triples < 0).any() or (triples >= sizes).any():
        raise damaged(result.path, f"{name}.npy has a triple with no names")
    return triples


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
        names = Names.load(model)
        return cls.of(names, load_triples(model, "train", names))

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
        return load_triples(self.result, name, self.names, slice(first, stop))

    def facts(self) -> Facts:
        """The training split, numbered by its own names, and what they can say of validation."""
        names = self.names.used_by(self.split("train"))
        splits = ("train", "valid", "valid_negatives")
        return Facts(names, *(self.in_names(names, split) for split in splits))

    def in_names(self, names: Names, *splits: str) -> Triples:
        """The triples of `splits` that `names` can spell, in its ids."""
        triples = names.adopt(np.concatenate([self.split(split) for split in splits]), self.names)
        known = triples[(triples >= 0).all(axis=1)]
        return distinct(known, len(names.entities), len(names.relations))
