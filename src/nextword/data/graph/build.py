"""A graph folder from a file of triples, a folder or archive of splits, or the family trees."""

import logging
from pathlib import Path
from typing import Annotated

import numpy as np

from nextword.base.conversion import Limits
from nextword.base.errors import NextwordError, TooFewFacts
from nextword.base.settings import BaseSettings, Count, Seed
from nextword.data.graph import family
from nextword.data.graph.database import read_database
from nextword.data.graph.edges import Edges, distinct
from nextword.data.graph.inputs import GraphSource, is_family, source_paths
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.data.graph.splitting import deal_false, hold_out, hold_out_freely
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from nextword.data.sources.tables.columns import Chosen, Reading
from nextword.store.results import building, is_result


class Settings(BaseSettings):
    # Chooses the split, where none is given.
    seed: Seed = 0
    # How many random splits to draw, from `seed` upwards. Scores are then means over them.
    splits: Annotated[int, Limits(ge=1, le=500)] = 1
    # The share of the triples that each of the validation and test splits gets.
    # With 0 every triple is for training, even those of given splits.
    held_out: Annotated[float, Limits(ge=0, lt=0.5)] = 0.1
    # The most triples that either of them gets.
    max_held_out: Count = 5000
    # Whether a table's first row names its columns. With none, the usual names are recognised.
    header: bool | None = None
    # A table's columns of heads, relations and tails, and perhaps of labels.
    columns: Chosen = None
    # With none, UTF-8, UTF-16 and Windows-1252 are recognised.
    encoding: str | None = None
    # The relations whose tails are values, and not entities to embed. With none, those whose
    # tails are nearly all dates or numbers.
    values: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.splits > 1 and not self.held_out:
            raise ValueError("'splits' must be 1 where 'held_out' is 0.")


def build_graph(source: GraphSource, out: Path, settings: Settings, threads: int = 1) -> Graph:
    """Read `source`, split it unless it comes in splits, and write the graph to `out`."""
    if any(map(is_result, source_paths(source))):
        raise NextwordError(f"'{source}' was built by nextword: give the triples themselves.")
    kind = family.NAME if is_family(source) else "triples"
    with building(out, "graph", kind, settings.as_dict(), source_paths(source)) as draft:
        reading = Reading(settings.columns, settings.header, settings.encoding)
        database = read_database(source, reading, settings.values, threads)
        names, given = database.names, database.splits
        if not len(given["train"]):
            raise TooFewFacts(
                "The facts hold only values, and no links between entities to train on. "
                "If some of those are entities, set `values` to the relations that are not."
            )
        draws = _draw(names, given, settings, is_family(source))
        names.save(draft)
        for split in SPLITS + NEGATIVES:
            parts = [draw.get(split, NO_TRIPLES) for draw in draws]
            draft.save_array(split, np.concatenate(parts, dtype=np.int32))
            draft.save_array(f"{split}-draws", np.cumsum([0, *map(len, parts)]))
            draft.details[split] = len(parts[0])
        draft.details["splits"] = len(draws)
        database.save(draft)
    return Graph.open(out)


def read_splits(source: GraphSource, reading: Reading) -> tuple[Names, dict[str, Triples]]:
    """The sorted names, and the distinct links of each given split."""
    database = read_database(source, reading)
    return database.names, database.splits


def all_facts(names: Names, splits: dict[str, Triples]) -> Triples:
    """The true triples of every split."""
    return _union([splits[split] for split in SPLITS if split in splits], names)


def _union(parts: list[Triples], names: Names) -> Triples:
    whole = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return distinct(whole, len(names.entities), len(names.relations))


def _draw(
    names: Names, given: dict[str, Triples], settings: Settings, freely: bool
) -> list[dict[str, Triples]]:
    triples, false = given["train"], given.pop("train_negatives", NO_TRIPLES)
    seeds = range(settings.seed, settings.seed + settings.splits)
    if not settings.held_out:
        return [{"train": all_facts(names, given)}]
    if freely:
        return [hold_out_freely(triples, family.HELD_OUT, seed) for seed in seeds]
    if len(given) == 1:
        size = min(max(1, round(settings.held_out * len(triples))), settings.max_held_out)
        return [
            hold_out(triples, names, size, size, seed) | deal_false(false, seed) for seed in seeds
        ]
    if len(false):
        logging.getLogger(__name__).warning(
            f"{len(false):,} triples in train are labelled false. They are left out."
        )
    if settings.splits > 1:
        raise NextwordError("'splits' must be 1 for a graph that comes with its own splits.")
    train = Edges(triples, len(names.entities), len(names.relations))
    for split in given.keys() - {"train"}:
        if shared := int(train.holds(given[split]).sum()):
            logging.getLogger(__name__).warning(
                f"{shared:,} of the triples in {split} are in train too. They are kept as given."
            )
    return [given]
