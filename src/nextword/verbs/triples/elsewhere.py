"""A model that has no vector for each entity, over other facts than those it was trained on."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.data.graph.database import read_database
from nextword.data.graph.edges import distinct
from nextword.data.graph.inputs import GraphSource, source_paths
from nextword.data.graph.names import NO_TRIPLES, Addresses, Names, Triples
from nextword.data.graph.stored import SPLITS, Facts, Graph
from nextword.store.results import is_result
from nextword.verbs.triples.load import GraphModel

_MOST_NAMED = 20


def is_portable(model: Any) -> bool:
    """Whether the model can be given other facts, by its method `on`."""
    return hasattr(model, "on") and all(map(is_portable, getattr(model, "members", ())))


def with_graph(opened: GraphModel, source: GraphSource | None) -> GraphModel:
    """The model over the training split of `source`, which is all of a lone file."""
    if source is None:
        return opened
    if not is_portable(opened.model):
        raise NextwordError(
            f"'{opened.result.path}' answers only from the graph that it was trained on: "
            "for another graph, use `path-net`, `rules` or a mixture of those."
        )
    paths: list[Path] = source_paths(source)
    if paths and is_result(paths[0]):
        graph = Graph.open(paths[0])
        names, splits = graph.names, {split: graph.split(split) for split in SPLITS}
    else:
        database = read_database(source)
        names, splits = database.names, database.splits
    held_out = np.concatenate([splits.get(split, NO_TRIPLES) for split in SPLITS[1:]])
    moved = over(opened, names, splits["train"], held_out)
    name_unknown_relations(opened, names)
    return moved


def over(opened: GraphModel, names: Names, known: Triples, held_out: Triples) -> GraphModel:
    """The triples are numbered by `names`. Those of a relation that the model lacks go unused."""
    theirs, ours = names.used_by(known), opened.names
    addresses = Addresses(theirs.addresses.entities, ours.addresses.relations)
    both = Names(theirs.entities, ours.relations, addresses)

    def adopted(triples: Triples) -> Triples:
        triples = both.adopt(triples, names)
        return distinct(
            triples[(triples >= 0).all(axis=1)], len(both.entities), len(ours.relations)
        )

    facts = Facts.of(both, adopted(known))
    if not len(facts.train):
        raise NextwordError(
            f"'{opened.result.path}' knows none of the graph's relations "
            f"({_listed(theirs.relations)}): train it on this graph."
        )
    if both == ours and np.array_equal(facts.train, opened.facts.train):
        return replace(opened, held_out=adopted(held_out))
    return GraphModel(opened.result, opened.model.on(facts.edges()), facts, adopted(held_out))


def name_unknown_relations(opened: GraphModel, names: Names) -> list[str]:
    """Warn of the relations in `names` that the model lacks, and return them."""
    ids = opened.names.relation_ids.of(names.relations, names.addresses.relations)
    unknown = [name for name, id_ in zip(names.relations, ids, strict=True) if id_ < 0]
    if unknown:
        logging.getLogger(__name__).warning(
            f"The model knows no relation {_listed(unknown)}: it cannot use or find such facts."
        )
    return unknown


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"'{name}'" for name in names[:_MOST_NAMED]) + more
