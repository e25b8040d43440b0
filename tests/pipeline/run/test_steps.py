"""The steps beyond a corpus and its models: facts, decoding, going on and distilling."""

import json

import numpy as np
import pytest

import nextword
from nextword.store.results import open_result
from tests.data.wiki.dumps import dump, page
from tests.pipeline.projects import Project, text

PARAMS = """\
corpus: {source: text.txt, tokenized: true}
corpora: {later: {source: later.txt, tokenized: true, vocab: net}}
graphs: {village: {source: village.xml}}
models:
  net: {kind: lbl, dim: 8, max_epochs: 1}
  adapted: {kind: lbl, from: net, corpus: later, max_epochs: 1}
  student: {kind: distill, from: net, order: 2, tokens: 2000}
  rules: {kind: rules}
decode: {emissions: frames, models: student, beam: 8}
run: {tracking: false}
"""
LABELS = ["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz"]


def write_frames(folder):
    """The recogniser hears "the old cat" with a slight preference for "cot"."""
    folder.mkdir()
    frames = np.zeros((11, len(LABELS)), np.float32)
    frames[np.arange(11), [LABELS.index(letter) for letter in "the|old|cat"]] = 12
    frames[9, LABELS.index("o")] = 12.2
    np.save(folder / "one.npy", frames)
    (folder / "labels.json").write_text(json.dumps(LABELS))
    (folder / "ref.txt").write_text("one the old cat\n")


def infobox(n):
    return f"{{{{Character\n|born={1800 + n}\n|home=[[Town {n % 5}]]\n|spouse=[[P{n ^ 1}]]\n}}}}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.new(tmp_path_factory.mktemp("steps") / "project", PARAMS)
    (project / "later.txt").write_text(text(seed=1).replace("cat", "dog"))
    people = [page(n + 1, f"P{n}", f"{infobox(n)}\nA villager.") for n in range(200)]
    (project / "village.xml").write_text(dump(people))
    write_frames(project / "frames")
    project.build_here()
    return project


def test_a_dump_gives_the_graph_that_the_command_does(built, tmp_path):
    graph = nextword.build_graph(built / "village.xml", tmp_path / "graph")
    assert (
        open_result(graph).read("train.npy")
        == (built / "data/graphs/village/train.npy").read_bytes()
    )
    assert 0 < built.metrics["rules"]["mrr"] <= 1


def test_a_network_that_goes_on_is_scored_beside_the_one_it_came_from(built):
    assert built.metrics["adapted"]["perplexity"] < built.metrics["net"]["perplexity_on_later"]


def test_a_distilled_model_decodes_and_its_row_has_the_error_rates(built):
    row = built.metrics["student"]
    assert (row["wer_greedy"], row["wer"]) == (pytest.approx(1 / 3), 0)
    assert (built / "data/decodings/student/transcripts.txt").read_text().split()[-1] == "cat"
