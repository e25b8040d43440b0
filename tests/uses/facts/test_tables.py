"""What a person writes into a table survives the next run, in each format."""

import shutil

import openpyxl
import pytest

from nextword.base.errors import NextwordError
from nextword.uses.facts.tables.output import Output
from nextword.verbs.triples.audit import AUDIT_COLUMNS, SUGGEST_COLUMNS
from tests.graphs import towns, write_triples

NAMES = ["=1+1", "007", "1941-05-24", '"a", b', "<img src=x onerror=alert(1)></td>", "Ёж"]
ROWS = [
    dict.fromkeys(AUDIT_COLUMNS)
    | {"head": name, "relation": f"r{n % 2}", "tail": name, "probability": n / 8, "reason": name}
    | {"check": "cycle"}
    for n, name in enumerate(NAMES)
]


def rerun(path, rows, columns=AUDIT_COLUMNS):
    with Output(path, columns).written("Facts", []) as table:
        table.rows = rows
    return {fact[0]: mark.wrong for fact, mark in table.kept.marks().items()}


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx", ".html", ".json", ".jsonl"])
def test_marks_outlast_runs_that_lack_their_rows(tmp_path, suffix):
    path, expected = tmp_path / f"out{suffix}", {name: n < 3 for n, name in enumerate(NAMES)}
    rerun(path, [row | {"mark": "Wrong " if expected[row["head"]] else "1"} for row in ROWS])
    assert rerun(path, []) == expected
    first = path.read_bytes()
    assert rerun(path, []) == expected
    assert path.read_bytes() == first
    with pytest.raises(NextwordError, match="name another file"):
        rerun(path, [], SUGGEST_COLUMNS)


def test_marks_are_read_below_a_title_and_however_their_check_is_typed(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("Checked by Ann\n\nHead,Relation,Tail,Check,Mark\nBo,wife,Cy,Cycle ,wrong\n")
    table = Output(None, AUDIT_COLUMNS)
    table.add_marks(path)
    assert table.kept.marks() == {("Bo", "wife", "Cy"): (True, "cycle", None)}


def test_a_sheet_keeps_text_as_text_and_a_column_of_notes(tmp_path):
    rerun(path := tmp_path / "out.xlsx", ROWS)
    sheet = (book := openpyxl.load_workbook(path)).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"][1:]] == [(n, "s") for n in NAMES]
    sheet["M1"], sheet["M3"] = "my note", "ask Ann"
    book.save(path)
    rerun(path, ROWS[::-1])
    book = openpyxl.load_workbook(path)
    assert {row[0]: row[-1] for row in book.active.values if row[-1]} == {
        "head": "my note",
        NAMES[1]: "ask Ann",
    }
    book.create_sheet("mine")
    book.save(path)
    with pytest.raises(NextwordError, match="sheets of yours"):
        rerun(path, ROWS)


def test_the_command_moves_a_marked_row_to_the_end(tmp_path, cli):
    source, out = write_triples(tmp_path / "facts.tsv", towns()), tmp_path / "suspects.tsv"
    cli("audit", source, "-o", out, "--threads", 1)
    header, first, *rest = out.read_text().splitlines()
    assert "facts.tsv, line " in first
    out.write_text("\r\n".join([header, first + "right", *rest]), encoding="utf-16")
    cli("audit", source, "-o", out, "-k", 3, "--threads", 1)
    assert out.read_text().splitlines()[4:] == [first + "right"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_sorts_filters_and_saves_marks(tmp_path):
    from playwright.sync_api import sync_playwright

    rerun(path := tmp_path / "out.html", ROWS)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for name in ("console", "pageerror", "dialog"):
            page.on(name, lambda event: events.append(event))
        page.goto(path.as_uri())
        heads = page.locator("li .head")
        assert heads.all_inner_texts() == NAMES
        page.get_by_role("button", name="probability").dblclick()
        page.get_by_label("Filter by relation").select_option("r0")
        assert heads.all_inner_texts() == NAMES[::2][::-1]
        page.get_by_label("Search").fill("IMG")
        page.get_by_role("button", name="wrong").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Save marks").click()
        download.value.save_as(path)
        page.reload()
        assert page.locator('[aria-pressed="true"]').all_inner_texts() == ["wrong"]
        assert not events
    assert rerun(path, ROWS) == {NAMES[4]: True}
