"""All that a user's source says: links between entities, values, and where each fact stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.edges import distinct, pack
from nextword.data.graph.formats.rdf import labelled
from nextword.data.graph.inputs import GraphSource, read_files, source_paths
from nextword.data.graph.names import Indices, Names, Triples
from nextword.data.graph.reading import Statements
from nextword.data.graph.sources import Sources
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from nextword.data.graph.values import Values, find_values, plain_literal
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import source_name
from nextword.store.results import Draft, is_result

_ORIGIN = ("site", "wiki", "language", "date", "licence", "articles")
_PARTS = SPLITS + NEGATIVES + ("train_negatives",)


@dataclass(frozen=True)
class Database:
    """`triples` are the true links of every split, sorted and each once, with their `sources`.

    `splits` has them as they were given. A lone file is all "train", and the triples of a split
    that are labelled false come under its name and "_negatives".
    """

    names: Names
    triples: Triples
    sources: Sources
    values: Values
    splits: dict[str, Triples]
    # What `facts` says of the dump, if they come from one.
    origin: dict[str, Any] | None = None

    def save(self, graph: Draft) -> None:
        """What a graph holds beside its names and splits."""
        values = self.values
        if self.origin:
            graph.details["source"] = {key: self.origin.get(key) for key in _ORIGIN}
        if len(values):
            graph.save_array("values", np.column_stack([values.heads, values.links]))
            graph.save_json("values", {"relations": values.relations, "texts": values.texts})
            graph.details.update(values=len(values), value_relations=values.relations)
        sources = Sources.joined([self.sources, values.sources])
        if not sources.rows[:, 1].all() and any(texts := sources.lasting()):
            graph.save_json("sources", texts)


def read_database(
    source: GraphSource,
    reading: Reading = UNSAID,
    values: Sequence[str] | None = None,
    threads: int = 1,
) -> Database:
    """The facts of anything that `graph` reads or writes. `values` overrules `find_values`."""
    if results := [*filter(is_result, source_paths(source))]:
        files = _stored(graph := Graph.open(results[0]))
        values = graph.result.settings.get("values") if values is None else values
    else:
        files = read_files(source, reading, threads)
    if not any(files[part].true.any() for part in files.keys() & {"train", "values"}):
        where = source_name(Path(source) if isinstance(source, str) else source)
        raise NextwordError(f"{where} holds no triples to train on.")
    return _database(files, values)


def _database(files: dict[str, Statements], chosen: Sequence[str] | None) -> Database:
    names = Names(
        sorted({name for file in files.values() for name in file.names.entities}),
        sorted({name for file in files.values() for name in file.names.relations}),
    )
    triples = np.concatenate([names.adopt(file.triples, file.names) for file in files.values()])
    sources = Sources.joined([file.sources for file in files.values()])
    parts = np.concatenate([_parts(split, file) for split, file in files.items()])
    is_true = parts < len(SPLITS)

    names, is_fact = labelled(names, triples)
    if addresses := next((f.names.addresses for f in files.values() if f.names.addresses), None):
        names = Names(names.entities, names.relations, addresses)
    is_value = np.zeros(len(triples), bool)
    is_value[is_fact] = find_values(names, triples[is_fact], chosen)
    if chosen is None:
        is_value |= np.concatenate([file.known_values for file in files.values()])
    is_link = is_fact & ~is_value
    rows = np.flatnonzero(is_value & is_true)

    own, links = names, triples
    if not is_link.all():
        own = names.used_by(triples[is_link], triples[rows, 0])
        links = own.adopt(triples, names)
    sizes = len(own.entities), len(own.relations)
    splits = {
        split: distinct(links[is_link & (parts == part)], *sizes)
        for part, split in enumerate(_PARTS)
        if split in files or (is_link & (parts == part)).any()
    }
    true = np.flatnonzero(is_link & is_true)
    true = true[np.unique(pack(links[true], *sizes), return_index=True)[1]]
    values = _values(names, triples[rows], links[rows, 0], sources.take(rows))
    return Database(own, links[true], sources.take(true), values, splits, files["train"].origin)


def _parts(split: str, file: Statements) -> NDArray[np.int8]:
    """For each triple of a file, its place in `_PARTS`."""
    split = split.replace("values", "train")
    false = _PARTS.index(f"{split}_negatives" if split in SPLITS else split)
    return np.where(file.true, _PARTS.index(split), false).astype(np.int8)


def _values(names: Names, triples: Triples, heads: Indices, sources: Sources) -> Values:
    """Sorted, and each once."""
    firsts: dict[tuple[int, str, str], int] = {}
    for row, (head, link, tail) in enumerate(np.column_stack([heads, triples[:, 1:]]).tolist()):
        text = plain_literal(names.entities[tail])
        firsts.setdefault((head, names.relations[link], text), row)
    facts = sorted(firsts)
    relations = {name: id_ for id_, name in enumerate(sorted({fact[1] for fact in facts}))}
    rows = np.array([firsts[fact] for fact in facts], np.int64)
    links = np.array([relations[fact[1]] for fact in facts], np.int64)
    return Values([*relations], heads[rows], links, [f[2] for f in facts], sources.take(rows))


def _stored(graph: Graph) -> dict[str, Statements]:
    """A graph folder, as the files that it could have been read from."""
    result, names = graph.result, graph.names
    whole = np.concatenate([graph.split(split) for split in SPLITS])
    triples = distinct(whole, len(names.entities), len(names.relations))
    texts = result.json("sources") if "sources.json" in result.files else None
    sources = Sources.of(texts[: len(triples)]) if texts else Sources.unknown(len(triples))
    files = {"train": Statements.of(names, triples, sources)}
    if "values.json" in result.files:
        values, (heads, links) = result.json("values"), result.array("values").T
        own = Names([*names.entities, *values["texts"]], values["relations"])
        rows = np.column_stack([heads, links, len(names.entities) + np.arange(len(heads))])
        sources = Sources.of(texts[len(triples) :]) if texts else Sources.unknown(len(rows))
        files["values"] = Statements.of(own, rows, sources, values=own.relations)
    return files
