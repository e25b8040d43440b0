"""Tables of triples for people to open: literal TSV, or CSV that a spreadsheet reads as text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError

# What a spreadsheet would take for a formula, number, date, time, truth value or error.
_NOT_TEXT = re.compile(
    r"""(?ix) \s*[-=+@'\#] | \s | [\s$€£¥(.,]*\d | (true|false)\s*$
    | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\s/.,]*\d"""
)


def refuse_unwritable(names: Iterable[str], path: Path) -> None:
    """TSV has no way to write a tab or a line break."""
    if not _is_csv(path) and (name := next(filter(re.compile("[\t\r\n]").search, names), None)):
        raise NextwordError(f"The name {name!r} cannot stand in TSV: name a .csv file to write.")


def write_table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], path: Path) -> None:
    """A header and the rows. In CSV, an apostrophe goes before a name that would not stay text."""
    is_csv = _is_csv(path)

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return "'" + value if is_csv and _NOT_TEXT.match(value) else value
        return "" if value is None else f"{value:.6g}"

    table = (columns, *([cell(row[column]) for column in columns] for row in rows))
    # Excel takes a CSV file for UTF-8 only if it starts with the byte-order mark.
    with path.open("w", encoding="utf-8-sig" if is_csv else "utf-8", newline="") as file:
        if is_csv:
            csv.writer(file).writerows(table)
        else:
            file.writelines("\t".join(line) + "\n" for line in table)


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"
