import numpy as np
import pytest

import nextword
from nextword import NextwordError
from nextword.data.graph.database import read_database
from nextword.data.graph.stored import Graph
from tests.graphs import everything, towns, write_triples

BORN = [(f"person{p}", "born", f"{p % 28 + 1} May {1900 + p}") for p in range(39)]
BORN.append(("hermit", "born", "unknown"))
HEIGHT = [(f"person{p}", "height", f"1.{50 + p}") for p in range(40)]


def relations(tmp_path, facts, **options):
    database = read_database(write_triples(tmp_path / "facts.tsv", facts), **options)
    return database.values.relations


def test_values_are_kept_beside_the_splits_and_never_embedded(tmp_path):
    source = write_triples(tmp_path / "facts.tsv", towns() + BORN + HEIGHT)
    graph = Graph.open(nextword.build_graph(source, tmp_path / "graph"))
    assert graph.facts().names.relations == sorted({fact[1] for fact in towns()})
    assert not {fact[2] for fact in BORN + HEIGHT} & {*graph.names.entities}
    links, values = everything(read_database(tmp_path / "graph"))
    assert {fact[:3] for fact in links} == {*towns()}
    assert {fact[:3] for fact in values} == {*BORN, *HEIGHT}


def test_each_fact_has_its_line_and_each_value_its_interval(tmp_path):
    facts = towns() + BORN + HEIGHT
    database = read_database(write_triples(tmp_path / "facts.tsv", facts))
    lines = {(*fact, f"facts.tsv, line {n}") for n, fact in enumerate(facts, 1)}
    assert set.union(*everything(database)) == lines
    values = database.values
    assert values.dated.tolist() == [True, False]
    lows = dict(zip(values.texts, values.low, strict=True))
    assert lows["1 May 1900"] == pytest.approx(1900 + 4 / 12)
    assert lows["1.50"] == 1.5
    assert np.isnan(lows["unknown"])


def test_the_rule_for_values(tmp_path):
    assert relations(tmp_path, towns() + BORN + HEIGHT) == ["born", "height"]
    rooms = [(f"person{p}", "room", str(p)) for p in range(40)]
    assert relations(tmp_path, towns() + rooms) == ["room"]
    as_heads = [(str(p), "in", "town0") for p in range(20)]
    assert relations(tmp_path, towns() + rooms + as_heads) == []
    half = [(f"person{p}", "room", f"hall {p}") for p in range(30)]
    assert relations(tmp_path, towns() + rooms + half) == []
    assert relations(tmp_path, [(str(n), "above", str(100 + n)) for n in range(40)]) == []


def test_a_relation_of_dates_keeps_its_links_too(tmp_path):
    vague = [(f"person{p}", "born", "Third Age") for p in range(10)]
    source = write_triples(tmp_path / "facts.tsv", towns() + BORN[:30] + vague)
    links, values = everything(read_database(source))
    assert {fact[:3] for fact in links} == {*towns(), *vague}
    assert {fact[:3] for fact in values} == {*BORN[:30]}


def test_the_setting_overrules_the_rule_and_stays_with_its_graph(tmp_path):
    facts = towns() + BORN + HEIGHT
    assert relations(tmp_path, facts, values=[]) == []
    graph = nextword.build_graph(tmp_path / "facts.tsv", tmp_path / "graph", values=["speaks"])
    assert read_database(graph).values.relations == ["speaks"]
    assert read_database(graph, values=["born"]).values.relations == ["born"]
    with pytest.raises(NextwordError, match=r"'bron'.*born"):
        relations(tmp_path, facts, values=["bron"])
    with pytest.raises(NextwordError, match="only values"):
        nextword.build_graph(BORN, tmp_path / "graph")


def turtle(facts):
    lines = [f"x:{h} x:{r.replace(' ', '_')} x:{t} ." for h, r, t in facts]
    return "\n".join(["@prefix x: <http://x/> .", *lines, ""])


LABELS = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
x:town0 rdfs:label "Wien"@de, "Vienna"@en .
x:town1 rdfs:label "Boston" . x:town2 rdfs:label "Boston" .
x:town3 rdfs:label "Le \\"Mans\\""@fr .
x:lives_in rdfs:label "lives in" .
x:town0 x:founded "1155-01-02"^^<http://www.w3.org/2001/XMLSchema#date> .
"""


def test_labels_stand_for_addresses_which_still_find_them(tmp_path):
    (tmp_path / "facts.ttl").write_text(turtle(towns()) + LABELS)
    links, values = everything(read_database(tmp_path / "facts.ttl"))
    assert len(links) == len(towns())
    assert values == {("Vienna", "http://x/founded", "1155-01-02", "")}
    homes = {tail for _, relation, tail, _ in links if relation == "lives in"}
    assert homes >= {"Vienna", "Boston (http://x/town1)", 'Le "Mans"', "http://x/town4"}

    graph = nextword.build_graph(tmp_path / "facts.ttl", tmp_path / "graph", held_out=0)
    names = Graph.open(graph).facts().names
    assert names.entity_ids["http://x/town0"] == names.entities.index("Vienna")
    # Either side may lack the labels, as a model that was stored without them does.
    (tmp_path / "bare.ttl").write_text(turtle(towns()))
    bare, shown = (read_database(tmp_path / name) for name in ("bare.ttl", "facts.ttl"))
    for one, other in ((bare, shown), (shown, bare)):
        adopted = one.names.adopt(other.triples, other.names)
        assert sorted(adopted.tolist()) == one.triples.tolist()
