"""A table's rows as text, whatever they were stored as."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from nextword.base.errors import NextwordError

Cells = Sequence[str]

OPENING_ROWS = 200


class Row(NamedTuple):
    number: int
    cells: list[str]


def filled(cells: Cells) -> list[int]:
    return [place for place, cell in enumerate(cells) if cell]


def normal_form(cell: str) -> str:
    """One spelling of a cell: its accents composed, and no spaces around it.

    Files that were joined also have a byte-order mark at the start of each.
    """
    return unicodedata.normalize("NFC", cell.lstrip("\ufeff").strip())


class Table:
    """Rows that are read once. `opening` has the first that hold anything, in normal form.

    `number` tells where the latest row stands. Only text has a `separator`. In a table that is
    `headed`, as a Parquet file is, the first row is known to name the columns.
    """

    def __init__(
        self,
        name: str,
        rows: Iterator[Cells],
        number: Callable[[], int],
        separator: str | None = None,
        headed: bool = False,
    ) -> None:
        self.name, self.separator, self.headed = name, separator, headed
        self._rest, self._number = (row for row in rows if "".join(row).strip()), number
        self._first = [(number(), row) for row in islice(self._rest, OPENING_ROWS)]
        self._replayed: int | None = None
        self.opening = [Row(at, list(map(normal_form, row))) for at, row in self._first]

    def pick(
        self, places: Sequence[int], start: int, width: int, header: bool
    ) -> Iterator[tuple[str, ...]]:
        """The cells at `places` as they were written, from row `start` of the opening on.

        A row is empty beyond `width`. A `header` stands above `start`, and again in joined files.
        """
        take = itemgetter(*places) if len(places) > 1 else lambda row: (row[places[0]],)
        names = self.opening[start - 1].cells if header else []
        last = self._first[start - 1][1][width - 1] if header else None
        for row in chain(self._replay(start), self._rest):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise self.mistake(self._too_long(row, width))
                row = [*row, *[""] * (width - len(row))]
            if row[width - 1] != last or list(map(normal_form, row[:width])) != names[:width]:
                yield take(row)

    def rows(self) -> Iterator[Cells]:
        """Every row that holds anything, as it was written."""
        return chain(self._replay(0), self._rest)

    def mistake(self, problem: str, number: int | None = None) -> NextwordError:
        """A fault in the latest row, or in that of `number`."""
        return NextwordError(f"{self.name}, {self.row_name} {number or self.number()}: {problem}")

    def number(self) -> int:
        return self._replayed or self._number()

    @property
    def row_name(self) -> str:
        return "line" if self.separator else "row"

    def _replay(self, start: int) -> Iterator[Cells]:
        for number, row in self._first[start:]:
            self._replayed = number
            yield row
        self._replayed = None

    def _too_long(self, row: Cells, width: int) -> str:
        shown = (self.separator or ", ").join(row)[:60]
        advice = "Quote a cell that holds the separator" if self.separator else "Remove the others"
        return f"{shown!r} has more than {width} cells. {advice}, or name them in a header."
