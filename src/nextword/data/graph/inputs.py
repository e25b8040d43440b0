"""The files of a graph's source: one of facts, a folder or archive of splits, or a wiki's dumps."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nextword.base.errors import NextwordError
from nextword.data.graph import family
from nextword.data.graph.names import Names
from nextword.data.graph.reading import Statements, page_source, read_statements, with_sources
from nextword.data.graph.sources import Sources
from nextword.data.graph.stored import NEGATIVES, SPLITS
from nextword.data.sources.archives import unpacked
from nextword.data.sources.files import open_bytes, plain_name, plain_suffix
from nextword.data.sources.formats import is_dump
from nextword.data.sources.signatures import format_name
from nextword.data.sources.tables.columns import Reading
from nextword.data.sources.tables.reader import TableSource

# A table, RDF, GEDCOM, a dump, a folder or archive of splits, or the name of the family trees.
type GraphSource = TableSource | str

_SPLIT_FILE = re.compile(
    r"(?:.*[-_.])?(?:(?P<train>train|training)|(?P<valid>valid|validation|val|dev)|test)"
    r"(?P<false>[-_]negatives)?(?:\.(?:txt|tsv|csv|xlsx|parquet|nt|nq|ttl))?"
)


def read_files(source: GraphSource, reading: Reading, threads: int) -> dict[str, Statements]:
    """What the file of each given split says. A lone file is all "train"."""
    if is_family(source):
        return {"train": _family()}
    with _tables(source) as tables:
        if isinstance(dumps := tables["train"], Path) and (dumps.is_dir() or _is_dump(dumps)):
            return {"train": _infoboxes(dumps, threads)}
        return {s: read_statements(table, reading, s == "train") for s, table in tables.items()}


def source_paths(source: GraphSource) -> list[Path]:
    """The file or folder of `source`, if it has one."""
    return [Path(source)] if isinstance(source, str | Path) and not is_family(source) else []


def is_family(source: GraphSource) -> bool:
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


def _is_dump(path: Path) -> bool:
    """A pipe cannot be looked into and then read."""
    return path.is_file() and is_dump(path)


def _infoboxes(dumps: Path, threads: int) -> Statements:
    from nextword.data.wiki.facts.infoboxes import Infoboxes
    from nextword.data.wiki.settings import Settings

    facts = Infoboxes([dumps], Settings(), threads)
    found = with_sources((*fact[:3], page_source(fact.page, fact.field)) for fact in facts)
    return found._replace(origin=facts.summary())


def _family() -> Statements:
    facts = family.triples()
    names = Names([*family.ENGLISH, *family.ITALIAN], sorted({fact[1] for fact in facts}))
    people, relations = names.entity_ids, names.relation_ids
    triples = np.array([(people[h], relations[r], people[t]) for h, r, t in facts])
    return Statements.of(names, triples, Sources.unknown(len(triples)))


def _split_files(folder: Path, source: Path | str) -> dict[str, Path]:
    """The file of each split, at the shallowest depth that has a training file."""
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
    # A family tree comes in an archive with its pictures.
    if len(alone := [file for file in files if plain_suffix(file) == ".ged"] or files) == 1:
        return {"train": alone[0]}
    if any(map(is_dump, files[:20])):
        return {"train": folder}
    raise NextwordError(
        f"'{source}' has no train.txt (or .tsv, .csv, .nt and so on). Name the splits train, "
        "valid and test, or give one file of triples."
    )
