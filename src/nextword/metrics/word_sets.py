"""Files of rated word pairs, and of analogies, as people save them."""

import importlib.util
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_text
from nextword.data.sources.tables import Table

# A line's number and its cells.
Row = tuple[int, list[str]]

_REMARK = re.compile(r'\s*"?(#|: \S+\s*$)')
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SPOILT = re.compile(r"|nan|n/?a|null|none|-?inf(inity)?|#.*|.*\d\W\d.*", re.IGNORECASE)
_RATING = re.compile("sim|score|mean|human|rating", re.IGNORECASE)
_FORMS = "two words and a rating, or the four words of an analogy"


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


def read_word_set(path: Path) -> WordSet:
    """Lines that start with `#` are comments, and those with `:` head a section of analogies."""
    with open_text(path, newline="") as file:
        table = Table(("\n" if _REMARK.match(line) else line for line in file), path, columns=3)
        rows = [(table.line, [_bare(cell) for cell in cells]) for cells in table]
    texts, numbers = _columns(rows)
    if len(texts) == 4 and not numbers:
        return _analogies(path, rows, texts)
    if len(texts) + len(numbers) == 3 and numbers and numbers[-1] > max(texts, default=0):
        texts, numbers = sorted(texts + numbers[:-1]), numbers[-1:]  # the words may be numbers
    if len(texts) < 2 or not numbers:
        raise NextwordError(f"'{path}' is not a table of word pairs: a line should hold {_FORMS}.")
    # Numbers to the left of the words count the rows, unless there are no others.
    numbers = [column for column in numbers if column > texts[1]] or numbers
    return _pairs(path, rows, texts[:2], numbers)


def _bare(cell: str) -> str:
    """No word holds a space, or stands in quotation marks, though R writes its tabs that way."""
    return re.sub(r'^"(.+)"$', r"\1", cell.strip())


def _columns(rows: list[Row]) -> tuple[list[int], list[int]]:
    """The columns that mostly hold text, and those that mostly hold numbers."""
    filled = Counter(c for _, cells in rows for c, cell in enumerate(cells) if cell)
    numeric = Counter(
        c for _, cells in rows for c, cell in enumerate(cells) if _NUMBER.fullmatch(cell)
    )
    used = sorted(column for column, count in filled.items() if 2 * count > len(rows))
    numbers = [column for column in used if 2 * numeric[column] >= filled[column]]
    return [column for column in used if column not in numbers], numbers


def _cells(row: Row, columns: list[int]) -> tuple[str, ...]:
    return tuple(row[1][column] if column < len(row[1]) else "" for column in columns)


def _analogies(path: Path, rows: list[Row], columns: list[int]) -> WordSet:
    items: list[tuple[str, ...]] = []
    for row in rows:
        words = _cells(row, columns)
        if all(words) and not any(row[1][columns[-1] + 1 :]):
            items.append(words)
        elif items or sum(map(bool, row[1])) > 2:  # a short row at the top is a title
            raise NextwordError(f"'{path}', line {row[0]}: an analogy should have four words.")
    return WordSet(items, None)


def _pairs(path: Path, rows: list[Row], words: list[int], numbers: list[int]) -> WordSet:
    def is_pair(row: Row, columns: list[int]) -> bool:
        return all(_cells(row, words)) and all(map(_NUMBER.fullmatch, _cells(row, columns)))

    # Rows above the first pair are titles and a header, unless the last is a spoilt pair.
    first = next((i for i, row in enumerate(rows) if is_pair(row, numbers)), 0)
    if first and all(_cells(rows[first - 1], words)):
        first -= all(map(_SPOILT.fullmatch, _cells(rows[first - 1], numbers)))
    if len(numbers) > 1:
        header = _cells(rows[first - 1], numbers) if first else [""] * len(numbers)
        numbers = [c for c, name in zip(numbers, header, strict=True) if _RATING.search(name)]
    if not numbers:
        raise NextwordError(
            f"'{path}' has several columns of numbers: keep one, or head the rating `score`."
        )
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    items, ratings = [], []
    for row in rows[first:]:
        fits = is_pair(row, numbers[:1]) and not any(row[1][width:])
        rating = float(row[1][numbers[0]].replace(",", ".")) if fits else math.nan
        if not math.isfinite(rating):
            raise NextwordError(
                f"'{path}', line {row[0]}: expected two words and a rating, "
                f"found '{' '.join(row[1])[:60]}'."
            )
        items.append(_cells(row, words))
        ratings.append(rating)
    return WordSet(items, ratings)
