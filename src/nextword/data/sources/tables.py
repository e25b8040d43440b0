"""Rows of cells from a table as people save it: with any usual separator, and blank rows."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from nextword.base.errors import NextwordError

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", " ": "spaces"}
_OPENING_LINES = 200


class Table:
    """The rows that hold anything. `lines` come from `open_text(path, newline="")`.

    Tab-separated cells are literal. Others are quoted as RFC 4180 says, and lose outer spaces.
    `columns` is how many filled cells a row should have, which tells the separator from text.
    """

    def __init__(self, lines: Iterable[str], path: Path, columns: int) -> None:
        rest = iter(lines)
        opening = list(islice(rest, _OPENING_LINES))
        self.path, self.separator = path, _separator(opening, columns)
        self._reader = csv.reader(chain(opening, rest), _dialect(self.separator), strict=True)

    def __iter__(self) -> Iterator[list[str]]:
        literal = self.separator == "\t"
        try:
            for row in self._reader:
                if "".join(row).strip():
                    yield row if literal else [cell.strip(" ") for cell in row]
        except csv.Error as error:
            hint = "" if literal else " Check the quotation marks up to there."
            raise self.mistake(f"{error}.{hint}") from None

    @property
    def line(self) -> int:
        """The number of the line on which the latest row ended."""
        return self._reader.line_num

    def mistake(self, problem: str) -> NextwordError:
        return NextwordError(f"'{self.path}', line {self.line}: {problem}")


def _dialect(separator: str) -> type[csv.Dialect]:
    class Dialect(csv.excel):
        delimiter = separator
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        skipinitialspace = separator != "\t"

    return Dialect


def _separator(opening: list[str], columns: int) -> str:
    """Tabs if most lines have them. Otherwise whichever gives most rows of the right length."""
    lines = [line[: csv.field_size_limit() // _OPENING_LINES] for line in opening if line.strip()]
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"

    def fitness(separator: str) -> tuple[bool, int, bool]:
        rows = list(csv.reader(lines, _dialect(separator)))
        divides = 2 * sum(len(row) >= columns for row in rows) > len(rows)
        exact = sum(sum(map(bool, row)) == columns for row in rows)
        # Cells hold spaces so often that any other separator comes first.
        return divides and separator != " ", exact, divides

    return max(SEPARATORS, key=fitness)
