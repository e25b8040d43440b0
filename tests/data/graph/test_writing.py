import csv
import json
from xml.etree import ElementTree

import pytest

from nextword.base.errors import NextwordError
from nextword.data.graph.writing import refuse_unwritable, write_table

PLAIN = ["nan", "NULL", '"quoted"', "New York", "<script>alert(1)</script> &amp;"]
NAMES = [*PLAIN, "007", "=1+1", "-x", "@x", "TRUE", "Mar 1", "1e5"]
COLUMNS = ["name", "probability"]
ROWS = [{"name": name, "probability": 0.5} for name in NAMES]


def written(path):
    write_table(ROWS, COLUMNS, path, "Names")
    return path.read_text(encoding="utf-8")


def test_tsv_is_written_literally_and_csv_as_text(tmp_path):
    assert written(tmp_path / "out.tsv").splitlines()[1:] == [f"{name}\t0.5" for name in NAMES]
    cells = [row[0] for row in csv.reader(written(tmp_path / "out.csv").splitlines()[1:])]
    assert cells == [name if name in PLAIN else "'" + name for name in NAMES]
    with pytest.raises(NextwordError, match=r"\.csv"):
        refuse_unwritable(["a\tb"], COLUMNS, tmp_path / "out.tsv")


def test_a_page_shows_names_as_text(tmp_path):
    page = written(tmp_path / "out.html")
    table = ElementTree.fromstring(page[page.index("<table>") : page.index("</html>")])
    assert [[cell.text for cell in row] for row in table] == [COLUMNS, *([n, "0.5"] for n in NAMES)]


def test_json_has_the_rows(tmp_path):
    assert json.loads(written(tmp_path / "out.json")) == ROWS
    assert [*map(json.loads, written(tmp_path / "out.jsonl").splitlines())] == ROWS


@pytest.mark.parametrize(
    ("suffix", "theirs"),
    [
        (".tsv", "name\tprobability\tmy note\n"),
        (".csv", "a,b\n"),
        (".html", "<!doctype html>\n<p>My name and probability"),
        (".json", '[\n{"name": "a"}\n]'),
        (".jsonl", '{"name": "a", "probability": 1, "checked": true}\n'),
    ],
)
def test_only_a_table_of_ours_may_be_replaced(tmp_path, suffix, theirs):
    written(path := tmp_path / f"out{suffix}")
    refuse_unwritable(NAMES, COLUMNS, path)
    path.write_text(theirs)
    with pytest.raises(NextwordError, match="name another file"):
        refuse_unwritable(NAMES, COLUMNS, path)


def test_a_suffix_must_name_a_format_that_is_written(tmp_path):
    with pytest.raises(NextwordError, match="names another format"):
        refuse_unwritable(NAMES, COLUMNS, tmp_path / "out.xlsx")
