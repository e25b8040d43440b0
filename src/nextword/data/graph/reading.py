"""A user's triples, from a table, RDF or GEDCOM."""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.graph.formats.rdf import parse_rdf, rdf_syntax
from nextword.data.graph.layout import DENIAL, TripleColumns, parse_label
from nextword.data.graph.names import Names, Triples
from nextword.data.graph.sources import Sources
from nextword.data.sources.signatures import GEDCOM
from nextword.data.sources.tables.columns import UNSAID, Columns, Reading, find_columns
from nextword.data.sources.tables.layout import plain
from nextword.data.sources.tables.reader import TableSource, open_content, table_in
from nextword.data.sources.tables.table import Table, normal_form
from nextword.data.sources.tables.typed import frame_table
from nextword.data.wiki.tally import read_summary

# Fewer triples than this say too little about the columns that they stand in.
_ENOUGH = 20
# How a table from `facts` begins.
_OUR_HEADER = ["head", "relation", "tail", "page", "field"]
# `(a, b, c)`, as programs and people write a triple. A name's own bracket closes within its cell.
_BRACKETED = re.compile(r"(?:\([^)\t]*\t.*\)|\[[^]\t]*\t.*]|<[^>\t]*\t.*>)[.;\t]*")


class Statements(NamedTuple):
    """Triples in the order of their file, with its repeats. A table may say that some are false.

    `known_values` marks those whose tails the file's format declares to be values.
    """

    names: Names
    triples: Triples
    true: NDArray[np.bool_]
    sources: Sources
    known_values: NDArray[np.bool_]
    # The summary of the dump that they come from.
    origin: dict[str, Any] | None = None

    @classmethod
    def of(
        cls, names: Names, triples: Triples, sources: Sources, values: Collection[str] = ()
    ) -> "Statements":
        """True triples. `values` are relations."""
        dated = np.isin(triples[:, 1], [names.relation_ids[name] for name in values])
        return cls(names, triples, np.ones(len(triples), bool), sources, dated)


def read_triples(
    source: TableSource, reading: Reading = UNSAID, whole: bool = False
) -> tuple[Names, Triples, NDArray[np.bool_]]:
    """The names, the triples, and which of those are true."""
    return read_statements(source, reading, whole)[:3]


def read_statements(source: TableSource, reading: Reading, whole: bool) -> Statements:
    """Triples that are a `whole` graph also show whether their table was read as it was meant."""
    if not isinstance(source, Path):
        return _from_table(frame_table(source), "", reading, whole)
    with open_content(source, reading.encoding) as (form, file):
        if form == GEDCOM:
            from nextword.data.graph.formats.gedcom import DATED, parse_gedcom

            return with_sources(parse_gedcom(file.read(), source, reading.encoding), DATED)
        if not form and (syntax := rdf_syntax(source, file.peek())):  # type: ignore[attr-defined]
            names, triples = _numbered(parse_rdf(file, source, syntax))
            return Statements.of(names, triples, Sources.unknown(len(triples)))
        found = _from_table(table_in(file, form, source, 3), f"{source.name}, ", reading, whole)
    return found._replace(origin=read_summary(source))


def with_sources(facts: Iterable[Sequence[str]], values: Collection[str] = ()) -> Statements:
    """From rows of head, relation, tail and source."""
    rows = list(facts)
    names, triples = _numbered(row[:3] for row in rows)
    return Statements.of(names, triples, Sources.of([row[3] for row in rows]), values)


