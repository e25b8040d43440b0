import codecs
import io
import lzma
import zipfile

import pytest
from ged4py import GedcomReader

from nextword import NextwordError
from nextword.data.graph.database import read_database
from nextword.data.graph.formats.gedcom_dates import gedcom_date
from tests.graphs import everything

TREE = """0 HEAD
1 CHAR UTF-8
0 @I1@ INDI
1 NAME René  /Müller/
1 SEX M
1 BIRT
2 DATE ABT 1500
2 PLAC Köln,,Germany
1 NOTE A long
2 CONC  note
0 @I2@ INDI
1 NAME
2 GIVN Anna
1 DEAT
2 DATE BEF 1566
0 @I3@ INDI
1 NAME Hans /Müller/
1 BIRT
2 DATE spring
1 FAMC @F1@
0 @I4@ INDI
1 FAMC @F1@
2 PEDI adopted
0 @F1@ FAM
1 HUSB @I1@
1 WIFE @I2@
1 CHIL @I4@
1 MARR
2 DATE 3 JUN 1525
0 TRLR
"""
RENE, ANNA, HANS = "René Müller (I1)", "Anna (I2)", "Hans Müller (I3)"
LINKS = {
    (RENE, "sex", "male", "record I1"),
    (RENE, "birthplace", "Köln, Germany", "record I1"),
    (RENE, "spouse", ANNA, "record F1"),
    (ANNA, "spouse", RENE, "record F1"),
    (HANS, "father", RENE, "record F1"),
    (HANS, "mother", ANNA, "record F1"),
    ("? (I4)", "adoptive father", RENE, "record F1"),
    ("? (I4)", "adoptive mother", ANNA, "record F1"),
}
VALUES = {
    (RENE, "born", "about 1500", "record I1"),
    (ANNA, "died", "before 1566", "record I2"),
    (HANS, "born", "spring", "record I3"),
    (RENE, "married", "1525-06-03", "record F1"),
    (ANNA, "married", "1525-06-03", "record F1"),
}


def declaring(name):
    return TREE.replace("UTF-8", name)


def ansel(text):
    """An accent comes before its letter."""
    accents = {"é": "\xe2e", "ü": "\xe8u", "ö": "\xe8o"}
    return text.translate(str.maketrans(accents)).encode("latin-1")


SAVED = {
    "utf-8": TREE.encode(),
    "bom and crlf": codecs.BOM_UTF8 + TREE.replace("\n", "\r\n").encode(),
    "old mac": declaring("MACINTOSH").replace("\n", "\r").encode("mac-roman"),
    "ansel": ansel(declaring("ANSEL")),
    "ansi": declaring("ANSI").encode("cp1252"),
    "utf-16": declaring("UNICODE").encode("utf-16"),
    "utf-16 without a mark": declaring("UNICODE").encode("utf-16-be"),
    "saved again by an editor": declaring("ANSEL").encode(),
    "spaced out": TREE.replace("\n2", "\n\n  2").replace("A long", "A\nlong").encode(),
    "cut in mid-letter": TREE.encode().replace("né".encode(), b"n\xc3\n2 CONC \xa9"),
    "compressed": lzma.compress(TREE.encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_tree_gives_the_same_facts_however_it_was_saved(tmp_path, how):
    (tmp_path / "tree").write_bytes(SAVED[how])
    assert everything(read_database(tmp_path / "tree")) == (LINKS, VALUES)


def test_a_tree_is_found_among_its_pictures(tmp_path):
    with zipfile.ZipFile(tmp_path / "tree.gdz", "w") as bundle:
        bundle.writestr("gedcom.ged", TREE)
        bundle.writestr("anna.jpg", b"\xff\xd8\xff")
    assert everything(read_database(tmp_path / "tree.gdz")) == (LINKS, VALUES)


def test_dates():
    dates = {
        " 5 aug 1901": "1901-08-05",
        "EST MAR 1500": "about 1500-03",
        "AFT 1066": "after 1066",
        "BET 1500 AND 1510": "1500 to 1510",
        "FROM 1500": "after 1500",
        "INT 1500 (at Easter)": "1500",
        "1 FEB 1699/00": "1700-02-01",
        "1056/1060": "1056 to 1060",
        "15 MAR 44 B.C.": "0044-03-15 BC",
        "JULIAN 44 BCE": "44 BC",
        "@#DFRENCH R@ 18 BRUM 8": "1799-11-09",
        "@#DHEBREW@ 5 IYR 5708": "1948-05-14",
        "HEBREW 1 TSH 5784": "2023-09-16",
        "Abt. 12 January 1850": "about 1850-01-12",
        "10 JAN": "10 JAN",
    }
    assert {text: gedcom_date(text.strip()) for text in dates} == dates


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TREE.removesuffix("0 TRLR\n").encode(), "cut short"),
        (TREE.replace("1 SEX M", "SEX M").encode(), "line 5: 'SEX M'"),
        (TREE.replace("2 PEDI", "4 PEDI").encode(), "4 PEDI"),
        (TREE.replace("0 @I2@", "0 @I1@").encode(), "two records @I1@"),
        (TREE.encode("cp1252"), "not UTF-8.*--encoding"),
    ],
)
def test_a_damaged_tree_is_refused_with_its_fault(tmp_path, content, message):
    (tmp_path / "tree.ged").write_bytes(content)
    with pytest.raises(NextwordError, match=message):
        read_database(tmp_path / "tree.ged")


def test_a_pointer_to_nobody_is_reported(tmp_path, caplog):
    (tmp_path / "tree.ged").write_bytes(TREE.replace("CHIL @I4@", "CHIL @I9@").encode())
    assert everything(read_database(tmp_path / "tree.ged"))[0] == LINKS
    assert "@I9@" in caplog.text


def test_a_real_tree_has_the_parents_that_the_librarys_own_model_finds(public_data):
    path = public_data / "facts/royal92.ged.xz"
    with GedcomReader(io.BytesIO(lzma.decompress(path.read_bytes()))) as reader:
        theirs = {
            (person.xref_id, role, parent.xref_id)
            for person in reader.records0("INDI")
            for role, parent in (("father", person.father), ("mother", person.mother))
            if parent
        }
    ours = {
        tuple(f"@{name.rpartition('(')[2][:-1]}@" if "(" in name else name for name in fact[:3])
        for fact in everything(read_database(path))[0]
        if fact[1] in ("father", "mother")
    }
    assert ours == theirs
