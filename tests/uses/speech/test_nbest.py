import pytest

from nextword.base.errors import NextwordError
from nextword.uses.speech.nbest import read_nbest

ROWS = [("u1", "-2.5", "a nice beach"), ("u2", "-1", ""), ("u1", "-1.5", "recognise speech")]


def table(separator, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def contents(nbest):
    return nbest.names, nbest.starts.tolist(), nbest.texts, nbest.scores.tolist()


EXPECTED = ["u1", "u2"], [0, 2], ["recognise speech", "a nice beach", ""], [-1.5, -2.5, -1]


@pytest.mark.parametrize(
    "text",
    [
        table("\t"),
        table(","),
        table(" "),
        table(";").replace(".", ","),
        "\ufeff" + table("\t", end="\r\n\r\n"),
        "Lists of 3 May\n\nutterance,score,text\n" + table(","),
        "Text\tUtterance ID\tScore\n" + table("\t", [(t, u, s) for u, s, t in ROWS]),
        table("\t", [(u, f"tensor({s}, device='cuda:0')", t) for u, s, t in ROWS]),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    (tmp_path / "lists.csv").write_text(text, newline="")
    assert contents(read_nbest(tmp_path / "lists.csv")) == EXPECTED


def test_espnets_folder(tmp_path):
    for rank, rows in {1: ROWS[1:], 2: ROWS[:1]}.items():
        (folder := tmp_path / f"{rank}best_recog").mkdir()
        (folder / "text").write_text("".join(f"{u} {t}\n" for u, _, t in sorted(rows)))
        (folder / "score").write_text("".join(f"{u} tensor({s})\n" for u, s, _ in rows))
    (tmp_path / "ref.txt").write_text("u2 yes\nu1 recognise speech\n")
    nbest = read_nbest(tmp_path)
    assert (contents(nbest), nbest.references) == (EXPECTED, ["recognise speech", "yes"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("\t") + "u3\tnan\thello\n", "line 4: expected an utterance and a finite score"),
        ("u0\t-1.2.3\thello\n" + table("\t"), "line 1"),
        (table(",") + "u3,-1,hello, world\n", "line 4: .* more than 3 cells"),
        ("u0\tn/a\thello\n" + table("\t"), "line 1"),
        ("id,score,text\nu0,,hello\n" + table(","), "line 2"),
        ("\n", "no hypotheses"),
        ("utt,cost,text\nu1,3.5,a b\nu1,4.5,a c\n", "ranks or costs"),
        ("".join(f"u{n // 2},{7.5 + n},a b\n" for n in range(20)), "ranks or costs"),
        ("utterance,score,reference\nu1,-1,a b\nu1,-2,a b\n", "does not say which columns"),
        ("id,score,text,reference\nu1,-1,a,a\nu2,-1,b,\n", "no reference for 'u2'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "lists.csv").write_text(text)
    with pytest.raises(NextwordError, match=message):
        read_nbest(tmp_path / "lists.csv")
