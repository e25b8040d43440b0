"""Opening a table, in whichever form it comes."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from nextword.base.errors import NextwordError
from nextword.data.sources.archives import opens_archive
from nextword.data.sources.files import as_utf8, open_bytes
from nextword.data.sources.signatures import PARQUET, WORKBOOK, format_name
from nextword.data.sources.tables import typed
from nextword.data.sources.tables.delimited import delimited_table
from nextword.data.sources.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

type TableSource = Path | pd.DataFrame

_OPENING_BYTES = 1 << 16


def source_name(source: TableSource) -> str:
    return f"'{source}'" if isinstance(source, Path) else typed.FRAME


@contextmanager
def open_table(
    source: TableSource,
    width: int,
    encoding: str | None = None,
    phrase: bool = False,
    remark: re.Pattern[str] | None = None,
) -> Iterator[Table]:
    """A table whose rows have `width` cells or more. Lines that match `remark` count as empty.

    With `phrase`, a line whose cells are parted by spaces ends in one cell of many words.
    """
    if isinstance(source, Path):
        with open_content(source, encoding) as (form, file):
            yield table_in(file, form, source, width, phrase, remark)
    else:
        yield typed.frame_table(source)


@contextmanager
def open_content(path: Path, encoding: str | None) -> Iterator[tuple[str | None, BinaryIO]]:
    """The name of a file's format and its bytes, or `None` and its text in UTF-8."""
    with open_bytes(path) as raw:
        # A second buffer makes `peek` wait for the whole opening, which a pipe gives in pieces.
        file = io.BufferedReader(raw, _OPENING_BYTES)  # type: ignore[type-var]
        opening = file.peek()
        if form := format_name(path, opening) or ("an archive" if opens_archive(opening) else None):
            yield form, file if file.seekable() else io.BytesIO(file.read())
        else:
            with as_utf8(file, path, encoding) as text:
                yield None, text


def table_in(
    file: BinaryIO,
    form: str | None,
    path: Path,
    width: int,
    phrase: bool = False,
    remark: re.Pattern[str] | None = None,
) -> Table:
    """The table in what `open_content` gave."""
    name = source_name(path)
    if form == WORKBOOK:
        return typed.workbook_table(name, file, width)
    if form == PARQUET:
        return typed.parquet_table(name, file)
    if form:
        raise NextwordError(f"{name} is {form}: save it as CSV, TSV, .xlsx or Parquet.")
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    lines = ("\n" if remark.match(line) else line for line in text) if remark else text
    return delimited_table(name, lines, width, phrase)
