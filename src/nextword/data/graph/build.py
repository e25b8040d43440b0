"""A graph folder from a file of triples, a folder or archive of splits, or the family trees."""

import logging
import re
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Count, Seed
from nextword.data.graph import family
from nextword.data.graph.edges import Edges, distinct
from nextword.data.graph.names import NO_TRIPLES, Names, Triples
from nextword.data.graph.reading import read_triples
from nextword.data.graph.splitting import hold_out, hold_out_freely
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from nextword.data.sources.archives import unpacked
from nextword.data.sources.files import plain_name
from nextword.store.results import building, is_result

_SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(?:(?P<train>train|training)|(?P<valid>valid|validation|val|dev)|test)"
    r"(?P<false>[-_]negatives)?(?:\.(?:txt|tsv|csv|nt))?"
)


class Settings(BaseSettings, frozen=True):
    # Chooses the split, where none is given.
    seed: Seed = 0
    # How many random splits to draw, from `seed` upwards. Scores are then means over them.
    splits: Annotated[int, msgspec.Meta(ge=1, le=500)] = 1
    # The share of the triples that each of the validation and test splits gets.
    held_out: Annotated[float, msgspec.Meta(gt=0, lt=0.5)] = 0.1
    # The most triples that either of them gets.
    max_held_out: Count = 5000
    # Whether a table's first row names its columns. With none, the usual names are recognised.
    header: bool | None = None


def build_graph(source: Path | str, out: Path, settings: Settings) -> Graph:
    """Read `source`, split it unless it comes in splits, and write the graph to `out`."""
    is_family = str(source) == family.NAME
    inputs = [] if is_family else [Path(source)]
    kind = family.NAME if is_family else "triples"
    with building(out, "graph", kind, settings.as_dict(), inputs) as draft:
        names, given = read_splits(source, settings.header)
        draws = _draw(names, given, settings, is_family)
        names.save(draft)
        for split in SPLITS + NEGATIVES:
            parts = [draw.get(split, NO_TRIPLES) for draw in draws]
            draft.save_array(split, np.concatenate(parts, dtype=np.int32))
            draft.save_array(f"{split}-draws", np.cumsum([0, *map(len, parts)]))
            draft.details[split] = len(parts[0])
        draft.details["splits"] = len(draws)
    return Graph.open(out)


def read_splits(source: Path | str, header: bool | None) -> tuple[Names, dict[str, Triples]]:
    """The sorted names and distinct triples of each given split. A lone file is all "train"."""
    if str(source) == family.NAME:
        files = {"train": _family()}
    else:
        with unpacked(Path(source)) as path:
            found = _split_files(path, source) if path.is_dir() else {"train": path}
            files = {split: read_triples(file, header) for split, file in found.items()}
    if not len(files["train"][1]):
        raise NextwordError(f"'{source}' holds no triples to train on.")
    names = Names(
        sorted({name for own, _ in files.values() for name in own.entities}),
        sorted({name for own, _ in files.values() for name in own.relations}),
    )
    sizes = len(names.entities), len(names.relations)
    return names, {
        split: distinct(names.adopt(triples, own), *sizes)
        for split, (own, triples) in files.items()
    }


def _family() -> tuple[Names, Triples]:
    facts = family.triples()
    names = Names([*family.ENGLISH, *family.ITALIAN], sorted({fact[1] for fact in facts}))
    people, relations = names.entity_ids, names.relation_ids
    return names, np.array([(people[h], relations[r], people[t]) for h, r, t in facts])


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
        f"'{source}' has no train.txt (or .tsv, .csv, .nt). Name the splits train, valid and "
        "test, or give one file of triples."
    )


def _draw(
    names: Names, given: dict[str, Triples], settings: Settings, is_family: bool
) -> list[dict[str, Triples]]:
    triples = given["train"]
    seeds = range(settings.seed, settings.seed + settings.splits)
    if is_family:
        return [hold_out_freely(triples, family.HELD_OUT, seed) for seed in seeds]
    if len(given) == 1:
        size = min(max(1, round(settings.held_out * len(triples))), settings.max_held_out)
        return [hold_out(triples, names, size, size, seed) for seed in seeds]
    if settings.splits > 1:
        raise NextwordError("'splits' must be 1 for a graph that comes with its own splits.")
    train = Edges(triples, len(names.entities), len(names.relations))
    for split in given.keys() - {"train"}:
        if shared := int(train.holds(given[split]).sum()):
            logging.getLogger(__name__).warning(
                f"{shared:,} of the triples in {split} are in train too. They are kept as given."
            )
    return [given]
