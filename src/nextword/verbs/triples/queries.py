"""Asking a triple model for the missing member of a triple, or for its verdict on whole ones."""

from typing import Any

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import largest
from nextword.data.graph.names import Ids, Names
from nextword.data.graph.reading import read_triples
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource
from nextword.metrics.ranking import checked_scores
from nextword.mixture.triples import Mixture
from nextword.verbs.triples.load import GraphModel

Row = dict[str, Any]
COLUMNS = ("head", "relation", "tail")


def complete(
    opened: GraphModel,
    entity: str,
    relation: str,
    k: int = 10,
    heads: bool = False,
    new: bool = False,
) -> list[Row]:
    """The `k` likeliest tails of (entity, relation, ?), or with `heads` of (?, relation, entity).

    `new` leaves out the facts of every split. A model that follows paths gives reasons.
    """
    names = opened.names
    asked = _find(entity, names.entity_ids, "entity")
    link = _find(relation, names.relation_ids, "relation") + heads * len(names.relations)
    question = np.array([asked]), np.array([link])
    scores = checked_scores(opened.model, *question)[0].astype(np.float64)
    known = np.zeros(len(scores), bool)
    ends, links, others = opened.columns[:: -1 if heads else 1]
    own = np.flatnonzero(ends == asked)
    known[others[own[links[own] == link % len(names.relations)]]] = True
    options = np.flatnonzero(~known) if new else np.arange(len(scores))
    if not len(options):
        return []
    shares = scores[options] if new else scores
    best = largest(shares, k)
    shares -= shares.max()
    np.exp(shares, out=shares)
    answers = options[best]
    entity, relation = names.entities[asked], names.relations[link % len(names.relations)]
    rows = []
    for answer, share in zip(answers, shares[best] / shares.sum(), strict=True):
        triple = [entity, relation, names.entities[answer]][:: -1 if heads else 1]
        row: Row = dict(zip(COLUMNS, triple, strict=True))
        rows.append(row | {"probability": float(share), "known": bool(known[answer])})
    for model in _reasoners(opened.model, link):
        for row, found in zip(rows, model.reasons(asked, link, answers, names), strict=True):
            if not row.get("reason"):
                row["confidence"], row["reason"] = found
    return rows


def _reasoners(model: Any, relation: int) -> list[Any]:
    """The model, or those that it is built on, that give reasons. The weightiest come first."""
    if hasattr(model, "reasons"):
        return [model]
    members = getattr(model, "members", ())
    if isinstance(model, Mixture):
        members = [members[place] for place in largest(model.weights[relation], len(members))]
    return [found for member in members for found in _reasoners(member, relation)]


def _find(name: str, ids: Ids, what: str) -> int:
    if ids[name] < 0:
        from rapidfuzz import process, utils
        from rapidfuzz.fuzz import ratio

        best = process.extract(name, list(ids), scorer=ratio, processor=utils.default_process)
        raise NextwordError(f"The model knows no {what} '{name}': did you mean '{best[0][0]}'?")
    return ids[name]


def score_triples(opened: GraphModel, source: TableSource, reading: Reading = UNSAID) -> list[Row]:
    """A row for each triple of the source. One with `unknown` names has no probability."""
    names, triples, _ = read_triples(source, reading)
    ours = opened.names.adopt(triples, names)
    familiar = (ours >= 0).all(axis=1)
    probabilities = np.zeros(len(ours))
    probabilities[familiar] = opened.chances(ours[familiar])
    return [
        _verdict(names, *row)
        for row in zip(triples.tolist(), ours.tolist(), probabilities.tolist(), strict=True)
    ]


def _verdict(names: Names, triple: list[int], ours: list[int], probability: float) -> Row:
    spelt = names.spell(triple)
    unknown = list(dict.fromkeys(name for name, id_ in zip(spelt, ours, strict=True) if id_ < 0))
    row: Row = dict(zip(COLUMNS, spelt, strict=True))
    return row | {"probability": None if unknown else probability, "unknown": unknown}
