"""Tables in text: CSV with any usual separator, and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from nextword.base.errors import NextwordError
from nextword.data.sources.tables.table import OPENING_ROWS, Table

MAX_CELL = 1 << 24

# Of two that fit alike the earlier is taken: where semicolons part the cells, commas are decimal.
_SEPARATORS = "\t;,| "
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
# Markdown and database shells draw a line below the header.
_RULE = re.compile(r"[|:+ ]*---[-|:+ ]*\s*")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_NEEDS_NO_QUOTES = re.compile(r"[-+\d.,eE]*|TRUE|FALSE|NA")


def delimited_table(name: str, lines: Iterable[str], width: int, phrase: bool) -> Table:
    """`lines` keep their ends. That a row has `width` cells or more tells the separator.

    With `phrase`, where spaces part the cells, the last of `width` runs to the end of the line.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    rest = iter(lines)
    opening = list(islice(rest, OPENING_ROWS))
    if declared := _DECLARED.fullmatch("".join(opening[:1])):
        opening[0] = "\n"
    if len(opening) > 1 and "|" in opening[0] and _RULE.fullmatch(opening[1]):
        opening[1] = "\n"
    sample = [line for line in opening if line.strip()]
    separator = declared[1] if declared else _separator(sample, width)
    if separator == " " and phrase:
        quoted = False
    else:
        quoted = separator != "\t" or _quotes_its_cells(sample)
    reader = csv.reader(chain(opening, rest), _dialect(separator, quoted))

    def rows() -> Iterator[list[str]]:
        try:
            yield from reader
        except csv.Error as error:
            hint = " Check the quotation marks up to there." if quoted else ""
            raise NextwordError(f"{name}, line {reader.line_num}: {error}.{hint}") from None

    cells = rows()
    if separator == " " and phrase:
        cells = ([*row[: width - 1], " ".join(row[width - 1 :])] for row in cells)
    return Table(name, cells, lambda: reader.line_num, separator)


def _dialect(separator: str, quoted: bool) -> type[csv.Dialect]:
    class Dialect(csv.excel):
        delimiter = separator
        quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        skipinitialspace = separator != "\t"
        strict = True

    return Dialect


def _split(lines: list[str], separator: str, quoted: bool) -> list[list[str]]:
    """The rows up to the first fault: the lines may end inside a cell."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, _dialect(separator, quoted)))
    return rows


def _evenness(rows: list[list[str]]) -> float:
    """The share of the rows that have the commonest length."""
    return max(Counter(map(len, rows)).values(), default=0) / max(len(rows), 1)


def _separator(lines: list[str], width: int) -> str:
    """Tabs if they part most rows. Otherwise whichever gives long enough rows of one length."""

    def fitness(separator: str) -> tuple[bool, bool, bool, float]:
        readings = [_split(lines, separator, quoted) for quoted in (True, False)]
        return max(of_reading(separator, rows) for rows in readings[: 1 + (separator == "\t")])

    def of_reading(separator: str, rows: list[list[str]]) -> tuple[bool, bool, bool, float]:
        rows = rows[len(rows) // 3 :]  # below the titles
        parted, enough = (2 * sum(len(row) >= n for row in rows) > len(rows) for n in (2, width))
        # Cells hold spaces so often that any other separator comes first.
        if separator == " ":
            return False, False, parted and enough and width > 1, 0
        if separator == "\t":
            return parted, False, False, 0
        return False, parted and enough, False, parted + _evenness(rows)

    def throughout(separator: str) -> bool:
        rows = _split(lines, separator, quoted=True)
        return _evenness(rows) == 1 and len(rows[0]) >= max(width, 2) and _closes(lines, separator)

    # A separator that parts every row alike beats one that the header lacks.
    even = [*filter(throughout, _SEPARATORS[1:-1])] if "\t" not in "".join(lines[:1]) else []
    best = max(even or _SEPARATORS, key=fitness)
    # Which of them it is makes no difference before the first fault, which the reader then names.
    return best if any(fitness(best)) else ","


def _quotes_its_cells(lines: list[str]) -> bool:
    """TSV is literal, unless it shows that it was written with CSV's quotation marks."""
    literal, quoted = (_split(lines, "\t", quoted) for quoted in (False, True))
    cells = [cell for row in literal if len(row) > 1 for cell in row]
    if not any(cell.startswith('"') for cell in cells):
        return False
    texts = [cell for cell in cells if not _NEEDS_NO_QUOTES.fullmatch(cell)]
    return (
        all(map(_QUOTED.fullmatch, texts))
        or any('""' in cell[1:-1] and _QUOTED.fullmatch(cell) for cell in texts)
        or (len(quoted) > 1 and _evenness(quoted) > _evenness(literal) and _closes(lines, "\t"))
    )


def _closes(lines: list[str], separator: str) -> bool:
    """Whether the quoted reading meets no fault, unless it is that the lines end inside a cell."""
    reader = csv.reader(lines, _dialect(separator, quoted=True))
    with suppress(csv.Error):
        list(reader)
    return reader.line_num == len(lines)
