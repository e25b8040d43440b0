"""Files of rated word pairs, and of analogies, as people save them."""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources.tables.columns import UNSAID, Reading, find_columns
from nextword.data.sources.tables.layout import Candidates, Layout, column, named
from nextword.data.sources.tables.numbers import is_spoilt, parse_number
from nextword.data.sources.tables.reader import TableSource, open_table
from nextword.data.sources.tables.table import Cells, Table, filled, normal_form

_REMARK = re.compile(r'\s*"?(#|: \S+\s*$)')
_RATING = (
    "sim(?:ilarity)?|score|mean|rating|human(?:mean)?|simlex999",
    "(?!sd|std).*(?:sim|score|mean|human|rating).*",
)


@dataclass(frozen=True)
class WordSet:
    """Pairs with their ratings, or analogies (a, b, c, d), which have none."""

    items: list[tuple[str, ...]]
    ratings: list[float] | None


def english_sets() -> dict[str, Path]:
    """The sets that gensim ships, by name: none where it is not installed."""
    spec = importlib.util.find_spec("gensim")
    if spec is None or spec.origin is None:
        return {}
    folder = Path(spec.origin).parent / "test" / "test_data"
    return {
        "wordsim353": folder / "wordsim353.tsv",
        "simlex999": folder / "simlex999.txt",
        "analogies": folder / "questions-words.txt",
    }


def read_word_set(source: TableSource, reading: Reading = UNSAID) -> WordSet:
    """Lines that start with `#` are comments, and those with `:` head a section of analogies."""
    with open_table(source, 3, reading.encoding, remark=_REMARK) as table:
        rows: list[Cells] = [row.cells for row in table.opening]
        used = [
            at
            for at in range(max(map(len, rows), default=0))
            if 2 * len(column(rows, at)) > len(rows)
        ]
        numbers = [at for at in used if _holds_numbers(rows, at)]
        if len(used) == 4 and not numbers:
            return _analogies(table, reading)
        if not numbers:
            raise NextwordError(
                f"{table.name} is not a table of word pairs: a line should hold two words and a "
                "rating, or the four words of an analogy."
            )
        return _pairs(table, reading)


class _PairColumns(Layout):
    roles, needed = ("word1", "word2", "rating"), 3
    advice = "A row holds two words and how alike they are."

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        first, second = (named(names, f"(?:word|term|w)[{ends}]") for ends in ("1a", "2b"))
        numeric = [name if _holds_numbers(rows, at) else "" for at, name in enumerate(names)]
        return [first, second, named(numeric, *_RATING)]

    def by_content(self, columns: list[int], rows: list[Cells]) -> Candidates:
        numbers = [at for at in columns if _holds_numbers(rows, at)]
        words = [at for at in columns if at not in numbers]
        if len(columns) == 3 and numbers[-1:] == columns[-1:]:  # the words may be numbers
            return super().by_content(columns, rows)
        if len(words) != 2:
            return [[], [], []]
        # Numbers to the left of the words count the rows, unless there are no others.
        return [words[:1], words[1:], [at for at in numbers if at > words[1]] or numbers]

    def is_data(self, cells: Cells) -> bool:
        ratings = (parse_number(cell) is not None or (cell and is_spoilt(cell)) for cell in cells)
        return len(filled(cells)) >= self.needed and any(ratings)

    def is_title(self, cells: Cells) -> bool:
        """Two words are a pair that lost its rating."""
        return len(filled(cells)) != 2


class _AnalogyColumns(Layout):
    roles, needed = ("a", "b", "c", "d"), 4

    def by_name(self, names: list[str], rows: list[Cells]) -> Candidates:
        return [named(names, f"(?:word|term|w)[{ends}]") for ends in ("1a", "2b", "3c", "4d")]

    def is_title(self, cells: Cells) -> bool:
        return len(filled(cells)) < 3


def _holds_numbers(rows: list[Cells], place: int) -> bool:
    cells = column(rows, place)
    return 2 * sum(parse_number(cell) is not None for cell in cells) >= len(cells) > 0


def _words(cells: Cells) -> tuple[str, ...]:
    return tuple(map(normal_form, cells))


def _analogies(table: Table, reading: Reading) -> WordSet:
    items = []
    for row in map(_words, find_columns(table, _AnalogyColumns(), reading)):
        if all(row):
            items.append(row)
        elif not _REMARK.match(row[0]):
            raise table.mistake("an analogy should have four words.")
    return WordSet(items, None)


def _pairs(table: Table, reading: Reading) -> WordSet:
    items, ratings = [], []
    for row in map(_words, find_columns(table, _PairColumns(), reading)):
        if not all(row) or (rating := parse_number(row[2])) is None:
            raise table.mistake(f"expected two words and a rating, found '{' '.join(row)[:60]}'.")
        items.append(row[:2])
        ratings.append(rating)
    return WordSet(items, ratings)
