"""A user's file of triples: TSV, CSV or N-Triples, perhaps compressed."""

import logging
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

from nextword.data.graph.names import Names, Triples
from nextword.data.graph.ntriples import is_ntriples, parse_ntriples
from nextword.data.sources.files import open_text, plain_name
from nextword.data.sources.tables import SEPARATORS, Table

# The usual names of the three columns, likeliest first. Each may end in "id", "name" or the like.
_COLUMNS = (
    ("head", "subject", "subj", "source", "src", "from", "entity1", "node1", "e1", "h", "s"),
    ("relation", "predicate", "relationship", "property", "rel", "pred", "edge", "type", "r", "p"),
    ("tail", "object", "obj", "target", "dst", "to", "entity2", "node2", "e2", "value", "t", "o"),
)


def read_triples(path: Path, header: bool | None = None) -> tuple[Names, Triples]:
    """Every triple of the file, in its order and with its repeats.

    `header` says whether the first row names the columns. `None` looks for the usual names.
    """
    entities: dict[str, int] = defaultdict(count().__next__)
    relations: dict[str, int] = defaultdict(count().__next__)
    ids = array("q")
    with open_text(path, newline="") as file:
        opening = list(islice(file, 100))
        lines = chain(opening, file)
        if plain_name(path).lower().endswith(".nt") or is_ntriples(opening):
            rows = parse_ntriples(lines, path)
        else:
            rows = _table_triples(Table(lines, path, columns=3), header)
        for head, relation, tail in rows:
            ids.extend((entities[head], relations[relation], entities[tail]))
    names, triples = Names(list(entities), list(relations)), np.array(ids).reshape(-1, 3)
    for doubt in _doubts(names, triples, header):
        logging.getLogger(__name__).warning(f"'{path}' {doubt}")
    return names, triples


def _doubts(names: Names, triples: Triples, header: bool | None) -> Iterator[str]:
    """What is read as it stands, though it may not have been meant so."""
    for own in (names.entities, names.relations):
        padded = {name.strip(): name for name in own if name != name.strip()}
        if padded and (twin := min(padded.keys() & own, default=None)):
            yield f"has both {padded[twin]!r} and {twin!r}. Spaces count, so these are two names."
    # The first row's names have the lowest ids.
    if header is None and len(triples) > 20 and (triples[1:].min(axis=0) > [1, 0, 1]).all():
        yield f"starts with {names.spell(triples[0])}: give --header if those name the columns."


def _named_columns(row: list[str]) -> list[int] | None:
    """Where the head, relation and tail are, if `row` is a header of usual names."""
    plain = (re.sub(r"[\W_]", "", cell.lower()) for cell in row)
    labels = [re.sub(r"(?<=..)(id|name|label|entity|type)$", "", label) for label in plain]
    found = [[labels.index(name) for name in usual if name in labels] for usual in _COLUMNS]
    return [places[0] for places in found] if all(found) else None


def _table_triples(table: Table, header: bool | None) -> Iterator[list[str]]:
    rows = iter(table)
    first = next(rows, None)
    if first is None:
        return
    filled = [column for column, cell in enumerate(first) if cell]
    named = _named_columns(first) if header is not False else None
    columns = named or (filled[:3] if len(filled) >= 3 else [0, 1, 2])
    heading = first if (named or header) and len(filled) >= 3 else None
    width = filled[-1] + 1 if heading else columns[2] + 1
    plain = columns == [0, 1, 2] and width == 3
    for number, row in enumerate(chain([first], rows)):
        if (
            0 < number < 10
            and not heading
            and header is None
            and min(map(len, row)) > 1
            and _named_columns(row)
        ):
            raise table.mistake(
                "this looks like a header: remove the lines above it, or give --no-header."
            )
        if row == heading:  # files that were joined repeat their header
            continue
        if plain and len(row) == 3 and all(row):
            yield row
            continue
        triple = [row[column] for column in columns if column < len(row) and row[column]]
        stray = any(row[width:]) if heading else sum(map(bool, row)) > 3
        if len(triple) < 3 or stray:
            raise table.mistake(
                f"{table.separator.join(row)[:60]!r} has {sum(map(bool, row))} filled cell(s) "
                f"when split at {SEPARATORS[table.separator]}.\nA row is a head, a relation and "
                "a tail: remove titles, and name any further columns in a header (give --header "
                "if its names are not head, relation and tail)."
            )
        yield triple
