import bz2
import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import nextword
from nextword import NextwordError
from nextword.cli.main import main
from nextword.data.graph.database import read_database
from nextword.data.wiki import dump as dump_module
from nextword.data.wiki.dump import Site
from nextword.data.wiki.facts.boxes import find_boxes
from nextword.data.wiki.facts.fields import name_relations
from nextword.data.wiki.facts.items import TITLE, Items
from tests.data.wiki.dumps import dump, page
from tests.graphs import everything

FIELDS = YAML(typ="safe").load(Path(__file__).with_name("fields.yaml"))
MARKUP = re.compile(r"[\x00-\x1f\[\]{}<>|\U00100000-\U0010ffff]|''")


def box(name, /, **fields):
    return "{{" + name + "".join(f"\n| {k} = {v}" for k, v in fields.items()) + "\n}}\n"


def tails(wikitext, language="en"):
    items = Items(Site(None, language, None, None, {}), language, {})
    fields = [text for found in find_boxes(box("B", x=wikitext)) for text in found.fields.values()]
    return [tail for text in fields for tail, kind in items.of(text, "P") if kind != TITLE]


@pytest.mark.parametrize("language", FIELDS)
def test_a_field_gives_one_tail_for_each_item(language):
    assert {text: tails(text, language) for text in FIELDS[language]} == FIELDS[language]