class _Numbering(dict[str, int]):
    """Each name's place in `names`, to which a new one is added. Spellings of a name share it."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __missing__(self, spelling: str) -> int:
        if not (name := normal_form(spelling)):
            raise KeyError(spelling)
        self[spelling] = place = self.setdefault(name, len(self.names))
        if place == len(self.names):
            self.names.append(name)
        return place


def _numbered(rows: Iterable[Sequence[str]]) -> tuple[Names, Triples]:
    entities, relations, ids = _Numbering(), _Numbering(), array("q")
    for head, relation, tail in rows:
        ids.extend((entities[head], relations[relation], entities[tail]))
    return Names(entities.names, relations.names), np.array(ids).reshape(-1, 3)


def _from_table(table: Table, file: str, reading: Reading, whole: bool) -> Statements:
    is_ours = any(row.cells[:5] == _OUR_HEADER for row in table.opening[:1])
    columns, labels = find_columns(table, TripleColumns(), reading, say=not is_ours), list[bool]()
    _refuse_brackets(columns)
    lines, pages = array("q"), list[str]()
    rows = _located(columns, lines, pages)
    try:
        names, triples = _numbered(
            _unlabelled(rows, columns, labels) if len(columns.places) > 3 else rows
        )
    except KeyError:
        raise table.mistake("the head, the relation or the tail is missing.") from None
    sources = Sources.of(pages) if pages else Sources.lines(file + table.row_name, lines)
    found = Statements.of(names, triples, sources)
    if whole and len(found.triples) > _ENOUGH:
        if reading.header is None and not columns.header:
            _refuse_unknown_header(columns, found)
        if columns.assumed:
            _refuse_other_order(columns, found)
    return found._replace(true=np.array(labels)) if labels else found


def _located(columns: Columns, lines: "array[int]", pages: list[str]) -> Iterator[tuple[str, ...]]:
    """The rows. Their numbers go to `lines`, or what `facts` says of their sources to `pages`."""
    if (columns.header or [])[:5] == _OUR_HEADER and columns.places == [0, 1, 2]:
        for row in replace(columns, places=[0, 1, 2, 3, 4]):
            pages.append(page_source(*row[3:]))
            yield row[:3]
    else:
        note, number = lines.append, columns.table.number
        for row in columns:
            note(number())
            yield row


def page_source(page: str, field: str) -> str:
    return f"page {page}, field {field}"


def _unlabelled(
    rows: Iterable[tuple[str, ...]], columns: Columns, labels: list[bool]
) -> Iterator[tuple[str, ...]]:
    """The triples, whose labels go to `labels`."""
    name = "".join((columns.header or [])[columns.places[3] :][:1])
    denies, seen = bool(DENIAL.fullmatch(plain(name))), set[int | None]()
    for row in rows:
        label = row[3].strip()
        seen.add(verdict := 0 if denies and not label else parse_label(label))
        if verdict is None or len(seen) > 2:
            raise columns.table.mistake(
                f"the label {label!r} does not say true or false: use 1 and 0, 1 and -1, or true "
                "and false. To take every row as a fact, give --columns HEAD,RELATION,TAIL,-"
            )
        labels.append((verdict == 1) != denies)
        yield row[:3]


def _refuse_brackets(columns: Columns) -> None:
    rows = columns.table.opening[columns.start :]
    if rows and all(_BRACKETED.fullmatch("\t".join(row.cells)) for row in rows):
        raise columns.table.mistake(
            "each triple stands in brackets, which would become part of its names: remove them.",
            rows[0].number,
        )


def _refuse_unknown_header(columns: Columns, found: Statements) -> None:
    """The first row may be a header if it is the only one that shares no name with another."""
    heads, relations, tails = found.triples.T
    uses = np.bincount(heads, minlength=len(found.names.entities))
    uses += np.bincount(tails, minlength=len(uses))
    alone = (uses[heads] == 1) & (np.bincount(relations)[relations] == 1) & (uses[tails] == 1)
    if alone[0] and alone.sum() == 1:
        raise columns.table.mistake(
            f"no other row has any of {found.names.spell(found.triples[0])}. "
            "Give --header if they name the columns, or --no-header if they are a fact.",
            columns.table.opening[columns.start].number,
        )


def _refuse_other_order(columns: Columns, found: Statements) -> None:
    """A relation has few values, and heads and tails share theirs."""
    names, middle = found.names, set(found.names.relations)
    ends = [np.flatnonzero(np.bincount(found.triples[:, place])) for place in (0, 2)]
    if len(middle) <= min(map(len, ends)):
        return
    first, last = ({names.entities[entity] for entity in own.tolist()} for own in ends)

    def overlap(one: set[str], other: set[str]) -> float:
        return len(one & other) / len(one | other)

    least = max(2 * overlap(first, last), 0.1)
    is_last = overlap(first, middle) > least or 5 * len(last) <= min(len(first), len(middle))
    if (is_last and len(last) < len(middle)) or (
        overlap(middle, last) > least and len(first) < len(middle)
    ):
        numbers = [place + 1 for place in columns.places]
        a, b, c, *label = numbers
        likelier = [a, c, b, *label] if is_last else [b, a, c, *label]
        raise NextwordError(
            f"{columns.table.name} does not look like head, relation and tail: its columns have "
            f"{len(first):,}, {len(middle):,} and {len(last):,} values.\nIf the relation is column "
            f"{likelier[1]}, give --columns {','.join(map(str, likelier))}. "
            f"If the order is right, give --columns {','.join(map(str, numbers))}."
        )
