"""One graph, as other tools export it."""

import pandas as pd
import pytest

import nextword
from nextword.data.graph.build import Settings, build_graph
from nextword.data.graph.stored import NEGATIVES, SPLITS, Graph
from tests.graphs import random_facts, spelt, write_triples

GRAPH = random_facts(0, entities=60, relations=3, triples=490)
FACTS = [GRAPH.names.spell(triple) for triple in GRAPH.train]
IRI = "http://example.org/"


def export(folder, header, row):
    """`row` has a place for the head, relation and tail, the row's number, and one of two sorts."""
    rows = (
        row.format(h=h, r=r, t=t, n=n, sort="AB"[n % 2]) + "\n" for n, (h, r, t) in enumerate(FACTS)
    )
    (folder / "export").write_text(header + "\n" * bool(header) + "".join(rows))
    return folder / "export"


def facts_of(graph):
    found = (fact for split in SPLITS for fact in spelt(graph, split))
    return {tuple(name.rpartition("/")[2] for name in fact) for fact in found}


@pytest.mark.parametrize(
    ("header", "row", "said"),
    [
        ("head_type,head,relation,tail_type,tail", "{sort},{h},{r},disease,{t}", "head = 'head'"),
        ("source_type,source,relation,target_type,target", "{sort},{h},{r},A,{t}", "= 'target'"),
        ("Source,Target,Type,Label", "{h},{t},Directed,{r}", "relation = 'Label'"),
        (":START_ID,:END_ID,:TYPE", "{h},{t},{r}", "relation = ':TYPE'"),
        ("id\tnode1\tlabel\tnode2", "x{n}\t{h}\t{r}\t{t}", "relation = 'label'"),
        ("sep=;\nExport of 3 March\n\nSubject;Predicate;Object", "{h};{r};{t}", "= 'Subject'"),
        ("source\tmetaedge\ttarget", "{h}\t{r}\t{t}", "relation = 'metaedge'"),
        ("| head | relation | tail |\n|:---|---|---:|", "| {h} | {r} | {t} |", ""),
        (f"@prefix ex: <{IRI}> .", "ex:{h} ex:{r} ex:{t} .", ""),
        ("", f"<{IRI}{{h}}> <{IRI}{{r}}> <{IRI}{{t}}> <{IRI}g> .", ""),
    ],
    ids=[
        *("head-type", "source-type", "gephi", "neo4j", "kgtk", "titled", "hetionet", "markdown"),
        *("turtle", "quads"),
    ],
)
def test_usual_names_give_the_graph_and_are_said(tmp_path, caplog, header, row, said):
    graph = build_graph(export(tmp_path, header, row), tmp_path / "graph", Settings())
    assert facts_of(graph) == set(FACTS)
    assert said in caplog.text if said else not caplog.text


@pytest.mark.parametrize(
    ("header", "row", "columns", "shown"),
    [
        ("", "{h}\t{t}\t{r}", "1,3,2", "--columns 1,3,2"),
        ("", "{r}\t{h}\t{t}", "2,1,3", "--columns 2,1,3"),
        ("", "{n}\t{h}\t{r}\t{t}", "2,3,4", "1 '0', 2 'e0'"),
        ("", '/a/[{r},{h},{t}]\t/r/{r}\t/c/en/{h}\t/c/en/{t}\t{{"weight": 1.0}}', "3,2,4", "5 '"),
        (
            "relation,display_relation,x_id,x_name,y_id,y_name",
            "{r},{r} of,{n},{h},{n},{t}",
            "x_name,relation,y_name",
            "4 'x_name'",
        ),
        (
            "item,itemLabel,prop,value,valueLabel",
            IRI + "Q{h},{h},{r}," + IRI + "Q{t},{t}",
            "itemLabel,prop,5",
            "2 'itemLabel'",
        ),
        ("head_id,head_name,relation,tail_id,tail_name", "{n},{h},{r},{n},{t}", "2,3,5", "head_id"),
    ],
    ids=["h-t-r", "r-h-t", "pandas", "conceptnet", "primekg", "wikidata", "two-readings"],
)
def test_other_tables_show_the_way_on(tmp_path, cli, header, row, columns, shown):
    command = "graph", export(tmp_path, header, row), "-o", tmp_path / "graph"
    message = cli(*command, fails=True)
    assert "--columns" in message
    assert shown in message
    cli(*command, "--columns", columns)
    assert facts_of(Graph.open(tmp_path / "graph")) == set(FACTS)