PIECES = [*"[]{}|<>()',=*#:&\n a1", "[[", "]]", "{{", "}}", "[[Ann]]", "<br>", "<small>", "&lt;"]
PIECES += ["{{ubl|", "{{nowrap|", "{{TA|", "<ref>", "''", "<nowiki>", "</nowiki>", "\U00100000"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_wikitext_leaves_markup_in_a_tail(wikitext):
    assert not [tail for tail in tails(wikitext) if MARKUP.search(tail) or tail != tail.strip()]


def test_numbers_and_spellings_of_a_field_are_one_relation():
    uses = {"spouse": 1, "spouse2": 1, "birth_place": 5, "birthplace": 2, "birth place": 1}
    own = {"area_km2": 1, "iso639-1": 1, "m49": 1}
    assert name_relations(uses | own | {"event1date": 1, "event12date": 1}) == (
        dict.fromkeys(["spouse", "spouse2"], "spouse")
        | dict.fromkeys(["birth_place", "birthplace", "birth place"], "birth_place")
        | dict.fromkeys(["event1date", "event12date"], "eventdate")
        | {name: name for name in own}
    )


def write(tmp_path, pages, redirects=None):
    xml = [page(n, *own) for n, own in enumerate(pages.items())]
    for title, target in (redirects or {}).items():
        xml.append(page(0, title, f"#REDIRECT [[{target}]]", extra=f'<redirect title="{target}"/>'))
    (tmp_path / "wiki.xml.bz2").write_bytes(bz2.compress(dump(xml).encode()))
    return tmp_path / "wiki.xml.bz2"


def facts(tmp_path, pages, redirects=None, **options):
    nextword.facts(write(tmp_path, pages, redirects), tmp_path / "facts.tsv", **options)
    header, *rows = (tmp_path / "facts.tsv").read_text(encoding="utf-8").splitlines()
    assert header == "head\trelation\ttail\tpage\tfield\ttemplate"
    return [tuple(row.split("\t")[:3]) for row in rows]


def test_an_infobox_is_known_by_its_shape_and_use(tmp_path):
    cited = box("Kirja", tekijä="[[Orr]]", vuosi="1990")
    picture = {"image": "A.png", "caption": "By [[Orr]]", "image_size": "200"}
    picture |= {"kuva": "B.jpg", "kuvan koko": "200", "kuvateksti": "Ann ja [[Bo]]"}
    pages = {
        "Ann": box("Hahmo", name="Ann", Puoliso="[[Bo]]", **picture) + f"Ann.\n== A ==\n{cited}",
        "Bo": "{{Cleanup|date=May 2020|reason=[[Style]]|part=all}}\n{{Ship|name=Bo|a=[[Cy]]|b=}}",
        "Cy": f"Cy.<ref>{cited}</ref><!-- {box('Hahmo', puoliso='[[Di]]')} -->\n== A ==\n{cited}",
        "Di": cited + "Di.\n== Life ==\n" + box("Hahmo", puoliso2="[[Ed]]"),
        "Ed": "Ed.\n== Friends ==\n" + box("Hahmo", name="Flo", puoliso="[[Gus]]"),
        "Flo": "{{Tabs|" + box("Hahmo", osa=box("Hahmo", puoliso="[[Gus]]")) + "}}",
    }
    found = [("Ann", "puoliso", "Bo"), ("Bo", "a", "Cy")]
    found += [("Di", "puoliso", "Ed"), ("Flo", "puoliso", "Gus")]
    assert facts(tmp_path, pages) == found
    rules = {"hahmo": "<block>", "ship": "<block>", "kirja": "<infobox>"}
    assert {fact[1] for fact in facts(tmp_path, pages, templates=rules)} == {"tekijä", "vuosi"}


def test_rare_citations_in_a_lead_do_not_make_infoboxes_of_their_kin(tmp_path):
    later = "Text.\n== Sources ==\n" + box("Cite book", author="[[Orr]]", year="1990")
    pages = {f"P{n}": box(f"Cite {n}", a="[[A]]") + box(f"Karte {n}", b="[[B]]") for n in range(3)}
    pages |= {f"Q{n}": later + box("Karte late", c="[[C]]") * (n == 0) for n in range(9)}
    pages["R"] = "{{Stub}}\n== Overview ==\n" + box("Item", d="[[D]]")
    assert {fact[1] for fact in facts(tmp_path, pages)} == {*"abcd"}


def test_links_follow_redirects_that_come_later(tmp_path):
    pages = {"Ann": box("Character", kin="[[bob]], [[Robert]], [[Rob]], [[Loop]], [[Ann's cat]]")}
    redirects = {"Bob": "Robert", "Rob": "Bob", "Loop": "Pool", "Pool": "Loop", "Ann's cat": "Ann"}
    assert [fact[2] for fact in facts(tmp_path, pages, redirects)] == [
        "Robert",
        "Loop",
        "Ann's cat",
    ]


def test_among_links_a_remark_is_no_fact_but_a_name_or_a_title_is(tmp_path):
    spouses = [f"[[S{n}]]" for n in range(9)]
    spouses += ["Never married", "a cousin of [[Ann]]", "Bo Orr", "Cy (elder)"]
    pages = {f"P{n}": box("Character", spouse=text) for n, text in enumerate(spouses)}
    found = facts(tmp_path, pages | {"Cy (elder)": "Cy."})
    assert [fact[2] for fact in found[9:]] == ["Bo Orr", "Cy (elder)"]


def village(size=60):
    def fields(n):
        return {"born": f"{1800 + n}", "home": f"[[Town {n % 5}]]", "spouse2": f"[[P{n ^ 1}]]"}

    return {f"P{n}": box("Character", **fields(n)) + "Text. " * 20 for n in range(size)}


def test_threads_batches_and_the_limit_change_no_fact(tmp_path, monkeypatch):
    whole = facts(tmp_path, village(), threads=1)
    monkeypatch.setattr(dump_module, "BATCH_BYTES", 2000)
    assert facts(tmp_path, village(), threads=2) == whole
    assert facts(tmp_path, village(), threads=1, max_articles=7) == whole[:21]


def test_a_dump_its_folder_and_its_table_give_one_graph(tmp_path, capsys):
    (folder := tmp_path / "dump").mkdir()
    source, table = write(folder, village()), tmp_path / "facts.tsv"
    assert main(["facts", str(source), "-o", str(table), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["facts"] == 180
    graphs = [
        nextword.build_graph(own, tmp_path / f"graph{n}")
        for n, own in enumerate((source, folder, table))
    ]
    assert len({(graph / "nextword.sfv").read_bytes() for graph in graphs}) == 1
    links, values = everything(read_database(graphs[0]))
    assert ("P2", "spouse", "P3", "page P2, field spouse2") in links
    assert ("P2", "born", "1802", "page P2, field born") in values


def test_a_dump_with_too_little_says_so_and_no_file_is_lost(tmp_path):
    facts(tmp_path, village(2))
    before = (tmp_path / "facts.tsv").read_bytes()
    with pytest.raises(NextwordError, match="too few facts"):
        nextword.build_graph(tmp_path / "wiki.xml.bz2", tmp_path / "graph")
    with pytest.raises(NextwordError, match="no infoboxes"):
        facts(tmp_path, {"Ann": "Ann is [[here]].{{cn|date=May 2020}}"})
    assert (tmp_path / "facts.tsv").read_bytes() == before
    (tmp_path / "facts.tsv").write_text("head\trelation\ttail\nmy\town\tfact\n")
    with pytest.raises(NextwordError, match="exists"):
        facts(tmp_path, village(2))
