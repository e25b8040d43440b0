"""The commands, as a user runs them."""

import json

import pytest

import nextword
from tests.graphs import towns, write_triples

QUICK = ("--threads", 1)


def test_many_splits_give_the_mean_of_the_single_ones(tmp_path, cli):
    def mrr(name, *settings):
        graph, model = tmp_path / name, tmp_path / f"{name}-model"
        cli("graph", "family-trees", "-o", graph, *settings)
        cli("train", "complex", graph, "-o", model, "--set", "max_epochs=3", "--threads", 1)
        return json.loads(cli("evaluate", model, graph, "--json"))

    singles = [mrr(str(seed), "--set", f"seed={seed}")["mrr"] for seed in range(3)]
    many = mrr("many", "--set", "splits=3")
    assert (many["splits"], many["triples"]) == (3, 12)
    assert many["mrr_low"] < many["mrr"] == pytest.approx(sum(singles) / 3)
    assert "trained on 1" in cli("evaluate", tmp_path / "0-model", tmp_path / "many", fails=True)
    message = cli("evaluate", tmp_path / "0-model", tmp_path / "0", "--split", "valid", fails=True)
    assert "no valid split" in message


def test_complete_through_a_judge_of_a_mixture_over_many_splits(tmp_path, cli):
    graph, rules, mix, judge = (tmp_path / name for name in ("graph", "rules", "mix", "judge"))
    cli("graph", "family-trees", "-o", graph, "--set", "splits=2")
    cli("train", "rules", graph, "-o", rules)
    cli("mix", rules, rules, "--graph", graph, "-o", mix)
    cli("train", "plausibility", graph, "-o", judge, "--from", mix, "--threads", 1)
    assert json.loads(cli("evaluate", judge, graph, "--json"))["mrr"] > 0.9

    (best,) = json.loads(cli("complete", judge, "James", "wife", "-k", 1, "--json"))
    assert best["reason"].startswith("James's wife is Victoria, because ")
    rows = json.loads(cli("complete", mix, "James", "father", "--heads", "-k", 2, "--json"))
    assert {row["head"] for row in rows} == {"Colin", "Charlotte"}
    rows = json.loads(cli("complete", mix, "James", "wife", "--new", "-k", 30, "--json"))
    assert (len(rows), any(row["known"] for row in rows)) == (23, False)
    assert "did you mean 'James'" in cli("complete", mix, "james", "wife", fails=True)


def test_a_replacement_is_of_the_right_sort_and_never_another_error(tmp_path):
    planted = [("person3", "speaks", "language0"), ("person9", "lives in", "country2")]
    table = nextword.audit(towns() + planted, threads=1)
    offered = {
        (row.head, row.relation, row.tail): (row.likelier_head, row.relation, row.likelier_tail)
        for row in table.dropna().itertuples()
    }
    assert offered[planted[0]] == ("person3", "speaks", "language3")
    assert offered[planted[1]] == ("person9", "lives in", "town1")
    assert set(planted).isdisjoint(offered.values())
    assert all(head != tail for head, _, tail in offered.values())


def test_audit_finds_wrong_triples_and_their_replacements(tmp_path, cli):
    wrong = {
        ("person3", "speaks", "language3"): ("person3", "speaks", "language0"),
        ("person9", "citizen of", "country1"): ("person9", "citizen of", "country2"),
    }
    source = write_triples(tmp_path / "facts.tsv", [wrong.get(fact, fact) for fact in towns()])
    cli("audit", source, "-o", tmp_path / "suspects.tsv", *QUICK)
    header, *rows = (s.split("\t") for s in (tmp_path / "suspects.tsv").read_text().splitlines())
    assert (header[:3], len(rows)) == (["head", "relation", "tail"], len(towns()))
    assert {(row[4], row[1], row[5]): tuple(row[:3]) for row in rows[:2]} == wrong
    assert sorted(rows, key=lambda row: float(row[3])) == rows


def test_audit_writes_a_page_from_the_columns_and_encoding_that_are_named(tmp_path, cli):
    rows = [f"{n};{tail};{head}ж;{link}\n" for n, (head, link, tail) in enumerate(towns(8))]
    (source := tmp_path / "facts.csv").write_text("".join(rows), encoding="cp1251")
    options = "--columns", "3,4,2", "--encoding", "cp1251", "--set", "folds=2", *QUICK
    cli("audit", source, "-o", tmp_path / "suspects.html", *options)
    page = (tmp_path / "suspects.html").read_text(encoding="utf-8")
    assert "<tr><td>person3ж</td><td>speaks</td><td>language3</td>" in page


def test_a_name_is_found_in_either_normal_form(tmp_path):
    facts = [(head.replace("person0", "Zoe\u0308"), *rest) for head, *rest in towns()]
    graph = nextword.build_graph(facts, tmp_path / "graph", held_out=0)
    model = nextword.train("rules", graph, tmp_path / "model")
    for name in ("Zo\u00eb", "Zoe\u0308"):
        assert model.complete(name, "speaks")["tail"][0] == "language0"
        assert model.score([(name, "speaks", "language0")]).probability[0] > 0.5


def test_audit_refuses_to_replace_its_input_or_to_judge_a_handful(tmp_path, cli):
    source = write_triples(tmp_path / "facts.tsv", towns()[:5])
    assert "would replace the input" in cli("audit", source, "-o", source, fails=True)
    assert "too few" in cli("audit", source, "-o", tmp_path / "out.tsv", fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["facts.tsv"]
