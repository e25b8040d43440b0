import csv
import gzip

import pytest

from nextword.base.errors import NextwordError
from nextword.data.graph.reading import read_triples
from nextword.data.graph.writing import refuse_unwritable, write_table

FACTS = [("Ann", "born in", "New York"), ("Bo", "knows", "Ann"), ("Zoë", "knows", "Bo")]
ODD = ["nan", "NULL", "007", '"quoted"', "New York", "=1+1"]


def read(tmp_path, content, name="facts.txt", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    names, triples = read_triples(path, **options)
    return [names.spell(triple) for triple in triples]


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize(
    "form",
    [
        lambda s: lines(FACTS, s),
        lambda s: "\ufeff" + lines(FACTS, s, "\r\n"),
        lambda s: lines(FACTS, s, "\r").rstrip(),
        lambda s: "\n" + lines(FACTS, s, f"\n{s}{s}\n \n"),
        lambda s: lines([("Subject", "Predicate", "Object"), *FACTS], s),
        lambda s: lines([("tail_id", "head_id", "relation")] + [(t, h, r) for h, r, t in FACTS], s),
        lambda s: lines([("head", "relation", "tail", "note")] + [(*f, "seen") for f in FACTS], s),
        lambda s: lines([("", *fact, "") for fact in FACTS], s),
        lambda s: gzip.compress(lines(FACTS, s).encode()),
    ],
)
def test_every_usual_form_gives_the_same_triples(tmp_path, separator, form):
    assert read(tmp_path, form(separator)) == FACTS


def test_an_unusual_header_needs_the_flag(tmp_path):
    text = lines([("wer", "was", "wen"), *FACTS])
    assert read(tmp_path, text, header=True) == FACTS
    assert len(read(tmp_path, text)) == 4
    assert read(tmp_path, "s,p,o\n", header=False) == [("s", "p", "o")]


def test_names_are_opaque(tmp_path):
    facts = [(name, "is", name) for name in ODD]
    assert read(tmp_path, lines(facts, "\t")) == facts
    quoted = [['"' + cell.replace('"', '""') + '"' for cell in fact] for fact in facts]
    assert read(tmp_path, lines(quoted)) == facts
    assert read(tmp_path, '"a,b";"c;d";"e\nf"\nx;y;z\n')[0] == ("a,b", "c;d", "e\nf")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("My facts\n" + lines(FACTS), 1),
        ("My facts,,\nhead,relation,tail\n" + lines(FACTS), 1),
        ("Facts,of,2024\nhead,relation,tail\n" + lines(FACTS), 2),
        (lines(FACTS) + "\na,b\n", 5),
        (lines(FACTS) + "a,b,c,d\n", 4),
        (lines(FACTS, "\t") + "a\t\tc\n", 4),
        (lines(FACTS) + '"a,b,c\n', 4),
        ("<a> <b> <c> .\n<a> <b> .\n", 2),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, text, line):
    with pytest.raises(NextwordError, match=f"line {line}:"):
        read(tmp_path, text)


def test_ntriples(tmp_path):
    text = (
        "# people\n<http://x/caf\\u00E9> <http://x/p> _:b1 .\n\n"
        '_:b1\t<http://x/name>\t"Ann, \\"A.\\" <a>"@en . # a note\n'
        '_:b1 <http://x/age> "7"^^<http://x/int>.\n'
    )
    assert read(tmp_path, text) == [
        ("http://x/café", "http://x/p", "_:b1"),
        ("_:b1", "http://x/name", '"Ann, \\"A.\\" <a>"@en'),
        ("_:b1", "http://x/age", '"7"^^<http://x/int>'),
    ]


def test_tsv_is_written_literally_and_csv_as_text(tmp_path):
    names = [*ODD, "-x", "@x", "TRUE", "Mar 1", "1e5"]
    rows = [{"name": name} for name in names]
    write_table(rows, ["name"], tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().splitlines()[1:] == names
    write_table(rows, ["name"], tmp_path / "out.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "out.csv").read_text().splitlines()[1:])]
    plain = {"nan", "NULL", '"quoted"', "New York"}
    assert cells == [name if name in plain else "'" + name for name in names]
    with pytest.raises(NextwordError, match=r"\.csv"):
        refuse_unwritable(["a\tb"], tmp_path / "out.tsv")


def test_what_may_be_a_slip_is_read_literally_and_reported(tmp_path, caplog):
    facts = [("wer", "was", "wen"), *FACTS * 7, ("Bo ", "knows", "Ann")]
    assert read(tmp_path, lines(facts, "\t")) == facts
    assert "--header" in caplog.text
    assert "'Bo ' and 'Bo'" in caplog.text
