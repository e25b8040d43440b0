"""What a person has written into a table of ours: marks, and columns of their own."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.data.graph.layout import parse_label
from nextword.data.graph.writing import as_written
from nextword.data.sources.tables.numbers import parse_number
from nextword.data.sources.tables.reader import TableSource, open_table, source_name
from nextword.data.sources.tables.table import normal_form
from nextword.uses.facts.marks import Mark, Triple
from nextword.uses.facts.tables import page

Row = dict[str, Any]

FACT = ("head", "relation", "tail")
_NUMBERS = ("probability", "likelier_probability")
_WRONG = {"right": False, "ok": False, "correct": False, "wrong": True, "incorrect": True}


@dataclass
class Annotations:
    """The rows in which a person has written: in `mark`, or in `columns` of their own."""

    columns: list[str] = field(default_factory=list)
    rows: dict[Triple, Row] = field(default_factory=dict)

    def add(self, source: TableSource, ours: Sequence[str], titled: bool = False) -> list[str]:
        """Take in a table, whose header is returned. `ours` are the columns that we fill.

        In a `titled` one, any rows above the header are passed over.
        """
        rows = dropwhile(lambda row: titled and not _is_header(row), _cells(source))
        header, *table = [*rows] or [[]]
        known = {*ours, "mark"}
        header = [
            plain if (plain := normal_form(name).lower()) in known else name for name in header
        ]
        if not _is_header(header):
            return header
        header += [""] * (max(map(len, table), default=0) - len(header))
        header = [
            name if name and name not in header[:at] else f"{name or 'column'} {at + 1}"
            for at, name in enumerate(header)
        ]
        theirs = [name for name in header if name not in ours or name == "mark"]
        for cells in table:
            row: Row = dict(zip(header, cells, strict=False))
            if any(row.get(name, "").strip() for name in theirs):
                row |= {name: normal_form(row.get(name, "")) for name in FACT}
                row |= {name: _number(row.get(name, "")) for name in _NUMBERS}
                if (wrong := _verdict(row)) is not None:
                    row["mark"] = "wrong" if wrong else "right"
                said = {name: cell for name, cell in row.items() if cell != ""}
                self.rows.setdefault(_fact(row), {}).update(said)
        filled = {name for row in self.rows.values() for name in row}
        self.columns += [n for n in theirs if n in filled and n not in [*ours, *self.columns]]
        return header

    def marks(self) -> dict[Triple, Mark]:
        verdicts = {fact: _verdict(row) for fact, row in self.rows.items()}
        if unclear := [
            r["mark"] for f, r in self.rows.items() if verdicts[f] is None and "mark" in r
        ]:
            logging.getLogger(__name__).warning(
                f"Marks such as {unclear[0]!r} are notes: only right and wrong count."
            )
        return {
            fact: Mark(wrong, normal_form(row.get("check", "")).lower(), row.get("probability"))
            for fact, row in self.rows.items()
            if (wrong := verdicts[fact]) is not None
        }

    def merged(self, rows: list[Row], columns: Sequence[str]) -> list[Row]:
        """`rows` with their notes, and then every other row that was written in."""
        if not self.rows:
            return rows
        left, blank = dict(self.rows), dict.fromkeys([*columns, *self.columns])
        theirs = ["mark", *self.columns]
        noted = [
            blank | row | {name: old[name] for name in theirs if name in old}
            for row in rows
            for old in [left.pop(_fact(row), {})]
        ]
        return noted + [blank | old for old in left.values()]


def _is_header(row: Sequence[str]) -> bool:
    return {*FACT} <= {normal_form(name).lower() for name in row}


def _cells(source: TableSource) -> list[list[str]]:
    """The header, and then the rows."""
    suffix = source.suffix.lower() if isinstance(source, Path) else ""
    if isinstance(source, Path) and suffix in (*page.SUFFIXES, ".json", ".jsonl"):
        if not source.is_file():
            raise NextwordError(f"There is no file '{source}'.")
        return page.read_page(source) if suffix in page.SUFFIXES else _records(source)
    with open_table(source, len(FACT)) as table:
        rows = [list(row) for row in table.rows()]
    return [[*map(as_written, row)] for row in rows] if suffix == ".csv" else rows


def _records(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        lines = filter(str.strip, text.split("\n"))
        records = json.loads(text) if path.suffix.lower() == ".json" else [*map(json.loads, lines)]
        header = [*dict.fromkeys(name for record in records for name in record.keys())]  # noqa: SIM118
    except (ValueError, AttributeError, TypeError):
        raise NextwordError(f"{source_name(path)} does not hold rows in JSON.") from None
    cells = ([record.get(name) for name in header] for record in records)
    return [header, *(["" if cell is None else str(cell) for cell in row] for row in cells)]


def _fact(row: Row) -> Triple:
    return row["head"], row["relation"], row["tail"]


def _number(cell: str) -> float | str:
    number = parse_number(cell)
    return "" if number is None else float(number)


def _verdict(row: Row) -> bool | None:
    """Whether the row's mark says that its fact is wrong."""
    mark = (row.get("mark") or "").strip().lower()
    return _WRONG.get(mark, None if (label := parse_label(mark)) is None else label != 1)
