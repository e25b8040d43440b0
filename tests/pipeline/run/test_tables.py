from nextword.store.results import open_result
from tests.graphs import towns, write_triples
from tests.pipeline.projects import Project

PARAMS = """\
corpus: {source: text.txt, tokenized: true}
graph: {source: facts.tsv, columns: [3, 2, 1], held_out: 0}
models:
  bigram: {kind: ngram, order: 2}
  rules: {kind: rules}
rescore:
  nbest: lists.csv
  tune: lists.csv
  models: bigram
  columns: 号,分,句,真
  encoding: gbk
run: {tracking: false}
"""
LISTS = "分,号,句,真\n-1,u1,天气很号,天气很好\n-2,u1,天汽很号,天气很好\n"


def test_a_project_names_its_columns_and_holds_nothing_out(tmp_path):
    project = Project.new(tmp_path / "project", PARAMS)
    write_triples(project / "facts.tsv", [fact[::-1] for fact in towns()])
    (project / "lists.csv").write_text(LISTS, encoding="gbk")
    project.build_here()
    assert len(open_result(project / "data/models/rules").array("train")) == len(towns())
    rates = open_result(project / "data/rescorings/bigram").details
    assert (rates["wer_before"], rates["unit"]) == (1 / 4, "character")
    page = (project / "reports/index.html").read_text(encoding="utf-8")
    assert "has no test split" in page
    assert "characters are counted" in page
