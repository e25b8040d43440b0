"""Tables of triples for people to open, in the format that the file's suffix names."""

import csv
import html
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.data.sources.files import refuse_other_file
from nextword.data.sources.signatures import names_a_format

# What a spreadsheet would take for a formula, number, date, time, truth value or error.
_NOT_TEXT = re.compile(
    r"""(?ix) \s*[-=+@'\#] | \s | [\s$€£¥(.,]*\d | (true|false)\s*$
    | (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\s/.,]*\d"""
)
_BREAK = re.compile("[\t\r\n]")

Rows = Sequence[Mapping[str, Any]]

# With any other the table is TSV.
_SUFFIXES = (".csv", ".html", ".htm", ".json", ".jsonl")
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="nextword">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
body {{ margin: 1rem 2rem; font: 15px/1.5 system-ui, sans-serif; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .28em .75em; border-bottom: 1px solid #dfe3e8; text-align: left; unicode-bidi: plaintext; }}
th {{ position: sticky; top: 0; background: #fff; }}
</style>
<h1>{title}</h1>
<table>
"""  # noqa: E501


def refuse_format(names: Iterable[str], path: Path, also: Sequence[str] = ()) -> None:
    """Stop before the work if the table could not be written. The caller `also` writes some."""
    is_tsv = path.suffix.lower() not in (*_SUFFIXES, *also)
    if is_tsv and names_a_format(path):
        suffixes = ", ".join([".tsv", ".csv", *also, ".html", ".json"])
        raise NextwordError(f"'{path}' names another format: end it in {suffixes} or .jsonl.")
    if is_tsv and (name := next(filter(_BREAK.search, names), None)):
        raise NextwordError(f"The name {name!r} cannot stand in TSV: name a .csv file to write.")


def refuse_unwritable(names: Iterable[str], columns: Sequence[str], path: Path) -> None:
    """Stop too if the table would replace another file."""
    refuse_format(names, path)
    header = "(?:\ufeff)?" + "[\t,]".join(columns) + r"\r?\n"
    page = re.escape(_PAGE.partition("{")[0]) + rf"(?s:.*?){_row('th', columns)}"
    value = r'(?:"(?:[^"\\]|\\.)*"|[^,"]*)'
    record = r"(?:\[\n)?\{" + ", ".join(f'"{column}": {value}' for column in columns) + r"\}"
    ours = "|".join([header, page, record])
    refuse_other_file(path, "such a table", ours.encode())


def write_table(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], path: Path, title: str
) -> None:
    """TSV is literal. In CSV, an apostrophe goes before a name that would not stay text."""
    suffix = path.suffix.lower()
    table = ([_cell(row[column], suffix) for column in columns] for row in rows)
    records = (json.dumps({c: row[c] for c in columns}, ensure_ascii=False) for row in rows)
    # Excel takes a CSV file for UTF-8 only if it starts with the byte-order mark.
    with path.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as file:
        if suffix not in _SUFFIXES:
            file.writelines("\t".join(cells) + "\n" for cells in chain([columns], table))
        elif suffix == ".csv":
            csv.writer(file).writerows(chain([columns], table))
        elif suffix == ".jsonl":
            file.writelines(f"{record}\n" for record in records)
        elif suffix == ".json":
            file.write("[\n")
            file.writelines(",\n" * bool(number) + record for number, record in enumerate(records))
            file.write("\n]\n")
        else:
            file.write(_PAGE.format(title=html.escape(title)) + _row("th", columns))
            file.writelines(_row("td", cells) for cells in table)
            file.write("</table>\n</html>\n")


def cell_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else f"{value:.6g}"


def as_written(cell: str) -> str:
    """A cell of our CSV, without the apostrophe that kept it text."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell


def _cell(value: Any, suffix: str) -> str:
    if isinstance(value, str) and suffix == ".csv" and _NOT_TEXT.match(value):
        return "'" + value
    return cell_text(value) if suffix in _SUFFIXES else _BREAK.sub(" ", cell_text(value))


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"