@pytest.mark.parametrize("header", [[], [("head", "relation", "tail", "label")]])
@pytest.mark.parametrize(
    "labels", [("-1", "1"), ("0", "1"), ("False", "TRUE"), ("0.0e+00", "1.00"), ("neg", "pos")]
)
def test_rows_labelled_false_are_no_facts(tmp_path, header, labels):
    rows = [(*fact, labels[n % 2]) for n, fact in enumerate(FACTS)]
    source = write_triples(tmp_path / "facts.tsv", header + rows)
    graph = build_graph(source, tmp_path / "graph", Settings())
    assert facts_of(graph) == set(FACTS[1::2])
    assert set.union(*(spelt(graph, name) for name in NEGATIVES)) == set(FACTS[::2])


def test_rows_marked_as_negated_are_no_facts(tmp_path):
    rows = [(*fact, ["True", "", "False"][n % 3]) for n, fact in enumerate(FACTS)]
    source = write_triples(
        tmp_path / "edges.tsv", [("subject", "predicate", "object", "negated"), *rows]
    )
    assert facts_of(build_graph(source, tmp_path / "graph", Settings())) == {*FACTS} - {*FACTS[::3]}


def test_two_labels_that_are_not_understood_are_not_passed_over(tmp_path, cli):
    source = export(tmp_path, "head,relation,tail,label", "{h},{r},{t},{sort}")
    command = "graph", source, "-o", tmp_path / "graph"
    assert "line 2: the label 'A' does not say true or false" in cli(*command, fails=True)
    cli(*command, "--columns", "1,2,3,-")
    assert facts_of(Graph.open(tmp_path / "graph")) == set(FACTS)


@pytest.mark.parametrize("row", ["({h}, {r}, {t})", "['{h}', '{r}', '{t}'],", "<{h}; {r}; {t}>"])
def test_brackets_around_a_triple_do_not_become_part_of_its_names(tmp_path, cli, row):
    source = export(tmp_path, "", row)
    assert "line 1: each triple stands in brackets" in cli(
        "graph", source, "-o", tmp_path / "graph", fails=True
    )


def test_a_name_may_have_brackets_of_its_own(tmp_path):
    source = export(tmp_path, "", "(a)/{h},{r},{t} (b)")
    graph = build_graph(source, tmp_path / "graph", Settings())
    assert facts_of(graph) == {(head, link, f"{tail} (b)") for head, link, tail in FACTS}


def test_given_splits_may_be_labelled(tmp_path):
    rows = [(*fact, str(n % 2 * 2 - 1)) for n, fact in enumerate(FACTS)]
    for name, own in {"train": FACTS[80:], "dev": rows[:40], "test": rows[40:80]}.items():
        write_triples(tmp_path / "source" / f"{name}.tsv", own)
    graph = build_graph(tmp_path / "source", tmp_path / "graph", Settings())
    expected = FACTS[80:], FACTS[1:40:2], FACTS[41:80:2], FACTS[:40:2], FACTS[40:80:2]
    assert [spelt(graph, name) for name in SPLITS + NEGATIVES] == [*map(set, expected)]


@pytest.mark.parametrize("form", ["frame", "parquet", "xlsx"])
def test_a_frame_is_read_by_its_names_as_its_files_are(tmp_path, form):
    frame = pd.DataFrame(FACTS, columns=["subject", "predicate", "object"])
    source = frame = frame.assign(year=2020)[["year", "object", "subject", "predicate"]]
    if form == "parquet":
        frame.to_parquet(source := tmp_path / "facts.parquet")
    elif form == "xlsx":
        frame.to_excel(source := tmp_path / "facts.xlsx", startrow=2, startcol=1)
    assert facts_of(Graph.open(nextword.build_graph(source, tmp_path / "graph"))) == set(FACTS)
