"""The API's loose arguments, made exact."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from nextword.store.runtime import Runtime

Where = str | PathLike[str]
Several = Where | Iterable[Where]
# A file, a frame, or rows.
Tabular = Where | pd.DataFrame | Iterable[Sequence[Any]]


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


def table_source(given: Tabular) -> Path | pd.DataFrame:
    if isinstance(given, str | PathLike):
        return Path(given)
    return given if isinstance(given, pd.DataFrame) else pd.DataFrame(list(given), dtype=object)
