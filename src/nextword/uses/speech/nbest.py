"""Reading a recogniser's n-best lists: ESPnet's folders, or one table."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_text
from nextword.data.sources.tables import Table

# The names that a header may give each column, in the columns' order without a header.
_COLUMNS = ("utt|id|key|file", "score|log", "text|hyp|trans", "ref|truth")
# `tensor(-4.06)`, or `tensor(-4.06, device='cuda:0')`.
_TENSOR = re.compile(r"tensor\(([^,)]*).*")


@dataclass(frozen=True)
class NBest:
    """The hypotheses of utterance `u` begin at `starts[u]`, the recogniser's choice first."""

    names: list[str]
    references: list[str] | None
    starts: NDArray[np.int64]
    texts: list[str]
    scores: NDArray[np.float64]


class _Hypothesis(NamedTuple):
    utterance: str
    score: float
    text: str
    reference: str | None = None


def read_nbest(path: Path, references: Path | None = None) -> NBest:
    """References come from `references`, a folder's `ref.txt`, or a table's fourth column."""
    lists: dict[str, list[_Hypothesis]] = {}
    for hypothesis in _espnet(path) if path.is_dir() else _table(path):
        lists.setdefault(hypothesis.utterance, []).append(hypothesis)
    if not lists:
        raise NextwordError(f"'{path}' holds no hypotheses: a row is utterance, score and text.")
    if references is None and (path / "ref.txt").is_file():
        references = path / "ref.txt"
    flat = [each for group in lists.values() for each in sorted(group, key=lambda h: -h.score)]
    truths = _keyed(references) if references else {h[0]: h.reference for h in flat if h.reference}
    missing = [name for name in lists if name not in truths]
    if missing and (truths or references):
        raise NextwordError(f"'{references or path}' has no reference for '{missing[0]}'.")
    return NBest(
        list(lists),
        [truths[name] for name in lists] if truths else None,
        np.cumsum([0, *map(len, lists.values())])[:-1],
        [hypothesis.text for hypothesis in flat],
        np.array([hypothesis.score for hypothesis in flat]),
    )


def _espnet(folder: Path) -> Iterator[_Hypothesis]:
    ranks = sorted(folder.glob("*best_recog"), key=lambda path: (len(path.name), path.name))
    if not ranks:
        inner = ", ".join(sorted(str(path.parent) for path in folder.glob("*/1best_recog")))
        raise NextwordError(
            f"'{folder}' holds no 1best_recog folder"
            + (f": name one of {inner}." if inner else ".")
        )
    for rank in ranks:
        scores = _keyed(rank / "score")
        for name, text in _keyed(rank / "text").items():
            if (score := _number(scores.get(name, ""))) is None:
                raise NextwordError(f"'{rank / 'score'}' has no finite score for '{name}'.")
            yield _Hypothesis(name, score, text)


def _keyed(path: Path) -> dict[str, str]:
    """Kaldi's form: an utterance's name, white space, and the rest of the line."""
    values: dict[str, str] = {}
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            name, _, text = " ".join(line.split()).partition(" ")
            if name and values.setdefault(name, text) != text:
                raise NextwordError(f"'{path}', line {number}: '{name}' comes twice.")
    return values


def _table(path: Path) -> Iterator[_Hypothesis]:
    with open_text(path, newline="") as file:
        table, columns, begun = Table(file, path, columns=3), None, False
        for row in table:
            if table.separator == " " and len(row) > 3:
                row = [*row[:2], " ".join(row[2:])]
            row = [" ".join(cell.split()) for cell in row]
            cells = [row[i] if i < len(row) else "" for i in columns or range(3)]
            score = _number(cells[1])
            if score is None and not begun and not columns:
                if header := _header(row):
                    columns = header
                    continue
                if not all(cells):
                    continue  # a title
            if score is None or not cells[0]:
                raise table.mistake(f"expected an utterance and a finite score, not {cells[:2]}.")
            if columns is None and any(row[3:]):
                raise table.mistake(
                    "more than three cells. Quote a text that holds the separator, or name the "
                    "columns in a header: utterance, score, text, reference."
                )
            begun = True
            yield _Hypothesis(cells[0], score, *cells[2:])


def _header(row: list[str]) -> list[int] | None:
    """Where each column stands, if `row` names the three that are needed."""
    places: dict[int, int] = {}
    for place, cell in enumerate(row):
        # In this order, so that `reference text` is the reference and `hypothesis score` the score.
        for column in (3, 1, 2, 0):
            if re.search(rf"(?:^|[\W_])(?:{_COLUMNS[column]})", cell, re.IGNORECASE):
                places.setdefault(column, place)
                break
    return [places[column] for column in sorted(places)] if places.keys() >= {0, 1, 2} else None


def _number(text: str) -> float | None:
    try:
        number = float(_TENSOR.sub(r"\1", text).replace("−", "-").replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
