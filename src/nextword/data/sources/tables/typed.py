"""Tables whose cells have types: Excel workbooks, Parquet files and pandas frames."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO

from nextword.base.errors import NextwordError
from nextword.data.sources.tables.table import Cells, Table

if TYPE_CHECKING:
    import pandas as pd

FRAME = "The table"

_BATCH_ROWS = 4096


def workbook_table(name: str, file: BinaryIO, width: int) -> Table:
    """The one visible sheet that is `width` columns wide or more."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except CalamineError as error:
        raise NextwordError(f"{name} cannot be read as an Excel workbook: {error}.") from None
    sheets = [sheet for sheet in sheets if sheet.width >= width] or sheets[:1]
    if len(sheets) > 1:
        titles = ", ".join(repr(sheet.name) for sheet in sheets)
        raise NextwordError(f"{name} has a table in each of {titles}: hide all sheets but one.")
    rows = sheets[0].to_python(skip_empty_area=False) if sheets else []
    return _table(name, map(_texts, rows), first=1, headed=False)


def parquet_table(name: str, file: BinaryIO) -> Table:
    """A column of lists or records reads as empty."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    def rows() -> Iterator[Cells]:
        try:
            parquet = ParquetFile(file)
            yield parquet.schema_arrow.names
            for batch in parquet.iter_batches(_BATCH_ROWS):
                yield from zip(*map(texts, batch.columns), strict=True)
        except (pa.ArrowException, OSError) as error:
            raise NextwordError(f"{name} cannot be read as a Parquet file: {error}") from None

    def texts(column: Any) -> list[str]:
        return [""] * len(column) if pa.types.is_nested(column.type) else _texts(column.to_pylist())

    return _table(name, rows(), first=0, headed=True)


def frame_table(frame: "pd.DataFrame") -> Table:
    """Columns that are only numbered have no header. An index with a name is a column too."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    headed = any(isinstance(name, str) for name in frame.columns)

    def rows(start: int) -> Iterable[Cells]:
        batch = frame.iloc[start : start + _BATCH_ROWS].astype(object)
        return zip(*map(_texts, batch.where(batch.notna(), "").T.to_numpy()), strict=True)

    header = [list(map(str, frame.columns))] if headed else []
    body = chain.from_iterable(map(rows, range(0, len(frame), _BATCH_ROWS)))
    return _table(FRAME, chain(header, body), first=1 - headed, headed=headed)


def _table(name: str, rows: Iterable[Cells], first: int, headed: bool) -> Table:
    number = first

    def counted() -> Iterator[Cells]:
        nonlocal number
        for number, row in enumerate(rows, first):  # noqa: B007
            yield row

    return Table(name, counted(), lambda: number, headed=headed)


def _texts(values: Iterable[Any]) -> list[str]:
    return [value if type(value) is str else _text(value) for value in values]


def _text(value: Any) -> str:
    """A value as a spreadsheet would show it: 7, and not 7.0."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value.decode() if isinstance(value, bytes) and value.isascii() else str(value)
