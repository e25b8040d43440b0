"""A graph folder from a file of triples, a folder or archive of splits, or the family trees."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import numpy as np

from nextword.base.conversion import Limits
from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count, Seed
from nextword.data.graph import family
from nextword.data.graph.edges import Edges, distinct
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.data.graph.reading import Statements, read_triples
from nextword.data.graph.splitting import deal_false, hold_out, hold_out_freely
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from nextword.data.sources.archives import unpacked
from nextword.data.sources.files import open_bytes, plain_name
from nextword.data.sources.signatures import format_name
from nextword.data.sources.tables.columns import Chosen, Reading
from nextword.data.sources.tables.reader import TableSource, source_name
from nextword.store.results import building, is_result

# A table, an RDF file, a folder or archive of splits, or the name of the family trees.
type GraphSource = TableSource | str

_SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(?:(?P<train>train|training)|(?P<valid>valid|validation|val|dev)|test)"
    r"(?P<false>[-_]negatives)?(?:\.(?:txt|tsv|csv|xlsx|parquet|nt|nq|ttl))?"
)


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

    def __post_init__(self) -> None:
        if self.splits > 1 and not self.held_out:
            raise ValueError("'splits' must be 1 where 'held_out' is 0.")


def build_graph(source: GraphSource, out: Path, settings: Settings) -> Graph:
    """Read `source`, split it unless it comes in splits, and write the graph to `out`."""
    kind = family.NAME if _is_family(source) else "triples"
    with building(out, "graph", kind, settings.as_dict(), source_paths(source)) as draft:
        reading = Reading(settings.columns, settings.header, settings.encoding)
        names, given = read_splits(source, reading)
        draws = _draw(names, given, settings, _is_family(source))
        names.save(draft)
        for split in SPLITS + NEGATIVES:
            parts = [draw.get(split, NO_TRIPLES) for draw in draws]
            draft.save_array(split, np.concatenate(parts, dtype=np.int32))
            draft.save_array(f"{split}-draws", np.cumsum([0, *map(len, parts)]))
            draft.details[split] = len(parts[0])
        draft.details["splits"] = len(draws)
    return Graph.open(out)


def source_paths(source: GraphSource) -> list[Path]:
    """The file or folder of `source`, if it has one."""
    return [Path(source)] if isinstance(source, str | Path) and not _is_family(source) else []


def read_splits(source: GraphSource, reading: Reading) -> tuple[Names, dict[str, Triples]]:
    """The sorted names and distinct triples of each given split. A lone file is all "train".

    The triples of a split that are labelled false come under its name and "_negatives".
    """
    if _is_family(source):
        files = {"train": _family()}
    else:
        with _tables(source) as tables:
            files = {s: read_triples(table, reading, s == "train") for s, table in tables.items()}
    if not files["train"].true.any():
        where = source_name(Path(source) if isinstance(source, str) else source)
        raise NextwordError(f"{where} holds no triples to train on.")
    names = Names(
        sorted({name for file in files.values() for name in file.names.entities}),
        sorted({name for file in files.values() for name in file.names.relations}),
    )
    parts: dict[str, list[Triples]] = {}
    for split, (own, triples, true) in files.items():
        triples = names.adopt(triples, own)
        if split in SPLITS and not true.all():
            parts.setdefault(f"{split}_negatives", []).append(triples[~true])
            triples = triples[true]
        parts.setdefault(split, []).append(triples)
    return names, {split: _union(own, names) for split, own in parts.items()}


def all_facts(names: Names, splits: dict[str, Triples]) -> Triples:
    """The true triples of every split."""
    return _union([splits[split] for split in SPLITS if split in splits], names)


def _union(parts: list[Triples], names: Names) -> Triples:
    whole = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return distinct(whole, len(names.entities), len(names.relations))


def _is_family(source: GraphSource) -> bool:
    return isinstance(source, str | Path) and str(source) == family.NAME


@contextmanager
def _tables(source: GraphSource) -> Iterator[dict[str, TableSource]]:
    if not isinstance(source, str | Path):
        yield {"train": source}
        return
    path = Path(source)
    if path.is_file():
        with open_bytes(path) as file:
            # A workbook or a Word document is a zip archive too.
            is_document = format_name(path, file.read(1 << 16))
        if is_document:
            yield {"train": path}
            return
    with unpacked(path) as path:
        yield {**_split_files(path, source)} if path.is_dir() else {"train": path}


def _family() -> Statements:
    facts = family.triples()
    names = Names([*family.ENGLISH, *family.ITALIAN], sorted({fact[1] for fact in facts}))
    people, relations = names.entity_ids, names.relation_ids
    triples = np.array([(people[h], relations[r], people[t]) for h, r, t in facts])
    return Statements(names, triples, np.ones(len(triples), bool))


def _split_files(folder: Path, source: Path | str) -> dict[str, Path]:
    """The file of each split, at the shallowest depth that has a training file."""
    if is_result(folder):
        raise NextwordError(f"'{source}' was built by nextword: give the triples themselves.")
    files = sorted(p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))
    for depth in sorted({len(file.parts) for file in files}):
        found: dict[str, list[Path]] = {}
        for file in files:
            match = _SPLIT_FILE.fullmatch(plain_name(file).lower())
            if match and len(file.parts) == depth:
                split = "train" if match["train"] else "valid" if match["valid"] else "test"
                found.setdefault(split + "_negatives" * bool(match["false"]), []).append(file)
        if "train" not in found:
            continue
        for split, rivals in found.items():
            if len(rivals) > 1:
                both = " and ".join(f"'{file.relative_to(folder)}'" for file in rivals[:2])
                raise NextwordError(f"'{source}' has two {split} files, {both}: keep one.")
        return {split: found[split][0] for split in SPLITS + NEGATIVES if split in found}
    if len(files) == 1:
        return {"train": files[0]}
    raise NextwordError(
        f"'{source}' has no train.txt (or .tsv, .csv, .nt and so on). Name the splits train, "
        "valid and test, or give one file of triples."
    )


def _draw(
    names: Names, given: dict[str, Triples], settings: Settings, is_family: bool
) -> list[dict[str, Triples]]:
    triples, false = given["train"], given.pop("train_negatives", NO_TRIPLES)
    seeds = range(settings.seed, settings.seed + settings.splits)
    if not settings.held_out:
        return [{"train": all_facts(names, given)}]
    if is_family:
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
