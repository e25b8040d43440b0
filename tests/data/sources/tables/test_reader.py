import csv
import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.errors import NextwordError
from nextword.data.graph.layout import TripleColumns
from nextword.data.sources.tables.columns import Reading, find_columns, read_column
from nextword.data.sources.tables.delimited import delimited_table
from nextword.data.sources.tables.reader import open_table

HEADER = ["head", "relation", "tail"]
CELLS = st.text('ab ,;|"\n\té', min_size=1, max_size=6).map(lambda text: f"x{text}x")


def read(source, **reading):
    with open_table(source, 3) as table:
        return list(find_columns(table, TripleColumns(), Reading(**reading)))


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=8), st.sampled_from(",;|"))
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows([HEADER, *rows])
    text.seek(0)
    table = delimited_table("a", text, 3, phrase=False)
    assert list(find_columns(table, TripleColumns(), Reading())) == rows


def test_a_workbooks_cells_are_as_it_shows_them(tmp_path):
    rows = [["Staff"], [], HEADER, [7, "born", datetime(1990, 5, 1)], ["007", "height", 1.5]]
    path = write_workbook(tmp_path / "a.xlsx", notes=[["See over"]], hidden=rows[2:4], data=rows)
    assert read(path) == [("7", "born", "1990-05-01"), ("007", "height", "1.5")]


def test_two_sheets_are_not_chosen_between(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", old=[HEADER], new=[HEADER])
    with pytest.raises(NextwordError, match="'old', 'new'"):
        read(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_file_that_is_cut_short_is_named(tmp_path, suffix):
    path, frame = tmp_path / f"a.{suffix}", pd.DataFrame([HEADER] * 50, columns=HEADER)
    frame.to_excel(path) if suffix == "xlsx" else frame.to_parquet(path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(NextwordError, match=f"a.{suffix}' cannot be read as"):
        read(path)


def test_a_frames_numbers_and_named_index_are_text():
    frame = pd.DataFrame({"tail": [1, None], "head": ["a", "b"], "relation": "is"})
    assert read(frame.set_index("head")) == [("a", "is", "1"), ("b", "is", "")]


def test_files_that_were_joined_repeat_their_header(tmp_path):
    (tmp_path / "a.csv").write_text("\ufeffhead,relation,tail\na,b,c\n" * 2, encoding="utf-8")
    assert read(tmp_path / "a.csv") == [("a", "b", "c")] * 2


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("who,what,wom", "no column 'wom'. Its columns are: 1 'who', 2 'what', 3 'whom'"),
        ("1,2,4", "no column '4'"),
        ("1,2", "give HEAD,RELATION,TAIL"),
        ("1,1,2", "a different column"),
    ],
)
def test_a_slip_in_the_columns_is_named(tmp_path, columns, message):
    (tmp_path / "a.csv").write_text("who,what,whom\na,b,c\n")
    assert read(tmp_path / "a.csv", columns="Whom, what, who") == [("c", "b", "a")]
    with pytest.raises(NextwordError, match=message):
        read(tmp_path / "a.csv", columns=columns)


def test_one_column_by_its_name(tmp_path):
    (tmp_path / "a.csv").write_text('stars,Text\n5,"Good, and\ncheap."\n1,Bad.\n')
    with open_table(tmp_path / "a.csv", 1) as table:
        assert list(read_column(table, "text")) == ["Good, and\ncheap.", "Bad."]
