import gzip
import unicodedata

import pytest

from nextword.base.errors import NextwordError
from nextword.data.graph.reading import read_triples
from nextword.data.sources.tables.columns import Reading

FACTS = [("Ann", "born in", "New York"), ("Bo", "knows", "Ann"), ("Zoë", "knows", "Bo")]
ODD = ["nan", "NULL", "007", '"quoted"', "New York", "=1+1"]


def read(tmp_path, content, name="facts.txt", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    names, triples, _ = read_triples(path, Reading(**options))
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
        lambda s: f"My facts{s}{s}\n" + lines([("head", "relation", "tail"), *FACTS], s),
        lambda s: f"sep={s}\nMy facts\n\n" + lines(FACTS, s),
        lambda s: lines([("head", "relation", "tail"), *FACTS], s, "\r\n").encode("utf-16"),
        lambda s: lines(FACTS, s, "\r\n").encode("cp1252"),
        lambda s: unicodedata.normalize("NFD", lines(FACTS, s)),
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


def test_turtle_equals_its_ntriples_however_a_literal_is_escaped(tmp_path):
    turtle = '''@prefix x: <http://x/> .
x:a a x:Town ; x:size 7 ; x:name "caf\\u00E9", """two
lines""" .
'''
    plain = """<http://x/a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://x/Town> .
<http://x/a> <http://x/size> "7"^^<http://www.w3.org/2001/XMLSchema#integer> .
<http://x/a> <http://x/name> "café"^^<http://www.w3.org/2001/XMLSchema#string> .
<http://x/a> <http://x/name> "two\\u000Alines" .
"""
    found = read(tmp_path, turtle)
    assert found == read(tmp_path, plain, "facts.nt")
    assert [tail for _, _, tail in found[2:]] == ['"café"', '"two\\nlines"']


def test_a_node_without_a_label_has_the_same_name_each_time(tmp_path):
    text = "@prefix x: <http://x/> .\nx:a x:p [ x:q x:b ], [ x:q x:c ] .\n"
    found = read(tmp_path, text, "facts.ttl")
    assert found == read(tmp_path, text, "facts.ttl")
    assert len({head for head, relation, _ in found if relation == "http://x/q"}) == 2


def test_spellings_of_one_name_are_one_entity(tmp_path):
    facts = [("Zoe\u0308", "knows", "Bo "), ("Bo", "knows", "Zoë")]
    assert read(tmp_path, lines(facts, "\t")) == [("Zoë", "knows", "Bo"), ("Bo", "knows", "Zoë")]


def test_a_first_row_that_may_be_a_header_is_not_guessed_at(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_text(lines([("wer", "was", "wen"), *FACTS * 7]), encoding="utf-8")
    with pytest.raises(NextwordError, match=r"line 1: .*--header.*--no-header"):
        read_triples(path, whole=True)
    sizes = [len(read_triples(path, Reading(header=h), whole=True)[1]) for h in (True, False)]
    assert sizes == [21, 22]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('<?xml version="1.0"?>\n<rdf:RDF xmlns:rdf="x">\n', "RDF/XML"),
        ('[{"head": "a", "relation": "b", "tail": "c"}]', "JSON"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ".xls"),
        (b"SQLite format 3\0", "SQLite"),
    ],
)
def test_another_format_is_refused_by_its_name(tmp_path, content, name):
    with pytest.raises(NextwordError, match=name):
        read(tmp_path, content)
