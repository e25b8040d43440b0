"""The commands that build something. Each takes its settings as keywords, and beside them
`threads`, `device` and `memory` where the command does."""

from pathlib import Path
from typing import Any

import pandas as pd

from nextword.api.arguments import Several, Tabular, Where, maybe, paths, table_source, take_runtime
from nextword.api.caller import as_found, seeds_as_found
from nextword.api.model import Model
from nextword.base.errors import NextwordError
from nextword.base.settings import parse_settings
from nextword.data.sources.tables.columns import Chosen, Reading


@as_found()
def extract(dumps: Several, out: Where, **settings: Any) -> dict[str, Any]:
    """Write the articles of MediaWiki dumps as JSON Lines. Gives the counts of pages."""
    from nextword.data.wiki import extract

    runtime = take_runtime(settings)
    parsed = parse_settings(extract.Settings, settings)
    return extract.extract(paths(dumps), Path(out), parsed, runtime)


@as_found()
def facts(dumps: Several, out: Where, **settings: Any) -> dict[str, Any]:
    """Write what the infoboxes of MediaWiki dumps say as a table of triples. Gives the counts."""
    from nextword.data.wiki.settings import Settings
    from nextword.verbs.triples.facts import write_facts

    runtime = take_runtime(settings)
    return write_facts(paths(dumps), Path(out), parse_settings(Settings, settings), runtime)


@as_found()
def build_corpus(
    inputs: Several,
    out: Where,
    *,
    valid: Several | None = None,
    test: Several | None = None,
    vocab: Several | None = None,
    **settings: Any,
) -> Path:
    """Make tokens, a vocabulary and three splits from dumps or text."""
    from nextword.data.corpus.settings import Settings
    from nextword.verbs import corpus

    runtime = take_runtime(settings)
    parsed, given = parse_settings(Settings, settings), (paths(valid), paths(test), paths(vocab))
    return corpus.build_corpus(paths(inputs), Path(out), parsed, runtime, *given).path


@as_found()
def build_graph(triples: Tabular, out: Where, **settings: Any) -> Path:
    """Read and split triples: a file, a folder or archive of splits, rows, or `family-trees`."""
    from nextword.data.graph import build

    threads = take_runtime(settings).threads
    parsed = parse_settings(build.Settings, settings)
    return build.build_graph(table_source(triples), Path(out), parsed, threads).result.path


@seeds_as_found()
def build_tree(
    kind: str, corpus: Where, out: Where, *, base: Where | None = None, **settings: Any
) -> Path:
    """Make a `random` or `huffman` tree, or one `learned` from the model `base`."""
    from nextword.verbs import trees

    runtime = take_runtime(settings)
    return trees.build_tree(kind, Path(corpus), Path(out), settings, runtime, maybe(base)).path


@seeds_as_found()
def train(
    kind: str,
    data: Where,
    out: Where,
    *,
    tree: Where | None = None,
    base: Several | None = None,
    **settings: Any,
) -> Model:
    """Train a model on a corpus or a graph. `base` is the command's `--from`."""
    from nextword.verbs.train import train

    runtime = take_runtime(settings)
    train(kind, Path(data), Path(out), settings, runtime, maybe(tree), paths(base))
    return Model(Path(out), runtime)


def mix(
    models: Several,
    out: Where,
    *,
    corpus: Where | None = None,
    graph: Where | None = None,
    **settings: Any,
) -> Model:
    """Mix models, with weights fitted on the validation split of `corpus` or `graph`."""
    data = corpus or graph
    if data is None or (corpus and graph):
        raise NextwordError("Give either a corpus or a graph to fit the weights on.")
    return train("mix" if corpus else "triple-mix", data, out, base=models, **settings)


@as_found()
def merge(models: Several, out: Where, *, corpus: Where | None = None, **settings: Any) -> Model:
    """Interpolate n-gram models into one, with `weights`, or with those that fit `corpus`."""
    from nextword.verbs.train import train

    if (corpus is None) == ("weights" not in settings):
        raise NextwordError("Give either weights or a corpus to fit them on.")
    runtime = take_runtime(settings)
    train("merge", maybe(corpus), Path(out), settings, runtime, bases=paths(models))
    return Model(Path(out), runtime)


@as_found()
def prune(model: Where, out: Where, *, vocab: Where | None = None, **settings: Any) -> Model:
    """Shrink an n-gram model to so many `ngrams`, a file's `size`, or the words of `vocab`."""
    from nextword.verbs.train import train

    runtime = take_runtime(settings)
    train("prune", None, Path(out), settings, runtime, bases=[Path(model)], vocab=maybe(vocab))
    return Model(Path(out), runtime)


def distill(teacher: Where, corpus: Where, out: Where, **settings: Any) -> Model:
    """Make an n-gram model of any language model, with so many `ngrams` or of a file's `size`."""
    return train("distill", corpus, out, base=teacher, **settings)


@seeds_as_found()
def audit(
    triples: Tabular,
    out: Where | None = None,
    *,
    k: int | None = None,
    marks: Where | pd.DataFrame | None = None,
    columns: Chosen = None,
    header: bool | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Every fact or the first `k`, most suspect first, each with a reason.

    `marks` is an earlier table, with right or wrong in its column `mark`.
    """
    from nextword.verbs.triples.audit import AUDIT_COLUMNS, audit

    runtime, reading = take_runtime(settings), Reading(columns, header, encoding)
    marked = None if marks is None else table_source(marks)
    rows = audit(table_source(triples), maybe(out), settings, runtime, k, reading, marked)
    return pd.DataFrame(rows, columns=AUDIT_COLUMNS)


@seeds_as_found()
def suggest(
    triples: Tabular,
    out: Where | None = None,
    *,
    k: int | None = None,
    columns: Chosen = None,
    header: bool | None = None,
    encoding: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """The facts that are likely to be missing, or the `k` likeliest, each with a reason."""
    from nextword.verbs.triples.audit import SUGGEST_COLUMNS, suggest

    runtime, reading = take_runtime(settings), Reading(columns, header, encoding)
    rows = suggest(table_source(triples), maybe(out), settings, runtime, k, reading)
    return pd.DataFrame(rows, columns=SUGGEST_COLUMNS)
