"""A table as an Excel sheet, with filters and a list to choose a mark from."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.graph.writing import Rows

SUFFIX = ".xlsx"
MAX_ROWS = 1_048_575
_WIDTHS = {"head": 28, "tail": 28, "reason": 80, "conflicts": 50, "source": 30, "probability": 13}


def write_sheet(rows: Rows, columns: Sequence[str], path: Path, title: str) -> None:
    """Names are written as text, whatever they look like."""
    from xlsxwriter import Workbook

    if len(rows) > MAX_ROWS:
        raise NextwordError(f"A sheet holds {MAX_ROWS:,} rows: give -k, or name a .tsv file.")
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as book:
        # With a fixed date, a rerun gives the same bytes.
        book.set_properties({"title": title, "created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@", "valign": "top"})
        long = book.add_format({"valign": "top", "text_wrap": True})
        number = book.add_format({"num_format": "0.000", "valign": "top"})
        for place, column in enumerate(columns):
            sheet.set_column(place, place, _WIDTHS.get(column, 20))
        for place, column in enumerate(columns):
            sheet.write_string(0, place, column, book.add_format({"bold": True, "bottom": 1}))
        for line, row in enumerate(rows, 1):
            for place, column in enumerate(columns):
                if isinstance(cell := row[column], float):
                    sheet.write_number(line, place, cell, number)
                elif cell:
                    sheet.write_string(line, place, cell, long if column == "reason" else text)
        sheet.freeze_panes(1, 3)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        if "mark" in columns and rows:
            choices = {"validate": "list", "source": ["right", "wrong"], "show_error": False}
            place = columns.index("mark")
            sheet.data_validation(1, place, len(rows), place, choices)


def refuse_other_sheets(path: Path) -> None:
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(CalamineError):
        if len(CalamineWorkbook.from_path(path).sheet_names) > 1:
            raise NextwordError(
                f"The output '{path}' has sheets of yours, which would be lost: name another file."
            )
