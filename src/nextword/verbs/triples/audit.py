"""From a user's file of facts to a table of those that are wrong, or of those that are missing."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from nextword.base.errors import NextwordError, TooFewFacts
from nextword.base.settings import BaseSettings, Seed, parse_settings
from nextword.data.graph.database import read_database
from nextword.data.graph.inputs import GraphSource, source_paths
from nextword.data.sources.tables.columns import UNSAID, Reading
from nextword.data.sources.tables.reader import TableSource, source_name
from nextword.store.runtime import Runtime
from nextword.uses.facts import audit as auditing
from nextword.uses.facts import suggest as suggesting
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.tables.annotations import Row
from nextword.uses.facts.tables.output import Output

log = logging.getLogger(__name__)

AUDIT_COLUMNS = (*auditing.COLUMNS, "mark")
SUGGEST_COLUMNS = suggesting.COLUMNS
# Nothing can be said to hold nearly always with fewer facts than these: in all, and of a relation.
_LEAST_FACTS, _LEAST_OF_RELATION = 20, 5
_MOST_FACTS = 2_000_000
_OF_PLAUSIBILITY = {
    *("folds", "max_triples", "dim", "base_epochs", "hidden"),
    *("max_epochs", "tuning_epochs", "batch_size", "learning_rate"),
}


class Settings(BaseSettings):
    # Fixes the folds and the made-up mistakes.
    seed: Seed = 0
    # The relations whose tails are values. With none, those with nearly all dates or numbers.
    values: tuple[str, ...] | None = None


def audit(
    source: GraphSource,
    out: Path | None,
    settings: Mapping[str, Any],
    runtime: Runtime,
    k: int | None = None,
    reading: Reading = UNSAID,
    marks: TableSource | None = None,
) -> list[Row]:
    """The `k` most suspect facts that have no mark, or all. They are also written to `out`.

    The marks are those in `out`, and in the table `marks`.
    """
    if idle := sorted(_OF_PLAUSIBILITY & settings.keys()):
        log.warning(f"`audit` trains no network, so it ignores {', '.join(idle)}.")
    parsed = parse_settings(Settings, {key: settings[key] for key in settings if key not in idle})
    with _table(out, source, AUDIT_COLUMNS, "Facts, most suspect first") as table:
        facts = _catalogue(source, reading, parsed, runtime, table, with_values=True)
        if marks is not None:
            table.add_marks(marks)
        with threadpool_limits(runtime.threads):
            found = auditing.Audit(facts, table.kept.marks(), parsed.seed).rows(k)
        table.rows = [row | {"mark": ""} for row in found]
    return table.rows


def suggest(
    source: GraphSource,
    out: Path | None,
    settings: Mapping[str, Any],
    runtime: Runtime,
    k: int | None = None,
    reading: Reading = UNSAID,
) -> list[Row]:
    """The `k` likeliest links that `source` lacks, or all likely ones. They go to `out` too."""
    parsed = parse_settings(Settings, settings)
    with _table(out, source, SUGGEST_COLUMNS, "Missing facts, likeliest first") as table:
        facts = _catalogue(source, reading, parsed, runtime, table, with_values=False)
        with threadpool_limits(runtime.threads):
            table.rows = suggesting.suggestions(facts, k, parsed.seed)
    if not table.rows:
        log.warning("The facts point to no link that is missing.")
    return table.rows


def _table(
    out: Path | None, source: GraphSource, columns: Sequence[str], title: str
) -> AbstractContextManager[Output]:
    inputs = [file for path in source_paths(source) for file in (path, *path.rglob("*"))]
    return Output(out, columns).written(title, inputs)


def _catalogue(
    source: GraphSource,
    reading: Reading,
    settings: Settings,
    runtime: Runtime,
    table: Output,
    with_values: bool,
) -> Catalogue:
    database = read_database(source, reading, settings.values, runtime.threads)
    names, values = database.names, database.values
    table.refuse_names([*names.entities, *names.relations, *values.relations, *values.texts])
    uses = np.bincount(database.triples[:, 1], minlength=1)
    if with_values:
        uses = np.append(uses, np.bincount(values.links))
    name = source_name(Path(source) if isinstance(source, str) else source)
    what = f"{uses.sum():,} {'facts' if with_values else 'links between entities'}"
    if uses.sum() < _LEAST_FACTS or uses.max() < _LEAST_OF_RELATION:
        raise TooFewFacts(
            f"{name} has too few facts to learn from: {what}, and at most {uses.max()} of one "
            f"relation. It takes {_LEAST_FACTS}, with {_LEAST_OF_RELATION} of one relation, "
            "and hundreds for a useful list."
        )
    if uses.sum() > _MOST_FACTS:
        raise NextwordError(f"{name} has {what}, and the limit is {_MOST_FACTS:,}: give a part.")
    return Catalogue(database)
