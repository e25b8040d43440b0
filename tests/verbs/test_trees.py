import json

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.neural.trees.mean_predictions import mean_predictions
from nextword.neural.trees.tree import Tree
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import evaluate
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree
from tests.corpora import DAYS, story, write_corpus
from tests.neural.trees.shapes import SHAPES, codes
from tests.steps import distribution_after, predict_after

CPU = Runtime(threads=1, device="cpu")
SMALL = {"dim": 8, "context": 3}


@pytest.fixture(scope="module")
def first_model(tiny_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    tree = build_tree("random", tiny_corpus, folder / "tree")
    return train("hlbl", tiny_corpus, folder / "model", SMALL | {"max_epochs": 6}, CPU, tree.path)


def test_the_papers_loop_groups_like_words_and_lowers_perplexity(
    tiny_corpus, first_model, tmp_path, cli
):
    arguments = tiny_corpus, "--from", first_model.path, "-o", tmp_path / "tree", "--threads", 1
    summary = json.loads(cli("tree", "learned", *arguments, "--json"))
    second = train(
        "hlbl", tiny_corpus, tmp_path / "model", first_model.settings, CPU, tmp_path / "tree"
    )
    assert second.details["tree"] == summary["kind"] == "learned"
    assert second.details["mean_code_length"] == summary["mean_code_length"]
    before, after = (evaluate(m.path, tiny_corpus, "test", CPU) for m in (first_model, second))
    assert after["perplexity"] < 0.95 * before["perplexity"]
    order = [second.vocabulary.words[word] for word, _ in codes(Tree.load(second))]
    assert np.ptp([order.index(day) for day in DAYS]) == len(DAYS) - 1


def test_hlbl_learns_a_tree_of_its_own_and_does_not_depend_on_the_threads(
    tiny_corpus, first_model, tmp_path
):
    one, two = (
        train("hlbl", tiny_corpus, tmp_path / str(n), first_model.settings, Runtime(n, "cpu"))
        for n in (1, 2)
    )
    assert one.details["tree"] == "learned"
    assert all(
        (one.path / name).read_bytes() == (two.path / name).read_bytes()
        for name in ("tree.npy", "weights.safetensors")
    )
    given, own = (evaluate(m.path, tiny_corpus, "test", CPU) for m in (first_model, one))
    assert own["perplexity"] < given["perplexity"]


def test_a_learned_tree_follows_its_seed(tiny_corpus, first_model, tmp_path):
    def build(seed):
        settings = {"seed": seed, "copies": 2}
        tree = build_tree("learned", tiny_corpus, tmp_path / "t", settings, CPU, first_model.path)
        assert tree.details["leaves"] == 2 * len(tree.vocabulary)
        return tree.array("tree").tolist()

    assert build(1) == build(1) != build(2)


def test_a_word_is_described_by_the_mean_vector_predicted_before_it(first_model, tmp_path):
    words = first_model.vocabulary.words
    data = Corpus.open(write_corpus(tmp_path / "short", story(5, 1, sentences=6), words=words))
    model, ids = load_model(first_model, CPU), data.split("train").ids
    vectors = np.concatenate(
        [predict_after(model.network.encoder, ids[:i]) for i in range(len(ids))]
    )
    expected = [
        vectors[ids == w].mean(0) if w in ids else vectors.mean(0) for w in range(len(words))
    ]
    means = mean_predictions(model.network.encoder, data, np.random.default_rng(0))
    assert means == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("line", ["<unk>", "a"])
def test_every_tree_serves_the_smallest_vocabularies(shape, line, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [[line] * 4])
    kind, base = (shape if shape in ("random", "huffman") else "learned"), None
    if kind == "learned":
        base = train("hlbl", corpus, tmp_path / "base", SMALL | {"max_epochs": 1}, CPU).path
    settings = {
        "balanced": {"rule": "balanced"},
        "epsilon": {"epsilon": 0.4},
        "joined": {"copies": 4},
    }.get(shape, {})
    tree = build_tree(kind, corpus, tmp_path / "tree", settings, CPU, base)
    model = load_model(train("hlbl", corpus, tmp_path / "model", SMALL, CPU, tree.path), CPU)
    text = Corpus.open(corpus).split("test")
    distributions = np.array([distribution_after(model, text.ids[:i]) for i in range(len(text))])
    assert distributions.sum(1) == pytest.approx(1)
    chances = distributions[np.arange(len(text)), text.ids]
    assert model.log_probabilities(text) == pytest.approx(np.log(chances), abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hufman"], "did you mean 'huffman'"),
        (["learned"], "needs --from MODEL"),
        (["random", "--from", "model"], "leave out --from"),
        (["random", "--set", "rule=balanced"], "shape a learned tree"),
        (["huffman", "--set", "copies=2"], "would be alike"),
        (["learned", "--set", "epsilon=0.5"], "'epsilon' cannot be"),
        (["learned", "--set", "epsilon=0.1", "--set", "rule=balanced"], "adaptive rule"),
    ],
)
def test_mistakes_are_named(tiny_corpus, tmp_path, cli, arguments, message):
    kind, *options = arguments
    assert message in cli("tree", kind, tiny_corpus, "-o", tmp_path / "t", *options, fails=True)
    assert not list(tmp_path.iterdir())


def test_the_model_must_fit_and_is_never_replaced(tiny_corpus, first_model, tmp_path):
    other = write_corpus(tmp_path / "other", [["some other words"]])
    with pytest.raises(NextwordError, match="different vocabularies"):
        build_tree("learned", other, tmp_path / "tree", {}, CPU, first_model.path)
    ngram = train("ngram", tiny_corpus, tmp_path / "ngram", {"order": 1}, CPU)
    with pytest.raises(NextwordError, match="no word features"):
        build_tree("learned", tiny_corpus, tmp_path / "tree", {}, CPU, ngram.path)
    with pytest.raises(NextwordError, match="would replace the input"):
        build_tree("learned", tiny_corpus, first_model.path, {}, CPU, first_model.path)
    assert open_result(first_model.path).kind == "hlbl"


def test_a_wild_learning_rate_writes_no_model(tiny_corpus, tmp_path):
    with pytest.raises(NextwordError, match="learning_rate"):
        train("hlbl", tiny_corpus, tmp_path / "model", SMALL | {"learning_rate": 1e6}, CPU)
    assert not (tmp_path / "model").exists()
