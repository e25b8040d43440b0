"""Auditing a user's triples, from their file to a table of suspects."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nextword.base.settings import parse_settings
from nextword.data.graph.build import GraphSource, all_facts, read_splits, source_paths
from nextword.data.graph.stored import SPLITS, Facts, Graph
from nextword.data.graph.writing import refuse_unwritable, write_table
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.store.replace import replacing_file
from nextword.store.results import is_result
from nextword.store.runtime import Runtime
from nextword.triples.plausibility.judge import Settings
from nextword.uses.facts.audit import find_suspects
from nextword.verbs.train import ModelBuilder

COLUMNS = (
    *("head", "relation", "tail", "probability"),
    *("likelier_head", "likelier_tail", "likelier_probability"),
)
# A database of so many triples can ill spare a fifth of them, and can afford twice the folds.
_SMALL = range(40, 2000)


def audit(
    source: GraphSource,
    out: Path | None,
    settings: Mapping[str, Any],
    runtime: Runtime,
    k: int | None = None,
    reading: Reading = UNSAID,
) -> list[dict[str, Any]]:
    """The `k` most suspect triples of `source`, or all. They are also written to `out`."""
    parsed, facts = parse_settings(Settings, settings), _all_triples(source, reading)
    if "folds" not in settings and len(facts.train) in _SMALL:
        parsed = replace(parsed, folds=2 * parsed.folds)
    if out is None:
        return _suspects(facts, parsed, runtime, k)
    inputs = [file for path in source_paths(source) for file in (path, *path.rglob("*"))]
    with replacing_file(out, inputs) as scratch:
        refuse_unwritable(facts.names.entities + facts.names.relations, COLUMNS, out)
        rows = _suspects(facts, parsed, runtime, k)
        write_table(rows, COLUMNS, scratch, "Triples, most suspect first")
    return rows


def _all_triples(source: GraphSource, reading: Reading) -> Facts:
    if results := [*filter(is_result, source_paths(source))]:
        graph = Graph.open(results[0])
        names, splits = graph.names, {name: graph.split(name) for name in SPLITS}
    else:
        names, splits = read_splits(source, reading)
    return Facts.of(names, all_facts(names, splits))


def _suspects(
    facts: Facts, settings: Settings, runtime: Runtime, k: int | None
) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory(prefix="nextword-") as checkpoints:
        found = find_suspects(
            facts, settings, ModelBuilder(runtime, Path(checkpoints), label="audit")
        )
    rows = []
    for triple, own, other, theirs in zip(*(column[:k].tolist() for column in found), strict=True):
        head, _, tail = facts.names.spell(other)
        likelier = (head, tail, theirs) if theirs else (None, None, None)
        rows.append(dict(zip(COLUMNS, (*facts.names.spell(triple), own, *likelier), strict=True)))
    return rows
