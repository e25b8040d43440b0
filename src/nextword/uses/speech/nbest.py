"""Reading a recogniser's n-best lists: ESPnet's folders, or one table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_text, plain_name
from nextword.data.sources.tables.columns import UNSAID, Columns, Reading, find_columns
from nextword.data.sources.tables.layout import plain
from nextword.data.sources.tables.reader import TableSource, open_table, source_name
from nextword.data.sources.tables.table import normal_form
from nextword.uses.speech.layout import COST, HypothesisColumns, ReferenceColumns, parse_score

# Kaldi names a hypothesis by its utterance and its rank.
_RANKED = re.compile(r"(.+)[-_]([0-9]+)")
# So many lists do not all rise by chance.
_ENOUGH = 10
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")


@dataclass(frozen=True)
class NBest:
    """The hypotheses of utterance `u` begin at `starts[u]`, the recogniser's choice first."""

    names: list[str]
    references: list[str] | None
    starts: NDArray[np.int64]
    texts: list[str]
    scores: NDArray[np.float64]

    @property
    def sizes(self) -> NDArray[np.int64]:
        """How many hypotheses each utterance has."""
        return np.diff(self.starts, append=len(self.texts))


class _Hypothesis(NamedTuple):
    utterance: str
    score: float
    text: str
    reference: str | None = None


def read_nbest(
    source: TableSource, references: Path | None = None, reading: Reading = UNSAID
) -> NBest:
    """References come from `references`, a folder's `ref.txt`, or a table's column."""
    where = source_name(source)
    folder = source if isinstance(source, Path) and source.is_dir() else None
    if folder and not references and (folder / "ref.txt").is_file():
        references = folder / "ref.txt"
    truths = read_references(references, reading.encoding) if references else {}
    if folder:
        hypotheses = list(_espnet(folder, reading.encoding))
    else:
        hypotheses = _without_ranks(_table(source, reading), truths)
    if not hypotheses:
        raise NextwordError(f"{where} holds no hypotheses: a row is utterance, score and text.")
    lists: dict[str, list[_Hypothesis]] = {}
    for hypothesis in hypotheses:
        name, _, _, truth = hypothesis
        lists.setdefault(name, []).append(hypothesis)
        if truth and not references and truths.setdefault(name, truth) != truth:
            raise NextwordError(f"{where} has two different references for '{name}'.")
    missing = [name for name in lists if name not in truths]
    if missing and (truths or references):
        where = f"'{references}'" if references else where
        raise NextwordError(f"{where} has no reference for '{missing[0]}'.")
    flat = [each for group in lists.values() for each in sorted(group, key=lambda h: -h.score)]
    return NBest(
        list(lists),
        [truths[name] for name in lists] if truths else None,
        np.cumsum([0, *map(len, lists.values())])[:-1],
        [hypothesis.text for hypothesis in flat],
        np.array([hypothesis.score for hypothesis in flat]),
    )


def _espnet(folder: Path, encoding: str | None) -> Iterator[_Hypothesis]:
    ranks = sorted(folder.glob("*best_recog"), key=lambda path: (len(path.name), path.name))
    if not ranks:
        inner = ", ".join(sorted(str(path.parent) for path in folder.glob("*/1best_recog")))
        raise NextwordError(
            f"'{folder}' holds no 1best_recog folder"
            + (f": name one of {inner}." if inner else ".")
        )
    for rank in ranks:
        scores = _keyed(rank / "score", encoding)
        for name, text in _keyed(rank / "text", encoding).items():
            if (score := parse_score(scores.get(name, ""))) is None:
                raise NextwordError(f"'{rank / 'score'}' has no finite score for '{name}'.")
            yield _Hypothesis(name, score, text)


def read_references(path: Path, encoding: str | None) -> dict[str, str]:
    if not plain_name(path).lower().endswith(_TABLE_SUFFIXES):
        return _keyed(path, encoding)
    with open_table(path, 2, encoding, phrase=True) as table:
        return _by_name(path, find_columns(table, ReferenceColumns(), UNSAID))


def _keyed(path: Path, encoding: str | None) -> dict[str, str]:
    """Kaldi's form: an utterance's name, white space, and the rest of the line."""
    with open_text(path, encoding=encoding) as file:
        return _by_name(path, (tidy(line).partition(" ")[::2] for line in file))


def _by_name(path: Path, rows: Iterable[Sequence[str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for row in rows:
        name, text = map(tidy, row)
        if name and values.setdefault(name, text) != text:
            raise NextwordError(f"'{path}' has two different lines for '{name}'.")
    return values


def tidy(text: str) -> str:
    return " ".join(normal_form(text).split())


def _table(source: TableSource, reading: Reading) -> list[_Hypothesis]:
    hypotheses = []
    with open_table(source, 3, reading.encoding, phrase=True) as table:
        columns = find_columns(table, HypothesisColumns(), reading)
        for row in columns:
            name, written, *texts = map(tidy, row)
            if (score := parse_score(written)) is None or not name:
                raise table.mistake(
                    f"expected an utterance and a finite score, not {[name, written]}. "
                    "If those are other columns, give --columns UTTERANCE,SCORE,TEXT."
                )
            hypotheses.append(_Hypothesis(name, score, *texts))
    if columns.assumed and _lowest_is_best(columns, hypotheses):
        numbers = ",".join(str(place + 1) for place in columns.places)
        raise NextwordError(
            f"{table.name} seems to have ranks or costs where scores are needed, of which the "
            f"highest is best: negate them. If they are scores, give --columns {numbers}."
        )
    return hypotheses


def _lowest_is_best(columns: Columns, hypotheses: list[_Hypothesis]) -> bool:
    """A recogniser lists its best hypothesis first."""
    if columns.header and COST.fullmatch(plain(columns.header[columns.places[1]])):
        return True
    lists = _by_utterance((each.utterance, each.score) for each in hypotheses)
    several = [own for own in lists if len({*own}) > 1]
    rise = len(several) >= _ENOUGH and all(own == sorted(own) and own[0] >= 0 for own in several)
    return rise or _count_up(lists)


def _by_utterance(numbers: Iterable[tuple[str, float]]) -> list[list[float]]:
    lists: dict[str, list[float]] = {}
    for name, number in numbers:
        lists.setdefault(name, []).append(number)
    return [*lists.values()]


def _count_up(lists: list[list[float]]) -> bool:
    """Whether each utterance's numbers run up from 0 or from 1, and some utterance has several."""
    return any(len(own) > 1 for own in lists) and any(
        all(own == [*range(first, first + len(own))] for own in lists) for first in (0, 1)
    )


def _without_ranks(hypotheses: list[_Hypothesis], truths: dict[str, str]) -> list[_Hypothesis]:
    """`u1-1` and `u1-2` belong to `u1`, unless they are two utterances with numbered names."""
    names = {each.utterance for each in hypotheses}
    matches = [m for each in hypotheses if (m := _RANKED.fullmatch(each.utterance))]
    if not len(names) == len(matches) == len(hypotheses):
        return hypotheses
    renamed = [each._replace(utterance=m[1]) for each, m in zip(hypotheses, matches, strict=True)]
    said = {(each.utterance, each.reference) for each in renamed if each.reference}
    if truths:
        ranked = names.isdisjoint(truths)
    elif said:
        ranked = len(said) == len(dict(said)) < len(renamed)
    else:
        padded = any(match[2] != str(int(match[2])) for match in matches)
        ranks = _by_utterance(sorted((match[1], int(match[2])) for match in matches))
        ranked = not padded and _count_up(ranks)
    return renamed if ranked else hypotheses
