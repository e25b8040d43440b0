"""The API's loose arguments, made exact."""

import csv
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from nextword.base.errors import NextwordError
from nextword.store.runtime import Runtime

Where = str | PathLike[str]
Several = Where | Iterable[Where]
# A file, or rows whose first three cells are head, relation and tail.
Triples = Where | pd.DataFrame | Iterable[Sequence[str]]

_COLUMNS = ["head", "relation", "tail"]


def paths(given: Several | None) -> list[Path]:
    if isinstance(given, str | PathLike):
        return [Path(given)]
    return [Path(each) for each in given or ()]


def maybe(given: Where | None) -> Path | None:
    return None if given is None else Path(given)


def take_runtime(options: dict[str, Any]) -> Runtime:
    """Remove from `options` those that are not settings."""
    names = {"threads", "device", "memory", "devices"} & options.keys()
    return Runtime.of(**{name: options.pop(name) for name in names})


@contextmanager
def triples_file(triples: Triples) -> Iterator[Path]:
    """Rows pass through a file, so that one reader checks every triple."""
    if isinstance(triples, str | PathLike):
        yield Path(triples)
        return
    frame = triples if isinstance(triples, pd.DataFrame) else pd.DataFrame(list(triples))
    if frame.shape[1] < len(_COLUMNS):
        raise NextwordError("Triples need three columns: head, relation and tail.")
    frame = frame[_COLUMNS] if set(_COLUMNS) <= set(frame.columns) else frame.iloc[:, :3]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "triples.csv")
        frame.to_csv(path, header=_COLUMNS, index=False, quoting=csv.QUOTE_ALL)
        yield path
