"""The settings of `path-net`, and how those that are left open follow from the graph."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count, NonNegative, Positive, Seed
from nextword.data.graph.edges import among, sorted_once
from nextword.data.graph.stored import Facts
from nextword.triples.path_net.questions import pair_keys

Hidden = Literal["triples", "pairs"]


class Settings(BaseSettings):
    # Fixes the first weights, and which triples are hidden together.
    seed: Seed = 0
    # The most steps that a path takes from the head.
    depth: Annotated[int, Limits(ge=1, le=12)] | None = None
    # Numbers in the vector of an entity that a search has reached.
    dim: Count | None = None
    # The most entities that a search goes on from, after each step.
    frontier: Count | None = None
    # The likeliest answers, which a last layer looks at again.
    shortlist: Count | None = None
    # Passes over the training triples, or a part of one. The learning rate falls to zero.
    max_epochs: Positive | None = None
    # Questions in a step.
    batch_size: Count = 32
    # AdamW's.
    learning_rate: Positive | None = None
    weight_decay: NonNegative = 0.01
    # Rounds in an epoch. Each hides its share of the triples, and asks for them.
    rounds: Annotated[int, Limits(ge=2)] | None = None
    # Whether to hide single triples, or all that joins a pair of entities.
    hide: Hidden | None = None


class Chosen(NamedTuple):
    """The settings that depend on the graph."""

    depth: int
    dim: int
    frontier: int
    shortlist: int
    max_epochs: float
    learning_rate: float
    rounds: int
    hide: Hidden


def choose(settings: Settings, facts: Facts) -> Chosen:
    """Fill in the settings that were left open, with no look at the test split."""
    size, entities = len(facts.train), facts.entities
    neighbours = 2 * len(sorted_once(pair_keys(facts.train, entities))) / entities
    # The steps in which paths could reach everyone, were the graph a tree.
    across = math.log(entities) / math.log(max(neighbours, 1.5))
    frontier = int(np.clip(max(math.sqrt(size), 12 * neighbours), 64, 512))
    # Relations with few triples are soon learnt by heart. A tiny graph has few steps in an epoch.
    most = 10 if size < 1000 else min(max(size / facts.relations / 50, 3), 10)
    # The last bound is for huge graphs, where a question takes time in proportion to the entities.
    epochs = min(most, 900 / math.sqrt(size), 2.5e10 / (size * entities))
    # A dense graph gains from wider vectors, and from rounds that hide less of it. Those cost
    # twice the time, which a large one cannot spare, and they learn in fewer epochs.
    ample = neighbours >= 16 and 10_000 <= size < 100_000
    epochs *= 0.8 if ample else 1
    return Chosen(
        depth=settings.depth or int(np.clip(round(across), 3, 6)),
        dim=settings.dim or (16 if size < 1000 else 64 if ample else 32),
        frontier=settings.frontier or frontier,
        shortlist=settings.shortlist or min(frontier, 128),
        max_epochs=settings.max_epochs or float(f"{epochs:.2g}"),
        learning_rate=settings.learning_rate or (0.02 if ample else 0.03),
        rounds=settings.rounds or (20 if ample else 10),
        hide=settings.hide or ("pairs" if _held_out_by_pairs(facts) else "triples"),
    )


def _held_out_by_pairs(facts: Facts) -> bool:
    """Whether the ends of a validation triple are joined far less often than those of others."""
    keys = np.sort(pair_keys(facts.train, facts.entities))
    expected = among(keys[1:][keys[1:] == keys[:-1]], keys).mean() * len(facts.valid)
    found = among(keys, pair_keys(facts.valid, facts.entities)).sum()
    return bool(expected > 20 and found < expected / 4)
